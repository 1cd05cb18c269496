"""The `compare` command."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..runtime.table import AnyTable
from ..runtime.tables.shape import Column, Compared, Shape
from . import destination
from .catalog import Catalog
from .comparison import Comparison, Measure, compare_tables
from .comparison_formats import encode_comparisons
from .console import CommandError, UsageError, did_you_mean, path_text, report, some_of
from .formats import COMPARISON_FORMATS, requested_format
from .gathering import Gathered, gathered
from .jobs import Failure, Job, Wanted, plan, read_by
from .options import Options
from .reshaping import spread_alike, with_columns
from .selection import column_named, having_columns
from .verdict import findings, verdict_of

_Key = tuple[str, str]
"""A tool, and the name of one of its tables."""


class Question(NamedTuple):
    by: Sequence[str] | None
    values: Sequence[str] | None
    fail_above: float | None

    @property
    def named_columns(self) -> list[str]:
        return [*(self.by or ()), *(self.values or ())]


def compare(catalog: Catalog, options: Options, question: Question) -> int:
    format_ = requested_format(options, COMPARISON_FORMATS) or "text"
    if list(options.inputs) == ["-", "-"]:
        raise UsageError("only one of the inputs can be standard input")
    planned = [plan(catalog, options._replace(inputs=[path])) for path in options.inputs]
    if failures := [item for side in planned for item in side if isinstance(item, Failure)]:
        for failure in failures:
            report("error", failure.cause, failure.place)
        return 1
    old, new = ([job for job in side if isinstance(job, Job)] for side in planned)
    destination.check(options.output, read_by(old + new, options))
    destination.check_parent(options.output)
    tools = _tools(catalog, old, new, options.table, question)
    old, new = ([job for job in side if job.tool in tools] for side in (old, new))
    files = {tool: (_count_files(old, tool), _count_files(new, tool)) for tool in tools}

    wanted = Wanted(among=_candidates(catalog, tools, options.table, question))
    with (
        gathered(catalog, old, options, wanted) as before,
        gathered(catalog, new, options, wanted) as after,
    ):
        # A total without some of its files would mislead.
        if before.failures or after.failures:
            return 1
        comparisons = list(_comparisons(catalog, before, after, options.table, question, files))
    found = list(findings(comparisons, question.fail_above))
    paths = list(map(path_text, options.inputs))
    heading = catalog.heading(tools, " against ".join(reversed(paths)))._replace(
        inputs=list(zip(("old", "new"), paths, strict=True)),
        verdict=verdict_of(found, question.fail_above),
        warnings=[text for level, text in found if level == "warning"],
    )
    chunks = encode_comparisons(comparisons, format_, options, heading, question.fail_above)
    destination.write(chunks, options.output)
    for level, text in found:
        report(level, text)
    return int(any(level == "error" for level, _ in found))


def _count_files(jobs: Sequence[Job], tool: str) -> int:
    return sum(len(job.paths) for job in jobs if job.tool == tool)


def _shapes(catalog: Catalog, tool: str) -> Sequence[Shape]:
    converter = catalog.converter(tool)
    return converter.shapes if converter else ()


def _tools(
    catalog: Catalog, old: list[Job], new: list[Job], table: str | None, question: Question
) -> list[str]:
    """Those that read both inputs. Of several, those that have something to compare."""
    before, after = (list(dict.fromkeys(job.tool for job in side)) for side in (old, new))
    tools = [tool for tool in before if tool in after]
    if not tools:
        raise CommandError(
            f"the old input is for {', '.join(before)}, and the new for {', '.join(after)};"
            " choose one tool with --tool"
        )

    def has_something(tool: str) -> bool:
        return any(
            shape.name == _shape_name(table) if table else shape.compare or question.values
            for shape in _shapes(catalog, tool)
        )

    return list(filter(has_something, tools)) or tools


def _shape_name(table: str) -> str:
    return table.partition(":")[0]


def _candidates(
    catalog: Catalog, tools: Sequence[str], table: str | None, question: Question
) -> frozenset[str] | None:
    """The tables worth computing, or None for all. It finds early what it can of wrong usage."""
    shapes = [shape for tool in tools for shape in _shapes(catalog, tool)]
    names = [shape.name for shape in shapes]
    if table:
        if shapes and _shape_name(table) not in names:
            listed = some_of(names)
            raise CommandError(
                f"no table {table!r}{did_you_mean(table, names)} (there are: {listed})"
            )
        return frozenset([_shape_name(table)])
    if question.named_columns:
        return None
    if declared := frozenset(shape.name for shape in shapes if shape.compare):
        return declared
    raise UsageError(
        f"no table of {', '.join(tools)} says how it is compared; give --table, --by and --values"
        + (f" (the tables are: {some_of(names)})" if names else "")
    )


def _comparisons(
    catalog: Catalog,
    before: Gathered,
    after: Gathered,
    table: str | None,
    question: Question,
    files: Mapping[str, tuple[int, int]],
) -> Iterator[Comparison]:
    keys = [
        key for key in before.tables | after.tables if table in (None, key[1], _shape_name(key[1]))
    ]
    if not keys:
        raise CommandError(
            f"neither input gives {f'the table {table}' if table else 'a table to compare'}"
        )

    def parts(side: Gathered, key: _Key) -> list[AnyTable]:
        return [part for _, part in side.tables.get(key, ())]

    both = {key: spread_alike(parts(before, key) + parts(after, key)) for key in keys}
    heads = {key: _head(both[key]) for key in keys}
    declared = {key: _declared(catalog, key) for key in keys}
    if not table and question.named_columns:
        fitting = having_columns(list(heads.values()), question.named_columns)
        keys = [key for key in keys if any(heads[key] is each for each in fitting)]
        keys = [key for key in keys if declared[key]] or keys[:1]
    several_tools = len({tool for tool, _ in keys}) > 1
    for key in keys:
        measure = _measure(heads[key], declared[key], question)
        name = ".".join(key) if several_tools else key[1]
        olds = len(parts(before, key))
        yield from compare_tables(name, both[key][:olds], both[key][olds:], measure, files[key[0]])


def _head(parts: Sequence[AnyTable]) -> AnyTable:
    """With the columns that any of the files has."""
    columns = {column.id: column for part in parts for column in part.columns}
    return with_columns(parts[0], list(columns.values()))


def _declared(catalog: Catalog, key: _Key) -> Compared | None:
    tool, name = key
    return next((s.compare for s in _shapes(catalog, tool) if s.name == _shape_name(name)), None)


def _measure(head: AnyTable, declared: Compared | None, question: Question) -> Measure:
    """Of the columns that the spec names, `when` may have dropped some."""
    if not (declared or question.values):
        numbers = some_of([column.id for column in head.columns if column.type == "number"])
        raise UsageError(f"give the columns of {head.name} to add up with --values: {numbers}")
    present = {column.id for column in head.columns}

    def columns(given: Sequence[str] | None, usual: Sequence[str]) -> list[Column]:
        names = [name for name in usual if name in present] if given is None else given
        found = (column_named(head, name) for name in names)
        return list({column.id: column._replace(formatted=False) for column in found}.values())

    declared = declared or Compared(values=())
    by, values = columns(question.by, declared.by), columns(question.values, declared.values)
    for column in values:
        if column.type != "number":
            raise CommandError(f"the column {column.id} of {head.name} holds no numbers to add up")
    return Measure(columns(None, declared.per), by, values)
