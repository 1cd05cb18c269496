"""Changes to a tool's tables, columns and properties. Positions count: gviz clients use them."""

import difflib
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from prototab.project.rules import Change, change
from prototab.versions.contract.model import ColumnContract, PropertyContract, TableContract
from prototab.versions.diff.meaning import Edits, computation_changes

_RECOMPUTED = "property computed in another way"


def table_changes(
    tool: str, old: Sequence[TableContract], new: Sequence[TableContract], edits: Edits
) -> Iterator[Change]:
    old = _with_gaps_named_as(old, new)
    before, after = {table.name: table for table in old}, {table.name: table for table in new}
    # A table that joins a repeating group comes before that group's next round.
    groups = {table.group for table in new if table.group and table.name in before}
    repeating = {table.name: table.group for table in new if table.group in groups}
    yield from _position_changes("table", tool, list(before), list(after), repeating)
    yield from _regroupings(tool, old, after)
    for name, table in after.items():
        if name in before:
            is_last = table is new[-1] and not table.group
            yield from _table_changes(f"{tool}.{name}", before[name], table, is_last, edits)


def _regroupings(
    tool: str, old: Sequence[TableContract], after: Mapping[str, TableContract]
) -> Iterator[Change]:
    """A group's name is never shown, but which tables take turns in it decides their order."""
    repeating = [table for table in old if table.group and table.name in after]
    for first, second in itertools.pairwise(repeating):
        groups = after[first.name].group, after[second.name].group
        if all(groups) and (first.group == second.group) != (groups[0] == groups[1]):
            message = (
                f"{'now' if groups[0] == groups[1] else 'no longer'} repeats with {first.name}"
            )
            yield change("table-reordered", f"{tool}.{second.name}", message)


def _with_gaps_named_as(
    old: Sequence[TableContract], new: Sequence[TableContract]
) -> list[TableContract]:
    """A table without columns only keeps a place, so its name is no promise."""
    old_names, new_names = ({table.name for table in tables} for tables in (old, new))
    named = list(old)
    for index, (gap, table) in enumerate(zip(old, new, strict=False)):
        if not gap.columns and gap.name not in new_names and table.name not in old_names:
            named[index] = replace(gap, name=table.name)
    return named


def _wording_changes(
    subject: str,
    old: TableContract | ColumnContract,
    new: TableContract | ColumnContract,
    edits: Edits,
) -> Iterator[Change]:
    if old.doc != new.doc:
        yield change("doc-changed", subject, "doc changed")
    yield from computation_changes(subject, old, new, edits, "computed in another way")


def _position_changes(
    noun: str, parent: str, old: list[str], new: list[str], repeating: dict[str, str]
) -> Iterator[Change]:
    kept = set(old) & set(new)
    for name in old:
        if name not in kept:
            yield change(f"{noun}-removed", f"{parent}.{name}", f"{noun} removed")
    following = None
    for name in reversed(new):
        subject = f"{parent}.{name}"
        if name in kept:
            following = name
        elif following is not None:
            yield change(f"{noun}-inserted", subject, f"{noun} inserted before {following}")
        elif name in repeating:
            yield change(f"{noun}-inserted", subject, f"{noun} inserted into {repeating[name]}")
        else:
            yield change(f"{noun}-added", subject, f"{noun} added")

    before, after = ([name for name in names if name in kept] for names in (old, new))
    if before != after:
        blocks = difflib.SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
        in_order = {name for block in blocks for name in before[block.a : block.a + block.size]}
        for name in kept - in_order:
            message = f"moved from position {old.index(name) + 1} to {new.index(name) + 1}"
            yield change(f"{noun}-reordered", f"{parent}.{name}", message)


def _condition_changes(
    noun: str, subject: str, old: bool, new: bool, moves_others: bool
) -> Iterator[Change]:
    if new and not old:
        yield change(f"{noun}-presence-changed", subject, "now dropped for some inputs")
    elif old and not new:
        rule = f"{noun}-presence-changed" if moves_others else f"{noun}-added"
        yield change(rule, subject, "now present for every input")


