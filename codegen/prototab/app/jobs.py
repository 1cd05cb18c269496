"""Which tool reads which files, and the tables that each gives."""

import os
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..runtime.converter import Converter
from ..runtime.inputs import Data, Feed, Inferred
from ..runtime.places import WILDCARD, Place, Url, named, place_of
from ..runtime.table import AnyTable, TablesByName
from .catalog import Catalog, Match, files_below
from .console import CommandError, Progress, UsageError, cause_of, path_text, throttled
from .extension import Finished
from .options import Options
from .params import check_names, second_inputs, with_params

STANDARD_INPUT = Path("-")
FAULTS = (CommandError, ValueError, OSError, MemoryError)


class Job(NamedTuple):
    tool: str
    paths: Sequence[Place]
    """One file, unless they are merged, or the extension takes several together."""
    extended: bool = False
    converter: Converter[TablesByName] | None = None
    """With the values of its parameters."""
    inferred: Inferred | None = None

    @property
    def place(self) -> str:
        if len(self.paths) > 1:
            first, more = self.paths[0], len(self.paths) - 1
            return (
                path_text(first.parent) if self.extended else f"{path_text(first)} and {more} more"
            )
        return "<stdin>" if self.paths[0] == STANDARD_INPUT else path_text(self.paths[0])


class Failure(NamedTuple):
    place: str
    cause: str
    is_missing: bool = False

    @classmethod
    def of(cls, path: Place, error: Exception) -> "Failure":
        place = Job("", [path]).place
        return cls(place, cause_of(error, place), isinstance(error, FileNotFoundError))


class Task(NamedTuple):
    """A job that is ready to run, in any process if its data is a path or bytes."""

    converter: Converter[TablesByName]
    feed: Feed


class Wanted(NamedTuple):
    """Which tables of an input: all, unless one is named or only the first is needed."""

    table: str | None = None
    first: bool = False
    twice: bool = False
    """Whether their rows are counted first, if there are several to choose from."""
    surveyed: bool = False
    """Whether their rows are gone through first in any case."""
    among: Collection[str] | None = None
    """The names in the spec of those to keep."""

    def keeps(self, name: str) -> bool:
        return self.among is None or name.partition(":")[0] in self.among


def expanded(names: Iterable[str]) -> list[str]:
    """With the matches of each glob. One that has none stays, and is then a missing file."""
    found: list[str] = []
    for name in map(named, names):
        if isinstance(name, Url):
            urls = name.matches if name.is_pattern and not name.exists() else []
            found += [url for url in urls if not ("**" in name and url.is_dir())] or [name]
        elif re.search(WILDCARD, name) and not os.path.lexists(name):
            import glob

            matches = sorted(glob.glob(name, recursive=True))
            # `**` gives a folder and also what is in it.
            found += [m for m in matches if not ("**" in name and os.path.isdir(m))] or [name]
        else:
            found.append(name)
    return found


def plan(catalog: Catalog, options: Options) -> list[Job | Failure]:
    planned = find_jobs(catalog, options)
    planned = _merged(planned) if options.merge else planned
    tools = dict.fromkeys(job.tool for job in planned if isinstance(job, Job))
    converters = {tool: found for tool in tools if (found := catalog.converter(tool))}
    if tools:
        check_names(converters.values(), options.params)
    given = {tool: with_params(each, options.params) for tool, each in converters.items()}
    return [j._replace(converter=given.get(j.tool)) if isinstance(j, Job) else j for j in planned]


def _merged(planned: Sequence[Job | Failure]) -> list[Job | Failure]:
    """One job for each tool. What looks across files would mislead without one of them."""
    jobs = [job for job in planned if isinstance(job, Job)]
    if len(jobs) < len(planned):
        return [failure for failure in planned if isinstance(failure, Failure)]
    merged: dict[str, tuple[Job, dict[Place, None]]] = {}
    for job in jobs:
        if job.extended and len(jobs) > 1:
            raise UsageError(f"--merge: {job.tool} derives its input from {job.place} alone")
        merged.setdefault(job.tool, (job, {}))[1].update(dict.fromkeys(job.paths))
    return [first._replace(paths=[*paths]) for first, paths in merged.values()]


def find_jobs(catalog: Catalog, options: Options) -> list[Job | Failure]:
    if options.planned:
        names = {place_of(name): name for name in expanded(options.inputs)}
        return [job for name in names.values() for job in options.planned[name]]
    tool = catalog.current_name(options.tool) if options.tool else None
    inputs = list(dict.fromkeys(map(place_of, expanded(options.inputs))))
    together = [p for p in inputs if tool and p.is_file() and tool in catalog.extended(p)]
    jobs: list[Job | Failure] = [Job(tool, together, extended=True)] if tool and together else []
    taken = set(together)
    for path in inputs:
        try:
            if path != STANDARD_INPUT and path.is_dir():
                jobs += _folder_jobs(catalog, path, tool)
            elif path not in taken:
                jobs.append(_file_job(catalog, path, tool))
        except FAULTS as error:
            jobs.append(Failure.of(path, error))
    return jobs


def _file_job(catalog: Catalog, path: Place, tool: str | None) -> Job:
    if path != STANDARD_INPUT:
        path.stat()
    elif not tool:
        raise CommandError("there is no name to imply a tool; choose one with --tool")
    return Job(tool or catalog.implied_tool(path), [path])


