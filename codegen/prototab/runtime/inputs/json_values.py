"""Cuts JSON into its records: objects that follow one another, as in JSON Lines, or stand in a list."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from . import decoding
from .content import Content
from .decoding import check_text_size, not_utf8, text_chunks
from .parts import BadRecord, LostPlace

_NOT_SPACE = re.compile(r"[^\s\x1e\ufeff]")
"""Joined files may each have a BOM, and a JSON text sequence has a record separator."""
NOT_UTF8 = re.compile("[\udc80-\udcff]")
_NEXT_RECORD = re.compile("[\n\x1e]{")
_LONG = 2**23


class Value(NamedTuple):
    value: object
    size: int


class Transcoded(NamedTuple):
    """A record that the native engine has read."""

    raw: bytes
    size: int
    remarks: Any


Item = Value | Transcoded
Transcode = Callable[[str, int, bool], tuple[Sequence[Item], int] | None]
"""As `Transcoder.run`."""


def values(
    content: Content, skips: bool, transcode: Transcode | None
) -> Iterator[Item | BadRecord]:
    text = _Text(content, skips, transcode)
    while first := text.next_character():
        if first != "[":
            yield from text.records(in_list=False)
            continue
        text.at += 1
        more = text.next_character() != "]"
        while more:
            if text.next_character() == "]":
                raise LostPlace(text.fault("it has a trailing comma", text.at, cut=False))
            yield from text.records(in_list=True)
            after = text.next_character()
            if after not in (",", "]"):
                raise LostPlace(text.fault("Expecting ',' delimiter", text.at, cut=not after))
            more = after == ","
            text.at += more
        text.at += 1


class _Text:
    """The part of the text that has been read and not yet parsed."""

    def __init__(self, content: Content, skips: bool, transcode: Transcode | None) -> None:
        self.at = 0
        self._skips, self._transcode = skips, transcode
        self._chunks = text_chunks(content)
        self._text = ""
        self._line = self._column = 1
        self._twice: str | None = None
        # Python writes NaN and Infinity bare, where proto JSON has them in quotes.
        self._decoder = json.JSONDecoder(parse_constant=str, object_pairs_hook=self._object)

    def _object(self, pairs: list[tuple[str, object]]) -> dict[str, object]:
        if len(made := dict(pairs)) < len(pairs):
            self._twice = Counter(key for key, _ in pairs).most_common(1)[0][0]
        return made

    def next_character(self) -> str:
        while not (found := _NOT_SPACE.search(self._text, self.at)):
            self.at = len(self._text)
            if not self._read_on():
                return ""
        self.at = found.start()
        return found[0]

    def records(self, in_list: bool) -> Sequence[Item | BadRecord]:
        """As many as the engine takes in a row, or else one."""
        while self._transcode and len(self._text) <= decoding.MAX_TEXT_BYTES:
            if not (run := self._transcode(self._text, self.at, in_list)):
                break
            records, self.at = run
            if records:
                return records
            if not self._read_on():
                break
        return [self._value(in_list)]

    def _value(self, in_list: bool) -> Value | BadRecord:
        while True:
            try:
                self._twice = None
                value, end = self._decoder.raw_decode(self._text, self.at)
                break
            except json.JSONDecodeError as error:
                at, cause = error.pos - self.at, error.msg
                open_string = cause.startswith("Unterminated")
                # A word or an escape that is cut short is reported at its start.
                if (open_string or error.pos > len(self._text) - 16) and self._read_on():
                    continue
            cut = open_string or not _NOT_SPACE.search(self._text, self.at + at)
            fault = self.fault(cause, self.at + at, cut)
            if in_list:
                raise LostPlace(fault)
            self._skip_record()
            return BadRecord(fault)
        start, self.at = self.at, end
        check_text_size(end - start)
        if not self._text.isascii() and (byte := NOT_UTF8.search(self._text, start, end)):
            return BadRecord(not_utf8(self._place(byte.start())[0]))
        if self._twice is not None:
            return BadRecord(f"the JSON has the key {self._twice[:40]!r} twice in one object")
        return Value(value, end - start)

    def fault(self, cause: str, at: int, cut: bool) -> str:
        line, column = self._place(at)
        if NOT_UTF8.match(self._text, at):
            return not_utf8(line)
        before = self._text[max(at - 256, 0) : at].rstrip()
        if self._text[at : at + 1] in ("]", "}") and before.endswith(","):
            cause = "it has a trailing comma"
        problem = "truncated JSON" if cut else "not valid JSON"
        return f"the input is {problem}: {cause}: line {line} column {column}"

    def _skip_record(self) -> None:
        """Goes on to the next line that starts one. Only skipping needs that."""
        while not (found := _NEXT_RECORD.search(self._text, self.at)):
            self.at = max(self.at, len(self._text) - 1)
            if not (self._skips and self._read_on()):
                self.at = len(self._text)
                return
        self.at = found.start() + 1

    def _place(self, at: int) -> tuple[int, int]:
        lines = self._text.count("\n", 0, at)
        column = at - self._text.rfind("\n", 0, at) if lines else self._column + at
        return self._line + lines, column

    def _read_on(self) -> bool:
        """Reads so much that parsing a long value again and again stays cheap."""
        self._line, self._column = self._place(self.at)
        parts = [self._text[self.at :]]
        before = size = len(parts[0])
        check_text_size(size)
        for chunk in self._chunks:
            parts.append(chunk)
            size += len(chunk)
            # Parsing what is long waits for a sign of its end, as it may be over the limit.
            if size > 4 * before and (size < _LONG or _NEXT_RECORD.search(chunk)):
                break
            if size > decoding.MAX_TEXT_BYTES:
                if not any(map(_NEXT_RECORD.search, parts)):
                    check_text_size(size)
                break
        self._text, self.at = "".join(parts), 0
        return size > before
