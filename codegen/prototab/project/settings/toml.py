"""Parses pyproject.toml, and finds where its keys are written."""

import re
import tomllib
from pathlib import Path

from prototab.schemas.diagnostics import Position, fault
from prototab.schemas.files import read_text

FILE = "pyproject.toml"
_PART = r"""(?:[\w-]+|"[^"\n]*"|'[^'\n]*')"""
_KEY = rf"{_PART}(?:[ \t]*\.[ \t]*{_PART})*"
# Multi-line strings are matched only to step over them.
_STATEMENT = re.compile(
    rf"""\"\"\".*?\"\"\"|'''.*?'''|\#[^\n]*"""
    rf"""|^[ \t]*(?:\[\[?[ \t]*(?P<table>{_KEY})[ \t]*\]|(?P<key>{_KEY})[ \t]*=)""",
    re.MULTILINE | re.DOTALL,
)
_TRAPS = {
    "\\": "write paths with `/`",
    "\N{NO-BREAK SPACE}": "this line holds a no-break space; use an ordinary one",
    "\N{LEFT DOUBLE QUOTATION MARK}": "use straight quotes",
}
_INIT = "`prototab init .` starts a project here; `-C DIR` works on another folder"


def parse(text: str) -> dict[str, object]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        message, _, place = str(error).rpartition(" (at ")
        if found := re.match(r"line (\d+), column (\d+)", place):
            position = Position(FILE, int(found[1]), int(found[2]))
        else:  # at the end of the document
            position = Position(FILE, text.rstrip().count("\n") + 1)
        line = text.split("\n")[position.line - 1]
        hint = next((hint for char, hint in _TRAPS.items() if char in line), "")
        raise fault(position, f"not valid TOML: {message[:1].lower()}{message[1:]}", hint) from None


def find_table(document: dict[str, object]) -> object:
    tool = document.get("tool")
    return tool.get("prototab") if isinstance(tool, dict) else None


def read_table(root: Path) -> tuple[dict[str, object], dict[str, Position]]:
    """`[tool.prototab]`, and the positions of its keys."""
    if not (root / FILE).is_file():
        raise fault(None, f"no {FILE} in {root.absolute()}", _INIT)
    text = read_text(root / FILE)
    table = find_table(parse(text))
    if not isinstance(table, dict):
        raise fault(Position(FILE), "no [tool.prototab] table", _INIT)
    return table, positions(text, "tool", "prototab")


def positions(text: str, *within: str) -> dict[str, Position]:
    """Where the keys of a table are written, by their dotted names below it."""
    found: dict[str, Position] = {}
    table: list[str] = []
    for match in _STATEMENT.finditer(text):
        if match.lastgroup is None:
            continue
        parts = [part.strip("\"'") for part in re.findall(_PART, match[match.lastgroup])]
        if match.lastgroup == "table":
            table = parts
        else:
            parts = table + parts
        if tuple(parts[: len(within)]) == within:
            start = match.start(match.lastgroup)
            position = Position(
                FILE, text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
            )
            for length in range(len(within), len(parts) + 1):
                found.setdefault(".".join(parts[len(within) : length]), position)
    return found
