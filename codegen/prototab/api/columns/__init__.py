"""Records that are a column of a container: `--from-column`.

`naming` finds the column, `cells` gets each record's bytes, `rows` parses them and remembers which
row gave which message, `siblings` reads the other columns, and `joining` puts them in front of a table.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

from prototab.infer.samples import Samples
from prototab.runtime.errors import ConversionError
from prototab.runtime.inputs import Input


def samples_of(paths: Sequence[str], data: Any, column: str | None) -> Samples:
    """Of the paths, or of the data if there are none."""
    if column is None:
        return Samples(paths) if paths else Samples.of_data(data)
    from prototab.api.columns.samples import ColumnSamples

    return ColumnSamples(paths, None if paths else data, column)


def opener(column: str | None) -> Callable[[Any, Input], Any]:
    """For `Feed.opener`. Without a column, it refuses a container."""
    return _unless_container if column is None else partial(_column_of, column)


@contextmanager
def naming_containers(samples: Samples) -> Iterator[None]:
    """Where no message fits because the input is a container, the error says that."""
    try:
        yield
    except ConversionError:
        from prototab.api.columns.naming import refusal

        for name, content in () if samples.column else islice(samples, 1):
            if cause := refusal(name if os.path.isfile(name) else content):
                raise ConversionError(f"{name}: {cause}") from None
        raise


def _column_of(column: str, data: Any, _: Input) -> Any:
    from prototab.api.columns.source import ColumnSource

    return ColumnSource(data, column)


def _unless_container(data: Any, input_: Input) -> Any:
    from prototab.api.columns.naming import refusal

    own = input_.message.DESCRIPTOR
    if not input_.reader and (cause := refusal(data, [own])):
        raise ValueError(cause)
    return data
