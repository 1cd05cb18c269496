"""Writes output whole, or not at all."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from ..runtime.places import Place, Url, place_of
from .atomic import blaming, copying, finish, write_all
from .console import CommandError, progress

_HELD_BYTES = 2**20


def write(chunks: Iterable[bytes], output: str | None, endless: bool = False) -> None:
    """A pipe or a device cannot take anything back, so it gets nothing until all is there.

    If the output is `endless`, that holds only for its start.
    """
    if output is None or output == "-":
        chunks = _held_back(chunks, endless)
        progress("")
        sys.stdout.flush()
        for chunk in map(_harmless, chunks) if sys.stdout.isatty() else chunks:
            with blaming("the output"):
                sys.stdout.buffer.write(chunk)
        with blaming("the output"):
            sys.stdout.flush()
        return
    if output.lower().endswith(".gz"):
        chunks = _gzipped(chunks)
    place = place_of(output)
    if isinstance(place, Path) and place.exists() and not place.is_file():
        finish(copying(place, _held_back(chunks, endless), output))
    else:
        write_all([(target_of(place), chunks)], target_of(place).parent)


def check(output: str | None, inputs: Iterable[str | os.PathLike[str]], hint: str = "") -> None:
    """Finds before the work what would go wrong after it."""
    if output is None or output == "-":
        return
    place = place_of(output)
    if place.is_dir():
        raise CommandError(f"cannot write {output}: it is a folder{hint}")
    if place.is_file():
        check_replacing([place], inputs)


def check_replacing(files: Sequence[Place], inputs: Iterable[str | os.PathLike[str]]) -> None:
    read = set(map(_identity, inputs)) - {None} if files else set()
    for file in files:
        if _identity(file) in read:
            raise CommandError(f"cannot write {file}: it is an input")


def check_parent(output: str | None) -> None:
    """Of a file, or of a folder's files. A folder is made if it is missing, and so is a URL's."""
    if output is None:
        return
    if isinstance(place := place_of(output), Url):
        if place.is_on_the_web or (place if output.endswith("/") else place.parent).is_pattern:
            cause = "the web is only read" if place.is_on_the_web else "its folder has a wildcard"
            raise CommandError(f"cannot write {output}: {cause}")
    elif not (output.endswith(("/", os.sep)) or place.parent.is_dir()):
        raise CommandError(f"cannot write {output}: its folder does not exist")


def target_of(place: Place) -> Place:
    """A link stays one."""
    is_link = isinstance(place, Path) and os.path.islink(place)
    return Path(os.path.realpath(place)) if is_link else place


def for_standard_output(text: str) -> bytes:
    return text.encode(sys.stdout.encoding or "utf-8", errors="replace")


def _harmless(chunk: bytes) -> bytes:
    """Spells out what a terminal would act on, as JSON would."""
    controls = rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\r(?!\n)|\xc2[\x80-\x9f]"
    return re.sub(controls, lambda found: b"\\u%04x" % found[0][-1], chunk)


def _identity(name: str | os.PathLike[str]) -> object:
    """What all the names of a file share."""
    with suppress(OSError, ValueError):
        if isinstance(place := place_of(name), Url):
            with place.store() as (store, path):
                return type(store), path
        status = os.fstat(sys.stdin.fileno()) if str(name) == "-" else os.stat(place)
        return status.st_dev, status.st_ino
    return None


def _held_back(chunks: Iterable[bytes], endless: bool) -> Iterable[bytes]:
    rest, start, size = iter(chunks), [], 0
    for chunk in rest:
        start.append(chunk)
        size += len(chunk)
        if endless and size > _HELD_BYTES:
            break
    return chain(start, rest)


def _gzipped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    import zlib

    compressor = zlib.compressobj(wbits=16 + zlib.MAX_WBITS)
    yield from map(compressor.compress, chunks)
    yield compressor.flush()
