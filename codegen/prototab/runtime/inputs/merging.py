"""Refuses to merge records of which one would replace a value of another."""

from collections.abc import Iterator
from typing import Any

from google.protobuf.message import Message

from .audit import fields_of
from .stream import Batch, Stream


def agreeing(stream: Stream, descriptor: Any) -> Stream:
    if not any(field.slot for field in fields_of(descriptor).values()):
        return stream
    again = stream.again
    return stream._replace(
        batches=_checked(stream.batches), again=again and (lambda: _checked(again()))
    )


def _checked(batches: Iterator[Batch]) -> Iterator[Batch]:
    seen: dict[object, Any] = {}
    first, number = None, 0
    for batch in batches:
        for message in batch.messages:
            # One record is the usual case, and needs no look.
            if (number := number + 1) == 1:
                first = message
                continue
            if first is not None:
                _clash(first, seen)
                first = None
            if field := _clash(message, seen):
                name = message.DESCRIPTOR.full_name
                raise ValueError(
                    f"record {number:,} has another {field.full_name} than an earlier one, and the"
                    f" tool reads one {name}, into which they would be merged; to keep them"
                    f" apart, give its spec `input: list[{name}]`"
                )
        yield batch


def _clash(message: Message, seen: dict[object, Any]) -> Any:
    """A single field, at any depth, whose value is not the one that was seen."""
    fields = fields_of(message.DESCRIPTOR)
    for descriptor, value in message.ListFields():
        if (field := fields.get(descriptor.number)) is None or field.slot is None:
            continue
        number, before = seen.setdefault(
            field.slot, (descriptor.number, {} if field.inner else value)
        )
        if number != descriptor.number:
            return descriptor
        if field.inner:
            if inner := _clash(value, before):
                return inner
        elif before != value and value == value:
            return descriptor
    return None
