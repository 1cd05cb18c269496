"""The tables of many files: converted in parallel, kept on disk, and joined.

A file's rows wait on disk until all of it has been read, so that a bad file adds none.
"""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..runtime.table import AnyTable
from ..runtime.tables.rows import Rows, held
from .catalog import Catalog
from .jobs import Failure, Job, Wanted, source_of
from .options import Options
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
        prefixes = (os.path.join(scratch, str(at)) for at in range(len(jobs)))
        uses = {at: partial(_all_stored, most, prefix) for at, prefix in enumerate(prefixes)}
        with closing(rounds.results(uses, "Converting")) as results:
            for at, stored in results:
                for table, rows in stored:
                    found.setdefault((jobs[at].tool, table.name), []).append(
                        (source_of(catalog, jobs[at]), table.replace(source=rows))
                    )
        yield Gathered(found, list(rounds.failures.values()))


def _all_stored(most: int | None, prefix: str, tables: list[AnyTable]) -> object:
    return [_stored(table, most, f"{prefix}.{at}") for at, table in enumerate(tables)]


def _stored(table: AnyTable, most: int | None, path: str) -> tuple[AnyTable, Rows]:
    """The table and its rows apart, as pickling a table would read them all into memory."""
    table = table.paired()
    # Any row may have another key.
    table = spooled(table, None if any(column.spread for column in table.columns) else most, path)
    return table.replace(source=held([])), table.source
