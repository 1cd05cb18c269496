"""Fits a column of numbers, text, bytes or enums to its field.

The functions for one value say what fits. A cast in Arrow is only a quicker way to the same result.
"""

import math
import re
import struct
from contextlib import suppress
from decimal import Decimal
from functools import cache, partial
from numbers import Integral, Real
from typing import Any

from google.protobuf.descriptor import FieldDescriptor as Declared

from prototab.api.encoding.model import Values, arrow, compute, each, is_binary, is_text
from prototab.runtime.descriptors import is_closed
from prototab.runtime.inputs.decoding import from_base64

_INTEGERS = {
    Declared.CPPTYPE_INT32: ("int32", range(-(2**31), 2**31)),
    Declared.CPPTYPE_INT64: ("int64", range(-(2**63), 2**63)),
    Declared.CPPTYPE_UINT32: ("uint32", range(2**32)),
    Declared.CPPTYPE_UINT64: ("uint64", range(2**64)),
}
_TRUTHS = {"true": True, "false": False, "1": True, "0": False}
_WHOLE = re.compile(r"\s*[-+]?\d{1,30}\s*")
_HEX = re.compile(r"(?:[0-9a-fA-F]{2})*")
_SHORT = {arrow.large_string(): arrow.string(), arrow.large_binary(): arrow.binary()}
_PLAIN = {int, float, bool, str, bytes}


def is_float(field: Any) -> bool:
    return field.cpp_type in (Declared.CPPTYPE_FLOAT, Declared.CPPTYPE_DOUBLE)


def fitted(field: Any, values: Values, is_hex: bool) -> Any:
    """`values` has no null. With `is_hex`, bytes that come as text are hex, and not base64."""
    type_, convert = _way(field, is_hex)
    if not field.enum_type and getattr(values, "type", None) in (type_, _SHORT.get(type_, type_)):
        return values
    with suppress(arrow.ArrowException, OverflowError, UnicodeError):
        array = values
        if isinstance(values, list):
            kinds = set(map(type, values))
            array = arrow.array(values) if len(kinds) == 1 and kinds <= _PLAIN else None
        if array is not None and (cast := _cast(field, array, type_)) is not None:
            return cast
    exact = 24 if getattr(values, "type", None) == arrow.float32() else 53
    if field.cpp_type in _INTEGERS:
        convert = partial(convert, exact_bits=exact)
    return arrow.array(each(convert, values), type_)


@cache
def _way(field: Any, is_hex: bool) -> tuple[Any, Any]:
    if field.cpp_type in _INTEGERS:
        name, held = _INTEGERS[field.cpp_type]
        return arrow.type_for_alias(name), partial(_integer, name, held)
    if field.type == Declared.TYPE_BYTES:
        return arrow.large_binary(), partial(_bytes, is_hex)
    return {
        Declared.CPPTYPE_DOUBLE: (arrow.float64(), _double),
        Declared.CPPTYPE_FLOAT: (arrow.float32(), _float),
        Declared.CPPTYPE_BOOL: (arrow.bool_(), _truth),
        Declared.CPPTYPE_ENUM: (arrow.int32(), partial(_enum, field.enum_type)),
        Declared.CPPTYPE_STRING: (arrow.large_string(), _text),
    }[field.cpp_type]


def _cast(field: Any, array: Any, type_: Any) -> Any:
    """None unless it is plain that each value fits."""
    given, types = array.type, arrow.types
    if field.enum_type:
        codes = array.dictionary_encode()
        with suppress(ValueError):
            numbers = [_enum(field.enum_type, value) for value in codes.dictionary.to_pylist()]
            return arrow.array(numbers, type_).take(codes.indices)
    elif field.cpp_type in _INTEGERS:
        if types.is_integer(given) or (given == arrow.float64() and _largest(array) < 2**53):
            return array.cast(type_)
    elif is_float(field):
        if given == type_ or (given == arrow.float64() and _largest(array) < 3.4e38):
            return array.cast(type_)
    elif given == type_ or is_binary(given) and field.cpp_type == Declared.CPPTYPE_STRING:
        return array.cast(type_)
    elif is_text(given) and field.type == Declared.TYPE_STRING:
        return array.cast(type_)
    return None


def _largest(floats: Any) -> float:
    return compute.max(compute.abs(floats)).as_py() or 0.0


def _integer(name: str, held: range, value: Any, exact_bits: int = 53) -> int:
    if isinstance(value, str):
        value = int(value) if _WHOLE.fullmatch(value) else _double(value)
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        raise ValueError("is no number")
    if not isinstance(value, Integral) and not (
        math.isfinite(value) and value == math.floor(value)
    ):
        raise ValueError("is no whole number")
    if (number := math.floor(value)) not in held:
        raise ValueError(f"does not fit in {name}")
    if not isinstance(value, Integral | Decimal) and abs(number) >= 2**exact_bits:
        raise ValueError("has lost its last digits as a float; keep the column's integer type")
    return int(number)


def _double(value: Any) -> float:
    if isinstance(value, Real | Decimal | str) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            return float(value)
    raise ValueError("is no number")


def _float(value: Any) -> float:
    try:
        rounded: float = struct.unpack("<f", struct.pack("<f", _double(value)))[0]
    except OverflowError:
        raise ValueError("does not fit in a 32-bit float") from None
    return rounded


def _truth(value: Any) -> bool:
    if isinstance(value, str) and value.lower() in _TRUTHS:
        return _TRUTHS[value.lower()]
    if isinstance(value, Real | Decimal) and value in (0, 1):
        return bool(value)
    raise ValueError("is neither true nor false")


def _enum(enum: Any, value: Any) -> int:
    """Digits are how a table shows a number that the enum lacks, so they always go back."""
    if isinstance(value, str) and value in enum.values_by_name:
        return int(enum.values_by_name[value].number)
    with suppress(ValueError):
        number = _integer(*_INTEGERS[Declared.CPPTYPE_INT32], value)
        if isinstance(value, str) or number in enum.values_by_number or not is_closed(enum):
            return number
    raise ValueError(f"is no value of {enum.full_name}")


def _text(value: Any) -> str:
    try:
        if isinstance(value, str | bytes):
            return (value.encode() if isinstance(value, str) else value).decode()
    except UnicodeError:
        raise ValueError("is not valid UTF-8") from None
    raise ValueError("is no text")


def _bytes(is_hex: bool, value: Any) -> bytes:
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if isinstance(value, str):
        with suppress(ValueError):
            return bytes.fromhex(value) if is_hex and _HEX.fullmatch(value) else from_base64(value)
    raise ValueError("is neither bytes nor base64")
