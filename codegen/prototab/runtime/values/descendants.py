"""Finds the messages of one type at any depth below another."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from google.protobuf.message import Message

from .fields import decoded_items

_M = TypeVar("_M", bound=Message)


def descendants(root: Message | Iterable[Message], class_: type[_M]) -> Iterator[tuple[int, _M]]:
    """Parents first, each with the number of such messages above it and below the root."""
    wanted = class_.DESCRIPTOR.full_name
    top = _inside(root, wanted) if isinstance(root, Message) else iter(root)
    open_levels: list[tuple[int, Iterator[Any]]] = [(0, top)]
    while open_levels:
        depth, messages = open_levels[-1]
        if (message := next(messages, None)) is None:
            open_levels.pop()
            continue
        if type(message).DESCRIPTOR.full_name == wanted:
            yield depth, message
            depth += 1
        open_levels.append((depth, _inside(message, wanted)))


def _inside(message: Message, wanted: str) -> Iterator[Any]:
    if not _may_hold(type(message).DESCRIPTOR, wanted):
        return
    for field, value in type(message).ListFields(message):
        inner = field.message_type
        if inner is None or not (inner.full_name == wanted or _may_hold(inner, wanted)):
            continue
        if isinstance(value, Message):
            yield value
        elif isinstance(value, Mapping):
            if inner.fields[1].message_type is None:
                continue
            has_text_keys = inner.fields[0].type == field.TYPE_STRING
            entries = dict(decoded_items(message, field.name)) if has_text_keys else value
            yield from (entries[key] for key in sorted(entries))
        else:
            yield from value


@lru_cache(maxsize=4096)
def _may_hold(descriptor: Any, wanted: str) -> bool:
    """What can be extended may hold anything."""
    seen, pending = {descriptor}, [descriptor]
    for outer in pending:
        inner = {field.message_type for field in outer.fields} - {None}
        if outer.is_extendable or any(message.full_name == wanted for message in inner):
            return True
        pending += inner - seen
        seen |= inner
    return False
