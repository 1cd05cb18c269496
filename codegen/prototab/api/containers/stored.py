"""A container's bytes, as its library wants them: in a file, and not compressed."""

import io
import os
import tempfile
import weakref
from collections.abc import Iterator
from functools import cached_property

from prototab.runtime.inputs import compression
from prototab.runtime.inputs.content import CHUNK, Content, open_content
from prototab.runtime.inputs.decoding import text_chunks

_MOST_CODECS = 4


class Stored:
    def __init__(self, data: object) -> None:
        """`data` is a path, bytes or an open file. What can be read only once is saved."""
        self._held: str | bytes
        if isinstance(data, bytes):
            self._held = data
        elif isinstance(data, str | os.PathLike) and os.path.isfile(data):
            self._held = os.path.abspath(data)
        else:
            self._held = self._saved(_content(data))
        self.head = self.content().peek(CHUNK)

    def content(self) -> Content:
        """Starts a pass."""
        return unpacked(_content(self._held))

    @cached_property
    def path(self) -> str:
        """It is there as long as this object is."""
        if isinstance(self._held, str):
            with open(self._held, "rb") as file:
                if file.read(CHUNK) == self.head:
                    return self._held
        return self._saved(self.content())

    def lines(self) -> Iterator[str]:
        """Each with its end, in whatever encoding the text was saved."""
        begun: list[str] = []
        for chunk in text_chunks(self.content()):
            # A line is whole only once the next has begun, as a line feed may follow a return.
            if begun and ("\n" in chunk or "\r" in chunk):
                *whole, last = io.StringIO("".join([*begun, chunk]), newline="")
                yield from whole
                begun = [last]
            else:
                begun.append(chunk)
        yield from io.StringIO("".join(begun), newline="")

    @cached_property
    def _folder(self) -> "tempfile.TemporaryDirectory[str]":
        folder = tempfile.TemporaryDirectory(prefix="container-", ignore_cleanup_errors=True)
        weakref.finalize(self, folder.cleanup)
        return folder

    def _saved(self, content: Content) -> str:
        with tempfile.NamedTemporaryFile(dir=self._folder.name, delete=False) as file:
            while chunk := content.read(16 * CHUNK):
                file.write(chunk)
        return file.name


def unpacked(content: Content) -> Content:
    for _ in range(_MOST_CODECS):
        if codec := compression.codec_of(content.peek(CHUNK)):
            content = compression.unpacked(content, codec)
    return content


def _content(data: object) -> Content:
    content = open_content(data)
    assert content
    return content
