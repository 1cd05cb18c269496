"""Parses proto JSON, with hex for some bytes fields, counting what the schema lacks."""

import base64
import json
import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from ..descriptors import class_of, is_bytes, is_closed, is_repeated, is_wrapper, map_entry
from ..unknown_payloads import is_unknown, payload_of
from .audit import TOO_DEEP, Findings
from .decoding import from_base64
from .field_names import field_named
from .forms import NoKnownField
from .text_messages import brief, refuse_hidden_methods

_HEX = re.compile(r"(?:[0-9a-fA-F]{2})*")
_ENOUGH_HEX = 16
_ANY = "google.protobuf.Any"
_SPELT_APART = {
    f"google.protobuf.{name}"
    for name in ("Duration", "FieldMask", "ListValue", "Struct", "Timestamp", "Value")
}
_LARGEST_FLOAT = (2 - 2**-23) * 2.0**127
_ROUNDS_TO_INFINITY = (2 - 2**-24) * 2.0**127
_LEFT_OUT = object()
_MOST_LEVELS = 100
_PARSER: Any = vars(json_format)["_Parser"]


class _Parser(_PARSER):  # type: ignore[misc]
    """Protobuf's own refuses an `Any` of an unknown type, which the binary format keeps."""

    def _ConvertAnyMessage(self, value: Any, message: Any, path: str) -> None:
        url = value.get("@type") if isinstance(value, dict) else None
        if isinstance(url, str) and is_unknown(self.descriptor_pool, url):
            members = {key: item for key, item in value.items() if key != "@type"}
            message.type_url, message.value = url, payload_of(members)
        else:
            super()._ConvertAnyMessage(value, message, path)


class Speller:
    """Rewrites a JSON value as protobuf wants it, and then has protobuf parse it."""

    def __init__(
        self,
        strict: bool = False,
        hex_fields: Collection[str] = (),
        usually_hex: Collection[str] = (),
        base64_fields: Collection[str] = (),
    ) -> None:
        """With `strict`, unknown fields are errors. Padding shows a value to be no usual hex."""
        self.strict = strict
        self.bytes_fields = hex_fields, usually_hex, base64_fields
        self._findings = Findings()
        self._hex_digits: dict[Any, int | None] = {}
        """The longest value of each field that may be either; None once one has been no hex."""

    def fill(self, message: Message, value: object) -> Findings:
        descriptor: Any = type(message).DESCRIPTOR
        name = descriptor.full_name
        if not isinstance(value, dict):
            raise ValueError(f"the input is no {name}: it is not a JSON object")
        self._findings = findings = Findings()
        try:
            spelt = self._message(value, descriptor)
            # A schema of traces can share a few names with the trace that is made from it.
            if findings.unknown and _is_chrome_trace(value):
                raise json_format.ParseError
            _Parser(not self.strict, descriptor.file.pool, _MOST_LEVELS).ConvertMessage(
                spelt, message, ""
            )
        except (json_format.Error, TypeError, AttributeError, LookupError, OverflowError) as error:
            if _is_chrome_trace(value):
                raise ValueError(f"the input is a Chrome trace already, and no {name}") from error
            refuse_hidden_methods(descriptor, error)
            if "too deep" in str(error):
                raise ValueError(TOO_DEEP) from None
            raise ValueError(f"the input is no {name} in JSON: {brief(error)}") from error
        if findings.unknown and not any(field_named(descriptor, key) for key in value):
            raise NoKnownField(descriptor)
        return findings

    def note_hex(self, field: Any, digits: int | None) -> None:
        """Of a value that was read as base64: how many digits it has as hex, if it is hex too."""
        if (most := self._hex_digits.get(field, 0)) is not None:
            self._hex_digits[field] = None if digits is None else max(most, digits)

    def refuse_undeclared_hex(self) -> None:
        fields = [f for f, digits in self._hex_digits.items() if (digits or 0) >= _ENOUGH_HEX]
        if names := ",".join(dict.fromkeys(field.name for field in fields)):
            raise ValueError(
                f"the values of {names.replace(',', ', ')} look like hex, and would pass for base64"
                f" too; say which they are with --hex-fields {names} or --base64-fields {names},"
                " or with hex_fields or base64_fields"
            )

    def _message(self, value: dict[str, Any], descriptor: Any) -> Any:
        spelt: dict[str, Any] = {}
        if descriptor.full_name == _ANY:
            try:
                name = str(value.get("@type")).rpartition("/")[2]
                descriptor = descriptor.file.pool.FindMessageTypeByName(name)
            except KeyError:
                return value
            value, spelt = dict(value), {"@type": value["@type"]}
            del value["@type"]
        if not is_object(descriptor) or (spelt and descriptor.full_name == _ANY):
            return spelt | value
        for key, item in value.items():
            if (field := field_named(descriptor, key)) is None:
                if self.strict:
                    raise json_format.ParseError(f"{descriptor.full_name} has no field {key!r}")
                self._findings.add_unknown(descriptor, key, len(key) + 4 + len(json.dumps(item)))
                continue
            name, is_list, entry, is_plain = _traits(field)
            if name in spelt:
                raise json_format.ParseError(f"{field.full_name} comes twice")
            if is_plain or item is None:
                spelt[name] = item
            elif entry and isinstance(item, dict):
                pairs = ((k, self._item(inner, entry[1], field)) for k, inner in item.items())
                spelt[name] = {k: inner for k, inner in pairs if inner is not _LEFT_OUT}
            elif is_list and isinstance(item, list):
                items = (self._item(inner, field, field) for inner in item)
                spelt[name] = [inner for inner in items if inner is not _LEFT_OUT]
            elif (item := item if is_list else self._item(item, field, field)) is not _LEFT_OUT:
                spelt[name] = item
        return spelt

    def _item(self, value: Any, field: Any, named: Any) -> Any:
        """`named` is the map whose value `field` is, or else the field itself."""
        if (inner := field.message_type) and value is not None:
            if is_wrapper(inner):
                return self._item(value, inner.fields[0], named)
            if is_object(inner) and not isinstance(value, dict):
                raise _other_type(named, value, f"a {inner.full_name}")
            return self._message(value, inner) if isinstance(value, dict) else value
        if field.enum_type and value is not None:
            if type(value) not in (str, int) and not (type(value) is float and value.is_integer()):
                raise _other_type(named, value, f"a value of {field.enum_type.full_name}")
            if self.strict or _is_known(field, value):
                return value
            self._findings.add_enum_value(named, value)
            return _LEFT_OUT
        if field.type in (field.TYPE_FLOAT, field.TYPE_DOUBLE):
            if isinstance(value, bool):
                raise _other_type(named, value, "a number")
            # The shortest spelling of the largest float is a little larger, as a double.
            if field.type == field.TYPE_FLOAT and isinstance(value, float):
                if _LARGEST_FLOAT < abs(value) < _ROUNDS_TO_INFINITY:
                    return _LARGEST_FLOAT if value > 0 else -_LARGEST_FLOAT
        return self._bytes(value, named) if isinstance(value, str) and is_bytes(field) else value

    def _bytes(self, text: str, field: Any) -> str:
        def is_among(names: Collection[str]) -> bool:
            return field.name in names or field.full_name in names

        hex_fields, usually_hex, base64_fields = self.bytes_fields
        is_hex, is_open = _HEX.fullmatch(text), not is_among(base64_fields)
        if is_among(hex_fields) or (is_open and is_among(usually_hex) and text[-1:] != "="):
            if not is_hex:
                raise ValueError(
                    f"{field.full_name} is among the hex fields, and {text[:40]!r} is not hex"
                )
            return base64.b64encode(bytes.fromhex(text)).decode()
        if is_open:
            # A run of A is how base64 writes zeros.
            digits = len(text) if text.strip("A") else 0
            self.note_hex(field, digits if is_hex else None)
        try:
            return base64.b64encode(from_base64("".join(text.split()))).decode()
        except ValueError:
            raise _other_type(field, text, "base64") from None


