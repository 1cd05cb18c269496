"""Writes a draft on disk. A slow disk does not keep the other cores waiting for their next records."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..runtime.outputs import FileRequest
from ..runtime.parallel import cores

_BYTES_AT_ONCE = 2**21


class DraftFile:
    """Each few megabytes are written in a thread, while the next are being made."""

    def __init__(self, path: Path) -> None:
        self._closing = ExitStack()
        self._file = self._closing.enter_context(open(path, "w+b"))
        self._is_direct = cores() == 1
        self._held: list[bytes] = []
        self._size = 0
        self._writer: Any = None
        self._wait: Callable[[], object] = lambda: None

    def write(self, chunk: bytes) -> None:
        if isinstance(chunk, FileRequest):
            self._flush()
            chunk.file = self._file
        elif self._is_direct:
            self._file.write(chunk)
        else:
            self._held.append(chunk)
            self._size += len(chunk)
            if self._size >= _BYTES_AT_ONCE:
                self._hand_over()

    def close(self) -> None:
        with self._closing:
            self._flush()

    def _hand_over(self) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self._wait()
        self._writer = self._writer or self._closing.enter_context(ThreadPoolExecutor(1))
        self._wait = self._writer.submit(self._file.writelines, self._held).result
        self._held, self._size = [], 0

    def _flush(self) -> None:
        self._wait()
        self._file.writelines(self._held)
        self._held, self._size = [], 0
