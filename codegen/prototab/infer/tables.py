"""Works out a message's tables: one for itself, and one for each repeated message field below it."""

import re
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from google.protobuf.descriptor import Descriptor, FieldDescriptor

from prototab.compiler import MOST_LOOPS
from prototab.runtime.descriptors import is_map, is_repeated, known_fields, map_entry, routes
from prototab.schemas.reach import messages_below

MOST_TABLES = 500
"""Where messages share others, tables multiply with depth. The deepest then become cells."""
_MOST_STEPS = 20_000
_ONE_CELL = re.compile(r"google\.protobuf\.(Any|Duration|ListValue|Struct|Timestamp|\w*Value)")

FieldPath = tuple[FieldDescriptor, ...]


@dataclass(eq=False)
class Table:
    message: Descriptor
    parent: "Table | None" = None
    path: FieldPath = ()
    """From the parent's message to the repeated field."""
    cells: list[FieldPath] = field(default_factory=list)
    """The repeated messages below it that get no table."""
    maps: list[FieldPath] = field(default_factory=list)
    """The maps with text keys that would be its columns."""
    children: "list[Table]" = field(default_factory=list)
    kept_for: "Table | None" = None
    """A list of keys and values, if this table is there only where that has other data too."""
    name: str = ""
    kind: str = ""
    """In a stream of several messages, the field of their union that holds its own."""
    prefix: str = ""

    @property
    def full_name(self) -> str:
        return self.prefix + self.name

    @property
    def lineage(self) -> "list[Table]":
        """From the first table down to this one."""
        return [*(self.parent.lineage if self.parent else ()), self]

    @property
    def is_one_cell(self) -> bool:
        """Whether its message is a value, such as a time, and has no fields to show."""
        return _is_one_cell(self.message)


def tables_of(message: Descriptor) -> list[Table]:
    """Each comes before those below it, in the order of the fields' numbers."""
    ways = routes(message, lambda step: has_rows(step) or _has_text_keys(step))
    below = cache(_messages_below)
    tables = [root := Table(message)]
    pending: deque[tuple[Table, FieldPath, Descriptor]] = deque([(root, (), message)])
    steps = 0
    while pending:
        table, path, holder = pending.popleft()
        # What lies inside a message that holds itself is in that message's cell already.
        in_cell = [
            step.message_type for step in path if step.message_type in below(step.message_type)
        ]
        for step in [] if _is_one_cell(holder) else ways.get(holder, []):
            if _has_text_keys(step) and not in_cell:
                table.maps.append((*path, step))
            if (inner := step.message_type) is None or is_map(step):
                continue
            steps += 1
            if is_repeated(step):
                recurs = inner in (message, *in_cell) or any(
                    level.message is inner or level.message in below(inner)
                    for level in table.lineage[1:]
                )
                if not recurs and len(tables) < MOST_TABLES and len(table.lineage) < MOST_LOOPS:
                    tables.append(child := Table(inner, table, (*path, step)))
                    table.children.append(child)
                    pending.append((child, (), inner))
                elif not in_cell:
                    table.cells.append((*path, step))
            elif inner in below(inner):
                # The first of them may be all that a file is about, as a model's graph is.
                if table is root and not in_cell and inner is not message:
                    pending.append((table, (*path, step), inner))
            elif steps <= _MOST_STEPS:
                pending.append((table, (*path, step), inner))
            elif not in_cell:
                table.cells.append((*path, step))
    tables.sort(key=lambda table: [step.number for step in _steps(table)])
    _name(tables)
    return tables


def _messages_below(message: Descriptor) -> set[Descriptor]:
    """With the message itself only if it can hold itself."""
    fields = (step for holder in messages_below(message) for step in known_fields(holder))
    return {step.message_type for step in fields if step.message_type}


def has_rows(step: FieldDescriptor) -> bool:
    return bool(step.message_type and is_repeated(step) and not is_map(step))


def _has_text_keys(step: FieldDescriptor) -> bool:
    entry = map_entry(step)
    return bool(entry and entry[0].type == step.TYPE_STRING)


def _is_one_cell(message: Descriptor) -> bool:
    return bool(_ONE_CELL.fullmatch(message.full_name)) and message.name != "EnumValue"


def _steps(table: Table) -> list[FieldDescriptor]:
    return [step for each in table.lineage for step in each.path]


def _name(tables: Sequence[Table]) -> None:
    """After its field, with as many of its parents' names in front as tell it from the others."""
    first = snake_case(tables[0].message.name)
    words = {table: [first, *(step.name for step in _steps(table))] for table in tables}
    used = dict.fromkeys(tables, 1)
    while True:
        for table in tables:
            table.name = "_".join(words[table][-used[table] :])
        counts = Counter(_folded(table.name) for table in tables)
        clashing = [table for table in tables if counts[_folded(table.name)] > 1]
        # The first table's name is put in front only where nothing else helps.
        growing = [table for table in clashing if used[table] < len(words[table]) - 1] or [
            table
            for table in clashing
            if used[table] < len(words[table]) and _folded(table.name) == _folded(first)
        ]
        if not growing:
            break
        for table in growing:
            used[table] += 1
    taken: set[str] = set()
    for table in tables:
        name, number = table.name, 1
        while _folded(table.name) in taken:
            table.name = f"{name}_{(number := number + 1)}"
        taken.add(_folded(table.name))


def _folded(name: str) -> str:
    """Files, SQL and the classes of rows tell names apart by less than specs do."""
    return name.replace("_", "").lower()


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()
