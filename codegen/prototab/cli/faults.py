"""Prints faults the way compilers do."""

import sys
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from prototab.app.console import printable
from prototab.schemas.diagnostics import Diagnostic, Position, UserError, fault
from prototab.schemas.files import read_text

_INDENT = "    "
_CONTEXT = 120
"""How many characters of a long line are shown on each side of the fault."""


def report(root: Path, error: Exception) -> None:
    """Prints the user's faults, whose paths start at `root`. Any other error is raised again."""
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        error = fault(None, f"{place}{error.strerror or error}")
    elif isinstance(error, UnicodeEncodeError) and sys.getfilesystemencoding() != "utf-8":
        message = f"this locale's encoding cannot spell {error.object[-_CONTEXT:]!a}"
        error = fault(None, message, "set PYTHONUTF8=1")
    if not isinstance(error, UserError):
        raise error
    for diagnostic in error.diagnostics:
        print(_format(root, diagnostic), file=sys.stderr)


def warn(root: Path, warnings: Iterable[Diagnostic]) -> None:
    for diagnostic in warnings:
        print(_format(root, diagnostic, "warning"), file=sys.stderr)


def _format(root: Path, diagnostic: Diagnostic, severity: str = "error") -> str:
    lines = [f"{diagnostic.position or 'prototab'}: {severity}: {diagnostic.message}"]
    if diagnostic.position:
        lines += _excerpt(root, diagnostic.position)
    if diagnostic.hint:
        lines.append(f"{_INDENT}hint: {diagnostic.hint}")
    return "\n".join(map(printable, "\n".join(lines).split("\n")))


def _excerpt(root: Path, position: Position) -> list[str]:
    """The source line, and a caret under the column."""
    try:
        line = read_text(root / position.path).split("\n")[position.line - 1]
    except (OSError, IndexError):
        return []
    if not line.strip():
        return []
    line = "".join(char if char.isprintable() or char == "\t" else " " for char in line)
    column = position.column - 1
    before, after = line[:column][-_CONTEXT:], line[column:][:_CONTEXT]
    offset = sum(map(_width, before.expandtabs(4)))
    return [_INDENT + (before + after).expandtabs(4).rstrip(), f"{_INDENT}{' ' * offset}^"]


def _width(char: str) -> int:
    if unicodedata.combining(char):
        return 0
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1
