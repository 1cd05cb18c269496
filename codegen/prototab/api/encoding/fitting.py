"""Takes columns apart along their message, down to columns of plain values.

Arrow's structs, lists and maps come apart without a copy. Python's dicts and lists, as pandas holds
them, and JSON text, as a table holds a message that holds itself, are first turned into columns.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import accumulate, chain
from typing import Any

import orjson

from prototab.api.containers.frames import plain_value
from prototab.api.encoding import scalars, well_known, wire
from prototab.api.encoding.model import (
    Field,
    Messages,
    Misfit,
    Values,
    arrow,
    compute,
    each,
    is_text,
)
from prototab.runtime.descriptors import find_class, is_map, is_repeated, is_wrapper, routes
from prototab.runtime.inputs.field_names import field_named
from prototab.runtime.tables.members import members
from prototab.schemas.diagnostics import did_you_mean

_ANY = "google.protobuf.Any"
_NO_NULL = "is null, which a list or a map cannot hold"


@cache
def _by_id(message: Any) -> dict[str, Any]:
    return dict(members(message))


def field_of(message: Any, column: object) -> Any:
    """None if the message has no field for that column."""
    return _by_id(message).get(str(column)) or field_named(message, str(column))


@cache
def _is_protojson(message: Any) -> bool:
    """Whether a text in its place is JSON, in which each key means the field that it does there."""

    def is_renamed(field: Any) -> bool:
        holder = field.containing_type
        ids = (id_ for id_, member in _by_id(holder).items() if member == field)
        return any(field_named(holder, id_) not in (None, field) for id_ in ids)

    is_plain = not (well_known.is_one_value(message) or message.GetOptions().map_entry)
    return is_plain and not routes(message, is_renamed)


class Fitter:
    """`is_json` says that the values were parsed from JSON, so that a text is not JSON again."""

    def __init__(self, hex_fields: Collection[str]) -> None:
        self._hex_fields = frozenset(hex_fields)

    def members(
        self,
        message: Any,
        columns: Mapping[str, Values],
        length: int,
        is_json: bool,
        of: Any = None,
    ) -> Messages:
        """`of` is the field of a map or a wrapper, whose value goes by that field's name."""
        parts: dict[Any, list[tuple[str, Values]]] = defaultdict(list)
        for name, values in columns.items():
            if (field := field_of(message, name)) is None:
                hint = did_you_mean(str(name), _by_id(message)) or "drop or rename it"
                with _below(f".{name}"):
                    raise Misfit(None, f"is no field of {message.full_name}; {hint}")
            parts[field].append((name, values))
        fields: list[Field] = []
        for field in sorted(parts, key=lambda field: field.number):
            with _below("" if of and not is_map(of) else f".{parts[field][0][0]}"):
                fields += self._field(field, _merged(parts[field]), is_json, of or field)
        _check_oneofs(fields, length)
        if message.GetOptions().map_entry:
            _check_entries(fields, length)
        return Messages(message, length, fields)

    def _field(self, field: Any, values: Values, is_json: bool, named: Any) -> Iterator[Field]:
        offsets, items = _present(values, field)
        if not len(items):
            return
        if is_repeated(field):
            with _among(offsets):
                inner, items, is_json = _items(field, items, is_json)
            offsets = inner if offsets is None else inner.take(offsets)
        with _among(offsets, is_list=is_repeated(field)):
            if is_repeated(field) and (gaps := _present(items, field)[0]) is not None:
                at = compute.index(compute.pairwise_diff(gaps), 0).as_py() - 1
                raise Misfit(at, _NO_NULL)
            if field.message_type:
                fitted = self._messages(field, items, is_json, named)
            else:
                is_hex = not self._hex_fields.isdisjoint((named.name, named.full_name))
                if well_known.takes_null(field) and isinstance(items, list):
                    items = [0 if item is well_known.NULL else item for item in items]
                fitted = scalars.fitted(field, items, is_hex)
        yield Field(field, offsets, fitted)

    def _messages(self, field: Any, values: Values, is_json: bool, named: Any) -> Any:
        message, length = field.message_type, len(values)
        of = field if is_map(field) else named if is_wrapper(message) else None
        if isinstance(values, list) or not (columns := _arrow_columns(message, values)):
            is_texts = not isinstance(values, list) and is_text(values.type)
            return (self._of_texts if is_texts else self._of_objects)(message, values, is_json, of)
        return self.members(message, columns, length, is_json, of)

    def _of_texts(self, message: Any, texts: Any, is_json: bool, of: Any = None) -> Any:
        """Gives the messages' bytes. Parsing is slow and texts repeat, so each is parsed once."""
        coded = texts.cast(arrow.large_string()).dictionary_encode()
        try:
            return self._of_distinct(message, coded.dictionary, is_json, of).take(coded.indices)
        except Misfit as misfit:
            if misfit.at is not None:
                misfit.at = compute.index(coded.indices, misfit.at).as_py()
            raise

    def _of_distinct(self, message: Any, texts: Any, is_json: bool, of: Any) -> Any:
        def in_python(some: Any) -> Any:
            fitted = self._of_objects(message, some, is_json, of)
            return arrow.array(wire.records(fitted), arrow.large_binary())

        read = wire.of_json(message, texts, self._hex_fields) if _is_protojson(message) else None
        if read is not None and not read.null_count:
            return read
        if read is not None and read.null_count < len(read):
            gaps = read.is_null()
            with suppress(Misfit):  # It is raised again below, with its place among all the texts.
                return compute.replace_with_mask(read, gaps, in_python(texts.filter(gaps)))
        return in_python(texts)

    def _of_objects(self, message: Any, values: Values, is_json: bool, of: Any = None) -> Messages:
        values = values if isinstance(values, list) else values.to_pylist()
        if not (is_json or well_known.is_one_value(message)) and str in set(map(type, values)):
            values, is_json = each(_parsed, values), True
        is_json = is_json or message.full_name in well_known.OF_JSON
        if opener := well_known.opener(message):
            values = each(opener, values)
        rows = each(partial(_fields, message), values)
        if message.full_name == _ANY:
            rows = self._packed(message, rows)
        columns = {}
        for name in dict.fromkeys(chain.from_iterable(rows)):
            columns[name] = [plain_value(row.get(name)) for row in rows]
            field = field_of(message, name)
            if is_json and field and well_known.takes_null(field) and not is_repeated(field):
                columns[name] = [_or_null(row[name]) if name in row else None for row in rows]
        try:
            return self.members(message, columns, len(rows), is_json, of)
        except Misfit as misfit:
            if misfit.at is None:
                name = misfit.path.removeprefix(".")
                misfit.at = next((at for at, row in enumerate(rows) if name in row), None)
            raise

    def _packed(self, any_: Any, rows: list[Any]) -> list[Any]:
        """Each `Any` in JSON as its type's address and its bytes."""
        places, rows = defaultdict(list), [*rows]
        for at, row in enumerate(rows):
            if "@type" in row:
                places[url := str(row["@type"])].append(at)
                rows[at] = {"type_url": url} | {k: v for k, v in row.items() if k != "@type"}
        for url, group in places.items():
            if (class_ := find_class(any_.file.pool, url.rpartition("/")[2])) is None:
                continue
            inner = class_.DESCRIPTOR
            is_boxed = well_known.opener(inner) or inner.full_name == _ANY
            # What could not be opened has stayed in base64, as its `value`.
            if not (is_boxed or field_of(inner, "value")):
                group = [at for at in group if rows[at].keys() != {"type_url", "value"}]
            payloads = [{k: v for k, v in rows[at].items() if k != "type_url"} for at in group]
            values = [_or_null(each.get("value")) if is_boxed else each for each in payloads]
            try:
                packed = wire.records(self._of_objects(inner, values, True))
            except Misfit as misfit:
                misfit.at = group[misfit.at or 0]
                raise
            for at, payload in zip(group, packed, strict=True):
                rows[at] = {"type_url": url, "value": payload}
        return rows


