"""The topics of an MCAP file. It is read once, from its start, so it needs no index and no end."""

import re
import struct
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from prototab.api.containers.sheet import Batch, Sheet, of_rows
from prototab.api.containers.stored import Stored
from prototab.runtime.errors import Note, ValueWarning, warn_caller
from prototab.runtime.extras import require
from prototab.runtime.inputs.content import CHUNK, MAX_BYTES, Content, CutShort
from prototab.runtime.spool import Spool
from prototab.runtime.values.times import from_nanoseconds
from prototab.schemas.messages import listed

MAGIC = b"\x89MCAP0\r\n"
TIMES = "log_time", "publish_time"
_HELD_BYTES, _BYTES_OF_A_ROW = 2**22, 200

Stamp = tuple[int, int, int]
"""A message's position in its topic, and its two times in nanoseconds."""


class Version:
    """The messages of a topic that have one schema."""

    def __init__(self, schema: bytes, spool: Spool[list[tuple[Stamp, bytes]]]) -> None:
        self.schema = schema
        """A serialized FileDescriptorSet."""
        self.held: list[tuple[Stamp, bytes]] = []
        self._spool, self._places = spool, list[int]()

    def put_away(self) -> None:
        if self.held:
            self._places.append(len(self._spool))
            self._spool.add(self.held)
            self.held = []

    def __iter__(self) -> Iterator[tuple[Stamp, bytes]]:
        for place in self._places:
            yield from self._spool[place]
        yield from self.held


class Topic:
    """One whose message gives way to another counts as two."""

    def __init__(self, path: str, message: str, name: str) -> None:
        self.path, self.message = path, message
        self.name = name
        """That of its first table."""
        self.versions: dict[bytes, Version] = {}
        self.count = 0


class Recording:
    """The messages wait on disk, each topic's apart."""

    def __init__(
        self,
        content: Content,
        warn: Callable[[str], None],
        skip_bad: bool = False,
        is_wanted: Callable[[Topic], bool] = lambda _: True,
    ) -> None:
        """The messages of other topics are only counted."""
        self.compressions: dict[str, None] = {}
        self._topics: dict[tuple[str, str], Topic] = {}
        self._schemas: dict[int, Any] = {}
        self._channels: dict[int, tuple[Topic, Version | None] | str] = {}
        self._others: Counter[str] = Counter()
        self._spool = Spool[list[tuple[Stamp, bytes]]]()
        self._is_wanted, self._held = is_wanted, 0
        kinds, orphans = require("mcap.records", "mcap"), 0
        for record in _records(content, warn, skip_bad, self.compressions):
            if isinstance(record, kinds.Message):
                if record.channel_id in self._channels:
                    self._add_message(record)
                else:
                    orphans += 1
            elif isinstance(record, kinds.Schema):
                self._schemas[record.id] = record
            elif isinstance(record, kinds.Channel):
                self._add_channel(record)
        if orphans:
            _refuse_or_warn(f"{orphans:,} messages are on channels that it lacks", skip_bad, warn)
        if self._others:
            counted = [f"{name}, {count:,} messages)" for name, count in self._others.items()]
            warn(Note(f"topics that are not protobuf are left out: {listed(counted, 50)}"))

    @property
    def topics(self) -> list[Topic]:
        return list(self._topics.values())

    def _add_channel(self, channel: Any) -> None:
        schema = self._schemas.get(channel.schema_id)
        if not (schema and schema.encoding == channel.message_encoding == "protobuf"):
            lack = " with no schema" * (channel.message_encoding == "protobuf")
            self._channels[channel.id] = name = f"{channel.topic} ({channel.message_encoding}{lack}"
            self._others[name] += 0
            return
        if (key := (channel.topic, schema.name)) not in self._topics:
            self._topics[key] = Topic(*key, self._unused_name(channel.topic))
        topic = self._topics[key]
        version = topic.versions.setdefault(schema.data, Version(schema.data, self._spool))
        self._channels[channel.id] = topic, version if self._is_wanted(topic) else None

    def _unused_name(self, path: str) -> str:
        taken = {topic.name.lower() for topic in self._topics.values()}
        name = plain = re.sub(r"\W+", "_", path).strip("_") or "topic"
        number = 1
        while name.lower() in taken:
            name = f"{plain}_{(number := number + 1)}"
        return name

    def _add_message(self, message: Any) -> None:
        if isinstance(channel := self._channels[message.channel_id], str):
            self._others[channel] += 1
            return
        topic, version = channel
        if version:
            stamp = topic.count, message.log_time, message.publish_time
            version.held.append((stamp, message.data))
            self._held += len(message.data) + _BYTES_OF_A_ROW
        topic.count += 1
        if self._held > _HELD_BYTES:
            self._held = 0
            for each in self._topics.values():
                for version in each.versions.values():
                    version.put_away()


