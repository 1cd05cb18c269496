"""Writes output whole, or not at all."""

import os
import signal
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from .console import CommandError


def write(chunks: Iterable[bytes], output: str | None) -> None:
    if output is None or output == "-":
        complete = list(chunks)
        with _blaming("the output"):
            _write_standard_output(complete)
        return
    if output.lower().endswith(".gz"):
        chunks = _gzipped(chunks)
    if os.path.exists(output) and not os.path.isfile(output):
        # A device or a named pipe cannot be replaced.
        complete = list(chunks)
        with _blaming(output), open(output, "wb") as file:
            file.writelines(complete)
    else:
        _replace(chunks, output)


def check(output: str | None, inputs: Iterable[str | os.PathLike[str]]) -> None:
    """Finds before the work what would go wrong after it."""
    if output is None or output == "-":
        return
    if os.path.isdir(output):
        raise CommandError(f"cannot write {output}: it is a folder")
    if not os.path.isdir(os.path.dirname(output) or "."):
        raise CommandError(f"cannot write {output}: its folder does not exist")
    if os.path.isfile(output) and any(
        os.path.exists(path) and os.path.samefile(path, output) for path in inputs
    ):
        raise CommandError(f"cannot write {output}: it is an input")


def for_standard_output(text: str) -> bytes:
    return text.encode(sys.stdout.encoding or "utf-8", errors="replace")


@contextmanager
def _blaming(output: str) -> Iterator[None]:
    """So that a full disk is not reported as a fault of the input."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CommandError(f"cannot write {output}: {error.strerror}") from error


def _write_standard_output(chunks: list[bytes]) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.writelines(chunks)
    sys.stdout.buffer.flush()


def _replace(chunks: Iterable[bytes], output: str) -> None:
    target = os.path.realpath(output)
    draft = os.path.join(os.path.dirname(target), f".{os.urandom(6).hex()}.tmp")
    try:
        with _unwinding_on_termination(), open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            file.writelines(chunks)
        os.replace(draft, target)
    except OSError as error:
        if error.filename not in (None, draft):
            raise
        raise CommandError(f"cannot write {output}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            os.unlink(draft)


@contextmanager
def _unwinding_on_termination() -> Iterator[None]:
    """So that a job that is stopped, as by a time limit, leaves no draft behind."""
    with ExitStack() as stack:
        with suppress(ValueError):  # Only the main thread may handle signals.
            before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            stack.callback(signal.signal, signal.SIGTERM, before)
        yield


def _gzipped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    import zlib

    compressor = zlib.compressobj(wbits=16 + zlib.MAX_WBITS)
    yield from map(compressor.compress, chunks)
    yield compressor.flush()
