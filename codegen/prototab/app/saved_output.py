"""Keeps output that is saved in an input folder from being read as input by a later run.

Nothing in a file of JSON Lines tells the two apart, so a hidden list beside or above it does.
"""

import binascii
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

from ..runtime.inputs.content import open_content
from ..runtime.places import Place, Url, place_of
from .atomic import watching, write_all

_LIST = ".prototab-output"
_HEADER = "# Format 1. Output of a conversion, which is not read as input while it is unchanged."


class Listed:
    """The output that a walk down the folders has come to know of."""

    def __init__(self) -> None:
        self._marks: dict[Place, str] = {}

    def without_output(self, files: Sequence[Place]) -> list[Place]:
        """Those of a folder's files that no conversion wrote."""
        for file in files:
            if file.name == _LIST:
                self._marks |= {file.parent / name: mark for name, mark in _listed(file).items()}
        marks = self._marks
        return [file for file in files if file not in marks or marks[file] != _mark(file)]


@contextmanager
def noting_output(
    output: str | None, inputs: Iterable[str], would_be_read: Callable[[Place], bool]
) -> Iterator[None]:
    """Lists what the block writes, if `output` lies in one of the inputs."""
    if output in (None, "-") or not any(_lies_in(str(output), each) for each in inputs):
        yield
        return
    place = _real(str(output))
    folder = place if str(output).endswith(("/", os.sep)) else place.parent
    with watching() as edits:
        yield
    edited = {
        PurePath(_real(path)).relative_to(folder).as_posix(): (path, draft)
        for path, draft in edits
        if _lies_in(path, folder)
    }
    if new := {n: _mark(p) for n, (p, draft) in edited.items() if draft and would_be_read(p)}:
        kept = {name: mark for name, mark in _listed(folder / _LIST).items() if name not in edited}
        lines = sorted(f"{mark} {name!a}" for name, mark in (kept | new).items())
        write_all([(folder / _LIST, "\n".join([_HEADER, *lines, ""]).encode())], folder)


def _real(name: str | Path) -> Place:
    place = place_of(name)
    return place if isinstance(place, Url) else Path(os.path.realpath(place))


def _lies_in(name: str | Path, folder: str | Path) -> bool:
    return PurePath(_real(name)).is_relative_to(_real(folder))


def _listed(file: Place) -> dict[str, str]:
    """The mark of each file, by its name from the list's folder."""
    import ast

    found = {}
    with suppress(OSError, ValueError, SyntaxError):
        content = open_content(file)
        assert content
        for mark, name in re.findall(r"(?m)^(\w+-\w+) (['\"].*['\"])", content.whole().decode()):
            found[str(ast.literal_eval(name))] = mark
    return found


def _mark(file: Place) -> str:
    """It holds across a copy of the folder, and not once other data has the file's name."""
    with suppress(OSError):
        return f"{file.stat().st_size}-{binascii.crc32(_start_of(file)):08x}"
    return ""


def _start_of(file: Place) -> bytes:
    if isinstance(file, Url):
        with file.store() as (store, path):
            return bytes(store.cat_file(path, start=0, end=2**16) if file.stat().size else b"")
    with open(file, "rb") as opened:
        return opened.read(2**16)