def sheets(stored: Stored) -> list[Sheet]:
    names = [*TIMES, "data"]

    def batches(topic: Topic) -> Iterator[Batch]:
        messages = (message for version in topic.versions.values() for message in version)
        rows = ((*map(from_nanoseconds, stamp[1:]), data) for stamp, data in messages)
        return of_rows(names, rows)

    def warn(text: str) -> None:
        if not isinstance(text, Note):
            warn_caller(text, ValueWarning)

    topics = Recording(stored.content(), warn).topics
    return [Sheet(names, partial(batches, topic), name=topic.name) for topic in topics]


class _Exact:
    """The library would take a message that is cut short for a whole one."""

    def __init__(self, content: Content) -> None:
        self._content, self._block, self._at = content, b"", 0

    def read(self, size: int) -> bytes:
        if self._at + size > len(self._block):
            left = self._block[self._at :]
            content, missing = self._content, size - len(left)
            if missing > (content.size or MAX_BYTES + content.position) - content.position:
                raise EOFError("a record is longer than the rest of the file")
            # The block's end is kept, to tell a file that was closed.
            kept = self._block[: self._at][-len(MAGIC) :]
            more = content.read(len(content.peek(max(missing, CHUNK))))
            self._block, self._at = kept + left + more, len(kept)
            if len(more) < missing:
                raise EOFError("a record is longer than the rest of the file")
        self._at += size
        return self._block[self._at - size : self._at]

    @property
    def position(self) -> int:
        return self._content.position - len(self._block) + self._at

    def was_closed(self) -> bool:
        """It reads to the end."""
        end = self._block
        while more := self._content.read(len(self._content.peek(16 * CHUNK))):
            end = end[-len(MAGIC) :] + more
        return end.endswith(MAGIC) and self._content.position > len(MAGIC)


def _records(
    content: Content, warn: Callable[[str], None], skip_bad: bool, compressions: dict[str, None]
) -> Iterator[Any]:
    library, kinds = (require(f"mcap.{name}", "mcap") for name in ("stream_reader", "records"))
    errors = require("mcap.exceptions", "mcap").McapError, EOFError, struct.error, CutShort
    if content.peek(len(MAGIC)) != MAGIC:
        raise ValueError("the input is no MCAP file" if content.peek(1) else "the input is empty")
    file, whole = _Exact(content), 0
    reader = library.StreamReader(file, emit_chunks=True, validate_crcs=True)
    try:
        for record in reader.records:
            if isinstance(record, kinds.Chunk):
                compressions[record.compression] = None
                yield from _in_chunk(library, record, whole, skip_bad, warn)
            elif isinstance(record, kinds.DataEnd):
                return
            else:
                yield record
            whole = file.position
    except library.CRCValidationError:
        _refuse_or_warn("the checksum of its data is wrong", skip_bad, warn)
    except (*errors, UnicodeDecodeError) as error:
        if file.was_closed():
            _refuse_or_warn(f"nothing after byte {whole:,} can be read ({error})", skip_bad, warn)
        else:
            warn(
                f"the MCAP file is cut short, as after a crash; its first {whole:,} bytes are read,"
                f" and the {content.position - whole:,} after them are no whole record"
            )


def _in_chunk(
    library: Any, chunk: Any, at: int, skip_bad: bool, warn: Callable[[str], None]
) -> list[Any]:
    if chunk.compression not in ("", "lz4", "zstd"):
        raise ValueError(f"the MCAP file has an unknown compression, {chunk.compression!r}")
    try:
        if chunk.uncompressed_size > MAX_BYTES:
            raise ValueError("it is larger than the limit of 2 GiB")
        return list(library.breakup_chunk(chunk, validate_crc=True))
    except MemoryError:
        raise
    except Exception as error:  # Each compression has an error of its own.
        _refuse_or_warn(f"the chunk at byte {at:,} cannot be read ({error})", skip_bad, warn)
        return []


def _refuse_or_warn(cause: str, skip_bad: bool, warn: Callable[[str], None]) -> None:
    if not skip_bad:
        raise ValueError(f"the MCAP file is damaged: {cause}; --skip-bad reads the rest")
    warn(f"the MCAP file is damaged: {cause}")
