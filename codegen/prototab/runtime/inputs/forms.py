"""The messages that a tool accepts, also as objects of another library's classes."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from google.protobuf.message import Message


class Form(NamedTuple):
    """The input's own message, or another that holds it in `field`."""

    message: type[Message]
    field: str | None = None
    wrapper: type[Message] | None = None
    """For a stream of several messages: the input, which holds this one in `field` instead."""

    @property
    def name(self) -> str:
        return self.message.DESCRIPTOR.full_name

    def inputs_of(self, message: Message) -> list[Message]:
        """One, unless the field is repeated."""
        if self.wrapper and self.field:
            getattr(whole := self.wrapper(), self.field).SetInParent()
            getattr(whole, self.field).MergeFrom(message)
            return [whole]
        held = message if self.field is None else getattr(message, self.field)
        if not isinstance(held, Message):
            return list(held)
        if self.field and not message.HasField(self.field):
            raise ValueError(f"the input is a {self.name} without `{self.field}`")
        return [held]


class NoKnownField(ValueError):
    def __init__(self, descriptor: Any) -> None:
        super().__init__(f"the input is no {descriptor.full_name}: it has none of its fields")


def has_data(messages: Iterable[Message]) -> bool:
    return any(message.ListFields() for message in messages)


def copy_of(message: Message) -> Message:
    made = type(message)()
    made.CopyFrom(message)
    return made


def adopt(forms: Sequence[Form], message: Message) -> list[Message]:
    for form in forms:
        if isinstance(message, form.message):
            return form.inputs_of(message)
    for form in forms:
        if _same_type(form.message.DESCRIPTOR, message.DESCRIPTOR):
            return form.inputs_of(form.message.FromString(message.SerializePartialToString()))
    expected = " or a ".join(form.name for form in forms)
    raise ValueError(f"expected a {expected}, and got a {message.DESCRIPTOR.full_name}")


@lru_cache(maxsize=256)
def _same_type(ours: Any, theirs: Any) -> bool:
    """A copy under another package keeps its name, and the fields of the older of the two."""
    if ours.full_name == theirs.full_name:
        return True
    smaller, larger = sorted([_fields(ours), _fields(theirs)], key=len)
    return ours.name == theirs.name and smaller <= larger and bool(smaller or not larger)


def _fields(descriptor: Any) -> set[tuple[int, str, int]]:
    return {(field.number, field.name, field.type) for field in descriptor.fields}
