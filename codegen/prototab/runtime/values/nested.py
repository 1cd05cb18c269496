"""Any value as compact JSON text."""

import math
from collections.abc import Collection, Iterable, Mapping
from datetime import date, datetime, timedelta
from typing import Any

import orjson
from google.protobuf.message import Message

from .durations import duration_text
from .ordering import rank
from .protojson import ProtoJson, proto_json
from .text import base64, spelt_if_not_finite
from .times import datetime_text, in_utc

_AS_THEY_ARE = frozenset({str, int, bool, type(None)})


def json_text(value: object, hex_fields: Collection[str] = ()) -> str:
    """A message is as in ProtoJSON, with the fields' own names. Maps are in key order.

    Outside messages too, NaN and infinities are text, bytes are base64, and times are as in RFC 3339.
    """
    ready = _ready(value, proto_json(frozenset(hex_fields)))
    try:
        return orjson.dumps(ready).decode()
    except TypeError:
        return _piece_by_piece(ready)


def _time_text(time: date) -> str:
    if not isinstance(time, datetime):
        return time.isoformat()
    try:
        return datetime_text(in_utc(time) if time.tzinfo else time, "T") + "Z"
    except OverflowError:
        return time.isoformat()


def _ready(value: Any, messages: ProtoJson) -> Any:
    """The value in the types that JSON has."""
    if type(value) in _AS_THEY_ARE:
        return value
    if isinstance(value, float):
        return spelt_if_not_finite(value)
    if isinstance(value, Message):
        return messages.converter(type(value).DESCRIPTOR)(value)
    if isinstance(value, bytes):
        return base64(value)
    if isinstance(value, date):
        return _time_text(value)
    if isinstance(value, timedelta):
        return duration_text(value)
    if isinstance(value, Mapping):
        return {key_text(key): _ready(value[key], messages) for key in _ordered(value)}
    if isinstance(value, str) or not isinstance(value, Iterable):
        return value
    items = _ordered(value) if isinstance(value, (set, frozenset)) else list(value)
    types = set(map(type, items))
    if not (types <= _AS_THEY_ARE or (types == {float} and math.isfinite(sum(items)))):
        items = [_ready(item, messages) for item in items]
    names = getattr(value, "_fields", None) if isinstance(value, tuple) else None
    return dict(zip(names, items, strict=True)) if names else items


def _ordered(keys: Iterable[Any]) -> list[Any]:
    try:
        return sorted(keys)
    except TypeError:
        return sorted(keys, key=rank)


def key_text(key: object) -> str:
    ready = key if isinstance(key, str) else _ready(key, proto_json(frozenset()))
    return ready if isinstance(ready, str) else json_text(ready)


def _piece_by_piece(ready: Any) -> str:
    """For what orjson refuses: integers beyond 64 bits, lone surrogates and great depth."""
    if isinstance(ready, dict):
        members = zip(
            map(_piece_by_piece, ready), map(_piece_by_piece, ready.values()), strict=True
        )
        return "{" + ",".join(map(":".join, members)) + "}"
    if isinstance(ready, list):
        return "[" + ",".join(map(_piece_by_piece, ready)) + "]"
    if type(ready) is int:
        return str(ready)
    if isinstance(ready, str):
        ready = ready.encode(errors="replace").decode()
    return orjson.dumps(ready, float).decode()
