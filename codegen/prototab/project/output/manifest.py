"""The list of what prototab wrote, so that nothing else is ever replaced or removed.

It lies in the folder that holds only generated files, and its paths start there. In this module's
interface they start at the output folder.
"""

import hashlib
import os
import posixpath
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from prototab.project.output import paths
from prototab.schemas.config import Config
from prototab.schemas.diagnostics import Position, fault
from prototab.schemas.files import with_lf

_NAME = ".prototab-files"
_FORMAT = "# Format 1."
_HEADER = f"{_FORMAT} The files that prototab wrote, and may replace or remove."
_MADE_WITH = "# Last changed with "


class Entry(NamedTuple):
    home: Path
    """The folder of the list that names the file."""
    digest: str


Manifest = dict[str, Entry]


def path(config: Config) -> str:
    return _NAME if config.has_distribution else f"{config.package_path}/{_NAME}"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def encode(config: Config, files: Mapping[str, bytes], protoc: str) -> bytes:
    home = posixpath.dirname(path(config))
    lines = []
    for name, data in files.items():
        entry = _relative(paths.locate(config, name), paths.locate(config, home)) if home else name
        # Only files outside the folder have a digest, to keep diffs small.
        lines.append(f"{entry}\t{_digest(data)}" if entry.startswith("../") else entry)
    header = _HEADER if config.has_distribution else f"{_HEADER} {_owner(config, home)}"
    return "\n".join([header, _MADE_WITH + protoc, *sorted(lines), ""]).encode(
        errors="surrogateescape"
    )


def read(config: Config) -> Manifest:
    if paths.read(config, path(config)) is not None:
        return dict(_entries(config, path(config)))
    written: Manifest = {}
    for name in _former_lists(config):
        written |= dict(_entries(config, name))
        written[name] = Entry(paths.locate(config, name).parent, "")
    return written


def made_with(config: Config) -> str:
    """The release of protoc's package that the files come from, if that is known."""
    found = (line for line in _lines(config, path(config)) if line.startswith(_MADE_WITH))
    return next(found, "").removeprefix(_MADE_WITH)


def may_remove(config: Config, name: str, entry: Entry) -> bool:
    """A file outside the list's folder may go only if it is as it was written."""
    file = paths.locate(config, name)
    if not os.path.isfile(file):
        return False
    if file.parent.resolve().is_relative_to(entry.home.resolve()):
        return True
    data = file.read_bytes()
    return entry.digest in (_digest(data), _digest(with_lf(data)))


def _entries(config: Config, name: str) -> Iterator[tuple[str, Entry]]:
    header, *lines = _lines(config, name)
    if header.startswith("# Format ") and not header.startswith(_FORMAT):
        position = Position(paths.shown(config, name))
        raise fault(position, "a newer prototab wrote this folder", "upgrade prototab")
    home = paths.locate(config, name).parent
    for file, _, digest in (
        line.partition("\t") for line in lines if line and not line.startswith(_MADE_WITH)
    ):
        from_output = file if name == _NAME else _relative(home / file, paths.folder(config))
        yield from_output, Entry(home, digest)


def _former_lists(config: Config) -> Iterator[str]:
    """This project's lists from before `package` or `distribution` changed.

    Other projects may have packages in the same output folder.
    """
    for folder, subfolders, names in os.walk(paths.folder(config)):
        is_environment = "pyvenv.cfg" in names
        subfolders[:] = [each for each in subfolders if each.isidentifier() and not is_environment]
        if _NAME in names:
            name = _relative(Path(folder, _NAME), paths.folder(config))
            home = posixpath.dirname(name)
            if not home or _lines(config, name)[0].endswith(_owner(config, home)):
                yield name


def _owner(config: Config, home: str) -> str:
    return f"Their project is {_relative(config.root, paths.locate(config, home))}/"


def _lines(config: Config, name: str) -> list[str]:
    lines = (paths.read(config, name) or b"").splitlines() or [b""]
    return [line.decode(errors="surrogateescape") for line in lines]


def _relative(file: Path, start: Path) -> str:
    return os.path.relpath(file, start).replace(os.sep, "/")
