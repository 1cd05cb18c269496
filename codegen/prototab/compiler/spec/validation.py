"""The base of spec shapes: pydantic validation that reports every fault and carries on."""

import difflib
import re
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Self, TypeVar, get_args

import pydantic
from pydantic import BeforeValidator, PlainValidator, WithJsonSchema
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, ErrorDetails, core_schema

from prototab.compiler.spec.nodes import Entries, Items, Node, Scalar, Span
from prototab.compiler.spec.parsing import QUOTE_IT
from prototab.schemas.diagnostics import Faults, Position, UserError, fault, suggest

_T = TypeVar("_T")
_SCALAR_SCHEMA = WithJsonSchema({"type": ["string", "number", "boolean"]})
_MAY_BE_EMPTY = "let properties layouts functions args rename meta params examples".split()
"""As they are when their entries are commented out."""
_COMMENT_HINT = f"in YAML, ` #` starts a comment: {QUOTE_IT}"


class _Rejected(ValueError):
    """Carries faults through pydantic."""

    def __init__(self, error: UserError) -> None:
        self.error = error


def _reject(node: Node, message: str, hint: str = "") -> _Rejected:
    known = isinstance(node, Scalar) and node.reported
    return _Rejected(UserError() if known else fault(node.span.position(), message, hint))


def _scalar(node: Node) -> Scalar:
    if not isinstance(node, Scalar):
        found = "a list" if isinstance(node, Items) else "a mapping"
        opener = node.span.text[node.span.start]
        hint = f"in YAML, a leading `{opener}` starts {found}: {QUOTE_IT}"
        raise _reject(node, f"expected text, found {found}", hint if opener in "[{" else "")
    if not node and not node.style:
        raise _reject(node, "the value is missing", _COMMENT_HINT if node.comment else "")
    return node


def _words(node: Node) -> Scalar:
    text = _scalar(node)
    # `# note` is surely a comment; `#1`, `# {n}` and a lone `#` were meant as part of the text.
    if re.match(r"#\s*$|#[^\s#]|#[^`]*\{", text.comment):
        position = text.span.position(text.span.text.index("#", text.span.end))
        raise _Rejected(fault(position, "the text is cut short here", _COMMENT_HINT))
    return text


def _name(node: Node) -> Scalar:
    name = _scalar(node)
    if not name.strip():
        raise _reject(name, "a name cannot be empty")
    return name


def _count(node: Node) -> int:
    if not re.fullmatch(r"[0-9][0-9_]{0,17}", text := _scalar(node)):
        raise _reject(node, f"expected a whole number, found `{text}`")
    return int(text.replace("_", ""))


def _flag(node: Node) -> bool:
    if (text := _scalar(node).lower()) not in ("true", "false", "yes", "no"):
        raise _reject(node, f"expected `true` or `false`, found `{node}`")
    return text in ("true", "yes")


def _one_of(literal: object, handler: pydantic.GetCoreSchemaHandler) -> CoreSchema:
    def validate(node: Node) -> str:
        if (text := _scalar(node)) not in (choices := get_args(literal)):
            raise _reject(node, f"unknown choice `{text}`", suggest(text, choices))
        return str(text)

    return core_schema.no_info_before_validator_function(validate, handler(literal))


def _listed(node: Node) -> list[Node]:
    return node if isinstance(node, Items) else [node]


class _OrOne:
    """A list, or its one item alone."""

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: pydantic.GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        many = handler(schema)
        return {"anyOf": [many["items"], many]}


Code = Annotated[Scalar, PlainValidator(_scalar), _SCALAR_SCHEMA]
Words = Annotated[Scalar, PlainValidator(_words), _SCALAR_SCHEMA]
Name = Annotated[Scalar, PlainValidator(_name), WithJsonSchema({"type": "string"})]
Count = Annotated[int, PlainValidator(_count), WithJsonSchema({"type": "integer", "minimum": 0})]
Flag = Annotated[bool, PlainValidator(_flag), WithJsonSchema({"type": "boolean"})]
Written = Annotated[
    Scalar | list[Scalar],
    PlainValidator(lambda node: [*map(_scalar, node)] if isinstance(node, Items) else _words(node)),
    WithJsonSchema({"type": ["string", "number", "boolean", "null", "array"]}),
]
"""A parameter's value, whose type is known only to the checker."""
Choice = Annotated[_T, pydantic.GetPydanticSchema(_one_of)]
"""Of a `Literal`."""
Many = Annotated[list[_T], BeforeValidator(_listed), _OrOne()]


