"""Has the native engine turn JSON records into their encoding, with no Python object between.

It declines a record wherever `json_messages` could say anything else.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from google.protobuf.message import Message

from ..descriptors import routes
from ..engine.schema import schema_of
from .audit import Findings
from .json_messages import Speller
from .json_values import Transcoded, Value


class Transcoder:
    """For one pass."""

    def __init__(
        self, engine: Any, root: Any, speller: Speller, is_own: Callable[[Sequence[str]], bool]
    ) -> None:
        """`is_own` tells by its keys whether a record with unknown fields is the root's."""
        self._engine, self._speller = engine, speller
        self._input = engine.json_input(
            schema_of(engine, root), *speller.bytes_fields, _with_odd_names(root)
        )
        self._is_own = lru_cache(4096)(lambda keys: is_own(keys.splitlines()))
        self._message_named = lru_cache(None)(root.file.pool.FindMessageTypeByName)
        self._field_named = root.file.pool.FindFieldByName
        self._place = _Place("")
        self.declined = ""
        """Why it last left a record to Python."""

    def run(self, text: str, at: int, in_list: bool) -> tuple[list[Transcoded | Value], int] | None:
        """The records that follow one another from there, and their end.

        There is none if the first is cut short. None if it is declined.
        """
        if self._place.text is not text:
            self._place = _Place(text)
        try:
            found = self._engine.json_records(self._input, *self._place.moved_to(at), in_list)
        except self._engine.Declined as reason:
            self.declined = str(reason)
            return None
        records: list[Transcoded | Value] = []
        end = 0
        for raw, size, end, remarks in found:
            if remarks and remarks[0] and not self._is_own(remarks[2]):
                self.declined = "some records may be of another message"
                spelt = text[at + end - size : at + end]
                records.append(Value(json.loads(spelt, parse_constant=str), size))
            else:
                records.append(Transcoded(raw, size, remarks))
        return records, at + end

    def findings(self, records: Iterable[Transcoded]) -> Findings:
        """The speller learns of their bytes too, as if it had read them."""
        findings = Findings()
        for unknown, maybe_hex, _ in (record.remarks for record in records if record.remarks):
            for message, key, size in unknown:
                findings.add_unknown(self._message_named(message), key, len(key) + 4 + size)
            for field, digits in maybe_hex:
                self._speller.note_hex(self._field_named(field), digits if digits >= 0 else None)
        return findings


class _Place:
    """One in a text, which only moves on. The engine counts bytes, and Python characters."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._encoded = None if text.isascii() else _utf8(text)
        self._characters = self._bytes = 0

    def moved_to(self, at: int) -> tuple[str | bytes, int]:
        if self._encoded is None:
            return self.text, at
        self._bytes += len(_utf8(self.text[self._characters : at]))
        self._characters = at
        return self._encoded, self._bytes


def _utf8(text: str) -> bytes:
    """A byte that was not valid stays so."""
    return text.encode(errors="surrogatepass")


@lru_cache(256)
def _with_odd_names(root: Any) -> set[str]:
    """The messages whose names protobuf's parser may stumble over."""

    def is_odd(field: Any) -> bool:
        name = field.json_name
        hides = hasattr(Message, field.name) or field.name == "Extensions"
        clashes = name in field.containing_type.oneofs_by_name
        return hides or clashes or not (name.isascii() and name.isprintable())

    fields = (field for way in routes(root, is_odd).values() for field in way)
    return {field.containing_type.full_name for field in fields if is_odd(field)}
