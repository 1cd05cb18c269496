"""A tool's parameters. Their values are checked before any data is read."""

import math
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any, Literal, NamedTuple

from .inputs import Input, Records, read

Kind = Literal["int", "float", "str", "bool", "datetime", "date"]
_WANTED = {
    "int": "a whole number of 64 bits",
    "float": "a number",
    "str": "text",
    "bool": "true or false",
    "datetime": "a time such as 2024-01-31T12:00:00Z",
    "date": "a date such as 2024-01-31",
}
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_FROM_TEXT: dict[str, Callable[[str], object]] = {
    "int": int,
    "float": float,
    "bool": lambda text: _FLAGS[text.lower()],
}
NULL_WORDS = ("None", "null")


class Param(NamedTuple):
    name: str
    kind: Kind | Input
    """With an `Input`, it is a second input."""
    default: object = None
    required: bool = False
    nullable: bool = False
    many: bool = False
    """Whether it is a list of its kind."""
    choices: Sequence[str] = ()
    doc: str = ""

    def from_text(self, text: str) -> object:
        """What a command line says, as Python would pass it. A list has commas; an input is a path."""
        if self.nullable and text in NULL_WORDS:
            return None
        if not self.many:
            return self.item_from_text(text)
        return [self.item_from_text(item.strip()) for item in text.split(",") if text]

    def item_from_text(self, text: str) -> object:
        try:
            return text if isinstance(self.kind, Input) else _FROM_TEXT.get(self.kind, str)(text)
        except (ValueError, KeyError):
            raise self._refusal(text) from None

    def checked(self, value: Any) -> object:
        """The value as expressions see it. Raises ValueError."""
        if value is None and self.nullable:
            return None
        if isinstance(self.kind, Input):
            return self._read(self.kind, value)
        if not self.many:
            return self._item(value)
        if isinstance(value, (str, bytes, Mapping)) or not isinstance(value, Iterable):
            raise ValueError(f"the parameter {self.name} takes a list, not {value!r}")
        return [self._item(item) for item in value]

    def _read(self, input_: Input, data: Any) -> object:
        try:
            message = read(input_, data, copies=True)
            return list(message) if isinstance(message, Records) else message
        except ValueError as error:
            raise ValueError(f"the parameter {self.name}: {error}") from error

    def _item(self, value: Any) -> object:
        try:
            found = _as_kind(str(self.kind), value)
        except (ValueError, OverflowError):
            found = None
        if found is None or (self.choices and found not in self.choices):
            raise self._refusal(value)
        return found

    def _refusal(self, value: object) -> ValueError:
        wanted = f"one of {', '.join(self.choices)}" if self.choices else _WANTED[str(self.kind)]
        return ValueError(f"the parameter {self.name} takes {wanted}, not {value!r}")


def _as_kind(kind: str, value: Any) -> object:
    """None if it is of another kind. To Python a bool is a number, and a time is a date."""
    from .values import times

    match kind, value:
        case _, bool():
            return value if kind == "bool" else None
        case "int", numbers.Integral():
            return int(value) if -(2**63) <= int(value) < 2**63 else None
        case "float", numbers.Real():
            return None if math.isnan(value) else float(value)
        case "str", str():
            return value.encode().decode()
        case "datetime", str():
            return times.parse_time(value)
        case "datetime", datetime():
            return times.parse_time(value.isoformat())
        case "date", str():
            return date.fromisoformat(value)
        case "date", date():
            return None if isinstance(value, datetime) else value
    return None


def param_named(params: Sequence[Param], name: str) -> Param:
    for param in params:
        if param.name == name:
            return param
    known = ", ".join(param.name for param in params) or "none"
    raise ValueError(f"no parameter {name!r}; it has: {known}")


def with_defaults(params: Sequence[Param], given: Mapping[str, object]) -> dict[str, object]:
    """A value for each, in their order. Those that are `given` have been checked."""
    for param in params:
        if param.required and param.name not in given:
            raise ValueError(f"the parameter {param.name} has no default, so it needs a value")
    return {p.name: given[p.name] if p.name in given else p.checked(p.default) for p in params}
