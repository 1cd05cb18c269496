"""The `convert` command."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from ..runtime.converter import NoTables
from ..runtime.engine import engine, fallbacks, is_turned_off
from ..runtime.errors import ConversionError
from ..runtime.extras import require
from ..runtime.places import Place, Url, place_of
from . import destination
from .catalog import Catalog
from .console import (
    CommandError,
    UsageError,
    WriteError,
    cause_of,
    progress,
    read_so_far,
    report,
    some_of,
)
from .extension import Finished
from .formats import FORMATS, requested_format, to_terminal
from .heading import Heading
from .jobs import (
    Failure,
    Job,
    Task,
    declared_tables,
    observed,
    plan,
    prepare,
    read_by,
    table_names,
    tables_of,
)
from .options import Options
from .process import loading, share_one_heap
from .reshaping import concatenate
from .saved_output import noting_output
from .writing import Output

_FOLDER_HINT = "; with / at its end, it gets a file for each table"


def convert(catalog: Catalog, options: Options) -> int:
    format_ = requested_format(options, FORMATS)
    _check_usage(format_, options)
    planned = plan(catalog, options)
    jobs = [job for job in planned if isinstance(job, Job)]
    if format_ == "trace" and options.planned:
        jobs = [job for job in jobs if catalog.registry._converter(job.tool).trace] or jobs
    failures = [failure for failure in planned if isinstance(failure, Failure)]
    if not options.to_folder:
        destination.check(options.output, read_by(jobs, options), _FOLDER_HINT)
    destination.check_parent(options.output)
    for failure in failures:
        report("error", failure.cause, failure.place)
    if not jobs:
        return 1
    output = Output(format_ or _usual_format(options), options)
    # The tables of a folder get a `source` column even if one file gives them all.
    has_folder = (place_of(name).is_dir() for name in options.inputs)
    listed = len(planned) > 1 or (not options.merge and any(has_folder))

    def would_be_read(path: Place) -> bool:
        return bool(catalog.matches(path, loosely=True)) or not catalog.patterns(jobs[0].tool)

    with noting_output(options.output, options.inputs, would_be_read):
        if _is_divided(jobs, options):
            from .dividing import write_divided

            done = write_divided(
                catalog, _giving_the_tables(catalog, jobs, options), output, listed
            )
        elif len(jobs) == 1 and (
            not listed or format_ == "trace" or not _has_tables(catalog, jobs[0])
        ):
            done = _convert_one(catalog, jobs[0], output, format_is_open=format_ is None)
        else:
            done = _convert_many(catalog, jobs, output)
    if done and output.wanted.first:
        _note_other_tables(catalog, jobs[0])
    if done and not options.scheduler:
        _note_missing_engine(jobs)
    return 0 if done and not failures else 1


def shows_empty_tables(options: Options) -> bool:
    return Output(
        requested_format(options, FORMATS) or _usual_format(options), options
    ).shows_empty_tables


def _usual_format(options: Options) -> str:
    return "text" if to_terminal(options) else "json"


def _note_other_tables(catalog: Catalog, job: Job) -> None:
    converter = catalog.converter(job.tool)
    if converter and len(converter.shapes) > 1 and sys.stderr.isatty():
        names = ", ".join(shape.name for shape in converter.shapes)
        report("note", f"only the first table is written; --table chooses from: {names}")


def _note_missing_engine(jobs: Sequence[Job]) -> None:
    """A script may do without it on purpose, so only a terminal is told that it is not installed."""
    if engine() or is_turned_off():
        return
    is_stale = bool(sys.modules.get("prototab_native"))
    if not (is_stale or sys.stderr.isatty()):
        return
    files = (path for job in jobs for path in job.paths if isinstance(path, Path))
    if sum(path.stat().st_size for path in files if path.is_file()) >= fallbacks.LARGE:
        cause = "is of another release" if is_stale else "is not installed"
        note = "Python computes the tables, more slowly than the engine would"
        report("note", f"{note}: prototab-native {cause}")


def _check_usage(format_: str | None, options: Options) -> None:
    if format_ == "trace" and (options.selects or options.to_folder):
        raise UsageError(
            "--table, --sql, --columns, --sort, --limit, --drop-empty and -o DIR/ do not"
            " apply to a trace"
        )
    for flag, value in ("--partition-by", options.partition_by), ("--scheduler", options.scheduler):
        if value is not None and not value:
            raise UsageError(f"{flag}: the value is empty")
        if value and not (options.to_folder and format_ == "parquet"):
            advice = (
                f"leave out --format {format_}" if options.to_folder else "name one with -o DIR/"
            )
            raise UsageError(f"{flag} writes folders of Parquet files; {advice}")
    if options.scheduler:
        if options.needs_all_rows:
            raise UsageError(
                "--sql, --sort, --limit and --drop-empty need all rows in one place, so they do not"
                " go with --scheduler; run a query on its output"
            )
        require("distributed", "dask")
    if options.sql is not None:
        from .sql import require_duckdb

        if options.table:
            raise UsageError("--table does not go with --sql, as the query names its tables")
        if not options.sql.strip():
            raise UsageError("--sql: the query is empty")
        require_duckdb()
    if format_ == "parquet":
        if to_terminal(options):
            raise UsageError("Parquet is not for a terminal; name a file with -o")
        with loading():
            require("pyarrow", "arrow")
        share_one_heap()


def _is_divided(jobs: Sequence[Job], options: Options) -> bool:
    """Whether each file's worker writes its own parts, for which it may read the file twice."""
    if not (options.scheduler or options.partition_by):
        return False
    pipes = [
        job
        for job in jobs
        if not all(path.is_file() or isinstance(path, Url) for path in job.paths)
    ]
    if options.scheduler and pipes:
        raise UsageError(f"--scheduler reads only files, and {pipes[0].place} is none")
    return bool(options.scheduler) or not (len(jobs) == 1 or pipes or options.needs_all_rows)


