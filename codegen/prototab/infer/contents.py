"""Finds the tables that an input gives rows, so that a large schema's others need no compiling."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from prototab.infer.tables import Table


@dataclass
class _Step:
    table: Table | None = None
    below: "dict[FieldDescriptor, _Step]" = field(default_factory=dict)


def filled_tables(tables: Sequence[Table], messages: Iterable[Message]) -> set[Table]:
    """`messages` are those of the first table."""
    steps = {tables[0]: _Step(tables[0])}
    for table in tables[1:]:
        step = steps[table.lineage[-2]]
        for each in table.path:
            step = step.below.setdefault(each, _Step())
        step.table, steps[table] = table, step
    found = {tables[0]}

    def visit(holders: Iterable[Any], below: dict[FieldDescriptor, _Step]) -> None:
        for holder in holders:
            for each, value in holder.ListFields():
                if step := below.get(each):
                    if step.table:
                        found.add(step.table)
                    if step.below:
                        visit(value if step.table else [value], step.below)

    visit(messages, steps[tables[0]].below)
    return found
