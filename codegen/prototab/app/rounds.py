"""Does one thing with the tables of each of many files: in this process, in others or on a cluster."""

import pickle
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..runtime.inputs import Data
from ..runtime.parallel import CORES, usable_cores
from ..runtime.places import Place, Url, place_of
from ..runtime.spool import pickled
from ..runtime.table import AnyTable
from .catalog import Catalog
from .console import CommandError, WriteError, cause_of, log_progress, progress, read_so_far, report
from .extension import Finished
from .jobs import FAULTS, STANDARD_INPUT, Failure, Job, Task, Wanted, observed, prepare, tables_of
from .options import Options
from .relaying import relaying
from .workers import Ended, Event, Work, run_all

Use = Callable[[list[AnyTable]], object]
"""What is done with a file's tables, where the file is read. It and its result are pickled."""
Run = Callable[[Sequence[Work]], Generator[Event, None, None]]


class _Outcome(NamedTuple):
    result: bytes = b""
    warnings: Sequence[str] = ()
    fault: str | None = None
    is_fatal: bool = False
    """Whether the fault is not the file's, and would be that of any other."""


class Rounds:
    def __init__(
        self, catalog: Catalog, jobs: Sequence[Job], options: Options, wanted: Wanted, run: Run
    ) -> None:
        self._catalog, self._jobs, self._options, self._run = catalog, jobs, options, run
        self._wanted = wanted._replace(twice=False, surveyed=False)
        self.said: set[tuple[int, str]] = set()
        """The warnings, each with the position of its job."""
        self.failures: dict[int, Failure] = {}
        """By the position of the job."""

    def results(
        self, uses: Mapping[int, Use], doing: str
    ) -> Generator[tuple[int, Any], None, None]:
        """Those of the good files, by position. Faults and warnings are reported in that order."""
        with closing(self._outcomes(uses, doing)) as outcomes:
            for at, outcome in outcomes:
                place = self._jobs[at].place
                for warning in outcome.warnings:
                    if (at, warning) not in self.said:
                        self.said.add((at, warning))
                        report("warning", warning, place)
                if outcome.fault is None:
                    yield at, pickle.loads(outcome.result)
                else:
                    report("error", outcome.fault, place)
                    self.failures[at] = Failure(place, outcome.fault)
        progress("")

    def _outcomes(
        self, uses: Mapping[int, Use], doing: str
    ) -> Generator[tuple[int, _Outcome], None, None]:
        options = self._options
        moved = [at for at in uses if self._can_move(self._jobs[at])]
        at_once = min(options.jobs or usable_cores(), len(moved))
        if not options.scheduler and at_once < 2:
            moved = []
        # Dask counts on each task to use one core.
        cores = 1 if options.scheduler else max(1, usable_cores() // max(1, at_once))
        waiting: dict[int, _Outcome] = {}
        done: set[int] = set()
        read: dict[int, int] = {}
        total = 0

        def take(at: int, value: Any) -> None:
            nonlocal total
            if at in done:
                return
            if isinstance(value, int):
                total, read[at] = total + value - read.get(at, 0), value
            else:
                outcome = _Outcome(fault=value.cause) if isinstance(value, Ended) else value
                if outcome.is_fatal:
                    where = "on a worker of the cluster: " if options.scheduler else ""
                    raise CommandError(f"{where}{outcome.fault}")
                waiting[at] = outcome
                done.add(at)
            amount = f", {read_so_far(total, None)}" if total else ""
            show(f"{doing}: {len(done)} of {len(uses)} done{amount}", len(done) == len(uses))

        def show(text: str, is_news: bool) -> None:
            progress(text)
            if options.scheduler:
                log_progress(text, is_news)

        show(f"{doing}: 0 of {len(uses)} done", True)
        elsewhere = set(moved)
        with closing(self._run([self._work(at, uses[at], cores) for at in moved])) as events:
            for at, use in uses.items():
                if at not in elsewhere:
                    try:
                        work = self._work(at, use, cores)
                    except FAULTS as error:
                        take(at, _Outcome(fault=cause_of(error, self._jobs[at].place)))
                    else:
                        work(partial(take, at))
                while at not in done:
                    position, value = next(events)
                    take(moved[position], value)
                yield at, waiting.pop(at)

    def _can_move(self, job: Job) -> bool:
        """A worker has neither the extension nor this process's open files and memory."""
        is_ours = any(
            is_of_this_process(path) or str(path) in self._options.opened
            for path in [*job.paths, place_of(self._options.output or "")]
        )
        return not (job.extended or is_ours) and job.tool in self._catalog.registry

    def _work(self, at: int, use: Use, cores: int) -> Work:
        work = prepare(self._catalog, self._jobs[at], self._options)
        if self._options.scheduler and isinstance(work, Task):
            work = work._replace(feed=work.feed._replace(data=_from_anywhere(work.feed.data)))
        return partial(_do, work, self._jobs[at].place, self._wanted, use, cores)


@contextmanager
def workers_for(options: Options, scratch: Place) -> Iterator[Run]:
    """Local workers remove the folder `scratch` if this process is killed."""
    if options.scheduler:
        from .cluster import connected

        with connected(options.scheduler) as cluster:
            yield partial(cluster.run_all, count=options.jobs)
    else:
        folder = str(scratch) if isinstance(scratch, Path) else ""
        yield partial(run_all, count=options.jobs or usable_cores(), scratch=folder)


def is_of_this_process(path: Place) -> bool:
    if isinstance(path, Url):
        return "memory://" in path
    return path == STANDARD_INPUT or str(path).startswith(("/dev/fd", "/dev/std", "/proc/"))


def _from_anywhere(data: Any) -> Data:
    """A cluster's workers have working folders of their own."""
    if isinstance(data, list):
        return [path.absolute() if isinstance(path, Path) else path for path in data]
    found: Data = data.absolute() if isinstance(data, Path) else data
    return found


def _do(
    work: Task | Finished,
    place: str,
    wanted: Wanted,
    use: Use,
    cores: int,
    send: Callable[[Any], None],
) -> None:
    """Sends the number of bytes read, now and then, and at last the outcome."""
    warnings: list[str] = []
    work = observed(work, warnings.append, lambda read, _: send(read))
    token = CORES.set(cores)
    try:
        with relaying(warnings.append), tables_of(work, wanted) as tables:
            outcome = _Outcome(pickled(use(tables)), warnings)
    except (*FAULTS, ImportError) as error:
        outcome = _Outcome(fault=cause_of(error, place), is_fatal=isinstance(error, WriteError))
    finally:
        CORES.reset(token)
    send(outcome)
