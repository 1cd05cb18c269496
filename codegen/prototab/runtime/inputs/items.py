"""Reads records that come one by one: from an iterable, or from an Arrow column."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet

from ..extras import require
from . import binary
from .compression import codec_of
from .content import of_bytes
from .decoding import CONTROL, encoding_of
from .forms import adopt, copy_of
from .framings import split
from .framings.confluent import unwrapped
from .parts import BadRecord, grouped
from .records import Parser
from .request import Request
from .stream import Batch, Stream

_Open = Callable[[Request, object], Stream]
_Record = bytes | Message
_BYTES = (bytes, bytearray, memoryview)
_ARROW_ROWS = 1024


def is_arrow(data: object) -> bool:
    """A pandas Series may hold paths or messages too, so it is taken as any other iterable."""
    library, name = type(data).__module__.partition(".")[0], type(data).__name__
    if name == "Series" and library in ("pandas", "polars"):
        return False
    return (
        hasattr(data, "__arrow_c_stream__")
        or hasattr(data, "__arrow_c_array__")
        or library == "pyarrow"
    )


def from_arrow(request: Request, data: Any, open_: _Open) -> Stream:
    def start() -> Iterator[Batch]:
        return from_iterable(request, arrow_values(data), open_)

    # A reader gives its batches once, and what is held in memory has a length.
    return Stream(start(), start if hasattr(data, "__len__") else None)


def arrow_values(data: Any) -> Iterator[bytes | None]:
    pyarrow = require("pyarrow", "arrow")

    if isinstance(data, (pyarrow.Array, pyarrow.ChunkedArray)):
        columns: Iterable[Any] = [data]
    elif hasattr(data, "__arrow_c_array__") and not hasattr(data, "schema"):
        columns = [pyarrow.array(data)]
    else:
        columns = _only_column(pyarrow, data)
    for column in columns:
        if not _holds_records(pyarrow, column.type):
            raise ValueError(f"expected an Arrow column of binary records, and got {column.type}")
        for at in range(0, len(column), _ARROW_ROWS):
            values = column.slice(at, _ARROW_ROWS).to_pylist()
            yield from (value.encode() if isinstance(value, str) else value for value in values)


def _only_column(pyarrow: Any, data: Any) -> Iterator[Any]:
    if isinstance(data, pyarrow.RecordBatch):
        data = pyarrow.Table.from_batches([data])
    if isinstance(data, pyarrow.Table):
        data = data.to_reader()
    try:
        reader = (
            data
            if isinstance(data, pyarrow.RecordBatchReader)
            else pyarrow.RecordBatchReader.from_stream(data)
        )
    except pyarrow.ArrowInvalid:
        return iter([pyarrow.chunked_array(data)])
    names = [field.name for field in reader.schema if _is_binary(pyarrow, field.type)]
    names = names or reader.schema.names
    if len(names) != 1:
        raise ValueError(f"pass the one column that holds the records, of: {', '.join(names)}")
    return (batch.column(names[0]) for batch in reader)


def _is_binary(pyarrow: Any, type_: Any) -> bool:
    return (
        "binary"
        in str(type_.value_type if pyarrow.types.is_dictionary(type_) else type_).partition("<")[0]
    )


def _holds_records(pyarrow: Any, type_: Any) -> bool:
    """Strings may be JSON, text format or base64."""
    return _is_binary(pyarrow, type_) or str(type_) in (
        "null",
        "string",
        "large_string",
        "string_view",
    )


def from_iterable(request: Request, items: Iterable[Any], open_: _Open) -> Iterator[Batch]:
    """Bytes are one record, as a queue delivers it. A path or an open file is a stream."""
    kinds: tuple[type, ...] = (Message, type(None), *(() if request.input.reader else _BYTES))
    nulls = 0

    def records(run: Iterable[Any]) -> Iterator[_Record]:
        nonlocal nulls
        for item in run:
            if item is None:
                nulls += 1
            else:
                yield item if isinstance(item, (bytes, Message)) else bytes(item)

    for are_records, run in groupby(items, lambda item: isinstance(item, kinds)):
        if are_records:
            yield from _parser(request, open_).batches(grouped(_owned(records(run)), _size))
        else:
            for item in run:
                yield from open_(request, item).batches
    if nulls:
        request.warn(
            f"passed over {nulls:,} null {'value' if nulls == 1 else 'values'} among the records"
        )


def _owned(records: Iterable[_Record]) -> Iterator[_Record]:
    """A generator may fill one message again and again."""
    for record in records:
        yield record if isinstance(record, bytes) else copy_of(record)


def _size(record: _Record) -> int:
    return len(record if isinstance(record, bytes) else record.SerializePartialToString())


def _parser(request: Request, open_: _Open) -> Parser[_Record]:
    forms, alone = request.input.forms, request.for_one_message()
    # A spec's framing is that of files, and base64 alone is also that of single records.
    framing = request.framing if request.feed.framing or request.framing == "base64" else None

    def one(record: _Record) -> list[Message]:
        if isinstance(record, Message):
            return adopt([*forms, *request.input.containers], record)
        if framing:
            return [
                m for raw in _unframed(framing, record) for m in binary.parse(request, forms, raw)
            ]
        if record and (encoding_of(record) or codec_of(record)):
            return [m for batch in open_(alone, record).batches for m in batch.messages] or [
                request.input.message()
            ]
        return binary.parse(request, forms, unwrapped(record))

    def quickly(records: list[_Record]) -> Sequence[Message] | None:
        raws = [record for record in records if isinstance(record, bytes)]
        if len(raws) < len(records):
            own = [record for record in records if isinstance(record, request.input.message)]
            return own if len(own) == len(records) else None
        if framing not in (None, "single", "confluent") or len(forms) > 1:
            return None
        if framing == "confluent" and any(raw[:1] != b"\0" for raw in raws):
            return None
        # Text that is a binary message too is rare, and starts with the same line feed.
        if not framing and any(raw[:1] == b"\n" and _may_be_text(raw) for raw in raws):
            return None
        messages = binary.parse_quickly(
            request, raws if framing == "single" else list(map(unwrapped, raws))
        )
        if framing or messages is None:
            return messages
        doubtful = (messages[at] for at, raw in enumerate(raws) if not CONTROL.search(raw))
        return None if any(map(UnknownFieldSet, doubtful)) else messages

    return Parser(request, one, _size, quickly)


def _may_be_text(raw: bytes) -> bool:
    return not CONTROL.search(raw) and b":" in raw


def _unframed(framing: str, raw: bytes) -> Iterator[bytes]:
    if framing == "base64" and not raw.strip():
        yield b""
    for part in split(framing, of_bytes(raw)):
        if isinstance(part, BadRecord):
            raise ValueError(f"{part} (read as {framing})")
        yield from part
