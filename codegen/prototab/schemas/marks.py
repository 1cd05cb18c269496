"""A spec's `marks`: the fields that all files for its tool have."""

from collections.abc import Sequence
from typing import Any

from google.protobuf.message import Message

from prototab.runtime.descriptors import has_presence, is_map, is_repeated


def paths_of(mark: str) -> list[list[str]]:
    """Any one of them will do."""
    return [path.strip().split(".") for path in mark.split("|")]


def has_mark(messages: Sequence[Message], mark: str, depth: int | None = None) -> bool:
    """Of each path, only the first `depth` fields count."""
    return any(_has(message, path[:depth]) for path in paths_of(mark) for message in messages)


def _has(message: Any, path: Sequence[str]) -> bool:
    name, *rest = path
    if (field := message.DESCRIPTOR.fields_by_name.get(name)) is None:
        return message.WhichOneof(name) is not None
    value = getattr(message, name)
    if not rest:
        return bool(message.HasField(name) if has_presence(field) else value)
    inside = value.values() if is_map(field) else value if is_repeated(field) else [value]
    return any(_has(item, rest) for item in inside)
