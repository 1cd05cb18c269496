"""Writes the spec of a message's tables, to be compiled at once or kept and edited."""

import builtins
import itertools
import json
import keyword
import re
from collections.abc import Callable, Collection, Iterator, Sequence

from google.protobuf.descriptor import Descriptor

from prototab.infer.tables import FieldPath, Table, has_rows, snake_case, tables_of
from prototab.infer.union import UNION, tables_of_union
from prototab.runtime.descriptors import is_repeated, known_fields
from prototab.schemas.config import NEWEST_FORMAT
from prototab.schemas.messages import Schemas

_RESERVED = {"msg", "tables", *keyword.kwlist, *vars(builtins)}


def tool_name(message: Descriptor) -> str:
    return snake_case(message.name).strip("_") or "message"


def spec_text(
    schemas: Schemas,
    message: Descriptor,
    stream: bool,
    files: str,
    wanted: Callable[[str], bool] = lambda _: True,
) -> str:
    """`files` is the pattern of the tool's files. If no table is wanted, all are written."""
    tables = tables_of_union(message) if message.full_name == UNION else tables_of(message)
    what = f"a stream of {message.full_name}" if stream else f"one {message.full_name}"
    lines = [
        f"format: {NEWEST_FORMAT}",
        f"tool: {tool_name(message)}",
        f"doc: The tables of {what}.",
        f"input: list[{message.full_name}]" if stream else f"input: {message.full_name}",
        f"files: [{json.dumps(files)}]",
        "",
        "tables:",
    ]
    packages = {f.full_name.partition(".")[0] for t in tables for f in t.path if f.is_extension}
    written = [table for table in tables if wanted(table.full_name)] or tables
    for table in written:
        lines += f"  {table.full_name}:", f"    doc: {_doc(schemas, table.message)}"
        lines += _parent(table, written, stream)
        lines += _table(table, stream, packages)
    return "\n".join(lines) + "\n"


def _doc(schemas: Schemas, message: Descriptor) -> str:
    """Its name, and the first sentence of its comment."""
    words = schemas.comment(message).partition("\n\n")[0].split()
    sentence = re.split(r"(?<=\w\w\.) (?=[A-Z])", " ".join(filter(str.isprintable, words)))[0]
    name = f"Each {message.full_name}."
    return json.dumps(f"{name} {sentence}", ensure_ascii=False) if sentence else name


def _parent(table: Table, written: Collection[Table], stream: bool) -> Iterator[str]:
    """The nearest table above it that is written."""
    if above := [level for level in table.lineage[:-1] if level in written]:
        keys = ", ".join(map(_position_id, _looped(above[-1], stream)))
        name = above[-1].full_name
        yield f"    parent: {{table: {name}, by: [{keys}]}}" if keys else f"    parent: {name}"


def _looped(table: Table, stream: bool) -> list[Table]:
    return table.lineage if stream else table.lineage[1:]


def _position_id(table: Table) -> str:
    return f"{table.name}_index"


def _table(table: Table, stream: bool, packages: Collection[str]) -> Iterator[str]:
    loops, columns, item = [], {}, "msg"
    taken = {*_RESERVED, *packages}
    positions = itertools.chain("ijkmn", (f"n{number}" for number in itertools.count(2)))
    for level in _looped(table, stream):
        items = _reading(item, level.path)
        position = _unused(next(positions), taken)
        item = _unused(snake_case(level.message.name).removesuffix("_proto"), taken)
        loops.append(f"for {position}, {item} in enumerate({items})")
        if level.kind and not level.parent:
            item += f".{level.kind}"
            loops[-1] += f" if has({item})"
        columns[_position_id(level)] = position
    # A written column would replace the field of the same id.
    more = [(id_, value) for id_ in columns for value in _values_named(table.message, item, id_)]
    more += [("_".join(step.name for step in path), _reading(item, path)) for path in table.cells]
    for id_, value in more:
        while id_.lower() in map(str.lower, columns) or any(
            other.split()[0] != value for other in _values_named(table.message, item, id_)
        ):
            id_ += "_"
        columns[id_] = value
    if table.is_one_cell:
        columns["value"] = item
    yield from _rows(loops)
    if columns:
        yield "    columns:"
        yield from (f"      {id_}: {value}" for id_, value in columns.items())
    if not table.is_one_cell:
        yield f"    fields: {item}"


def _values_named(message: Descriptor, item: str, id_: str, guard: str = "") -> Iterator[str]:
    """The expressions of what `fields` would show in a column of that id."""
    if id_ in message.oneofs_by_name:
        yield f"which({item}.{_spelt(id_)})"
    for step in known_fields(message):
        value = _reading(item, (step,))
        if step.name == id_ and not has_rows(step):
            yield value + guard
        elif step.message_type and not is_repeated(step) and id_.startswith(f"{step.name}_"):
            rest = id_.removeprefix(f"{step.name}_")
            yield from _values_named(step.message_type, value, rest, f" if has({value}) else None")


def _rows(loops: Sequence[str]) -> Iterator[str]:
    if len(loops) == 1:
        yield f"    rows: {loops[0]}"
    elif loops:
        yield "    rows: >-"
        yield from (f"      {loop}" for loop in loops)


def _reading(item: str, path: FieldPath) -> str:
    for step in path:
        name = ".".join(map(_spelt, step.full_name.split(".")))
        item += f".Extensions[{name}]" if step.is_extension else f".{_spelt(step.name)}"
    return item


def _spelt(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    taken.add(name)
    return name
