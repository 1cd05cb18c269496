"""Has the native engine find and check the records of a stream, which then stay where they lie."""

from collections.abc import Iterator, Sequence
from typing import Any

from .audit import Findings
from .content import CHUNK, Content
from .unparsed import Checker, Inspection

_LARGEST_WINDOW = 2**21


class Spans(Sequence[bytes]):
    """Records in a window of the input. The engine has found them sound."""

    findings = Findings()

    def __init__(
        self, window: bytes, spans: bytes, size: int, census: bytearray | None = None
    ) -> None:
        """`spans` has the start and the length of each, in 8 bytes each.

        In `census`, the engine notes the fields that occur in them, and in others that share it.
        """
        self.window, self.spans, self.size, self.census = window, spans, size, census

    def __len__(self) -> int:
        return len(self.spans) // 16

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._listed(slice(None)))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self._listed(index)
        return self._listed(slice(index, index + 1 or None))[0]

    def _listed(self, index: slice) -> list[bytes]:
        window, numbers = self.window, memoryview(self.spans).cast("Q")
        pairs = zip(numbers[::2][index], numbers[1::2][index], strict=True)
        return [window[start : start + length] for start, length in pairs]

    def __reduce__(self) -> tuple[Any, ...]:
        """With only its own stretch of the window, which may be all of an input."""
        numbers = memoryview(self.spans).cast("Q")
        start, end = (numbers[0], numbers[-2] + numbers[-1]) if numbers else (0, 0)
        # One subtraction of long integers moves every span, far sooner than a loop would.
        shift = int.from_bytes(start.to_bytes(16, "little") * len(self), "little")
        spans = (int.from_bytes(self.spans, "little") - shift).to_bytes(len(self.spans), "little")
        return Spans, (self.window[start:end], spans, self.size, self.census)


class Loose(tuple[bytes, ...]):
    """As `Spans`, of records that came apart."""

    findings = Findings()
    size: int
    census: bytearray


class Cutter:
    """For the passes over one stream. What it has checked in one, it trusts in the next."""

    def __init__(self, checker: Checker, framing: str, allows_fields_twice: bool) -> None:
        self._checker, self._framing = checker, framing
        self._allows_fields_twice = allows_fields_twice
        self._sound: dict[tuple[int, int], Findings] = {}
        self._kept: dict[int, tuple[Spans, int]] = {}
        """Of bytes in memory: the sound records at a position, and their length with its framing."""
        self._census = bytearray()

    def checked(self, records: Sequence[Any]) -> Loose | None:
        """None unless all are bytes, and sound. One with an unknown field may be text."""
        loose = Loose(records)
        if (size := self._checker.size_of(loose)) is None:
            return None
        loose.size, loose.census = size, self._census
        seen = self._inspected(loose)
        return loose if seen and not seen.findings.unknown else None

    def cut(self, content: Content, line_feeds: bool) -> Sequence[bytes]:
        """The next plain records, if there are any."""
        if kept := self._kept.get(content.position):
            content.skip(kept[1])
            return kept[0]
        # What flows must not wait for a large window to fill.
        size = min(content.position, _LARGEST_WINDOW) if content.again else 0
        window, start, end = content.window(max(size, CHUNK))
        spans, size, end = self._checker.cut(self._framing, line_feeds, window, start, end)
        records, place = Spans(window, spans, size, self._census), (content.position, end - start)
        content.skip(end - start)
        if not (findings := self._sound.get(place)):
            seen = self._inspected(records)
            # A header or a compression could pass for unknown fields, but never starts as usual.
            if not seen or (seen.findings.unknown and seen.starts_unusually):
                return list(records)
            findings = seen.findings
        records.findings = findings
        if content.again:
            self._sound[place] = findings
        if len(window) == content.size and len(spans) < size // 4:
            self._kept[start] = records, end - start
        return records

    def _inspected(self, records: Sequence[bytes]) -> Inspection | None:
        seen = self._checker.inspect(records)
        return seen if seen and (self._allows_fields_twice or not seen.has_field_twice) else None
