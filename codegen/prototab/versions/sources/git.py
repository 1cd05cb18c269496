"""Copies a project's sources out of a git revision, and leaves the work tree and index alone."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from prototab.schemas.diagnostics import fault
from prototab.schemas.files import is_plain_relative

_LINK = b"120000"


def _git(folder: Path, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    command = ["git", "-C", str(folder), "--literal-pathspecs", *arguments]
    variables = dict(os.environ)
    # Hooks get only GIT_DIR, with which git would take any folder for the top of the work tree.
    if "GIT_WORK_TREE" not in variables:
        variables.pop("GIT_DIR", None)
    return subprocess.run(command, input=given, capture_output=True, env=variables)


def find_commit(folder: Path, name: str) -> str | None:
    """None also outside a repository, and without git."""
    try:
        found = _git(
            folder, "rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}"
        )
    except FileNotFoundError:
        return None
    return found.stdout.decode().strip() if found.returncode == 0 else None


class Snapshot:
    """Parts of a commit, laid out below a scratch folder as they are in the repository."""

    def __init__(self, folder: Path, commit: str, scratch: Path) -> None:
        self._commit = commit
        self._scratch = scratch.resolve() / "tree"
        self._top = Path(os.fsdecode(_run(folder, "rev-parse", "--show-toplevel")).rstrip("\n"))
        self.root = self._scratch / folder.resolve().relative_to(self._top.resolve())
        """Where `folder` is in the snapshot."""
        self.root.mkdir(parents=True)
        self._copied: set[str] = set()

    def copy(self, paths: Iterable[str], suffix: str = "") -> None:
        """Copies the files at or below `paths`, which start at `root`, and what they link to."""
        places = [Path(os.path.normpath(self.root / path)) for path in paths]
        inside = [place for place in places if place.is_relative_to(self._scratch)]
        if not inside:
            return
        names = [place.relative_to(self._scratch).as_posix() for place in inside]
        entries = []
        for line in _run(self._top, "ls-tree", "-rz", self._commit, "--", *names).split(b"\0")[:-1]:
            details, _, path = line.partition(b"\t")
            mode, kind, blob = details.split()
            name = os.fsdecode(path)
            wanted = kind == b"blob" and (mode == _LINK or name.lower().endswith(suffix))
            if wanted and name not in self._copied and is_plain_relative(name):
                self._copied.add(name)
                entries.append((name, mode, blob))

        contents = self._blobs([blob for _, _, blob in entries])
        for (name, mode, _), content in zip(entries, contents, strict=True):
            target = self._scratch / name
            if target.resolve() != target:
                continue  # nothing is written through a link
            target.parent.mkdir(parents=True, exist_ok=True)
            if mode == _LINK:
                self._link(name, os.fsdecode(content), suffix)
            else:
                target.write_bytes(content)

    def _link(self, name: str, destination: str, suffix: str) -> None:
        link = self._scratch / name
        place = Path(os.path.normpath(link.parent / destination))
        if place.is_relative_to(self._scratch):
            self.copy([str(place)], suffix)
        else:  # outside the repository, it has no history
            place = (self._top / name).parent / destination
        link.symlink_to(place)

    def _blobs(self, ids: list[bytes]) -> list[bytes]:
        stream = _run(self._top, "cat-file", "--batch", given=b"".join(id + b"\n" for id in ids))
        contents, at = [], 0
        for _ in ids:
            start = stream.index(b"\n", at) + 1
            size = stream[at:start].split()[-1]
            if not size.isdigit():
                raise fault(None, f"the repository lacks files of {self._commit}", "fetch them")
            contents.append(stream[start : start + int(size)])
            at = start + int(size) + 1
        return contents


def _run(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    done = _git(folder, *arguments, given=given)
    if done.returncode:
        raise fault(None, f"git failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
