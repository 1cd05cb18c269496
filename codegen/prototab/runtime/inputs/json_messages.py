"""Parses proto JSON, with hex for some bytes fields, skipping what a newer schema has added."""

import base64
import re
from collections.abc import Iterator
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from ..descriptors import class_of, is_bytes, is_closed, is_map, is_repeated, routes
from . import json_values
from .binary import TOO_DEEP
from .content import Content
from .parts import grouped
from .records import Parser, Wording
from .request import Request
from .stream import Batch
from .textual import Unknown, brief, first_fit, pool_for

_HEX = re.compile(r"(?:[0-9a-fA-F]{2})*")
_ENOUGH_HEX = 8
_ANY = "google.protobuf.Any"
_FREE_FORM = {f"google.protobuf.{name}" for name in ("Struct", "Value", "ListValue", "BytesValue")}
_LEFT_OUT = object()


def batches(request: Request, content: Content, strict: bool) -> Iterator[Batch]:
    """With `strict`, unknown fields are errors."""
    speller = _Speller(request, strict)
    size_of = attrgetter("size")
    parser: Parser[json_values.Value] = Parser(
        request,
        lambda item: first_fit(request, partial(speller.fill, item.value)),
        size_of,
        wording=Wording(numbers_first=request.input.many),
    )
    try:
        yield from parser.batches(grouped(json_values.values(request, content), size_of))
    except GeneratorExit:
        speller.warn_of_hex()
        raise
    speller.warn_of_hex()


class _Speller:
    """Rewrites a JSON value as protobuf wants it, and then has protobuf parse it."""

    def __init__(self, request: Request, strict: bool) -> None:
        self._request, self._strict = request, strict
        self._unknown: Unknown = []
        self._hex_digits: dict[Any, int | None] = {}
        """For each field that is read as base64; None once a value has been no hex."""

    def fill(self, value: object, message: Message, unknown: Unknown) -> bool:
        name = message.DESCRIPTOR.full_name
        if not isinstance(value, dict):
            raise ValueError(f"the input is no {name}: it is not a JSON object")
        # A schema of traces can share a few names with the trace that is made from it.
        converted = _is_chrome_trace(value)
        self._unknown = unknown
        try:
            spelt = self._message(value, message.DESCRIPTOR, _ways(message.DESCRIPTOR))
            json_format.ParseDict(
                spelt, message, not (self._strict or converted), pool_for(message)
            )
        except (json_format.Error, TypeError, AttributeError, LookupError, OverflowError) as error:
            if converted:
                raise ValueError(f"the input is a Chrome trace already, and no {name}") from error
            if "too deep" in str(error):
                raise ValueError(TOO_DEEP) from None
            raise ValueError(f"the input is no {name} in JSON: {brief(error)}") from error
        fields = message.DESCRIPTOR.fields
        named = any(field.name in value or field.json_name in value for field in fields)
        return named or not value or bool(message.ListFields())

    def warn_of_hex(self) -> None:
        fields = [f for f, digits in self._hex_digits.items() if (digits or 0) >= _ENOUGH_HEX]
        if names := list(dict.fromkeys(field.name for field in fields)):
            listed = ", ".join(f'"{name}"' for name in names)
            self._request.warn(
                f"the values of {', '.join(names)} look like hex, and were read as base64; if they"
                f" are hex, pass --hex-fields {','.join(names)} or set hex_fields = [{listed}]"
            )

    def _message(self, value: Any, descriptor: Any, ways: dict[Any, dict[str, Any]]) -> Any:
        if not isinstance(value, dict):
            return value
        if descriptor.full_name == _ANY:
            try:
                name = str(value.get("@type")).rpartition("/")[2]
                descriptor = descriptor.file.pool.FindMessageTypeByName(name)
            except KeyError:
                return value
            ways = _ways(descriptor)
        fields = ways.get(descriptor, {})
        spelt = dict(value)
        for key in value:
            if field := fields.get(key):
                if (item := self._field(value[key], field, ways)) is _LEFT_OUT:
                    del spelt[key]
                else:
                    spelt[key] = item
        return spelt

    def _field(self, value: Any, field: Any, ways: dict[Any, dict[str, Any]]) -> Any:
        if isinstance(value, list) and is_repeated(field):
            items = (self._item(item, field, field, ways) for item in value)
            return [item for item in items if item is not _LEFT_OUT]
        if isinstance(value, dict) and _is_map(field):
            inner = field.message_type.fields_by_name["value"]
            pairs = ((key, self._item(item, inner, field, ways)) for key, item in value.items())
            return {key: item for key, item in pairs if item is not _LEFT_OUT}
        return self._item(value, field, field, ways)

    def _item(self, value: Any, field: Any, named: Any, ways: dict[Any, dict[str, Any]]) -> Any:
        """`named` is the map whose value `field` is, or else the field itself."""
        if isinstance(value, dict):
            return self._message(value, field.message_type, ways) if field.message_type else value
        if field.enum_type:
            if self._strict or type(value) not in (str, int) or _is_known(field, value):
                return value
            self._unknown.append((named, value))
            return _LEFT_OUT
        return self._bytes(value, named) if isinstance(value, str) and is_bytes(field) else value

    def _bytes(self, text: str, field: Any) -> str:
        if not self._request.hex_fields.isdisjoint((field.name, field.full_name)):
            if not _HEX.fullmatch(text):
                raise ValueError(
                    f"{field.full_name} is among the hex fields, and {text[:40]!r} is not hex"
                )
            return base64.b64encode(bytes.fromhex(text)).decode()
        if (digits := self._hex_digits.get(field, 0)) is not None:
            # A run of A is how base64 writes zeros.
            more = len(text) if text.strip("A") else 0
            self._hex_digits[field] = digits + more if _HEX.fullmatch(text) else None
        return text


_is_map = lru_cache(maxsize=4096)(is_map)


def _needs_a_look(field: Any) -> bool:
    if field.containing_type.full_name in _FREE_FORM:
        return False
    return bool(field.enum_type) or is_bytes(field)


@lru_cache(maxsize=256)
def _ways(root: Any) -> dict[Any, dict[str, Any]]:
    """For each message, by their JSON keys, the fields that lead to an enum, bytes or an Any."""
    return {
        descriptor: {key: field for field in fields for key in _keys(field)}
        for descriptor, fields in routes(root, _needs_a_look).items()
    }


def _keys(field: Any) -> list[str]:
    return [f"[{field.full_name}]"] if field.is_extension else [field.name, field.json_name]


@lru_cache(maxsize=4096)
def _is_known(field: Any, value: str | int) -> bool:
    enum = field.enum_type
    if isinstance(value, int) or re.fullmatch(r"-?\d+", value):
        return int(value) in enum.values_by_number or not is_closed(enum)
    if value in enum.values_by_name or not any(known.has_options for known in enum.values):
        return value in enum.values_by_name
    # An option can give a value another name in JSON.
    alone = {_keys(field)[0]: [value] if is_repeated(field) else value}
    try:
        json_format.ParseDict(alone, class_of(field.containing_type)())
    except json_format.ParseError:
        return False
    return True


def _is_chrome_trace(value: dict[str, Any]) -> bool:
    events = value.get("traceEvents")
    return isinstance(events, list) and any(isinstance(e, dict) and "ph" in e for e in events[:2])
