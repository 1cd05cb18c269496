"""What the parts of a data set must agree on, and how one file's table is written to fit.

A worker tells what it has `Found` in a file. An `Agreement` makes of all that one `Layout`, with
which the files that do not fit are written again.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..runtime.extras import require
from ..runtime.outputs.arrow import arrow_batches, arrow_schema, arrow_stream, in_groups
from ..runtime.outputs.time_units import refined, time_positions
from ..runtime.places import Place
from ..runtime.table import AnyTable
from ..runtime.tables.rows import PropertyValue, held
from ..runtime.tables.shape import Column
from ..runtime.tables.spread.keys import Key, Keys, Survey
from ..runtime.tables.spread.rows import SpreadRows
from .atomic import Steps
from .data_sets import Parts
from .options import Options
from .partitions import ONLY_NULL, valued_columns
from .reshaping import all_columns, from_file, shared_properties, with_all
from .selection import cut, partition_columns


class Layout(NamedTuple):
    columns: Sequence[Column]
    """Those that are spread still hold pairs."""
    properties: Mapping[str, PropertyValue] = {}
    keys: Mapping[str, Keys] = {}
    """Of each spread column, by its id."""
    fine: Collection[str] | None = None
    """The columns whose times have nanoseconds, unless the file's own rows are to tell."""
    unfit: Collection[str] = ()
    """Those that are to make no folders."""

    def arranged(self, table: AnyTable, source: str | None) -> AnyTable:
        table = with_all(table.paired(), self.columns).replace(properties=dict(self.properties))
        if self.keys:
            keys = {at: self.keys[c.id] for at, c in enumerate(self.columns) if c.spread}
            rows = SpreadRows(table.source, self.columns, table.hex_fields, keys)
            table = table.replace(source=rows, columns=None)
        return table if source is None else from_file(source, table)

    def schema_of(self, table: AnyTable) -> Any:
        schema = arrow_schema(table)
        fine = [at for at, name in enumerate(schema.names) if name in (self.fine or ())]
        return refined(require("pyarrow", "arrow"), schema, fine)

    def by(self, table: AnyTable, options: Options) -> list[str]:
        return [id_ for id_ in partition_columns(table, options) if id_ not in self.unfit]


class Found:
    """What a worker tells of one table of one file."""

    def __init__(self, table: AnyTable) -> None:
        self.head = table.paired().replace(source=held([]))
        self.surveys: dict[str, Survey] = {}
        self.parts: Parts | None = None
        self.fine: set[str] = set()
        self.beyond: set[str] = set()
        """The columns with a time that nanoseconds do not reach."""

    def surveying(self, table: AnyTable, chosen: Mapping[str, Collection[Key]]) -> Steps:
        columns, paired = self.head.columns, table.paired()
        if keys := {at: chosen.get(c.id) for at, c in enumerate(columns) if c.spread}:
            surveys = SpreadRows(paired.source, columns, table.hex_fields).surveyed(keys)
            self.surveys = {columns[at].id: survey for at, survey in surveys.items()}
        yield

    def writing(
        self, table: AnyTable, layout: Layout, source: str | None, staging: Place, options: Options
    ) -> Steps:
        table = cut(layout.arranged(table, source), options, False).in_unit(options.time_unit)
        if layout.fine is None and options.time_unit is None:
            schema, groups = arrow_stream(table)
            groups = self._noting_units(arrow_schema(table), schema, groups)
        else:
            schema = layout.schema_of(table)
            groups = in_groups(schema, arrow_batches(table))
        self.parts = Parts(schema, layout.by(table, options))
        yield from self.parts.writing(groups, staging, str(options.output), are_all=False)

    def _noting_units(self, plain: Any, schema: Any, groups: Iterable[Any]) -> Iterator[Any]:
        arrow = require("pyarrow", "arrow")
        times = time_positions(arrow, plain)
        fine = refined(arrow, plain, times)
        self.fine = {fine.names[at] for at in times if schema.types[at] == fine.types[at]}
        for group in groups:
            for at in times:
                try:
                    group.column(at).cast(fine.types[at])
                except arrow.ArrowInvalid:
                    self.beyond.add(fine.names[at])
            yield group


class Agreement:
    """Of one table, among the files that have it, which are known by their positions."""

    def __init__(self) -> None:
        self.heads: dict[int, AnyTable] = {}
        self.parts: dict[int, Parts] = {}
        self.unfit: dict[str, str] = {}
        self.fine: set[str] = set()
        self.beyond: set[str] = set()
        self._surveys: dict[str, Survey] = {}
        self._last: Found | None = None

    def add(self, at: int, found: Found) -> None:
        # Files may be very many, and most are alike.
        last, self._last = self._last, found
        if last and _is_alike(last.head, found.head):
            found.head = last.head
        if last and last.parts and found.parts and _same(last.parts.schema, found.parts.schema):
            found.parts.schema = last.parts.schema
        self.heads.setdefault(at, found.head)
        for id_, survey in found.surveys.items():
            self._surveys.setdefault(id_, Survey()).merge(survey)
        if found.parts:
            self.parts[at] = found.parts
            self.unfit = {**found.parts.unfit, **self.unfit}
        self.fine |= found.fine
        self.beyond |= found.beyond

    def drop(self, at: int) -> None:
        self.heads.pop(at, None)
        self.parts.pop(at, None)

    def keys_to_recount(self) -> dict[str, Collection[Key]]:
        """If the keys were too many to keep count of, the surveys start again with the commonest."""
        if all(survey.is_complete for survey in self._surveys.values()):
            return {}
        surveys, self._surveys = self._surveys, {}
        return {id_: set(survey.commonest()) for id_, survey in surveys.items()}

    def layout(self) -> Layout:
        heads = list(dict.fromkeys(self.heads.values()))
        columns = all_columns(heads)
        keys = {c.id: Keys(c, self._surveys.get(c.id, Survey())) for c in columns if c.spread}
        if len(self.parts) == len(self.heads):
            filled = [parts for parts in self.parts.values() if parts.drafts]
            valued = {id_ for parts in filled for id_ in valued_columns(parts.by, parts.drafts)}
            null = [id_ for parts in filled for id_ in parts.by if id_ not in valued]
            self.unfit = dict.fromkeys(null, ONLY_NULL) | self.unfit
        return Layout(
            columns, shared_properties(heads), keys, self.fine - self.beyond, {*self.unfit}
        )

    def whole(self, layout: Layout, is_listed: bool) -> AnyTable:
        """The table as all its parts are to have it, with no rows."""
        return layout.arranged(next(iter(self.heads.values())), "" if is_listed else None)

    def misfits(self, layout: Layout, whole: AnyTable, options: Options) -> dict[int, Layout]:
        """The files that are still to be written, and how."""
        schema, by = layout.schema_of(whole), layout.by(whole, options)
        unwritten = layout._replace(fine=None)
        return {
            at: layout if parts else unwritten
            for at in self.heads
            if not (parts := self.parts.get(at))
            or (parts.drafts and not (_same(parts.schema, schema) and parts.by == by))
        }


def _same(schema: Any, other: Any) -> bool:
    return bool(schema.equals(other, check_metadata=True))


def _is_alike(table: AnyTable, other: AnyTable) -> bool:
    return (table.columns, table.properties) == (other.columns, other.properties)
