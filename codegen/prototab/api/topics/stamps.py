"""A topic's messages as the input of a tool, and their times in front of each of its tables."""

from collections.abc import Iterator

from prototab.api.columns import rows
from prototab.api.columns.joining import apart
from prototab.api.containers.mcap import TIMES, Stamp, Version
from prototab.runtime.inputs.request import Request, Source
from prototab.runtime.inputs.stream import Stream
from prototab.runtime.spool import Spool
from prototab.runtime.table import AnyTable
from prototab.runtime.tables.rows import Record
from prototab.runtime.tables.shape import Column
from prototab.runtime.values.times import from_nanoseconds


class Stamped(Source):
    def __init__(self, version: Version, is_numbered: bool) -> None:
        """If the tables are numbered, each starts with its message's position among the records."""
        self._version, self._is_numbered = version, is_numbered
        self._outcomes = Spool[list[rows.Outcome]]()

    def stream(self, request: Request) -> Stream:
        return Stream(rows.parsed(request, self._version, self._outcomes.add))

    def finished(self, table: AnyTable) -> AnyTable:
        """A position becomes that in the topic, which skipped messages and other schemas share."""
        table = table.paired()

        def records() -> Iterator[Record]:
            stamps, at, front = self._stamps(), -1, Record()
            for number, record in enumerate(table.records()):
                while at < (record[0] if self._is_numbered else number):
                    (position, logged, published), at = next(stamps), at + 1
                    front = from_nanoseconds(logged), from_nanoseconds(published), position
                yield front + record[1:] if self._is_numbered else front[:2] + record

        times = [Column(name, name, "datetime") for name in TIMES]
        columns = [*apart(times, table.columns), *table.columns]
        return table.with_records(records, columns=columns)

    def _stamps(self) -> Iterator[Stamp]:
        at = 0
        while at < len(self._outcomes):  # It grows as the table's rows are computed.
            yield from (stamp for stamp, _ in self._outcomes[at])
            at += 1
