"""The types of spec expressions."""

from dataclasses import field, replace
from typing import NamedTuple, TypeVar

from google.protobuf.descriptor import Descriptor

from prototab.compiler.model.trees import Frozen


class Type(Frozen):
    nullable: bool = field(default=False, kw_only=True)


class NeverType(Type):
    """Has no values: the item type of `[]`. Made nullable, it is the type of `None`."""


class BoolType(Type):
    pass


class IntType(Type):
    """The bounds tell which operations need a guard against zero or overflow."""

    low: int
    high: int
    unsigned: bool = field(default=False, compare=False)
    """Whether it is an unsigned 64-bit field, with no arithmetic done on it."""


class FloatType(Type):
    single: bool = False
    """Whether it has 32 bits, and so is shown with fewer digits."""
    mixed: bool = False
    """Whether an int may stand in for it."""


class StrType(Type):
    pass


class EnumType(StrType):
    """The name of an enum's value."""

    full_name: str
    values: tuple[tuple[str, int], ...]


class BytesType(Type):
    field: str = ""
    """The full name of the field that it was read from."""
    hex: bool = False
    """Whether its text is hex, and not base64."""


class DatetimeType(Type):
    """An instant, to the nanosecond, in UTC or in the zone that it was moved to."""


class DateType(Type):
    pass


class DurationType(Type):
    """A span of time, to the nanosecond. Only cells have it; expressions see seconds."""


class Declaration(NamedTuple):
    """Where a message or an extension is found in the generated package."""

    module: str
    path: tuple[str, ...]


class MessageType(Type):
    full_name: str
    module: str
    path: tuple[str, ...]
    """The names that lead from the module to the class."""
    descriptor: Descriptor = field(compare=False, repr=False)

    @property
    def declaration(self) -> Declaration:
        return Declaration(self.module, self.path)


class RecordType(Type):
    """A named tuple that the project's helpers define, or a row of a table."""

    name: str
    fields: tuple[tuple[str, Type], ...]
    table: str = ""
    """The table whose row it is, if it is one."""


class ListType(Type):
    item: Type


class TupleType(Type):
    items: tuple[Type, ...]


class MapType(Type):
    key: Type
    value: Type


class MemoryType(Type):
    """Values that have been computed, by a key. Only plans have it."""

    value: Type


NEVER = NeverType()
NULL = NeverType(nullable=True)
BOOL = BoolType()
FLOAT = FloatType()
FLOAT32 = FloatType(single=True)
NUMBER = FloatType(mixed=True)
"""What `float` means in a signature."""
STR = StrType()
BYTES = BytesType()
DATETIME = DatetimeType()
DATE = DateType()
INT32 = IntType(-(2**31), 2**31 - 1)
UINT32 = IntType(0, 2**32 - 1)
INT64 = IntType(-(2**63), 2**63 - 1)
UINT64 = IntType(0, 2**64 - 1, unsigned=True)
FIELD_INTEGERS = (INT32, UINT32, INT64, UINT64)
COUNT = IntType(0, 2**48)
"""A length or a position."""
INT = IntType(-(2**192), 2**192)
"""What `int` means in a signature: room for a product of fields."""

_T = TypeVar("_T", bound=Type)


def optional(type_: _T, nullable: bool = True) -> _T:
    return replace(type_, nullable=True) if nullable and not type_.nullable else type_


def required(type_: _T) -> _T:
    return replace(type_, nullable=False) if type_.nullable else type_