def _other_type(field: Any, value: object, wanted: str) -> Exception:
    return json_format.ParseError(
        f"{field.full_name} is {json.dumps(value)[:40]}, and not {wanted}"
    )


def is_object(message: Any) -> bool:
    return message.full_name not in _SPELT_APART and not is_wrapper(message)


@lru_cache(maxsize=4096)
def _traits(field: Any) -> tuple[str, bool, tuple[Any, Any] | None, bool]:
    """Its key, whether it is repeated, a map's entry, and whether protobuf checks it well enough."""
    needs_a_look = field.message_type or field.enum_type or is_bytes(field)
    is_plain = not (needs_a_look or field.type in (field.TYPE_FLOAT, field.TYPE_DOUBLE))
    return _key(field), is_repeated(field), map_entry(field), is_plain


def _key(field: Any) -> str:
    return f"[{field.full_name}]" if field.is_extension else str(field.json_name)


@lru_cache(maxsize=4096)
def _is_known(field: Any, value: str | float) -> bool:
    enum = field.enum_type
    if not isinstance(value, str) or re.fullmatch(r"-?\d+", value):
        return int(value) in enum.values_by_number or not is_closed(enum)
    if value in enum.values_by_name or not any(known.has_options for known in enum.values):
        return value in enum.values_by_name
    # An option can give a value another name in JSON.
    alone = {_key(field): [value] if is_repeated(field) else value}
    try:
        json_format.ParseDict(alone, class_of(field.containing_type)())
    except json_format.ParseError:
        return False
    return True


def _is_chrome_trace(value: dict[str, Any]) -> bool:
    events = value.get("traceEvents")
    return isinstance(events, list) and any(isinstance(e, dict) and "ph" in e for e in events[:2])
