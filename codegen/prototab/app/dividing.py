"""Data sets from many files, whose workers write the parts. No row passes through this process.

A file is read once, unless what the others hold decides how its own part must look.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import NamedTuple

from ..runtime.places import Place
from ..runtime.table import AnyTable
from ..runtime.tables.spread.keys import Key
from .atomic import finish
from .catalog import Catalog
from .console import CommandError, report
from .data_sets import DataSets, check_columns, replacing_data_sets
from .jobs import Job, declared_tables, read_by, source_of, table_names
from .layouts import Agreement, Found, Layout
from .options import Options
from .reshaping import differing_properties
from .rounds import Rounds, workers_for
from .selection import cut, having_columns, partition_columns
from .writing import Output, file_names, finish_all

_Order = Layout | Mapping[str, Collection[Key]]
"""To write a table so, or to survey its spread columns for these keys."""
_Named = tuple[str, str]
"""A tool, and a table of it."""


class _Share(NamedTuple):
    """What a worker knows of the run."""

    options: Options
    staging: Place
    source: str | None


def write_divided(catalog: Catalog, jobs: Sequence[Job], output: Output, is_listed: bool) -> bool:
    """Gives whether every file was good. `is_listed` says that a column names each row's file."""
    options = output.options
    declared = file_names(declared_tables(catalog, jobs, options))
    with (
        suppress(_NothingConverted),
        replacing_data_sets(options, read_by(jobs, options), declared) as data_sets,
        workers_for(options, data_sets.staging) as run,
    ):
        rounds = Rounds(catalog, jobs, options, output.wanted, run)
        sources = [source_of(catalog, job) if is_listed else None for job in jobs]
        division = _Division(rounds, jobs, sources, output, data_sets)
        division.write_parts()
        division.add_to_data_sets()
        return not rounds.failures
    return False


class _NothingConverted(Exception):
    """The former output stays."""


