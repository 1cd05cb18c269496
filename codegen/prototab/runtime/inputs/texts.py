"""Cuts text into its records, and parses each as JSON or as text format."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, overload

from google.protobuf.message import Message

from ..descriptors import class_of
from . import json_values, text_messages
from .audit import Findings
from .content import CHUNK, Content, of_bytes
from .decoding import check_text_size, head_text, not_utf8, text_chunks
from .json_messages import Speller
from .json_values import Item, Transcode, Value
from .outline import JSON
from .parts import BadRecord
from .samples import Record

SEPARATOR = "\x1e"
_MOST_TRIED, _LOOKED_THROUGH = 2**19, 2**22


class TextFormat(str):
    """A record's text, which a JSON string is not."""


def is_json(content: Content) -> bool:
    return JSON.search(head_text(content.peek(CHUNK), "replace")) is not None


def starts_as_stream(content: Content) -> bool:
    """Whether it is a list, or has the separator of records."""
    head = head_text(content.peek(CHUNK), "replace")
    return SEPARATOR.encode() in content.peek(_LOOKED_THROUGH) or bool(
        re.match(r"\s*\[\s*[{\]]", head)
    )


@overload
def values(content: Content, skips: bool) -> Iterator[Value | BadRecord]: ...
@overload
def values(
    content: Content, skips: bool, transcode: Transcode | None
) -> Iterator[Item | BadRecord]: ...
def values(
    content: Content, skips: bool, transcode: Transcode | None = None
) -> Iterator[Item | BadRecord]:
    """With `skips`, it goes on after a bad one."""
    if is_json(content):
        yield from json_values.values(content, skips, transcode)
        return
    line = 1
    for text in _separated(content):
        if not text.isascii() and (byte := json_values.NOT_UTF8.search(text)):
            yield BadRecord(not_utf8(line + text.count("\n", 0, byte.start())))
        elif re.search(r"(?m)^[^\S\n]*[^\s#]", text):
            yield Value(TextFormat(text), len(text))
        line += text.count("\n")


def _separated(content: Content) -> Iterator[str]:
    begun: list[str] = []
    if content.size and SEPARATOR.encode() not in content.peek(_LOOKED_THROUGH):
        check_text_size(content.size)
    size = 0
    for chunk in text_chunks(content):
        first, *others = chunk.split(SEPARATOR)
        begun.append(first)
        check_text_size(size := size + len(first))
        for text in others:
            yield "".join(begun)
            begun, size = [text], len(text)
    yield "".join(begun)


def fill(message: Message, value: object, speller: Speller, merges: bool = False) -> Findings:
    if isinstance(value, TextFormat):
        return text_messages.fill(message, value, speller.strict, merges)
    return speller.fill(message, value)


def faults_in(descriptor: Any, records: Sequence[Record]) -> list[str]:
    """What keeps the whole records of a sample from being parsed."""
    faults = []
    for record in records:
        found: list[Value | BadRecord] = []
        with suppress(ValueError, RecursionError):
            found += values(of_bytes(record.payload[:_MOST_TRIED]), skips=True)
        is_whole = record.length <= min(len(record.payload), _MOST_TRIED)
        for item in (found if is_whole else found[:-1])[:256]:
            try:
                if isinstance(item, BadRecord):
                    raise item
                fill(class_of(descriptor)(), item.value, Speller())
            except (ValueError, RecursionError) as error:
                faults.append(str(error))
    return faults
