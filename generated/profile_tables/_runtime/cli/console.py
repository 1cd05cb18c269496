"""What the user is told on standard error: faults, warnings and progress."""

import os
import sys
from collections.abc import Iterable

_ERASE_LINE = "\r\x1b[K"


class CommandError(Exception):
    status = 1


class UsageError(CommandError):
    status = 2


def report(level: str, message: str, place: str | None = None) -> None:
    progress("")
    prefix = f"{place}: " if place else ""
    lines = f"{prefix}{level}: {message}".splitlines()
    print("\n".join(map(printable, lines)), file=sys.stderr)


def progress(text: str) -> None:
    """Only a terminal gets it."""
    if sys.stderr.isatty():
        print(_ERASE_LINE + text, end="", file=sys.stderr, flush=True)


def cause_of(error: BaseException, place: str | None = None) -> str:
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    if isinstance(error, OSError) and error.strerror:
        named = error.filename is not None and path_text(error.filename) != place
        return f"{path_text(error.filename)}: {error.strerror}" if named else error.strerror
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