def _has_tables(catalog: Catalog, job: Job) -> bool:
    converter = catalog.converter(job.tool)
    return bool(converter and converter.shapes)


def _convert_one(catalog: Catalog, job: Job, output: Output, format_is_open: bool) -> bool:
    options = output.options
    doubt = None if job.extended else catalog.doubt(job.tool, job.paths[0])
    heading = catalog.heading([job.tool], job.place)._replace(warnings=[doubt] if doubt else [])

    def show(read: int, size: int | None) -> None:
        progress(f"Converting: {read_so_far(read, size)}")

    # Rows that flow to the terminal are their own sign of progress.
    quiet = to_terminal(options) and output.format != "text"
    try:
        work = prepare(catalog, job, options)
        work = observed(
            work, lambda text: report("warning", text, job.place), None if quiet else show
        )
        if isinstance(work, Finished) and format_is_open and not to_terminal(options):
            output = output._replace(format="json" if options.selects else work.format)
        chunks = _without_selecting(work, output)
        if chunks is None and options.to_folder:
            with tables_of(work, output.wanted) as tables:
                output.write_folder(
                    tables,
                    heading,
                    read_by([job], options),
                    declared_tables(catalog, [job], options),
                )
        else:
            chunks = chunks or _from_tables(work, output, heading)
            _write(chunks, output, endless=isinstance(work, Task) and work.converter.input.many)
    except (BrokenPipeError, WriteError):
        raise
    except (ValueError, OSError, MemoryError) as error:
        cause = cause_of(error, job.place)
        report("error", f"{cause} ({doubt})" if doubt else cause, job.place)
        return False
    finally:
        progress("")
    if doubt:
        report("warning", doubt, job.place)
    return True


def _without_selecting(work: Task | Finished, output: Output) -> Iterable[bytes] | None:
    """The output, if it is just what the tool gives."""
    format_, options = output
    whole = not (options.selects or options.to_folder)
    if isinstance(work, Finished):
        same = format_ == work.format or {format_, work.format} == {"json", "trace"}
        return [work.body] if same and whole else None
    converter, feed = work
    if format_ == "trace":
        return converter.trace_chunks(feed)
    if format_ == "json" and whole:
        return converter.json_chunks(feed)
    if not converter.shapes:
        raise CommandError(f"{converter.name} gives a trace, not tables; write it with -o OUT.json")
    return None


def _from_tables(work: Task | Finished, output: Output, heading: Heading) -> Iterator[bytes]:
    try:
        with tables_of(work, output.wanted) as tables:
            yield from output.encode(tables, heading)
    except ConversionError as error:
        # An empty file is valid in these formats.
        if not (isinstance(error.__cause__, NoTables) and output.format in ("csv", "jsonl")):
            raise
        report("warning", str(error), heading.subtitle)


def _convert_many(catalog: Catalog, jobs: Sequence[Job], output: Output) -> bool:
    from .gathering import gathered

    options = output.options
    if output.format == "trace":
        raise CommandError(f"a trace is made from one file, and there are {len(jobs)}")
    jobs = _giving_the_tables(catalog, jobs, options)
    tools = list(dict.fromkeys(job.tool for job in jobs))
    if len(tools) > 1 and (output.holds_one_table or options.table):
        raise CommandError(
            f"the files are for several tools; choose with --tool: {', '.join(tools)}"
        )
    with gathered(catalog, jobs, options, output.wanted, output.rows_needed) as found:
        converted = len(jobs) - len(found.failures)
        if not converted:
            return False
        if output.wanted.first and len(found.tables) > 1:
            names = some_of([name for _, name in found.tables])
            raise CommandError(f"the first tables differ; choose with --table: {names}")
        tables, files = [], {}
        for key, name in table_names(found.tables, tools, bool(options.planned)).items():
            parts = found.tables[key]
            tables += concatenate([(file, part.replace(name=name)) for file, part in parts])
            files[name] = [file for file, part in parts if part.count()]
        read = {job.place for job in jobs} - {failure.place for failure in found.failures}
        is_one = len({job.place for job in jobs}) == 1
        subtitle = jobs[0].place if is_one else f"{len(read):,} files"
        heading = catalog.heading(tools, subtitle)
        if options.to_folder:
            output.write_folder(
                tables,
                heading,
                read_by(jobs, options),
                declared_tables(catalog, jobs, options),
                files,
            )
        else:
            _write(output.encode(tables, heading, files), output, endless=True)
    return not found.failures


def _giving_the_tables(catalog: Catalog, jobs: Sequence[Job], options: Options) -> Sequence[Job]:
    """Of a folder's files, those whose tool may have the table asked for, or any table."""

    def wanted(job: Job) -> bool:
        converter = catalog.converter(job.tool)
        if converter is None or job.place in options.inputs:
            return True
        names = [shape.name for shape in converter.shapes]
        return options.table.partition(":")[0] in names if options.table else bool(names)

    return list(filter(wanted, jobs)) or jobs


def _write(chunks: Iterable[bytes], output: Output, endless: bool) -> None:
    if output.format in ("json", "trace") and to_terminal(output.options):
        chunks = chain(chunks, [b"\n"])
    destination.write(chunks, output.options.output, endless)
