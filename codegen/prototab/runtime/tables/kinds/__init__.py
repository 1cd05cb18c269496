"""The types of columns. Each says how every output holds its cells."""

from typing import Literal

from .base import ColumnType
from .numbers import Bool, Float, Integer, WideInteger
from .text import Text
from .times import Date, Datetime, Duration

Kind = Literal[
    "int64", "uint64", "int128", "float", "float32", "bool", "str", "bytes", "datetime", "date",
    "duration", "nested",
]  # fmt: skip

KINDS: dict[Kind, ColumnType] = {
    "int64": Integer("int64"),
    "uint64": Integer("uint64"),
    "int128": WideInteger("decimal128"),
    "float": Float("float64"),
    # It has already been shortened to the digits that tell it from its neighbours.
    "float32": Float("float32"),
    "bool": Bool("bool"),
    "str": Text("string"),
    "bytes": ColumnType("binary"),
    "datetime": Datetime("timestamp[us]"),
    "date": Date("date32"),
    "duration": Duration("duration[us]"),
    "nested": ColumnType(""),
}
