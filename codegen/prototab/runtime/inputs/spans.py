"""Has the native engine cut a stream into records, which then stay where they lie."""

from collections.abc import Iterator, Sequence
from typing import Any

from .content import CHUNK, Content
from .unparsed import HAS_FIELD_TWICE, Checker

_LARGEST_WINDOW = 2**21


class Spans(Sequence[bytes]):
    """Records in a window of the input. The engine has found nothing in them to tell of."""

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


class Cutter:
    """For the passes over one stream. What it has checked in one, it trusts in the next."""

    def __init__(self, checker: Checker, framing: str, allows_fields_twice: bool) -> None:
        self._checker, self._framing = checker, framing
        self._allowed = {0, HAS_FIELD_TWICE * allows_fields_twice}
        self._sound: set[tuple[int, int]] = set()
        self._kept: dict[int, tuple[Spans, int]] = {}
        """Of bytes in memory: the sound records at a position, and their length with its framing."""
        self._census = bytearray()

    def is_sound(self, records: Sequence[bytes]) -> bool:
        return self._checker.inspect(records) in self._allowed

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
        if place in self._sound:
            return records
        if not self.is_sound(records):
            return list(records)
        if content.again:
            self._sound.add(place)
        if len(window) == content.size and len(spans) < size // 4:
            self._kept[start] = records, end - start
        return records
