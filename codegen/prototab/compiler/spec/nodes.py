"""YAML values that know where they were written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from prototab.schemas.diagnostics import Position

_ESCAPE = re.compile(r"\\(x..|u....|U........|.)", re.DOTALL)


@dataclass(frozen=True)
class Span:
    """A stretch of a file's text."""

    path: str
    text: str
    start: int
    end: int

    def position(self, index: int | None = None) -> Position:
        index = self.start if index is None else index
        line_start = self.text.rfind("\n", 0, index) + 1
        return Position(self.path, self.text.count("\n", 0, index) + 1, index - line_start + 1)


class Scalar(str):
    """Any YAML scalar, kept as text."""

    span: Span
    style: str
    """Its quote, `|` or `>`; empty for a plain scalar."""
    reported: bool
    """Whether it stands in for a value whose fault is already known."""

    def __new__(cls, text: str, span: Span, style: str = "", reported: bool = False) -> Self:
        made = super().__new__(cls, text)
        made.span, made.style, made.reported = span, style, reported
        return made

    @property
    def position(self) -> Position:
        return self.span.position()

    @property
    def comment(self) -> str:
        """The comment that ends a plain scalar, from its `#`."""
        found = re.compile(r"[ \t]+(#.*)").match(self.span.text, self.span.end)
        return found[1] if found and not self.style else ""

    def position_at(self, offset: int) -> Position:
        """Where a character of the value was written, behind YAML's quoting and folding."""
        wanted = len("".join(self[:offset].split()))
        for count, index in enumerate(self._visible_indexes()):
            if count == wanted:
                return self.span.position(index)
        return self.span.position(max(self.span.start, self.span.end - 1))

    def _visible_indexes(self) -> Iterator[int]:
        text, index = self.span.text, self.span.start
        if self.style in ("|", ">"):
            index = text.find("\n", index) + 1 or self.span.end
        elif self.style:
            index += 1
        while index < self.span.end:
            escape = _ESCAPE.match(text, index) if self.style == '"' else None
            if not (escape[1] in "ntr \n" if escape else text[index].isspace()):
                yield index
            if escape:
                index = escape.end()
            elif self.style == "'" and text.startswith("''", index):
                index += 2
            else:
                index += 1


class Items(list["Node"]):
    span: Span


class Entries(dict[Scalar, "Node"]):
    span: Span


Node = Scalar | Items | Entries


def whole_characters(text: str) -> str | None:
    """Joins the pairs of escapes that JSON writes for an emoji. None if half a pair is left."""
    try:
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError:
        return None