def _folder_jobs(catalog: Catalog, folder: Place, tool: str | None) -> list[Job]:
    """A folder's own files for a tool come before what the extension could make of others."""
    if tool and tool in catalog.registry and not catalog.patterns(tool):
        found = {path: [Match(tool, "", 0)] for path in files_below(folder)}
    else:
        found = catalog.find(folder)
    jobs = [
        Job(tool or matches[0].tool, [path])
        for path, matches in found.items()
        if any(tool in (None, match.tool) for match in matches)
    ]
    if tool:
        served = {job.paths[0].parent for job in jobs}
        together: dict[Place, list[Place]] = {}
        for path in found:
            if path.parent not in served and tool in catalog.extended(path):
                together.setdefault(path.parent, []).append(path)
        jobs += [Job(tool, paths, extended=True) for paths in together.values()]
    if not jobs:
        raise CommandError(f"no file in this folder has a name that implies {tool or 'a tool'}")
    return jobs


def source_of(catalog: Catalog, job: Job) -> str:
    """What names its rows among those of other files."""
    converter = catalog.converter(job.tool)
    if converter and converter.input.by_folder and job.paths[0] != STANDARD_INPUT:
        return path_text(job.paths[0].parent)
    return job.place


def table_names(
    keys: Collection[tuple[str, str]], tools: Collection[str], plainly: bool
) -> dict[tuple[str, str], str]:
    """By tool and name. Those of several tools start with the tool; `plainly`, only if they clash."""
    is_plain = len(tools) == 1 or (plainly and len({name for _, name in keys}) == len(keys))
    return {key: key[1] if is_plain else ".".join(key) for key in keys}


def declared_tables(catalog: Catalog, jobs: Sequence[Job], options: Options) -> list[str]:
    """The names of the tables that other files could give the same command."""
    if options.table or options.sql or options.named_columns:
        return []
    converters = {tool: catalog.converter(tool) for tool in dict.fromkeys(j.tool for j in jobs)}
    keys = [(tool, s.name) for tool, own in converters.items() if own for s in own.shapes]
    names = [*table_names(keys, converters, bool(options.planned)).values(), *options.vacant]
    return [*names, *(f"{name}.properties" for name in names)]


def read_by(jobs: Sequence[Job], options: Options) -> list[Place]:
    """The files that no output may replace."""
    second = [path for job in jobs for path in second_inputs(job.converter, options.params)]
    return [*(path for job in jobs for path in job.paths), *second, *map(Path, options.protected)]


def prepare(catalog: Catalog, job: Job, options: Options) -> Task | Finished:
    converter = job.converter
    if job.extended and catalog.extension:
        local = list(map(_on_disk, job.paths))
        prepared = catalog.extension.prepare(job.tool, [*map(Path, local)], dict(options.settings))
        if isinstance(prepared, Finished):
            if converter and any(p.name in dict(options.params) for p in converter.params):
                raise CommandError(f"--param does not apply: {job.tool} comes ready-made from this")
            return prepared._replace(shapes=converter.shapes) if converter else prepared
        if converter is None:
            return Finished(prepared)
        return Task(converter, Feed(prepared, hex_fields=options.hex_fields))
    if converter is None:
        raise CommandError(f"{job.tool} does not read a file of this name")
    files = [
        options.opened.get(str(path), sys.stdin.buffer if path == STANDARD_INPUT else path)
        for path in job.paths
    ]
    data = files if len(files) > 1 else files[0]
    return Task(
        converter, feed_of(options._replace(inference=job.inferred or options.inference), data)
    )


def _on_disk(place: Place) -> os.PathLike[str]:
    if isinstance(place, Path):
        return place
    from ..runtime.inputs.downloads import Copy

    return Copy(place)


def feed_of(options: Options, data: Data) -> Feed:
    return Feed(
        data,
        options.framing,
        options.skip_bad,
        options.hex_fields,
        base64_fields=options.base64_fields,
        schema_ids=dict(options.schema_ids),
        inferred=options.inference,
        opener=options.opener,
    )


def observed(
    work: Task | Finished, warn: Callable[[str], None], progress: Progress | None
) -> Task | Finished:
    if isinstance(work, Finished):
        return work
    feed = work.feed._replace(
        warn=warn, tell_of_speed=warn, progress=progress and throttled(progress)
    )
    return work._replace(feed=feed)


@contextmanager
def tables_of(work: Task | Finished, wanted: Wanted) -> Iterator[list[AnyTable]]:
    """Their rows are computed as they are read, which must be within this context."""
    if isinstance(work, Finished):
        tables = _finished_tables(work, wanted)
        yield [table for table in tables if wanted.keeps(table.name)]
        return
    with work.converter.naming_the_tool():
        once = not wanted.surveyed and (not wanted.twice or len(work.converter.shapes) == 1)
        tables = work.converter.stream(work.feed, wanted.table, wanted.first, once)
        yield [table for table in tables if wanted.keeps(table.name)]


def _finished_tables(finished: Finished, wanted: Wanted) -> list[AnyTable]:
    """A table's position will do for its name."""
    from .gviz_reader import decode_tables, first_table

    name = wanted.table
    found = decode_tables(finished.body, finished.shapes) if finished.format == "json" else {}
    tables = list(found.values())
    if not tables:
        raise CommandError(f"this tool gives no tables; use --format {finished.format}")
    if not (name or wanted.first):
        return tables
    by_name = found | {table.name: table for table in tables}
    chosen = by_name.get(name) if name else first_table(tables, finished.shapes)
    names = ", ".join(table.name for table in tables)
    if chosen is None:
        which = repr(name) if name else "with columns"
        raise CommandError(f"no table {which} for this input; it has: {names}")
    return [chosen]
