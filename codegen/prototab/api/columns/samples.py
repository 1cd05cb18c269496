"""The start of a column of records, to choose the message by."""

import sys
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from prototab.api.columns import cells, rows
from prototab.api.columns.naming import column_named
from prototab.api.containers import is_stored, sheets_of
from prototab.api.containers.sheet import cells_of
from prototab.api.containers.stored import Stored
from prototab.infer.samples import DATA, STANDARD_INPUT, Sample, Samples
from prototab.runtime.inputs import envelopes
from prototab.runtime.inputs.samples import has_names
from prototab.runtime.places import place_of

_SAMPLED_ROWS, _SCANNED_BYTES = 1024, 2**25


class ColumnSamples(Samples):
    are_records = True
    column: str

    def __init__(self, names: Sequence[str], data: object, column: str) -> None:
        super().__init__(names)
        self.column, self._budget = column, _SCANNED_BYTES
        if data is not None:
            self.data = Stored(data) if is_stored(data) else sheets_of(data)[0]

    def __iter__(self) -> Iterator[Sample]:
        for name in self._paths() if self.has_paths else [DATA]:
            try:
                yield self.of_name(name)
            except OSError as error:
                self.problem = self.problem or error
            except ValueError as error:
                self.problem = self.problem or ValueError(f"{name}: {error}")

    def of_name(self, name: str) -> Sample:
        if not self.has_paths:
            return Sample(DATA, self._records(self.data))
        if name != STANDARD_INPUT and place_of(name).is_file():
            return Sample(name, self._records(name))
        is_input = name == STANDARD_INPUT
        if (key := str(place_of(name))) not in self.opened:
            self.opened[key] = Stored(sys.stdin.buffer if is_input else name)
        return Sample("standard input" if is_input else name, self._records(self.opened[key]))

    def keep(self, name: str) -> None:
        """What is `Stored` can be read again as it is."""

    def _records(self, data: object) -> list[bytes]:
        sheet, column = column_named(sheets_of(data), self.column)
        every = chain.from_iterable(cells_of(batch, column) for batch in sheet.batches())
        present = ((None, cell) for cell in every if not cells.is_null(cell))
        first = list(islice(_within(present, _SCANNED_BYTES), _SAMPLED_ROWS))
        open_ = cells.opener([cell for _, cell in first])
        records = list(rows.sound(open_, first))
        if first and not records:
            open_(first[0][1])  # It says why.
        # Headers, or keys in JSON, may tell of further messages later on.
        if envelopes.may_have_any(records) or any(map(has_names, records[:3])):
            records += rows.sound(open_, _within(present, self._budget))
            self._budget -= sum(len(record) + 64 for record in records)
        return records


def _within(some: Iterator[rows.Row], size: int) -> Iterator[rows.Row]:
    while size > 0 and (row := next(some, None)):
        size -= rows.size(row) + 64
        yield row
