"""`prototab.encode`: from a table in the `nested` shape back to records."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from google.protobuf.descriptor import Descriptor

from prototab.api.containers import frames, is_stored, sheets_of
from prototab.api.containers.sheet import Batch, Sheet
from prototab.api.errors import public_errors
from prototab.api.schemas import SchemaSource, load_schema, message_of, sources_of
from prototab.api.tools import as_faults
from prototab.runtime.descriptors import has_presence, is_repeated
from prototab.schemas.diagnostics import fault
from prototab.schemas.messages import Schemas, listed

_PANDAS_INDEX = "__index_level_"


def encode(
    table: Any,
    schema: SchemaSource | Sequence[SchemaSource] | None,
    message: str | None = None,
) -> list[bytes]:
    """Each row of a table in the `nested` shape, as the bytes of a message.

    `table` is a table of prototab, pandas, Polars or Arrow, an array of structs, a list of dicts,
    or a file. Missing columns and nulls are unset, and a null struct gives None. A value that does
    not fit is a `ConversionError` that names its row and column.
    """
    with public_errors():
        sources = sources_of(schema)
        with as_faults():
            schemas = load_schema(sources)[0]
        name = message or message_of(sources)
        sheet = sheet_named(sheets_of(table), None) if is_stored(table) else None
        columns = sheet.columns if sheet else getattr(table, "columns", None)
        if sheet is None and not hasattr(table, "iloc"):
            columns = (sheet := frames.sheet_of(table)).columns
        chosen = message_for(schemas, name, list(map(str, () if columns is None else columns)))
        sheet = sheet or frames.sheet_of(table, lambda column: _keeps_nan(chosen, column))
        records: list[bytes] = []
        for batch in records_of(sheet, chosen, schemas.hex_fields):
            records += batch
        return records


def records_of(
    sheet: Sheet, message: Descriptor, hex_fields: Collection[str], ignored: Collection[str] = ()
) -> Iterator[list[Any]]:
    from prototab.api.encoding import encoded

    def kept(batch: Batch) -> Batch:
        names = _wanted(batch.columns, ignored)
        return batch._replace(columns={name: batch.columns[name] for name in names})

    return encoded(map(kept, sheet.batches()), message, hex_fields)


def sheet_named(sheets: Sequence[Sheet], name: str | None) -> Sheet:
    found = [sheet for sheet in sheets if name is None or sheet.name.lower() == name.lower()]
    if len(found) != 1:
        names = listed([sheet.name for sheet in sheets if sheet.name]) or "none"
        cause = f"there is no table {name!r}" if name else "name a table with --table"
        raise ValueError(f"{cause}; the input's tables with a name are: {names}")
    return found[0]


def message_for(
    schemas: Schemas, name: str | None, columns: Iterable[str], ignored: Collection[str] = ()
) -> Descriptor:
    """The one that is named, or else the only one that has a field for each column."""
    from prototab.api.encoding.fitting import field_of

    if name:
        return schemas.message(name)
    wanted = _wanted(columns, ignored)
    counts = {m: sum(bool(field_of(m, column)) for column in wanted) for m in schemas.messages}
    most = max(counts.values(), default=0)
    best = [message for message, count in counts.items() if count == most]
    if len(best) > 1:
        best = [message for message in best if len(message.fields) == most == len(wanted)] or best
    if len(best) != 1:
        hint = f"name it with --message: {listed([message.full_name for message in best])}"
        raise fault(None, "the columns do not tell the message", hint)
    return best[0]


def _wanted(columns: Iterable[str], ignored: Collection[str]) -> list[str]:
    return [c for c in columns if c not in ignored and not str(c).startswith(_PANDAS_INDEX)]


def _keeps_nan(message: Descriptor, column: str) -> bool:
    """Where a field cannot be unset, a table has no null, so that NaN is a value."""
    from prototab.api.encoding.fitting import field_of
    from prototab.api.encoding.scalars import is_float

    field = field_of(message, column)
    return bool(field and is_float(field) and not (has_presence(field) or is_repeated(field)))
