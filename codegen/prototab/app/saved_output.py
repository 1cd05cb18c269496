"""Keeps output that is saved in an input folder from being read as input by a later run.

Nothing in a file of JSON Lines tells the two apart, so a hidden list beside it does.
"""

import binascii
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .atomic import write_all

_LIST = ".prototab-output"
_HEADER = "# Format 1. Output of a conversion, which is not read as input while it is unchanged."


def without_output(folder: str, names: list[str]) -> list[str]:
    """Those of a folder's files that no conversion wrote."""
    if _LIST not in names:
        return names
    listed = _listed(Path(folder))
    known = {line.partition(" ")[2] for line in listed}
    return [n for n in names if ascii(n) not in known or _line(Path(folder, n)) not in listed]


@contextmanager
def noting_output(
    output: str | None, inputs: Iterable[str], would_be_read: Callable[[Path], bool]
) -> Iterator[None]:
    """Lists what the block writes, if `output` lies in one of the inputs."""
    path = Path(os.path.realpath(output)) if output not in (None, "-") else None
    if not (path and any(path.is_relative_to(os.path.realpath(each)) for each in inputs)):
        yield
        return
    is_folder = str(output).endswith(("/", os.sep))
    folder = path if is_folder else path.parent

    def files() -> set[tuple[Path, int]]:
        found = (file for file in (path.glob("*") if is_folder else [path]) if file.is_file())
        return {(file, file.stat().st_ino) for file in found}

    before = files()
    yield
    if new := {_line(file) for file, _ in files() - before if would_be_read(file)}:
        names = {line.partition(" ")[2] for line in new}
        kept = {line for line in _listed(folder) if line.partition(" ")[2] not in names}
        write_all(
            [(folder / _LIST, "\n".join([_HEADER, *sorted(kept | new), ""]).encode())], folder
        )


def _listed(folder: Path) -> set[str]:
    with suppress(OSError):
        return set((folder / _LIST).read_text("ascii", "replace").splitlines()[1:])
    return set()


def _line(file: Path) -> str:
    """It holds across a copy of the folder, and not once other data has the file's name."""
    with suppress(OSError), open(file, "rb") as opened:
        return f"{file.stat().st_size}-{binascii.crc32(opened.read(2**16)):08x} {file.name!a}"
    return ""
