"""`prototab.Decoder`: an Arrow array of records to an array of structs, for other engines to call."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from google.protobuf.descriptor import Descriptor

from prototab.api.columns import rows
from prototab.api.containers.frames import is_frame, plain_value
from prototab.api.errors import public_errors
from prototab.api.schemas import SchemaSource, load_schema, message_of, sources_of
from prototab.api.tools import Choice, as_faults, load_tool
from prototab.infer.samples import Samples
from prototab.runtime.descriptors import known_fields, map_entry
from prototab.runtime.extras import require
from prototab.runtime.inputs import Feed, Inferred
from prototab.runtime.inputs.request import Request, Source
from prototab.runtime.inputs.stream import Stream
from prototab.runtime.tables.shape import TimeUnit
from prototab.schemas.diagnostics import fault
from prototab.schemas.messages import Schemas, listed


class Decoder:
    """Call it on an array of records, and get an array of structs in the `nested` shape.

    It can be pickled, and needs only prototab where it is called. Its `type` never depends on the
    data: times have microseconds, and finer digits are an error unless `time_unit` says whether to
    keep them ("ns") or to cut them ("us"). With `skip_bad`, a bad record is null, with a warning.
    """

    __module__ = "prototab"

    def __init__(
        self,
        schema: SchemaSource | Sequence[SchemaSource] | None,
        message: str | None = None,
        *,
        skip_bad: bool = False,
        time_unit: TimeUnit | None = None,
    ) -> None:
        arrow, sources = require("pyarrow", "arrow"), sources_of(schema)
        with public_errors():
            with as_faults():
                schemas = load_schema(sources)[0]
            name = message or message_of(sources) or _outermost(schemas).full_name
            choice = Choice(sources, name, shape="nested")
            tools = load_tool(choice, Samples.of_data(()), note=lambda _: None).tools
            self._converter = tools._converter(next(iter(tools)))
            self._skip_bad, self._time_unit = skip_bad, time_unit
            self.type: Any = arrow.struct(
                [f.remove_metadata() for f in self._table(_Cells([])).schema]
            )
            """A `pyarrow.StructType`."""

    def __call__(self, records: Any) -> Any:
        """A `pyarrow.StructArray` of the same length. A null record gives a null.

        It is a `ChunkedArray` if a field has more than the 2 GiB that one array holds.
        """
        arrow = require("pyarrow", "arrow")
        with public_errors():
            source = _Cells(_cells(arrow, records))
            chunks = list(_with_nulls(arrow, self._structs(arrow, source), source))
            try:
                return chunks[0] if len(chunks) == 1 else arrow.concat_arrays(chunks)
            except arrow.ArrowInvalid:
                return arrow.chunked_array(chunks)

    def __repr__(self) -> str:
        return f"<Decoder of {self._converter.input.message.DESCRIPTOR.full_name}>"

    def _table(self, source: Source) -> Any:
        feed = Feed(source, skip_bad=self._skip_bad, inferred=Inferred(is_named=True))
        with self._converter.naming_the_tool():
            return self._converter.stream(feed, first=True)[0].to_arrow(time_unit=self._time_unit)

    def _structs(self, arrow: Any, source: "_Cells") -> list[Any]:
        """One array at least."""
        table, fields = self._table(source), list(self.type)
        for field, type_ in zip(fields, table.schema.types, strict=True):
            if type_ != field.type:
                raise ValueError(
                    f"the column {field.name!r} has a time with digits below a microsecond; make the"
                    ' Decoder with time_unit="ns" to keep them, or with time_unit="us" to cut them'
                )
        if not (fields and source.decoded):
            return [arrow.array([{}] * len(source.decoded), self.type)]
        return [arrow.StructArray.from_arrays(b.columns, fields=fields) for b in table.to_batches()]


class _Cells(Source):
    def __init__(self, cells: Sequence[Any]) -> None:
        self.cells = cells
        self.decoded: list[int] = []
        """The position of each message's record."""

    def stream(self, request: Request) -> Stream:
        def keep(outcomes: list[rows.Outcome]) -> None:
            self.decoded += [at for at, kind in outcomes if kind]

        return Stream(rows.parsed(request, enumerate(self.cells), keep))


def _with_nulls(arrow: Any, chunks: Sequence[Any], source: _Cells) -> Iterator[Any]:
    """With a null for each record that gave no message."""
    decoded, first, start = source.decoded, 0, 0
    if decoded == list(range(len(source.cells))):
        yield from chunks
        return
    for row, next_row in pairwise(decoded):
        if row == next_row:
            raise ValueError(f"record {row + 1:,} holds several messages")
    for chunk in chunks:
        places = {row: at for at, row in enumerate(decoded[first : first + len(chunk)])}
        first += len(chunk)
        end = decoded[first] if first < len(decoded) else len(source.cells)
        yield chunk.take(arrow.array(map(places.get, range(start, end)), arrow.int64()))
        start = end


def _cells(arrow: Any, records: Any) -> list[Any]:
    if isinstance(records, bytes | bytearray | memoryview | str) or hasattr(records, "columns"):
        raise ValueError(f"expected a column of records, and got {type(records).__name__}")
    if not is_frame(records) or hasattr(records, "iloc"):
        return [cell if cell == cell else None for cell in map(plain_value, records)]
    is_array = hasattr(records, "__arrow_c_array__")
    cells: list[Any] = (arrow.array if is_array else arrow.chunked_array)(records).to_pylist()
    return cells


def _outermost(schemas: Schemas) -> Descriptor:
    """The only message of the schema's own files that no other holds."""
    own = [message for message in schemas.messages if message.file.name in schemas.own]
    held = {f.message_type for m in own for f in _fields(m) if f.message_type is not m}
    if len(found := [message for message in own if message not in held]) != 1:
        names = listed([message.full_name for message in found or own])
        raise fault(
            None, "the schema does not tell the message", f"name it with --message: {names}"
        )
    return found[0]


def _fields(message: Descriptor) -> Iterator[Any]:
    for field in known_fields(message):
        yield (map_entry(field) or (None, field))[1]