class _Division:
    def __init__(
        self,
        rounds: Rounds,
        jobs: Sequence[Job],
        sources: Sequence[str | None],
        output: Output,
        data_sets: DataSets,
    ) -> None:
        self._rounds, self._jobs, self._sources = rounds, jobs, sources
        self._output, self._options, self._data_sets = output, output.options, data_sets
        self._agreements: dict[_Named, Agreement] = {}

    def write_parts(self) -> None:
        self._round(dict.fromkeys(range(len(self._jobs))), "Converting")
        self._round(self._recounts(), "Counting keys")
        self._choose_tables()
        while orders := self._misfits():
            self._round(orders, "Writing to one schema")

    def add_to_data_sets(self) -> None:
        names = self._names()
        extra = {key: self._properties(key, name) for key, name in names.items()}
        every = [*names.values(), *(table.name for own in extra.values() for table in own)]
        folders = dict(zip(every, file_names(every), strict=True))
        for key, agreement in self._agreements.items():
            layout = agreement.layout()
            schema, name = layout.schema_of(self._shown(agreement, layout)), folders[names[key]]
            for id_ in sorted(agreement.fine & agreement.beyond):
                report(
                    "warning",
                    f"the column {id_!r} of {name} is cut to microseconds, as another file has a"
                    " time beyond the years 1678 to 2261 that nanoseconds reach",
                )
            finish(self._data_sets.adding(name, schema, agreement.parts, agreement.unfit))
            for table in extra[key]:
                finish(self._data_sets.writing(folders[table.name], table))

    def _round(self, orders: Mapping[int, Mapping[str, _Order] | None], doing: str) -> None:
        """Each file's orders are by the names of its tables. With None, it is new."""
        if not orders:
            return
        given = self._options
        options = Options((), output=given.output, time_unit=given.time_unit)
        options = options._replace(columns=given.columns, partition_by=given.partition_by)
        staging = self._data_sets.staging.absolute()
        uses = {
            at: partial(_carry_out, _Share(options, staging, self._sources[at]), orders[at])
            for at in sorted(orders)
        }
        with closing(self._rounds.results(uses, doing)) as results:
            for at, tables in results:
                for found in tables:
                    key = self._jobs[at].tool, found.head.name
                    self._agreements.setdefault(key, Agreement()).add(at, found)
        for at in self._rounds.failures:
            for agreement in self._agreements.values():
                agreement.drop(at)
        self._agreements = {key: own for key, own in self._agreements.items() if own.heads}
        if len(self._rounds.failures) == len(self._jobs):
            raise _NothingConverted

    def _recounts(self) -> dict[int, dict[str, _Order]]:
        orders: dict[int, dict[str, _Order]] = {}
        for (_, name), agreement in self._agreements.items():
            if chosen := agreement.keys_to_recount():
                for at in agreement.heads:
                    orders.setdefault(at, {})[name] = chosen
        return orders

    def _choose_tables(self) -> None:
        keys = {
            self._whole(self._agreements[key], self._agreements[key].layout()).replace(
                name=name
            ): key
            for key, name in self._names().items()
        }
        chosen = self._output.fit_for_files(having_columns([*keys], self._options.named_columns))
        check_columns(chosen, self._options)
        self._agreements = {keys[table]: self._agreements[keys[table]] for table in chosen}

    def _misfits(self) -> dict[int, dict[str, _Order]]:
        orders: dict[int, dict[str, _Order]] = {}
        for (_, name), agreement in self._agreements.items():
            layout = agreement.layout()
            shown = self._shown(agreement, layout)
            for at, own in agreement.misfits(layout, shown, self._options).items():
                orders.setdefault(at, {})[name] = own
        return orders

    def _names(self) -> dict[_Named, str]:
        tools = {job.tool for job in self._jobs}
        return table_names(self._agreements, tools, bool(self._options.planned))

    def _whole(self, agreement: Agreement, layout: Layout) -> AnyTable:
        return agreement.whole(layout, self._sources[0] is not None)

    def _shown(self, agreement: Agreement, layout: Layout) -> AnyTable:
        table = cut(self._whole(agreement, layout), self._options, False)
        return table.in_unit(self._options.time_unit)

    def _properties(self, key: _Named, name: str) -> list[AnyTable]:
        heads = self._agreements[key].heads.items()
        parts = [(self._sources[at] or "", head.replace(name=name)) for at, head in heads]
        tables = [] if self._options.columns else differing_properties(parts)
        return [table.in_unit(self._options.time_unit) for table in tables]


def _carry_out(
    share: _Share, orders: Mapping[str, _Order] | None, tables: Sequence[AnyTable]
) -> list[Found]:
    orders = _own_orders(tables, share) if orders is None else orders
    if not orders.keys() <= {table.name for table in tables}:
        raise ValueError("the file was changed while it was being read")
    findings, steps = [], []
    for table in tables:
        if (order := orders.get(table.name)) is not None:
            findings.append(found := Found(table))
            if isinstance(order, Layout):
                steps.append(
                    found.writing(table, order, share.source, share.staging, share.options)
                )
            else:
                steps.append(found.surveying(table, order))
    finish_all(steps)
    return findings


def _own_orders(tables: Sequence[AnyTable], share: _Share) -> dict[str, _Order]:
    """A table is written at once if the other files are likely to agree, and else only surveyed."""
    orders: dict[str, _Order] = {table.name: {} for table in tables}
    layouts = {
        table: Layout(paired.columns)
        for table in tables
        if (paired := table.paired()).columns
        and not (table.properties or any(column.spread for column in paired.columns))
    }
    # A column that is misnamed or of the wrong type is reported before much is written.
    with suppress(CommandError):
        own = [layout.arranged(table, share.source) for table, layout in layouts.items()]
        by = [partition_columns(table, share.options) for table in own]
        if not share.options.columns and (any(by) or not share.options.partition_by):
            orders |= {table.name: layout for table, layout in layouts.items()}
    return orders
