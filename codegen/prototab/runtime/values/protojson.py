"""Messages as the values of ProtoJSON, with the fields' own names and maps in key order.

protobuf's `json_format` is slower, and raises on data that parses: an `Any` of an unknown type,
invalid UTF-8, a time that is out of range.
"""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cache, lru_cache, partial
from operator import itemgetter
from typing import Any

import orjson
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import DecodeError

from ..descriptors import find_class, is_repeated, is_wrapper, map_entry
from ..unknown_payloads import members_in
from .durations import fraction_text, nanoseconds_text
from .fields import decoded_items
from .float32 import shortened
from .text import base64, decoded, spelt_if_not_finite

_Convert = Callable[[Any], Any]
_EPOCH = datetime(1970, 1, 1)
_BILLION = 10**9


class ProtoJson:
    """Learns each field when it first meets it."""

    def __init__(self, hex_fields: frozenset[str]) -> None:
        self._hex_fields = hex_fields
        self._fields: dict[Any, tuple[str, _Convert | None]] = {}
        self._special: dict[str, _Convert] = {
            "google.protobuf.Any": self._any,
            "google.protobuf.Duration": _duration,
            "google.protobuf.FieldMask": _field_mask,
            "google.protobuf.ListValue": _list_value,
            "google.protobuf.Struct": _struct,
            "google.protobuf.Timestamp": _timestamp,
            "google.protobuf.Value": _value,
        }
        self.converter: Callable[[Any], _Convert] = cache(self._converter)

    def _converter(self, descriptor: Any) -> _Convert:
        if is_wrapper(descriptor):
            convert = self._single(descriptor.fields[0]) or _same
            return lambda message: convert(message.value)
        return self._special.get(descriptor.full_name, self._object)

    def _object(self, message: Any) -> dict[str, Any]:
        fields, made = self._fields, {}
        # A field may hide the method on the message itself.
        for field, value in type(message).ListFields(message):
            name, convert = fields.get(field) or self._learn(field)
            if convert is None:
                made[name] = value
            else:
                try:
                    made[name] = convert(value)
                except _InvalidKey:
                    made[name] = convert(dict(decoded_items(message, field.name)))
        return made

    def _learn(self, field: Any) -> tuple[str, _Convert | None]:
        convert: _Convert | None
        if entry := map_entry(field):
            key, value = entry
            spell = {key.TYPE_STRING: None, key.TYPE_BOOL: _bool_key}.get(key.type, str)
            convert = partial(_map, spell, self._single(value, field) or _same)
        else:
            convert = self._single(field)
            if is_repeated(field):
                convert = partial(_each, convert) if convert else itemgetter(slice(None))
        name = f"[{field.full_name}]" if field.is_extension else field.name
        self._fields[field] = name, convert
        return name, convert

    def _single(self, field: Any, named: Any = None) -> _Convert | None:
        """None if the value is right as it is. `named` is the map whose values these are."""
        named = named or field
        as_hex = not self._hex_fields.isdisjoint((named.name, named.full_name))
        if field.message_type:
            if as_hex and field.message_type.full_name == "google.protobuf.BytesValue":
                return lambda message: message.value.hex()
            return self.converter(field.message_type)
        if field.enum_type:
            if field.enum_type.full_name == "google.protobuf.NullValue":
                return lambda _: None
            names = {value.number: value.name for value in reversed(field.enum_type.values)}
            return lambda number: names.get(number, number)
        if field.type == FieldDescriptor.TYPE_BYTES:
            return bytes.hex if as_hex else base64
        return _SCALARS.get(field.cpp_type)

    def _any(self, packed: Any) -> object:
        """A payload that cannot be opened stays, in base64 or as it was written."""
        url, payload = decoded(packed.type_url), packed.value
        if not (url or payload):
            return {}
        if (written := members_in(payload)) is not None:
            return {"@type": url, **written}
        if class_ := _payload_class(packed.DESCRIPTOR.file.pool, url):
            convert = self.converter(class_.DESCRIPTOR)
            try:
                opened = convert(class_.FromString(payload))
                members = opened if convert == self._object else {"value": opened}
                # Payloads nest without limit, and orjson does not.
                return orjson.Fragment(orjson.dumps({"@type": url, **members}))
            except (DecodeError, UnicodeDecodeError, RecursionError):
                pass
        return {"@type": url, "value": base64(payload)}


@lru_cache(64)
def proto_json(hex_fields: frozenset[str]) -> ProtoJson:
    return ProtoJson(hex_fields)


class _InvalidKey(Exception):
    """A proto2 map has a key that is not UTF-8, and so cannot be looked up."""


@lru_cache(1024)
def _payload_class(pool: Any, url: str) -> Any:
    return find_class(pool, url.rpartition("/")[2])


def _same(value: object) -> object:
    return value


def _each(convert: _Convert, values: Any) -> list[Any]:
    return list(map(convert, values))


def _bool_key(key: bool) -> str:
    return "true" if key else "false"


def _map(spell: Callable[[Any], str] | None, convert: _Convert, entries: Any) -> dict[str, Any]:
    keys = list(entries)
    if bytes in map(type, keys):
        raise _InvalidKey
    keys.sort()
    return {spell(key) if spell else key: convert(entries[key]) for key in keys}


def _float(number: float) -> float | str:
    return spelt_if_not_finite(shortened(number))


_SCALARS: dict[int, _Convert] = {
    FieldDescriptor.CPPTYPE_DOUBLE: spelt_if_not_finite,
    FieldDescriptor.CPPTYPE_FLOAT: _float,
    FieldDescriptor.CPPTYPE_INT64: str,
    FieldDescriptor.CPPTYPE_UINT64: str,
    FieldDescriptor.CPPTYPE_STRING: decoded,
}


def _timestamp(time: Any) -> object:
    seconds, nanos = divmod(time.seconds * _BILLION + time.nanos, _BILLION)
    try:
        return f"{(_EPOCH + timedelta(0, seconds)).isoformat()}{fraction_text(nanos)}Z"
    except OverflowError:
        return {"seconds": str(time.seconds), "nanos": time.nanos}


def _duration(time: Any) -> str:
    return nanoseconds_text(time.seconds * _BILLION + time.nanos)


def _field_mask(mask: Any) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), ",".join(mask.paths))


def _struct(struct: Any) -> dict[str, Any]:
    fields = struct.fields
    return {key: _value(fields[key]) for key in sorted(fields)}


def _list_value(values: Any) -> list[Any]:
    return list(map(_value, values.values))


def _value(value: Any) -> object:
    kind = value.WhichOneof("kind")
    if kind == "number_value":
        number = value.number_value
        return (
            int(number)
            if number.is_integer() and abs(number) <= 2**53
            else spelt_if_not_finite(number)
        )
    if kind == "struct_value":
        return _struct(value.struct_value)
    if kind == "list_value":
        return _list_value(value.list_value)
    return None if kind in (None, "null_value") else getattr(value, kind)
