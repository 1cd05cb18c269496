"""The tables of many files: read in parallel, kept on disk, and joined.

All of a file is read and all its rows are computed before one is written, so that a bad file adds
none. Python's rows wait on disk. For the engine's, the checked input does: the engine computes them
again in the writer's encoding far sooner than Python could read them back.
"""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..runtime.converter import Converter
from ..runtime.engine.storing import StoredInput
from ..runtime.table import AnyTable
from ..runtime.tables.rows import Rows, held
from .catalog import Catalog
from .console import report
from .jobs import Failure, Job, Wanted, source_of
from .options import Options
from .relaying import relaying
from .reshaping import spooled
from .rounds import Rounds, workers_for


class Gathered(NamedTuple):
    tables: dict[tuple[str, str], list[tuple[str, AnyTable]]]
    """By tool and name: each file's place, and its part of the table, which is not yet spread."""
    failures: list[Failure]


@contextmanager
def gathered(
    catalog: Catalog,
    jobs: Sequence[Job],
    options: Options,
    wanted: Wanted,
    most: int | None = None,
) -> Iterator[Gathered]:
    """Reports faults and warnings in the files' order. Reads `most` rows of a file's table."""
    found: dict[tuple[str, str], list[tuple[str, AnyTable]]] = {}
    with (
        tempfile.TemporaryDirectory(prefix="tables-", ignore_cleanup_errors=True) as scratch,
        workers_for(options, Path(scratch)) as run,
    ):
        # The workers write no output, so they may be anywhere that it is not.
        rounds = Rounds(catalog, jobs, options._replace(output=None), wanted, run)
        uses = {
            at: partial(_all_stored, job.converter, most, os.path.join(scratch, str(at)))
            for at, job in enumerate(jobs)
        }
        with closing(rounds.results(uses, "Converting")) as results:
            for at, stored in results:
                for table, rows in stored:
                    found.setdefault((jobs[at].tool, table.name), []).append(
                        (source_of(catalog, jobs[at]), table.replace(source=rows))
                    )
        said = {text for _, text in rounds.said}
        # Rows that are computed again give the same warnings again.
        with relaying(lambda text: None if text in said else report("warning", text)):
            yield Gathered(found, list(rounds.failures.values()))


def _all_stored(
    converter: Converter[Any] | None, most: int | None, prefix: str, tables: list[AnyTable]
) -> list[tuple[AnyTable, Rows]]:
    """Each table and its rows apart, as pickling a table would read them all into memory."""
    input_ = StoredInput(converter, prefix) if converter else None
    found = []
    for at, table in enumerate(tables):
        table, path = table.paired(), f"{prefix}.{at}"
        # Any row may have another key.
        needed = None if any(column.spread for column in table.columns) else most
        rows = input_.rows_of(table, path) if input_ and needed is None else None
        found.append((table.replace(source=held([])), rows or spooled(table, needed, path).source))
    return found