class Shape(pydantic.BaseModel):
    """A mapping in a spec. A faulty key is left out, and the shape is marked as damaged."""

    model_config = pydantic.ConfigDict(extra="forbid", use_attribute_docstrings=True)
    shorthand: ClassVar[str] = ""
    """The key that a lone scalar stands for."""
    habits: ClassVar[dict[str, str]] = {}
    """Hints for keys that people bring from other languages."""
    _entries: Entries = pydantic.PrivateAttr()
    _damaged: bool = pydantic.PrivateAttr(False)

    @property
    def damaged(self) -> bool:
        return self._damaged

    @property
    def position(self) -> Position:
        return self._entries.span.position()

    def written(self, *keys: str) -> list[Scalar]:
        """Those of `keys` that the spec has here, valid or not."""
        return [key for key in self._entries if key in keys]

    def source(self, *keys: str) -> str:
        """What the spec says under `keys`, whatever its layout and comments."""
        return repr({key: value for key, value in sorted(self._entries.items()) if key in keys})

    def missing(self, position: Position, message: str, hint: str = "") -> UserError:
        """The error for a key that is absent, unless an earlier fault explains that."""
        return UserError() if self._damaged else fault(position, message, hint)

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _validate(
        cls, node: Any, handler: Callable[[Any], Self], info: pydantic.ValidationInfo
    ) -> Self:
        if not isinstance(node, Node):
            return handler(node)  # pydantic calls this twice for a shape that holds itself.
        faults = info.context
        assert isinstance(faults, Faults)
        entries, damaged = cls._known_entries(node, faults)
        usable: dict[object, Node] = {key: value for key, value in entries.items()}
        while True:
            try:
                shape = handler(usable)
                break
            except pydantic.ValidationError as error:
                damaged = True
                for details in error.errors():
                    usable.pop(details["loc"][0], None)
                    faults.extend(_explain(details))
        shape._entries, shape._damaged = entries, damaged
        return shape

    @classmethod
    def _known_entries(cls, node: Node, faults: Faults) -> tuple[Entries, bool]:
        entries = Entries()
        entries.span = node.span
        if not isinstance(node, Entries):
            if cls.shorthand:
                entries[Scalar(cls.shorthand, node.span)] = node
                return entries, False
            faults.extend(_reject(node, "expected a mapping of keys to values").error)
            return entries, True
        damaged = False
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key, value in node.items():
            if key in keys:
                if not (key in _MAY_BE_EMPTY and _is_blank(value)):
                    entries[key] = value
                continue
            hint = cls.habits.get(key.lower()) or suggest(key, keys)
            if cls.shorthand and _opens_braces(key.span) and (value == "" or key.style):
                hint = f"in YAML, a leading `{{` starts a mapping: {QUOTE_IT}"
            faults.add(key.position, f"unknown key `{key}`", hint)
            damaged = True
            # Reading it as the key that was meant lets its contents be checked in this run.
            for near in difflib.get_close_matches(key.lower(), keys, 1, 0.75):
                if near not in node:
                    entries[Scalar(near, key.span)] = value
        return entries, damaged

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: CoreSchema, handler: pydantic.GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        made = handler(schema)
        if cls.shorthand:
            handler.resolve_ref_schema(made)["type"] = ["object", "string", "number", "boolean"]
        return made


def _is_blank(node: Node) -> bool:
    return isinstance(node, Scalar) and not (node or node.style or node.reported)


def _opens_braces(span: Span) -> bool:
    return span.text[: span.start].rstrip().endswith("{")


def _explain(details: ErrorDetails) -> UserError:
    rejected = details.get("ctx", {}).get("error")
    if not isinstance(rejected, _Rejected):
        rejected = _reject(details["input"], "expected a mapping of names to values")
    return rejected.error
