"""Arrow's file format, which is also Feather's, and its stream format."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from prototab.api.containers.sheet import Sheet, damage_named, of_arrow
from prototab.api.containers.stored import Stored
from prototab.runtime.extras import require


def sheets(stored: Stored) -> list[Sheet]:
    arrow = require("pyarrow", "arrow")
    is_file = stored.head.startswith(b"ARROW1")

    def schema_and_batches() -> Iterator[Any]:
        with damage_named("Arrow file", arrow.ArrowException, OSError):
            with arrow.OSFile(stored.path) as file:
                reader = (arrow.ipc.open_file if is_file else arrow.ipc.open_stream)(file)
                yield reader.schema
                batches = reader
                if is_file:
                    batches = map(reader.get_batch, range(reader.num_record_batches))
                for batch in batches:
                    batch.validate(full=True)  # The reader takes offsets on trust.
                    yield batch

    return [of_arrow(next(schema_and_batches()), lambda: islice(schema_and_batches(), 1, None))]
