"""Parses a column's records, and remembers which row gave which message."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from google.protobuf.message import Message

from prototab.api.columns import cells
from prototab.runtime.inputs import items
from prototab.runtime.inputs.parts import BadRecord, grouped
from prototab.runtime.inputs.records import Manner, Parser
from prototab.runtime.inputs.request import Request
from prototab.runtime.inputs.stream import Batch

Row = tuple[Any, Any]
"""What is to be remembered of it, and its cell."""
Outcome = tuple[Any, str | None]
"""What was to be remembered of a row, and the full name of its message, or None for a null.

A row has one for each of its messages, so one that is passed over has none.
"""


def parsed(
    request: Request, rows: Iterable[Row], keep: Callable[[list[Outcome]], object] | None
) -> Iterator[Batch]:
    """`keep` gets the outcomes before their messages are given. Without it, nulls are warned of."""
    parts = grouped(rows, size)
    if isinstance(first := next(parts, []), BadRecord):
        raise first
    open_ = cells.opener([cell for _, cell in first], request.feed.framing)
    sample = list(sound(open_, first))
    decoder, parse, _ = items.record_parser(request, sample)
    # It tells which records gave no message, and counts nothing twice.
    quiet = Request(request.input, request.feed._replace(warn=lambda _: None))
    probe: list[Callable[[list[Any]], Sequence[Message]]] = []
    own, outcomes = request.input.message.DESCRIPTOR.full_name, list[Outcome]()

    def parse_rows(group: list[Row]) -> Sequence[Message]:
        records = [None if cells.is_null(cell) else open_(cell) for _, cell in group]
        if keep is None:
            return parse([*records])
        present = [record for record in records if record is not None]
        messages = parse([*present]) if present else []
        counts = [len(messages) // max(len(present), 1)] * len(present)
        if len(present) > 1 and (len(messages) != len(present) or request.framing):
            probe[:] = probe or [items.record_parser(quiet, sample)[1]]
            counts = [len(probe[0]([record])) for record in present]
        is_union = request.forms[0].wrapper
        kinds = map(_member, messages) if is_union else iter([own] * len(messages))
        left = iter(counts)
        for (kept, _), record in zip(group, records, strict=True):
            if record is None:
                outcomes.append((kept, None))
            else:
                outcomes.extend([(kept, next(kinds)) for _ in range(next(left))])
        return messages

    parser = Parser(request, decoder, parse_rows, size, Manner())
    for batch in parser.batches(chain([first], parts)):
        if keep and outcomes:
            keep([*outcomes])
            outcomes.clear()
        yield batch


def sound(open_: cells.Opener, rows: Iterable[Row]) -> Iterator[bytes]:
    for _, cell in rows:
        try:
            yield from () if cells.is_null(cell) else [open_(cell)]
        except ValueError:
            continue


def size(row: Row) -> int:
    return len(row[1]) if isinstance(row[1], bytes | str) else 0


def _member(union: Any) -> str:
    return str(union.ListFields()[0][0].message_type.full_name)
