"""Files and frames that are tables, each read by its own library. No package gets a copy of this.

A container is a module with `sheets(stored)`, and a line in `CONTAINERS`.
"""

import importlib
import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from prototab.api.containers import frames
from prototab.api.containers.sheet import Sheet
from prototab.api.containers.stored import Stored
from prototab.runtime.inputs.decoding import encoding_of, head_text


class Container(NamedTuple):
    what: str
    module: str
    mark: bytes = b""
    """What its files start with."""
    looks_like: Callable[[str], object] = lambda _: False
    """For text, which has no mark."""


CONTAINERS = (
    Container("a Parquet file", "parquet", rb"PAR1"),
    Container("an Arrow file", "arrow", rb"ARROW1|\xff\xff\xff\xff...\0[\4-\x20]\0\0\0"),
    Container("an SQLite database", "sqlite", rb"SQLite format 3\0"),
    Container("an MCAP file", "mcap", rb"\x89MCAP0\r\n"),
    Container("JSON Lines", "jsonl", looks_like=re.compile(r"\s*\{").match),
    Container("a CSV file", "csv", looks_like=re.compile(r"\s*[^\s\[<]").match),
)


def container_of(head: bytes) -> Container | None:
    text = head_text(head, "replace") if encoding_of(head) else ""
    for container in CONTAINERS:
        if (container.mark and re.match(container.mark, head, re.S)) or container.looks_like(text):
            return container
    return None


def is_stored(data: object) -> bool:
    kinds = str, os.PathLike, bytes, bytearray, memoryview
    return isinstance(data, kinds) or (hasattr(data, "read") and not frames.is_frame(data))


def sheets_of(data: object) -> Sequence[Sheet]:
    """`data` is a file, as a path, bytes, an open file or `Stored`, or else a table in memory."""
    if isinstance(data, Sheet):
        return [data]
    if not (isinstance(data, Stored) or is_stored(data)):
        return [frames.sheet_of(data)]
    stored = data if isinstance(data, Stored) else Stored(data)
    if (container := container_of(stored.head)) is None:
        *others, last = (each.what for each in CONTAINERS)
        cause = f"not {', '.join(others)} or {last}" if stored.head.strip() else "empty"
        raise ValueError(f"the input has no columns: it is {cause}")
    found: Sequence[Sheet] = importlib.import_module(f".{container.module}", __name__).sheets(
        stored
    )
    return found
