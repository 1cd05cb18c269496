"""The `convert` command."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence

from ..extension import Finished
from ..extras import require
from ..frame import Frame, concatenate
from . import destination
from .catalog import Catalog
from .console import CommandError, UsageError, cause_of, report
from .formats import OF_ONE_TABLE, encode_frames, requested_format, to_terminal
from .jobs import Failure, Job, Task, plan, prepare, tables_of, tables_of_each
from .options import Options, select


def convert(catalog: Catalog, options: Options) -> int:
    format_ = requested_format(options)
    _check_usage(format_, options)
    planned = plan(catalog, options)
    jobs = [job for job in planned if isinstance(job, Job)]
    failures = [failure for failure in planned if isinstance(failure, Failure)]
    destination.check(options.output, (path for job in jobs for path in job.paths))
    for failure in failures:
        report("error", failure.cause, failure.place)
    if not jobs:
        return 1
    # The tables of a folder get a `source` column even if one file gives them all.
    listed = len(planned) > 1 or any(map(os.path.isdir, options.inputs))
    if len(jobs) == 1 and (not listed or format_ == "trace" or not _has_tables(catalog, jobs[0])):
        done = _convert_one(catalog, jobs[0], format_, options)
    else:
        done = _convert_many(catalog, jobs, format_ or _default_format(options), options, failures)
    if done and format_ and _needs_only_first_table(format_, options) and not options.table:
        _note_other_tables(catalog, jobs[0])
    return 0 if done and not failures else 1


def _note_other_tables(catalog: Catalog, job: Job) -> None:
    converter = catalog.converter(job.tool)
    if converter and len(converter.shapes) > 1 and sys.stderr.isatty():
        names = ", ".join(shape.name for shape in converter.shapes)
        report("note", f"only the first table is written; --table chooses from: {names}")


def _check_usage(format_: str | None, options: Options) -> None:
    if format_ == "trace" and options.selects:
        raise UsageError("--table, --columns, --sort and --limit do not apply to a trace")
    if format_ == "parquet":
        if to_terminal(options):
            raise UsageError("Parquet is not for a terminal; name a file with -o")
        require("pyarrow", "arrow")


def _default_format(options: Options) -> str:
    return "text" if to_terminal(options) else "json"


def _has_tables(catalog: Catalog, job: Job) -> bool:
    converter = catalog.converter(job.tool)
    return bool(converter and converter.shapes)


def _needs_only_first_table(format_: str, options: Options) -> bool:
    return format_ in OF_ONE_TABLE and not options.named_columns


def _convert_one(catalog: Catalog, job: Job, format_: str | None, options: Options) -> bool:
    doubt = None if job.extended else catalog.doubt(job.tool, job.paths[0])
    try:
        work = prepare(catalog, job, options)
        if isinstance(work, Finished) and not (format_ or to_terminal(options)):
            format_ = work.format
        format_ = format_ or _default_format(options)
        chunks = _streamed(work, format_, options)
        if chunks is None:
            frames = tables_of(work, options.table, _needs_only_first_table(format_, options))
            chunks = _encoded(frames, format_, options, job.tool, job.place)
        _write(chunks, format_, options)
    except BrokenPipeError:
        raise
    except (ValueError, OSError, MemoryError) as error:
        cause = cause_of(error, job.place)
        report("error", f"{cause} ({doubt})" if doubt else cause, job.place)
        return False
    if doubt:
        report("warning", doubt, job.place)
    return True


def _streamed(work: Task | Finished, format_: str, options: Options) -> Iterable[bytes] | None:
    """The output, if it can be had without holding the tables."""
    if isinstance(work, Finished):
        if format_ == work.format and not options.selects:
            return [work.body]
        if {format_, work.format} == {"json", "trace"}:
            return [work.body]
        return None
    converter, data = work
    if format_ == "trace":
        return converter.trace_chunks(data)
    if format_ == "json" and not options.selects:
        return converter.json_chunks(data)
    if not converter.shapes:
        raise CommandError(f"{converter.name} gives a trace, not tables; write it with -o OUT.json")
    if format_ == "csv" and not options._replace(table=None).selects:
        return (text.encode() for text in converter.csv_chunks(data, options.table, options.raw))
    return None


def _convert_many(
    catalog: Catalog, jobs: Sequence[Job], format_: str, options: Options, unread: Sequence[Failure]
) -> bool:
    if format_ == "trace":
        raise CommandError(f"a trace is made from one file, and there are {len(jobs)}")
    jobs = _giving_the_tables(catalog, jobs, options)
    tools = list(dict.fromkeys(job.tool for job in jobs))
    if len(tools) > 1 and (format_ in OF_ONE_TABLE or options.table):
        raise CommandError(
            f"the files are for several tools; choose with --tool: {', '.join(tools)}"
        )
    parts: dict[str, list[tuple[str, Frame]]] = {}
    converted, failures = 0, list(unread)
    results = tables_of_each(catalog, jobs, options, _needs_only_first_table(format_, options))
    for job, result in zip(jobs, results, strict=True):
        if isinstance(result, Failure):
            report("error", result.cause, result.place)
            failures.append(result)
            continue
        converted += 1
        for frame in result:
            name = f"{job.tool}.{frame.name}" if len(tools) > 1 else frame.name
            parts.setdefault(name, []).append((job.place, frame._replace(name=name)))
    if converted:
        if _needs_only_first_table(format_, options) and len(parts) > 1:
            raise CommandError(f"the first tables differ; choose with --table: {', '.join(parts)}")
        frames = [frame for table in parts.values() for frame in concatenate(table)]
        subtitle = f"{converted:,} files" if len(jobs) > 1 else jobs[0].place
        chunks = _encoded(frames, format_, options, ", ".join(tools), subtitle, failures)
        _write(chunks, format_, options)
    return converted == len(jobs)


def _giving_the_tables(catalog: Catalog, jobs: Sequence[Job], options: Options) -> Sequence[Job]:
    """Of a folder's files, those whose tool may have the table asked for, or any table."""

    def wanted(job: Job) -> bool:
        converter = catalog.converter(job.tool)
        if converter is None or job.place in options.inputs:
            return True
        names = [shape.name for shape in converter.shapes]
        return options.table.partition(":")[0] in names if options.table else bool(names)

    return list(filter(wanted, jobs)) or jobs


def _encoded(
    frames: Sequence[Frame],
    format_: str,
    options: Options,
    title: str,
    subtitle: str,
    failures: Sequence[Failure] = (),
) -> Iterator[bytes]:
    frames = select(frames, options)
    if not frames and format_ in OF_ONE_TABLE:
        raise CommandError("this input gives no tables")
    return encode_frames(frames, format_, options, title, subtitle, failures)


def _write(chunks: Iterable[bytes], format_: str, options: Options) -> None:
    if format_ in ("json", "trace") and to_terminal(options):
        chunks = [*chunks, b"\n"]
    destination.write(chunks, options.output)
