"""What the user is told on standard error: faults, warnings and progress."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from ..runtime.errors import Note
from ..runtime.places import without_credentials
from .units import with_unit

_ERASE_LINE = "\r\x1b[K"
_QUIET_BYTES = 2**20
_PROGRESS_SECONDS, _LOG_SECONDS = 0.2, 10
_MOST_NAMES = 12
_progress_is_shown, _log_is_due = False, 0.0
Progress = Callable[[int, int | None], None]
"""Takes how many bytes have been read, and how many there are if that is known."""
Told = tuple[str, str | None, str]
"""A level, a place and a message."""
_TOLD: ContextVar[list[Told] | None] = ContextVar("told", default=None)


class WriteError(OSError):
    """It names the user's file, and not its draft. Making the content did not fail."""


class CommandError(Exception):
    status = 1


class UsageError(CommandError):
    status = 2


def report(level: str, message: str, place: str | None = None) -> None:
    progress("")
    level = "note" if isinstance(message, Note) else level
    message, place = without_credentials(message), place and without_credentials(place)
    keep_for_page(level, message, place)
    prefix = f"{place}: " if place else ""
    lines = f"{prefix}{level}: {message}".splitlines()
    print("\n".join(map(printable, lines)), file=sys.stderr)


@contextmanager
def one_run() -> Iterator[None]:
    """Keeps what is reported inside it, for a page to repeat. Inside another, it adds to that."""
    kept = _TOLD.get()
    token = _TOLD.set([] if kept is None else kept)
    try:
        yield
    finally:
        _TOLD.reset(token)


def keep_for_page(level: str, message: str, place: str | None) -> None:
    if (kept := _TOLD.get()) is not None:
        kept.append((level, place, message))


def told() -> Sequence[Told]:
    """What this run has reported so far."""
    return _TOLD.get() or ()


def log_progress(text: str, is_news: bool) -> None:
    """Where there is no terminal, a line of progress is kept now and then."""
    global _log_is_due
    now = time.monotonic()
    if (is_news or now >= _log_is_due) and not sys.stderr.isatty():
        _log_is_due = now + _LOG_SECONDS
        print(printable(text), file=sys.stderr, flush=True)


def progress(text: str) -> None:
    """Replaces the line of progress. Only a terminal gets it."""
    global _progress_is_shown
    if (text or _progress_is_shown) and sys.stderr.isatty():
        _progress_is_shown = bool(text)
        # A line that wraps cannot be erased.
        line = printable(text)[: shutil.get_terminal_size().columns - 1]
        print(_ERASE_LINE + line, end="", file=sys.stderr, flush=True)


def throttled(tell: Progress) -> Progress:
    """Passes on a few calls a second, and none for a small input."""
    due = 0.0

    def sometimes(read: int, size: int | None) -> None:
        nonlocal due
        if read >= _QUIET_BYTES and (now := time.monotonic()) >= due:
            due = now + _PROGRESS_SECONDS
            tell(read, size)

    return sometimes


def read_so_far(read: int, size: int | None) -> str:
    if size:
        return f"{100 * read // size}% of {with_unit(size, 'bytes')}"
    return f"{with_unit(read, 'bytes')} read"


def some_of(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more:,} more" if more > 0 else "")


def cause_of(error: BaseException, place: str | None = None) -> str:
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    if isinstance(error, WriteError):
        return f"cannot write {path_text(error.filename)}: {error.strerror}"
    if isinstance(error, OSError) and error.strerror:
        file = place if error.filename is None else path_text(error.filename)
        return error.strerror if file == place else f"{file}: {error.strerror}"
    return str(error)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    import difflib

    nearest = difflib.get_close_matches(name.lower(), list(known), 1)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""


def path_text(path: str | os.PathLike[str]) -> str:
    """A file's name need not be valid text."""
    return os.fsencode(path).decode(sys.getfilesystemencoding(), errors="replace")


def printable(text: str) -> str:
    """Spells out what a terminal would act on."""
    if text.isprintable():
        return text
    return "".join(
        letter if letter.isprintable() else " " if letter.isspace() else ascii(letter)[1:-1]
        for letter in text
    )
