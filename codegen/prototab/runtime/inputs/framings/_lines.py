"""What the framings that have a record on each line share."""

import io
from collections.abc import Callable, Iterator

from ..content import CHUNK, MAX_BYTES, Content
from ..decoding import text_chunks
from ..parts import BadRecord, LostPlace, Splitter, grouped


def on_lines(
    name: str, decode: Callable[[str], bytes], encode: Callable[[bytes], bytes], digits: float
) -> Splitter:
    """Blank lines are no records."""

    def records(content: Content) -> Iterator[bytes | BadRecord]:
        for number, line in enumerate(_lines(content), 1):
            if line := line.strip().removeprefix("\ufeff"):
                try:
                    yield decode(line)
                except ValueError:
                    yield BadRecord(f"line {number:,} is not {name}")

    def frame(record: bytes) -> bytes:
        if not (line := encode(record)):
            raise ValueError(f"the record is empty, which {name} cannot tell from a blank line")
        return line + b"\n"

    return Splitter(lambda content, _: grouped(records(content), len), 2, digits, frame=frame)


def _lines(content: Content) -> Iterator[str]:
    begun: list[str] = []
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for chunk in text_chunks(content):
        first, *others = newlines.decode(chunk).split("\n")
        begun.append(first)
        if others:
            yield "".join(begun)
            yield from others[:-1]
            begun = others[-1:]
        elif len(begun) * CHUNK > MAX_BYTES:
            raise LostPlace("the line is longer than the limit of 2 GiB")
    yield "".join(begun)
