"""Operations on whole messages."""

from google.protobuf.descriptor import Descriptor

from prototab.model import types as t
from prototab.model.expressions import Cost, Expression, Ruling
from prototab.operations.declaring import operation
from prototab.operations.type_rules import Misuse, describe

_VALUE_FILES = [f"google/protobuf/{name}.proto" for name in ("timestamp", "duration", "wrappers")]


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
