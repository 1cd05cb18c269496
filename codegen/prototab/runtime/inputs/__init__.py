"""Turns what a caller passes into the message that a tool reads.

`content` gets at the bytes, `choice` tells their `layers` and their message, `decoder` holds each
record to that, and `stream` and `batches` hand the records to the tool's loops. What one plain
message does not need is imported late, to keep a short run short.
"""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from google.protobuf.message import Message

from ..descriptors import is_bytes, is_map, routes
from . import binary
from .content import of_bytes, open_content
from .forms import adopt, copy_of
from .framings import FRAMINGS, Framing
from .merging import agreeing
from .omissions import Omissions
from .reading import Recognised, recognise, stream_of
from .request import Data, Feed, Inferred, Input, Request, Source
from .stream import Batch, Records, Stream, sequence_of, within_limits
from .unparsed import Checker, UnparsedMessage

__all__ = ["FRAMINGS", "Data", "Feed", "Framing", "Inferred", "Input", "Records", "Source", "read"]


def read(
    input_: Input,
    data: Data | Feed,
    in_batches: bool = False,
    copies: bool = False,
    checker: Checker | None = None,
) -> Any:
    """The message, or a sequence of them. A ValueError names the cause of a failure.

    A long stream comes as `Records`, and its damage shows as they are looped over. `in_batches`
    saves memory on one long message too, and costs time. What stands in for a message is good only
    for the tool's loops. With `copies`, the result shares no message with the caller. With a
    `checker`, one binary message may come as `UnparsedMessage`.
    """
    request = Request(
        input_, data.opened(input_) if isinstance(data, Feed) else Feed(data), copies, checker
    )
    _check_hex_fields(request)
    with binary.limiting_depth():
        opened = _opened(request, request.feed.data)
        if not (isinstance(opened, Recognised) and opened.is_one_message) or input_.many:
            return _parsed(request, opened)
        raw = opened.content.whole()
        parse = partial(_parsed_single, request, opened, in_batches, raw)
        if findings := binary.passed_by_engine(request, [raw]):
            Omissions(request).report_of(findings, len(raw))
            return UnparsedMessage(raw, parse)
        return parse()


def _parsed_single(request: Request, found: Recognised, in_batches: bool, raw: bytes) -> Any:
    if in_batches and request.input.batched:
        from . import batches

        if (view := batches.parse(request, raw)) is not None:
            return view
    return _parsed(request, found._replace(content=of_bytes(raw)))


def _parsed(request: Request, opened: Recognised | Stream) -> Any:
    stream = stream_of(request, opened) if isinstance(opened, Recognised) else opened
    if request.input.many:
        return sequence_of(stream, request.input.message)
    if request.framing != "single":
        stream = agreeing(stream, request.input.message.DESCRIPTOR)
    return _merged(request, sequence_of(stream, request.input.message))


def _opened(request: Request, data: object) -> Recognised | Stream:
    input_ = request.input
    if isinstance(data, Source):
        return data.stream(request)
    if isinstance(data, Message):
        message = copy_of(data) if request.copies else data
        return _at_hand(adopt(request.forms, message))
    if (content := open_content(data, request.feed.progress)) is not None:
        if input_.reader:
            from . import helper_reader

            return _at_hand(helper_reader.read(request, input_.reader, content))
        return recognise(request, content)
    from . import arrow_columns, items

    if arrow_columns.is_arrow(data):
        return items.from_arrow(request, data, _stream)
    if isinstance(data, (list, tuple)) and all(type(item) is input_.message for item in data):
        return _at_hand(list(map(copy_of, data) if request.copies else data))
    if isinstance(data, (list, tuple)) and not input_.reader:
        if stream := items.from_list(request, data):
            return stream
    if isinstance(data, Iterable) and not isinstance(data, Mapping):
        return Stream(items.from_iterable(request, data, _stream))
    raise ValueError(f"expected bytes, a path or a message, and got {type(data).__name__}")


def _stream(request: Request, data: object) -> Stream:
    opened = _opened(request, data)
    return stream_of(request, opened) if isinstance(opened, Recognised) else opened


def _at_hand(messages: list[Message]) -> Stream:
    return Stream(iter([Batch(messages, 0)]))


def _merged(request: Request, records: list[Message] | Records) -> Any:
    if isinstance(records, list):
        if len(records) == 1:
            return records[0]
        parts: Iterable[Batch] = [Batch(records, 0)]
    else:
        from . import batches

        if batches.paths_of(request):
            return batches.merge(request, records)
        records.expect_one_pass()
        parts = within_limits(records.batches())
    merged = request.input.message()
    for batch in parts:
        for record in batch.messages:
            merged.MergeFrom(record)
    return merged


def _check_hex_fields(request: Request) -> None:
    """Names that are all misspelt would change nothing, and say nothing."""
    names, root = (
        [*request.feed.hex_fields, *request.feed.base64_fields],
        request.input.message.DESCRIPTOR,
    )

    def is_named(field: Any) -> bool:
        value = field.message_type.fields_by_name["value"] if is_map(field) else field
        return (field.name in names or field.full_name in names) and is_bytes(value)

    if names and not routes(root, is_named):
        listed = " or ".join(map(repr, names))
        request.warn(f"{root.full_name} has no bytes field {listed}, at any depth")
