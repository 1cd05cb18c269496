"""Arrays without the dictionaries, views and extensions that only some of Arrow's functions take."""

from collections.abc import Callable
from functools import partial
from typing import Any

from prototab.runtime.extras import require

_Leaf = Callable[[Any], Any]


def as_plain(array: Any, leaf: _Leaf = lambda type_: type_) -> Any:
    """`leaf` may change each type that holds no other."""
    # A dictionary of views, as Polars gives its categories, cannot be unpacked in one step.
    return array.cast(plain_type(array.type, None)).cast(plain_type(array.type, leaf))


def plain_type(type_: Any, leaf: _Leaf | None) -> Any:
    """Without a `leaf`, dictionaries stay."""
    arrow, inner = require("pyarrow", "arrow"), partial(plain_type, leaf=leaf)
    if arrow.types.is_dictionary(type_):
        values = inner(type_.value_type)
        return values if leaf else arrow.dictionary(type_.index_type, values)
    if hasattr(type_, "storage_type"):
        return inner(type_.storage_type)
    if arrow.types.is_struct(type_):
        return arrow.struct([(field.name, inner(field.type)) for field in type_])
    if arrow.types.is_map(type_):
        return arrow.map_(inner(type_.key_type), inner(type_.item_type))
    if hasattr(type_, "value_field"):
        return arrow.large_list(inner(type_.value_type))
    views = {"string_view": arrow.large_string(), "binary_view": arrow.large_binary()}
    plain = views.get(str(type_), type_)
    return leaf(plain) if leaf else plain
