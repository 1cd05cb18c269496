"""Writes output whole, or not at all."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path

from .atomic import blaming, copy_to, write_all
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
    if os.path.exists(output) and not os.path.isfile(output):
        copy_to(output, _held_back(chunks, endless), output)
    else:
        write_all([(_target(output), chunks)], _target(output).parent)


def write_folder(files: Mapping[str, Iterable[bytes]], folder: str) -> None:
    """No file takes its place until all are written."""
    write_all([(_target(name), chunks) for name, chunks in files.items()], Path(folder))


def check(output: str | None, inputs: Iterable[str | os.PathLike[str]], hint: str = "") -> None:
    """Finds before the work what would go wrong after it."""
    if output is None or output == "-":
        return
    if os.path.isdir(output):
        raise CommandError(f"cannot write {output}: it is a folder{hint}")
    if os.path.isfile(output) and any(_is_same(path, output) for path in inputs):
        raise CommandError(f"cannot write {output}: it is an input")


def check_parent(output: str | None) -> None:
    if output is not None and not os.path.isdir(os.path.dirname(output) or "."):
        raise CommandError(f"cannot write {output}: its folder does not exist")


def for_standard_output(text: str) -> bytes:
    return text.encode(sys.stdout.encoding or "utf-8", errors="replace")


def _harmless(chunk: bytes) -> bytes:
    """Spells out what a terminal would act on, as JSON would."""
    controls = rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\r(?!\n)|\xc2[\x80-\x9f]"
    return re.sub(controls, lambda found: b"\\u%04x" % found[0][-1], chunk)


def _is_same(path: str | os.PathLike[str], output: str) -> bool:
    with suppress(OSError, ValueError):
        status = os.fstat(sys.stdin.fileno()) if str(path) == "-" else os.stat(path)
        return os.path.samestat(status, os.stat(output))
    return False


def _target(output: str) -> Path:
    """A link stays one."""
    return Path(os.path.realpath(output) if os.path.islink(output) else output)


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
