"""Writes output whole, or not at all."""

import os
import signal
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from typing import IO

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
        _copy(chunks, sys.stdout.buffer, "the output")
        return
    if output.lower().endswith(".gz"):
        chunks = _gzipped(chunks)
    if os.path.exists(output) and not os.path.isfile(output):
        chunks = _held_back(chunks, endless)
        with _opened(output, "wb", output) as file:
            _copy(chunks, file, output)
    else:
        _replace({output: chunks})


def write_folder(files: Mapping[str, Iterable[bytes]], folder: str) -> None:
    """No file takes its place until all are written."""
    missing = []
    parent = os.path.abspath(folder)
    while not os.path.lexists(parent):
        missing.append(parent)
        parent = os.path.dirname(parent)
    try:
        with _blaming(folder):
            os.makedirs(folder, exist_ok=True)
        _replace(files)
    except BaseException:
        for made in missing:
            with suppress(OSError):
                os.rmdir(made)
        raise


def check(output: str | None, inputs: Iterable[str | os.PathLike[str]], hint: str = "") -> None:
    """Finds before the work what would go wrong after it."""
    if output is None or output == "-":
        return
    if os.path.isdir(output):
        raise CommandError(f"cannot write {output}: it is a folder{hint}")
    if os.path.isfile(output) and any(
        os.path.exists(path) and os.path.samefile(path, output) for path in inputs
    ):
        raise CommandError(f"cannot write {output}: it is an input")


def check_parent(output: str | None) -> None:
    if output is not None and not os.path.isdir(os.path.dirname(output) or "."):
        raise CommandError(f"cannot write {output}: its folder does not exist")


def for_standard_output(text: str) -> bytes:
    return text.encode(sys.stdout.encoding or "utf-8", errors="replace")


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """So that a command that is stopped, as by a time limit, leaves no file or process behind."""
    with ExitStack() as stack:
        with suppress(ValueError):  # Only the main thread may handle signals.
            before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            stack.callback(signal.signal, signal.SIGTERM, before)
        yield


@contextmanager
def _blaming(output: str) -> Iterator[None]:
    """So that a full disk is not reported as a fault of the input."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CommandError(f"cannot write {output}: {error.strerror}") from error


def _held_back(chunks: Iterable[bytes], endless: bool) -> Iterable[bytes]:
    rest, start, size = iter(chunks), [], 0
    for chunk in rest:
        start.append(chunk)
        size += len(chunk)
        if endless and size > _HELD_BYTES:
            break
    return chain(start, rest)


@contextmanager
def _opened(path: str, mode: str, output: str) -> Iterator[IO[bytes]]:
    with _blaming(output):
        file = open(path, mode)
    try:
        yield file
    finally:
        with _blaming(output):
            file.close()


def _copy(chunks: Iterable[bytes], file: IO[bytes], output: str) -> None:
    for chunk in chunks:
        with _blaming(output):
            file.write(chunk)
    with _blaming(output):
        file.flush()


def _replace(files: Mapping[str, Iterable[bytes]]) -> None:
    drafts: dict[str, tuple[str, str]] = {}
    try:
        for output, chunks in files.items():
            target = os.path.realpath(output)
            draft = os.path.join(os.path.dirname(target), f".{os.urandom(6).hex()}.tmp")
            drafts[output] = draft, target
            with _opened(draft, "xb", output) as file:
                with _blaming(output), suppress(FileNotFoundError):
                    os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
                _copy(chunks, file, output)
        for output, (draft, target) in drafts.items():
            with _blaming(output):
                os.replace(draft, target)
    finally:
        for draft, _ in drafts.values():
            with suppress(OSError):
                os.unlink(draft)


def _gzipped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    import zlib

    compressor = zlib.compressobj(wbits=16 + zlib.MAX_WBITS)
    yield from map(compressor.compress, chunks)
    yield compressor.flush()
