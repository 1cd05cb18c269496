"""The tables of many files: converted in parallel, kept on disk, and joined.

A file's rows wait on disk until all of it has been read, so that a bad file adds none.
"""

import os
import pickle
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, NamedTuple

from ..runtime.spool import pickled
from ..runtime.table import AnyTable
from ..runtime.tables.rows import Rows, held
from .catalog import Catalog
from .console import cause_of, progress, read_so_far, report
from .extension import Finished
from .jobs import (
    FAULTS,
    STANDARD_INPUT,
    Failure,
    Job,
    Task,
    Wanted,
    observed,
    prepare,
    source_of,
    tables_of,
)
from .options import Options
from .relaying import relaying
from .reshaping import spooled
from .workers import Ended, run_all, usable_cores


class Gathered(NamedTuple):
    tables: dict[tuple[str, str], list[tuple[str, AnyTable]]]
    """By tool and name: each file's place, and its part of the table, which is not yet spread."""
    failures: list[Failure]


class _Outcome(NamedTuple):
    tables: bytes = b""
    """A pickled list of what `_stored` gives."""
    warnings: Sequence[str] = ()
    fault: str | None = None


@contextmanager
def gathered(
    catalog: Catalog,
    jobs: Sequence[Job],
    options: Options,
    wanted: Wanted,
    most: int | None = None,
) -> Iterator[Gathered]:
    """Reports faults and warnings in the files' order. Reads `most` rows of a file's table."""
    found = Gathered({}, [])
    with tempfile.TemporaryDirectory(prefix="tables-", ignore_cleanup_errors=True) as scratch:
        with closing(_Round(catalog, jobs, options, wanted, most, scratch).outcomes()) as outcomes:
            for job, outcome in zip(jobs, outcomes, strict=True):
                for warning in outcome.warnings:
                    report("warning", warning, job.place)
                if outcome.fault is not None:
                    report("error", outcome.fault, job.place)
                    found.failures.append(Failure(job.place, outcome.fault))
                    continue
                for table, rows in pickle.loads(outcome.tables):
                    found.tables.setdefault((job.tool, table.name), []).append(
                        (source_of(catalog, job), table.replace(source=rows))
                    )
        progress("")
        yield found


class _Round(NamedTuple):
    catalog: Catalog
    jobs: Sequence[Job]
    options: Options
    wanted: Wanted
    most: int | None
    scratch: str

    def outcomes(self) -> Generator[_Outcome, None, None]:
        """One for each job, in order."""
        remote = [at for at, job in enumerate(self.jobs) if self._can_move(job)]
        count = min(self.options.jobs or usable_cores(), len(remote))
        remote = remote if count > 1 else []
        done: dict[int, _Outcome] = {}
        read: dict[int, int] = {}

        def take(at: int, value: Any) -> None:
            if isinstance(value, int):
                read[at] = value
            elif isinstance(value, _Outcome):
                done[at] = value
            elif at not in done:
                done[at] = _Outcome(fault=_death(value))
            amount = f", {read_so_far(sum(read.values()), None)}" if read else ""
            progress(f"Converting: {len(done)} of {len(self.jobs)} done{amount}")

        progress(f"Converting: 0 of {len(self.jobs)} done")
        elsewhere = set(remote)
        with closing(run_all([self._work(at) for at in remote], count, self.scratch)) as events:
            for at, job in enumerate(self.jobs):
                if at not in elsewhere:
                    try:
                        self._work(at)(partial(take, at))
                    except FAULTS as error:
                        take(at, _Outcome(fault=cause_of(error, job.place)))
                while at not in done:
                    position, value = next(events)
                    take(remote[position], value)
                yield done[at]

    def _can_move(self, job: Job) -> bool:
        """A worker has neither the extension nor this process's open files."""
        is_ours = any(
            path == STANDARD_INPUT
            or str(path).startswith(("/dev/fd", "/dev/std", "/proc/"))
            or str(path) in self.options.opened
            for path in job.paths
        )
        return not (job.extended or is_ours) and job.tool in self.catalog.registry

    def _work(self, at: int) -> Callable[[Callable[[Any], None]], None]:
        work = prepare(self.catalog, self.jobs[at], self.options)
        prefix = os.path.join(self.scratch, str(at))
        return partial(_store, work, self.jobs[at].place, self.wanted, self.most, prefix)


def _death(ended: Ended) -> str:
    if ended.exit_code is not None and ended.exit_code < 0:
        return "a worker was killed; if memory ran out, try --jobs 1"
    return f"a worker ended with status {ended.exit_code}"


def _store(
    work: Task | Finished,
    place: str,
    wanted: Wanted,
    most: int | None,
    prefix: str,
    send: Callable[[Any], None],
) -> None:
    """Sends the number of bytes read, now and then, and at last the outcome."""
    warnings: list[str] = []
    work = observed(work, warnings.append, lambda read, _: send(read))
    try:
        with (
            relaying(warnings.append),
            tables_of(work, wanted._replace(twice=False, surveyed=False)) as tables,
        ):
            stored = [_stored(table, most, f"{prefix}.{at}") for at, table in enumerate(tables)]
        outcome = _Outcome(pickled(stored), warnings)
    except (*FAULTS, ImportError) as error:
        outcome = _Outcome(fault=cause_of(error, place))
    send(outcome)


def _stored(table: AnyTable, most: int | None, path: str) -> tuple[AnyTable, Rows]:
    """The table and its rows apart, as pickling a table would read them all into memory."""
    table = table.paired()
    # Any row may have another key.
    table = spooled(table, None if any(column.spread for column in table.columns) else most, path)
    return table.replace(source=held([])), table.source
