"""Operations on whole messages."""

from collections.abc import Iterator

from google.protobuf.descriptor import Descriptor, FieldDescriptor, OneofDescriptor

from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Cost, Expression, Ruling
from prototab.compiler.operations.coercions import expect
from prototab.compiler.operations.declaring import operation, wrong
from prototab.compiler.operations.type_rules import Misuse, describe, item_type

_VALUE_FILES = [f"google/protobuf/{name}.proto" for name in ("timestamp", "duration", "wrappers")]
_FREE_FORM = [f"google.protobuf.{name}" for name in ("Any", "ListValue", "Struct", "Value")]


def all_fields(message: Descriptor) -> list[FieldDescriptor]:
    """Its fields and its known extensions, by number."""
    extensions = message.file.pool.FindAllExtensions(message)
    return sorted([*message.fields, *extensions], key=lambda field: field.number)


def oneofs(message: Descriptor) -> list[OneofDescriptor]:
    """Without those that protoc makes for proto3's `optional`, and names after their one field."""
    return [
        oneof
        for oneof in message.oneofs
        if len(oneof.fields) > 1
        or oneof.name.lstrip("X") != "_" + oneof.fields[0].name.removeprefix("_")
    ]


def messages_below(message: Descriptor) -> Iterator[Descriptor]:
    """Those that it can hold, at any depth."""
    seen: set[Descriptor] = set()
    pending = [message]
    for outer in pending:
        for field in all_fields(outer):
            if (inner := field.message_type) and inner not in seen:
                seen.add(inner)
                pending.append(inner)
                yield inner


def has_no_fixed_form(message: Descriptor) -> bool:
    """Whether no set of columns could hold it, so that a cell holds it as JSON text."""
    return message.full_name in _FREE_FORM or message in messages_below(message)


def is_value(message: Descriptor) -> bool:
    """Whether expressions see it as a plain value: a Timestamp, a Duration or a wrapper."""
    return message.file.name in _VALUE_FILES


@operation("datetime")
def timestamp_value(message: Expression) -> Ruling:
    """Null if it is out of range."""
    return t.optional(t.DATETIME)


@operation("seconds")
def duration_value(message: Expression) -> Ruling:
    return t.FLOAT


@operation("duration")
def exact_duration(message: Expression) -> Ruling:
    """Null if it is out of range."""
    return t.optional(t.DurationType())


@operation()
def default(message: Expression) -> Ruling:
    return message.type


@operation(cost=Cost.LINEAR, fails=True)
def unpack(packed: Expression, message: Expression) -> Ruling:
    """Empty if the `Any` is unset, and null if it holds another type."""
    match packed.type:
        case t.MessageType("google.protobuf.Any"):
            return t.optional(message.type)
        case t.ListType(t.MessageType("google.protobuf.Any", nullable=False)):
            return unpack_all(packed, message)
    raise Misuse(f"`unpack` takes an `Any` or a list of them, not {describe(packed.type)}")


@operation("unpack", cost=Cost.VIEW, fails=True)
def unpack_all(packed: Expression, message: Expression) -> Ruling:
    """Those that hold the message."""
    return t.ListType(message.type)


@operation(cost=Cost.VIEW)
def descendants(root: Expression, message: Expression) -> Ruling:
    """`(depth, message)` for each one below a message, or in and below a list of them."""
    listed = isinstance(root.type, t.ListType)
    top, wanted = item_type(root.type) if listed else t.required(root.type), message.type
    if not isinstance(top, t.MessageType) or top.nullable:
        raise wrong("descendants", "a message or a list of them", root.type)
    assert isinstance(wanted, t.MessageType)
    if not (listed and top == wanted) and wanted.descriptor not in messages_below(top.descriptor):
        hint = "it does not look inside an `Any`; open that with `unpack`"
        raise Misuse(f"{describe(top)} holds no {describe(wanted)} at any depth", hint)
    return t.ListType(t.TupleType((t.INT32, wanted)))


@operation("Name")
def enum_name(number: Expression, enum: Expression) -> Ruling:
    """The digits of a number that the enum lacks."""
    if isinstance(number.type, t.EnumType):
        raise Misuse("`Name` takes a number", "a field of an enum type is already its name")
    return enum.type, [expect(number, t.INT32, "the argument of `Name`"), enum]
