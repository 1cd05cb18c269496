"""Which tool reads which files, and converting many of them in parallel."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..converter import Converter
from ..extension import Finished
from ..frame import Frame, frame_of
from ..reading import Data, read
from ..table import TablesByName
from .catalog import Catalog
from .console import CommandError, cause_of, path_text, progress, report
from .options import Options

STANDARD_INPUT = Path("-")
FAULTS = (CommandError, ValueError, OSError, MemoryError)


class Job(NamedTuple):
    tool: str
    paths: Sequence[Path]
    """One file, unless the extension takes several together."""
    extended: bool = False

    @property
    def place(self) -> str:
        if len(self.paths) > 1:
            return path_text(self.paths[0].parent)
        return "<stdin>" if self.paths[0] == STANDARD_INPUT else path_text(self.paths[0])


class Failure(NamedTuple):
    place: str
    cause: str


class Task(NamedTuple):
    """A job that is ready to run, in any process if its data is a path or bytes."""

    converter: Converter[TablesByName]
    data: Data


def plan(catalog: Catalog, options: Options) -> list[Job | Failure]:
    tool = catalog.current_name(options.tool) if options.tool else None
    inputs = list(dict.fromkeys(map(Path, options.inputs)))
    together = [p for p in inputs if tool and p.is_file() and tool in catalog.extended(p)]
    jobs: list[Job | Failure] = [Job(tool, together, extended=True)] if tool and together else []
    for path in inputs:
        try:
            if path != STANDARD_INPUT and path.is_dir():
                jobs += _folder_jobs(catalog, path, tool)
            elif path not in together:
                jobs.append(_file_job(catalog, path, tool))
        except FAULTS as error:
            place = Job("", [path]).place
            jobs.append(Failure(place, cause_of(error, place)))
    return jobs


def _file_job(catalog: Catalog, path: Path, tool: str | None) -> Job:
    if path != STANDARD_INPUT:
        path.stat()
    elif not tool:
        raise CommandError("there is no name to imply a tool; choose one with --tool")
    return Job(tool or catalog.implied_tool(path), [path])


def _folder_jobs(catalog: Catalog, folder: Path, tool: str | None) -> list[Job]:
    """A run's own files for a tool come before what the extension could make of others."""
    found = catalog.find(folder)
    jobs = [
        Job(tool or matches[0].tool, [path])
        for path, matches in found.items()
        if any(tool in (None, match.tool) for match in matches)
    ]
    if tool:
        served = {job.paths[0].parent for job in jobs}
        runs: dict[Path, list[Path]] = {}
        for path in found:
            if path.parent not in served and tool in catalog.extended(path):
                runs.setdefault(path.parent, []).append(path)
        jobs += [Job(tool, paths, extended=True) for paths in runs.values()]
    if not jobs:
        raise CommandError(f"no file in this folder has a name that implies {tool or 'a tool'}")
    return jobs


def prepare(catalog: Catalog, job: Job, options: Options) -> Task | Finished:
    converter = catalog.converter(job.tool)
    if job.extended and catalog.extension:
        prepared = catalog.extension.prepare(job.tool, job.paths, dict(options.settings))
        if isinstance(prepared, Finished):
            return prepared._replace(shapes=converter.shapes) if converter else prepared
        return Task(converter, prepared) if converter else Finished(prepared)
    if converter is None:
        raise CommandError(f"{job.tool} does not read a file of this name")
    return Task(converter, sys.stdin.buffer if job.paths[0] == STANDARD_INPUT else job.paths[0])


def tables_of(work: Task | Finished, table: str | None, first: bool = False) -> list[Frame]:
    """All tables, or only the one that is named or the first."""
    if isinstance(work, Finished):
        return _finished_tables(work, table, first)
    converter = work.converter
    with converter.naming_the_tool():
        message = read(converter.input, work.data)
        if table or first or not converter.shapes:
            return [frame_of(converter.source(message, table))]
        return [frame_of(source) for source in converter.sources(message)]


def _finished_tables(finished: Finished, table: str | None, first: bool) -> list[Frame]:
    """A table's position will do for its name."""
    from ..gviz_reader import decode_tables, first_table

    found = decode_tables(finished.body, finished.shapes) if finished.format == "json" else {}
    frames = list(found.values())
    if not frames:
        raise CommandError(f"this tool gives no tables; use --format {finished.format}")
    if not (table or first):
        return frames
    by_name = found | {frame.name: frame for frame in frames}
    chosen = by_name.get(table) if table else first_table(frames, finished.shapes)
    names = ", ".join(frame.name for frame in frames)
    if chosen is None:
        wanted = repr(table) if table else "with columns"
        raise CommandError(f"no table {wanted} for this input; it has: {names}")
    if not chosen.records:
        others = f"; the tables are: {names}" if len(frames) > 1 else ""
        report("warning", f"the table {chosen.name} has no rows{others}")
    return [chosen]


def tables_of_each(
    catalog: Catalog, jobs: Sequence[Job], options: Options, first: bool
) -> Iterator[list[Frame] | Failure]:
    """One result for each job, in order."""
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    remote = [
        job
        for job in jobs
        if job.tool in catalog.registry and not job.extended and job.paths[0] != STANDARD_INPUT
    ]
    workers = min(options.jobs or _cores(), len(remote))
    # Forking is unsafe once a library has started threads.
    pool = ProcessPoolExecutor(max(workers, 1), get_context("spawn"), _end_quietly_on_interrupt)
    try:
        futures = {
            id(job): pool.submit(tables_of, prepare(catalog, job, options), options.table, first)
            for job in (remote if workers > 1 else ())
        }
        for done, job in enumerate(jobs):
            progress(f"Converting: {done} of {len(jobs)} done")
            try:
                if id(job) in futures:
                    yield futures.pop(id(job)).result()
                else:
                    yield tables_of(prepare(catalog, job, options), options.table, first)
            except BrokenExecutor:
                yield Failure(job.place, "a worker was killed; if memory ran out, try --jobs 1")
            except FAULTS as error:
                yield Failure(job.place, cause_of(error, job.place))
    finally:
        progress("")
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


def _end_quietly_on_interrupt() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
