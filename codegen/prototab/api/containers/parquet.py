"""A Parquet file."""

from collections.abc import Iterator
from typing import Any

from prototab.api.containers.sheet import BATCH_ROWS, Sheet, damage_named, of_arrow
from prototab.api.containers.stored import Stored
from prototab.runtime.extras import require

_BATCH_BYTES = 2**24


def sheets(stored: Stored) -> list[Sheet]:
    arrow, parquet = require("pyarrow", "arrow"), require("pyarrow.parquet", "arrow")

    def opened() -> Any:
        return parquet.ParquetFile(stored.path, buffer_size=2**20, pre_buffer=False)

    def batches() -> Iterator[Any]:
        with damage_named("Parquet file", arrow.ArrowException, OSError), opened() as file:
            for at in range(file.num_row_groups):
                group = file.metadata.row_group(at)
                rows = _BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1)
                yield from file.iter_batches(max(1, min(rows, BATCH_ROWS)), [at])

    with damage_named("Parquet file", arrow.ArrowException, OSError), opened() as file:
        return [of_arrow(file.schema_arrow, batches)]