def _arrow_columns(message: Any, array: Any) -> dict[str, Values] | None:
    if arrow.types.is_struct(array.type):
        names = [field.name for field in array.type]
        if message.GetOptions().map_entry and len(names) == 2 and "key" not in names[1:]:
            names = ["key", "value"]
        return dict(zip(names, array.flatten(), strict=True))
    columns = well_known.columns_of(message, array)
    if columns and (fits := well_known.is_in_range(message, columns)) and fits.false_count:
        raise Misfit(compute.index(fits, False).as_py(), f"is out of range for {message.full_name}")
    return columns


def _merged(parts: list[tuple[str, Values]]) -> Values:
    """In JSON, rows may spell one field's name in different ways."""
    if len(parts) == 1:
        return parts[0][1]

    def only(values: Any) -> Any:
        if len(given := [value for value in values if value is not None]) > 1:
            raise ValueError(f"are given for one field, as {' and '.join(dict(parts))}")
        return given[0] if given else None

    lists = (values if isinstance(values, list) else values.to_pylist() for _, values in parts)
    return each(only, list(zip(*lists, strict=True)))


def _present(values: Values, field: Any) -> tuple[Any, Values]:
    """The offsets of the values that are there, and those values. NaN is how pandas says null."""
    inner = field.message_type
    takes_nan = scalars.is_float(inner.fields[0] if inner and is_wrapper(inner) else field)
    if isinstance(values, list):
        there = [v is not None and (takes_nan or type(v) is not float or v == v) for v in values]
        if all(there):
            return None, values
        kept = [value for value, is_there in zip(values, there, strict=True) if is_there]
        return arrow.array(accumulate(there, initial=0), arrow.int64()), kept
    if not takes_nan and arrow.types.is_floating(values.type):
        there = compute.invert(compute.is_null(values, nan_is_null=True))
    elif values.null_count:
        there = values.is_valid()
    else:
        return None, values
    if not there.false_count:
        return None, values
    return _offsets(there), values.filter(there) if there.true_count else []


