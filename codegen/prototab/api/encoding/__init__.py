"""The way back from the `nested` shape to bytes, a column at a time.

`fitting` checks a batch of columns against the message, whatever their types have become, and gives
`model.Messages`: plain Arrow arrays that need no further check. `wire` writes those.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from prototab.api.containers.arrow_types import as_plain
from prototab.api.containers.sheet import Batch
from prototab.api.encoding import wire
from prototab.api.encoding.fitting import Fitter
from prototab.api.encoding.model import Misfit
from prototab.runtime.inputs.binary import limiting_depth


def encoded(
    batches: Iterable[Batch], message: Any, hex_fields: Collection[str] = ()
) -> Iterator[list[bytes | None]]:
    """Each batch's records. A ValueError names the row and the column that does not fit."""
    fitter, done = Fitter(hex_fields), 0
    for batch in batches:
        columns = {name: _plain(values) for name, values in batch.columns.items()}
        try:
            with limiting_depth():
                fitted = fitter.members(message, columns, batch.length, is_json=False)
                records = wire.records(fitted)
        except Misfit as misfit:
            raise ValueError(misfit.text(done)) from None
        for at in batch.null_rows:
            records[at] = None
        done += batch.length
        yield records


def _plain(values: Any) -> Any:
    is_odd = re.search("_view|extension|dictionary", str(getattr(values, "type", "")))
    return as_plain(values) if is_odd else values
