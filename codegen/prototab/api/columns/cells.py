"""Gets a record's bytes from a cell, which has them as they are, in base64 or in hex."""

import ast
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import orjson

from prototab.runtime.inputs import envelopes, wire
from prototab.runtime.inputs.decoding import from_base64, printable
from prototab.runtime.inputs.samples import has_names

_NULLS = ("NULL", "\\N")
"""As databases export a null. Neither spells a message."""
_HEX = re.compile(r"(?:0[xX]|\\x|[xX]')?((?:[0-9a-fA-F]{2})*)'?")

Opener = Callable[[Any], bytes]


def is_null(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and cell in _NULLS)


def opener(sample: Sequence[Any], framing: str | None = None) -> Opener:
    """One spelling holds for the whole column, as digits in hex are valid base64 too."""
    texts = [cell for cell in sample if isinstance(cell, str) and not is_null(cell)][:64]
    if framing in ("base64", "hex"):  # The framing itself reads it.
        spelling: Callable[[str], bytes] = str.encode
    else:
        spellings = _base64, _hex, _literal, _text_message
        spelling = max(spellings, key=lambda each: _fit(each, texts))

    def opened(cell: Any) -> bytes:
        if isinstance(cell, bytes | bytearray | memoryview):
            return bytes(cell)
        if isinstance(cell, str):
            return spelling(cell)
        if isinstance(cell, dict):
            with suppress(TypeError):
                return orjson.dumps(cell)
        raise ValueError(f"the cell holds {printable(repr(cell))}, and no record")

    return opened


def likely_records(sample: Sequence[Any]) -> list[bytes]:
    """None at all, unless most of the cells look like binary messages."""
    cells = [cell for cell in sample if not is_null(cell) and cell not in ("", b"")][:64]
    open_, found = opener(cells), []
    for cell in cells:
        with suppress(ValueError):
            if not isinstance(cell, dict) and _is_message(record := open_(cell)):
                found.append(record)
    return found if len(found) > 0.75 * len(cells) else []


def _fit(spelling: Callable[[str], bytes], texts: Sequence[str]) -> tuple[int, int, bool]:
    records = []
    for text in texts:
        with suppress(ValueError):
            records.append(spelling(text))
    sound = sum(_is_message(record) or has_names(record) for record in records)
    return sound, len(records), bool(records) and spelling is _hex


def _is_message(record: bytes) -> bool:
    try:
        return wire.is_message(envelopes.opened(record).payload or b"")
    except ValueError:
        return False


def _base64(text: str) -> bytes:
    try:
        return from_base64("".join(text.split()))
    except ValueError:
        raise ValueError(f"{printable(text)!r} is not base64") from None


def _hex(text: str) -> bytes:
    if found := _HEX.fullmatch("".join(text.split())):
        return bytes.fromhex(found[1])
    raise ValueError(f"{printable(text)!r} is not hex")


def _literal(text: str) -> bytes:
    """As pandas writes bytes to CSV."""
    with suppress(ValueError, SyntaxError):
        if re.fullmatch(r"b'(?:[^'\\]|\\.)*+'|b\"(?:[^\"\\]|\\.)*+\"", text):
            return bytes(ast.literal_eval(text))
    raise ValueError(f"{printable(text)!r} is no literal of bytes")


def _text_message(text: str) -> bytes:
    if text.strip() and not has_names(text.encode()):
        raise ValueError(f"{printable(text)!r} is neither JSON nor text format")
    return text.encode()