def _offsets(counts: Any) -> Any:
    ends = compute.cumulative_sum(counts.cast(arrow.int64()))
    return arrow.concat_arrays([arrow.array([0], arrow.int64()), ends])


def _items(field: Any, lists: Values, is_json: bool) -> tuple[Any, Values, bool]:
    """The offsets of the items of lists or maps, those items, and whether they are from JSON."""
    if not isinstance(lists, list):
        type_ = lists.type
        if arrow.types.is_map(type_):
            entry = arrow.struct([type_.key_field, type_.item_field])
            lists = lists.cast(arrow.list_(arrow.field("entries", entry, False)))
        if hasattr(lists, "offsets"):
            offsets = lists.offsets.cast(arrow.int64())
            start, end = offsets[0], offsets[-1]
            items = lists.values[start.as_py() : end.as_py()]
            return compute.subtract(offsets, start) if start.as_py() else offsets, items, is_json
        if hasattr(lists.type, "value_field"):
            return _offsets(compute.list_value_length(lists)), compute.list_flatten(lists), is_json
        lists = lists.to_pylist()
        # Where dicts were taken for structs, each row has every key.
        if arrow.types.is_struct(type_):
            lists = [{k: v for k, v in row.items() if v is not None} for row in lists]
    if not is_json and str in set(map(type, lists)):
        lists, is_json = each(_parsed, lists), True
    lists = each(_entries if is_map(field) else _list, lists)
    items = list(map(plain_value, chain.from_iterable(lists)))
    if is_json and well_known.takes_null(field):
        items = list(map(_or_null, items))
    return arrow.array(accumulate(map(len, lists), initial=0), arrow.int64()), items, is_json


def _list(value: Any) -> Any:
    if not isinstance(value, list | tuple):
        raise ValueError("is no list")
    return value


def _entries(value: Any) -> Any:
    if not isinstance(value, Mapping | list | tuple):
        raise ValueError("is no map")
    pairs = value.items() if isinstance(value, Mapping) else value
    return [
        {"key": pair[0], "value": pair[1]}
        if isinstance(pair, tuple | list) and len(pair) == 2
        else pair
        for pair in pairs
    ]


def _fields(message: Any, value: Any) -> Any:
    if not isinstance(value, Mapping):
        raise ValueError(f"is no {message.full_name}")
    return value


def _parsed(value: Any) -> Any:
    try:
        return orjson.loads(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError("is not JSON") from None


def _or_null(value: Any) -> Any:
    return well_known.NULL if value is None else value


def _check_oneofs(fields: list[Field], length: int) -> None:
    groups = defaultdict(list)
    for field in fields:
        groups[field.descriptor.containing_oneof].append(field)
    for oneof, group in groups.items():
        if oneof is None or len(group) < 2:
            continue
        counts = [_counts(field, length) for field in group]
        total = counts[0]
        for count in counts[1:]:
            total = compute.add(total, count)
        if (at := compute.index(compute.greater(total, 1), True).as_py()) >= 0:
            pairs = zip(group, counts, strict=True)
            first, second, *_ = (f.descriptor.name for f, count in pairs if count[at].as_py())
            with _below(f".{second}"):
                raise Misfit(at, f"is set beside `{first}`, and the oneof `{oneof.name}` takes one")


def _check_entries(fields: list[Field], length: int) -> None:
    given = {field.descriptor.name: field for field in fields}
    for name in "key", "value":
        if length and ((field := given.get(name)) is None or field.offsets is not None):
            with _below(f".{name}"):
                at = compute.index(_counts(field, length), 0).as_py() if field else 0
                raise Misfit(at, _NO_NULL)


def _counts(field: Field, length: int) -> Any:
    if field.offsets is None:
        return arrow.repeat(1, length)
    return compute.subtract(field.offsets[1:], field.offsets[:-1])


@contextmanager
def _below(step: str) -> Iterator[None]:
    try:
        yield
    except Misfit as misfit:
        misfit.path = step + misfit.path
        raise


@contextmanager
def _among(offsets: Any, is_list: bool = False) -> Iterator[None]:
    """Moves the position of a misfit from the items to the messages that have them."""
    try:
        yield
    except Misfit as misfit:
        if offsets is not None and (item := misfit.at) is not None:
            starts = offsets.to_pylist()
            misfit.at = bisect_right(starts, item) - 1
            misfit.path = f"[{item - starts[misfit.at]}]" * is_list + misfit.path
        raise
