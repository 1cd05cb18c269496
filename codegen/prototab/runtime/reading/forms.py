"""The messages that a tool accepts, also as objects of another library's classes."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from google.protobuf.message import Message


class Form(NamedTuple):
    """The input's own message, or another that holds it in `field`."""

    message: type[Message]
    field: str | None = None

    @property
    def name(self) -> str:
        return self.message.DESCRIPTOR.full_name

    def inputs_of(self, message: Message) -> list[Message]:
        """One, unless the field is repeated."""
        held = message if self.field is None else getattr(message, self.field)
        if not isinstance(held, Message):
            return list(held)
        if self.field and not message.HasField(self.field):
            raise ValueError(f"the input is a {self.name} without `{self.field}`")
        return [held]


class NoKnownField(ValueError):
    def __init__(self, form: Form) -> None:
        super().__init__(f"the input is no {form.name}: it has none of its fields")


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


def is_repeated(field: Any) -> bool:
    """Newer protobufs have only `is_repeated`, and older ones only `label`."""
    repeated = getattr(field, "is_repeated", None)
    return bool(field.label == field.LABEL_REPEATED if repeated is None else repeated)


def is_map(field: Any) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def is_bytes(field: Any) -> bool:
    if field.message_type:
        return bool(field.message_type.full_name == "google.protobuf.BytesValue")
    return bool(field.type == field.TYPE_BYTES)


def is_closed(enum: Any) -> bool:
    """Whether protobuf sets aside the numbers that it lacks, as in proto2."""
    closed = getattr(enum, "is_closed", None)
    return bool(enum.file.syntax == "proto2" if closed is None else closed)


def fields_of(descriptor: Any) -> list[Any]:
    """With the extensions that its pool knows."""
    extensions = (
        descriptor.file.pool.FindAllExtensions(descriptor) if descriptor.is_extendable else []
    )
    return [*descriptor.fields, *extensions]


def routes(root: Any, wanted: Callable[[Any], bool]) -> dict[Any, list[Any]]:
    """For each message at or below `root` that has any, the fields that are wanted or lead to one."""
    fields = {root: fields_of(root)}
    holders: dict[Any, list[Any]] = {}
    for descriptor in (pending := [root]):
        for inner in filter(None, (field.message_type for field in fields[descriptor])):
            holders.setdefault(inner, []).append(descriptor)
            if inner not in fields:
                fields[inner] = fields_of(inner)
                pending.append(inner)
    leading = [descriptor for descriptor in fields if any(map(wanted, fields[descriptor]))]
    found = set(leading)
    for descriptor in leading:
        leading.extend(new := set(holders.get(descriptor, ())) - found)
        found |= new
    return {
        descriptor: [f for f in fields[descriptor] if wanted(f) or f.message_type in found]
        for descriptor in found
    }


def class_of(descriptor: Any) -> Any:
    from google.protobuf import message_factory

    factory: Any = message_factory
    if hasattr(factory, "GetMessageClass"):
        return factory.GetMessageClass(descriptor)
    return factory.MessageFactory(descriptor.file.pool).GetPrototype(descriptor)
