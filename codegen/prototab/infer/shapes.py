"""The three shapes of a message's tables. Each says which there are, and writes their keys."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from google.protobuf.descriptor import Descriptor, FieldDescriptor

from prototab.infer.reads import Level, Source, levels_of, reading, values_named
from prototab.infer.tables import FieldPath, Table, has_rows, snake_case, tables_of
from prototab.runtime.descriptors import known_fields, pair_fields

ShapeName = Literal["tables", "flat", "nested"]


class Shape(NamedTuple):
    tables: Callable[[Descriptor], list[Table]]
    body: Callable[[Table, Source], Iterator[str]]


class _Written(NamedTuple):
    """A column that `fields` does not give."""

    level: Level
    id: str
    value: str
    is_spread: bool = False


def position_id(table: Table) -> str:
    return f"{table.name}_index"


def _joined_body(table: Table, source: Source) -> Iterator[str]:
    levels = levels_of(table, source)
    yield from _rows(levels)
    yield from _columns(levels, [*_cells(levels[-1], table.cells)])
    if not table.is_one_cell:
        yield f"fields: {levels[-1].item}"


def _nested_body(table: Table, source: Source) -> Iterator[str]:
    (level,) = levels = levels_of(table, source, numbered=False)
    yield from _rows(levels)
    yield from ("fields:", f"  of: {level.item}", "  nested: true")


def _flat_tables(message: Descriptor) -> list[Table]:
    """Without those whose every value is in a spread column."""

    def is_spread(table: Table) -> bool:
        if table.parent is None:
            return False
        pair = pair_fields(table.parent.message) if table.parent.parent else None
        is_in_value = pair is not None and table.path[0] == pair[1]
        return is_in_value or bool(pair_fields(table.message) and not _other_fields(table))

    tables = [table for table in tables_of(message) if not any(map(is_spread, table.lineage))]
    for table in tables:
        if table.parent:
            table.kept_for = table if pair_fields(table.message) else table.parent.kept_for
    return tables


def _flat_body(table: Table, source: Source) -> Iterator[str]:
    levels = levels_of(table, source)
    yield from _if_more_than_pairs(table, source)
    yield from _rows(levels)
    nearest_first = levels[::-1]
    yield from _columns(levels, [each for level in nearest_first for each in _flat_cells(level)])
    listed = [level for level in nearest_first if not level.table.is_one_cell]
    if listed == levels[-1:]:
        yield f"fields: {listed[0].item}"
    elif listed:
        yield "fields:"
        for level in listed:
            yield from [f"  - {level.item}"] if level.table is table else _parent_fields(level)


def _parent_fields(level: Level) -> Iterator[str]:
    yield from (f"  - of: {level.item}", f"    prefix: {level.table.name}_")
    if maps := ", ".join(".".join(step.name for step in path) for path in level.table.maps):
        yield f"    except: [{maps}]"


def _flat_cells(level: Level) -> Iterator[_Written]:
    table = level.table
    lists = [*table.cells, *(child.path for child in table.children)]
    spread = [path for path in lists if _is_of_pairs(path[-1])] + table.maps
    # A list with no table is also a cell, if its items may have more than a key and a value.
    cells = [p for p in table.cells if p not in spread or len(_fields_of(p[-1])) > 2]
    for path in sorted(spread, key=lambda path: [step.number for step in path]):
        yield _Written(level, _id(path), reading(level.item, path), is_spread=True)
    yield from _cells(level, cells)


def _if_more_than_pairs(table: Table, source: Source) -> Iterator[str]:
    """A list of keys and values has a table only where the data sets any other field of it."""
    if pairs := table.kept_for:
        levels = levels_of(pairs, source, numbered=False)
        tests = (f"has({reading(levels[-1].item, (step,))})" for step in _other_fields(pairs))
        yield "when: >-"
        yield f"  any({' or '.join(tests)}"
        *loops, last = (f"  {level.loop}" for level in levels if level.loop)
        yield from (*loops, f"{last})")


def _fields_of(step: FieldDescriptor) -> list[FieldDescriptor]:
    return known_fields(step.message_type)


def _is_of_pairs(step: FieldDescriptor) -> bool:
    return has_rows(step) and bool(pair_fields(step.message_type))


def _other_fields(table: Table) -> list[FieldDescriptor]:
    pair = pair_fields(table.message) or ()
    return [step for step in known_fields(table.message) if step not in pair]


def _cells(level: Level, paths: Sequence[FieldPath]) -> Iterator[_Written]:
    yield from (_Written(level, _id(path), reading(level.item, path)) for path in paths)
    if level.table.is_one_cell:
        yield _Written(level, "value", level.item)


def _id(path: FieldPath) -> str:
    return "_".join(step.name for step in path)


def _rows(levels: Sequence[Level]) -> Iterator[str]:
    loops = [level.loop for level in levels if level.loop]
    if len(loops) == 1:
        yield f"rows: {loops[0]}"
    elif loops:
        yield "rows: >-"
        yield from (f"  {loop}" for loop in loops)


def _columns(levels: Sequence[Level], more: Sequence[_Written]) -> Iterator[str]:
    """The positions, and then `more`. A parent's has its table's name in front on a clash."""
    own = levels[-1]
    columns = {position_id(level.table): level.position for level in levels if level.loop}

    def own_values(id_: str) -> list[str]:
        """A written column replaces the field of the same id."""
        return [] if own.table.is_one_cell else [*values_named(own.table.message, own.item, id_)]

    hidden = [_Written(own, id_, value) for id_ in columns for value in own_values(id_)]
    uses = Counter(id_ for _, id_ in {(each.level, each.id.lower()) for each in more})
    spread: list[str] = []
    for level, id_, value, is_spread in [*hidden, *more]:
        if level is not own and (uses[id_.lower()] > 1 or own_values(id_)):
            id_ = f"{level.table.name}_{id_}"
        while id_.lower() in map(str.lower, columns) or any(
            other.split()[0] != value for other in own_values(id_)
        ):
            id_ += "_"
        columns[id_] = value
        spread += [id_] if is_spread else []
    if columns:
        yield "columns:"
    for id_, value in columns.items():
        yield from [f"  {id_}:", f"    spread: {value}"] if id_ in spread else [f"  {id_}: {value}"]


SHAPES: dict[ShapeName, Shape] = {
    "tables": Shape(tables_of, _joined_body),
    "flat": Shape(_flat_tables, _flat_body),
    "nested": Shape(lambda message: [Table(message, name=snake_case(message.name))], _nested_body),
}
