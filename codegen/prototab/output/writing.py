"""Writes and removes files, so that no failure leaves a tree that the next run cannot mend."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from prototab.diagnostics import fault
from prototab.model.config import Config
from prototab.output import manifest, places
from prototab.output.comparing import Changes

_STAGING = ".prototab-staging"


@contextlib.contextmanager
def locked(root: Path) -> Iterator[None]:
    """Makes runs on one project take turns, where the file system has locks."""
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with contextlib.suppress(OSError):
                descriptor = os.open(root, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def apply(config: Config, changes: Changes) -> None:
    """Every file is first written aside, so that a full disk leaves the output as it was."""
    staging = places.locate(config, _STAGING)
    shutil.rmtree(staging, ignore_errors=True)
    changed = (*changes.missing, *changes.stale)
    steps = [(name, changes.files[name]) for name in changed if name != manifest.NAME]
    opening = []
    if manifest.NAME in changed:
        # Should the run be cut short, the next one must know both the old files and the new.
        opening = [(manifest.NAME, changes.interim_manifest)]
        steps.append((manifest.NAME, changes.files[manifest.NAME]))
    if not steps:
        return
    try:
        staging.mkdir(parents=True)
        moves = []
        for index, (name, data) in enumerate([*opening, *steps]):
            staged = staging / str(index)
            staged.write_bytes(data)
            moves.append((staged, places.locate(config, name)))
        _move(moves[: len(opening)])
        for name in changes.orphans:
            _remove(places.locate(config, name))
        _move(moves[len(opening) :])
    except OSError as error:
        shutil.rmtree(staging, ignore_errors=True)
        _prune(staging.parent)
        raise fault(None, f"cannot write to {config.output}: {error.strerror}") from None
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _move(moves: list[tuple[Path, Path]]) -> None:
    for staged, target in moves:
        target.parent.mkdir(parents=True, exist_ok=True)
        # Python would take bytecode for current if size and second of writing are the same.
        _remove_bytecode(target)
        shutil.move(staged, target)


def _remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    _remove_bytecode(path)
    _prune(path.parent)


def _remove_bytecode(path: Path) -> None:
    cache = path.parent / "__pycache__"
    if path.suffix == ".py" and cache.is_dir():
        for compiled in cache.glob(f"{path.stem}.*.pyc"):
            compiled.unlink()
        with contextlib.suppress(OSError):
            cache.rmdir()


def _prune(folder: Path) -> None:
    """Removes a folder and its parents, for as long as they are empty."""
    with contextlib.suppress(OSError):
        os.removedirs(folder)