def _table_changes(
    subject: str, old: TableContract, new: TableContract, is_last: bool, edits: Edits
) -> Iterator[Change]:
    if bool(old.group) != bool(new.group):
        message = f"now repeats with {new.group}" if new.group else "no longer repeats"
        yield change("table-presence-changed", subject, message)
    if new.columns and not old.columns:
        if new.conditional and not new.placeholder and not is_last:
            yield change("table-presence-changed", subject, "no longer always keeps its place")
        yield change("table-added", subject, "table added in a place that was kept empty")
        return
    if old.placeholder != new.placeholder and old.conditional and new.conditional:
        message = f"{'now' if new.placeholder else 'no longer'} keeps its place when dropped"
        yield change("table-presence-changed", subject, message)
    moves_others = not (is_last or old.placeholder)
    yield from _condition_changes("table", subject, old.conditional, new.conditional, moves_others)
    if new.columns and old.row_class != new.row_class:
        message = f"row class renamed from {old.row_class} to {new.row_class}"
        yield change("row-name-changed", subject, message)
    yield from _wording_changes(subject, old, new, edits)
    edits = edits.including(old, new)
    if edits.changed(old.keys, new.keys):
        yield change("table-key-changed", subject, "its `key` or its `each` changed")

    before = {column.id: column for column in old.columns}
    ids = [column.id for column in new.columns]
    yield from _position_changes("column", subject, list(before), ids, {})
    for column in new.columns:
        if column.id in before:
            is_last = column is new.columns[-1]
            name = f"{subject}.{column.id}"
            yield from _column_changes(name, before[column.id], column, is_last, edits)
    yield from _property_changes(subject, old.properties, new.properties, edits)


def _column_changes(
    subject: str, old: ColumnContract, new: ColumnContract, is_last: bool, edits: Edits
) -> Iterator[Change]:
    retyped = list(_type_changes(subject, old, new, edits))
    yield from retyped
    yield from _condition_changes("column", subject, old.conditional, new.conditional, not is_last)
    if edits.including(old, new).changed(old.series_ids, new.series_ids):
        yield change("series-id-changed", subject, "its `id` or its `each` changed")
    if old.attribute != new.attribute:
        message = f"row attribute renamed from {old.attribute} to {new.attribute}"
        yield change("row-name-changed", subject, message)
    if old.label != new.label:
        yield change("label-changed", subject, f'label changed from "{old.label}" to "{new.label}"')
    if old.total != new.total:
        message = f"total changed from {old.total or 'none'} to {new.total or 'none'}"
        yield change("expression-changed", subject, message)
    if retyped:  # That says how its results differ.
        edits = replace(edits, reinterpreted=False)
    yield from _wording_changes(subject, old, new, edits)


def _type_changes(
    subject: str, old: ColumnContract, new: ColumnContract, edits: Edits
) -> Iterator[Change]:
    spelt_out = old.cell_type is not None and new.cell_type is not None
    before, after = (_arrow_type(each.cell_type if spelt_out else each.kind) for each in (old, new))
    if _type(old) != _type(new):
        python = (old.type, old.series) != (new.type, new.series)
        message = f"changed from {_type(old)} to {_type(new)}"
        yield change("column-retyped", subject, message, python=python)
    elif before != after:
        python = _python_type(before) != _python_type(after)
        yield change("column-retyped", subject, f"changed from {before} to {after}", python=python)
    elif old.grows and not new.grows:
        message = f"always {after} in Arrow, where a value that does not fit is now an error"
        yield change("expression-changed", subject, message)
    if new.nullable and old.nullable is False:
        yield change("column-nullable", subject, "can now be null")
    elif new.nullable and old.nullable is None and edits.more_nulls:
        message = "can be null, and the older contract does not say whether it could before"
        yield change("column-nullable", subject, message)


def _type(column: ColumnContract) -> str:
    role = f" with role {column.role}" if column.role else ""
    return f"{column.type}{role}{' for each item' if column.series else ''}"


def _arrow_type(cell_type: str | None) -> str:
    return re.sub(r"(?<![\w.])float(?![\w.])", "float64", cell_type or "")


def _python_type(arrow_type: str) -> str:
    return re.sub(r"\bu?(int|float)(32|64)\b", r"\1", arrow_type)


def _property_changes(
    table: str, old: Sequence[PropertyContract], new: Sequence[PropertyContract], edits: Edits
) -> Iterator[Change]:
    after = {property_.name: property_ for property_ in new}
    for before in old:
        subject = f"{table}.{before.name}"
        if (kept := after.pop(before.name, None)) is None:
            yield change("property-removed", subject, "property removed")
        elif kept.type != before.type:
            message = f"property changed from {before.type} to {kept.type}"
            yield change("property-retyped", subject, message)
        elif kept.conditional and not before.conditional:
            yield change("property-removed", subject, "property now dropped for some inputs")
        elif kept.conditional != before.conditional:
            yield change("expression-changed", subject, _RECOMPUTED)
        else:
            yield from computation_changes(subject, before, kept, edits, _RECOMPUTED)
    for name in after:
        yield change("property-added", f"{table}.{name}", "property added")
