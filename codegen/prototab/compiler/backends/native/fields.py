"""Reading the fields of messages. All that a table takes from one is read in one pass."""

from collections.abc import Callable

from google.protobuf.descriptor import FieldDescriptor, OneofDescriptor

from prototab.compiler.backends.native.scope import Scope, unless_null
from prototab.compiler.backends.native.terms import Name, Term, Unsupported, literal
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.runtime.descriptors import is_repeated
from prototab.runtime.engine.schema import FIELD_TYPES


def read(scope: Scope, node: e.Read, message: Name) -> Term:
    def passing_null(value: Term) -> Term:
        return unless_null(message, value) if node.message.type.nullable else value

    match node:
        case e.Which(_, _, oneof):
            names = {field.number: field.name for field in oneof.fields}
            return ("get", table(scope, oneof.name, names), _member(scope, message, oneof), "null")
        case e.Has(_, _, OneofDescriptor() as oneof):
            return passing_null(("present?", _member(scope, message, oneof)))
        case e.Has(_, _, FieldDescriptor() as field):
            test = "present?" if field.has_presence else "true?"
            return passing_null((test, stored(scope, message, field)))
    assert isinstance(node, e.Field)
    field, type_ = node.descriptor, t.required(node.type)
    value = plain = stored(scope, message, field)

    def derived(compute: Callable[[], Term]) -> Name:
        """Computed where the field is read, however many loops lie between that and its use."""
        if (key := (type_, node.message.type.nullable)) not in plain.derived:
            plain.derived[key] = _part(scope, plain, "'"), passing_null(compute())
        return plain.derived[key][0]

    if isinstance(type_, t.MapType):
        return derived(lambda: _map(scope, value, field, type_))
    if isinstance(type_, t.ListType):
        if _is_as_stored(field, type_.item):
            return value
        item_type = type_.item
        return derived(
            lambda: scope.each(value, lambda item: _shown(scope, item, field, item_type), type_)
        )
    if field.has_presence and not node.null_if_unset:
        inner = field.message_type
        default = ("empty", inner.full_name) if inner else literal(field.default_value)
        if not inner and _is_as_stored(field, type_):  # Of a oneof's members, most go unused.
            return passing_null(("coalesce", plain, default))
        value = derived(lambda: ("coalesce", plain, default))
    return _shown(scope, value, field, type_)


def can_be_scanned(node: e.Field) -> bool:
    is_list = isinstance(node.type, t.ListType) and isinstance(node.type.item, t.MessageType)
    return is_list and node.descriptor.type == FieldDescriptor.TYPE_MESSAGE


def require_key(entries: t.MapType) -> None:
    if not isinstance(entries.key, t.IntType | t.StrType | t.BoolType | t.BytesType):
        raise Unsupported("has a dict whose keys are no integers or text")


def stored(scope: Scope, message: Name, field: FieldDescriptor, mode: str = "") -> Name:
    """The field as the wire has it, which is null if it has presence and is not set."""
    if field.number not in message.fields:
        if (oneof := field.containing_oneof) and len(oneof.fields) > 1:
            _member(scope, message, oneof)
        mode = mode or (
            "repeated" if is_repeated(field) else "optional" if field.has_presence else "plain"
        )
        words = mode, FIELD_TYPES[field.type], str(field.number)
        message.fields[field.number] = _part(scope, message, f".{field.name}"), words
    return message.fields[field.number][0]


def time_of(scope: Scope, message: Name, word: str) -> Term:
    """What the engine's operation of that word makes of a Timestamp or Duration."""
    for number, (part, type_) in enumerate([("seconds", "int64"), ("nanos", "int32")], 1):
        if number not in message.fields:
            message.fields[number] = (
                _part(scope, message, f".{part}"),
                ("plain", type_, str(number)),
            )
    return (word, message.fields[1][0], message.fields[2][0])


def enum_name(scope: Scope, number: Name, enum: t.EnumType) -> Term:
    """The digits of a number that the enum lacks."""
    names = {known: name for name, known in reversed(enum.values)}
    return (
        "get",
        table(scope, enum.full_name, dict(sorted(names.items()))),
        number,
        ("str", number),
    )


def table(scope: Scope, name: str, entries: dict[int, str] | dict[str, int]) -> Name:
    pairs = (("tuple", literal(key), literal(value)) for key, value in entries.items())
    return scope.constant(name, ("map", ("list", *pairs)))


def _member(scope: Scope, message: Name, oneof: OneofDescriptor) -> Name:
    """The number of the field that is set."""
    if oneof.name not in message.fields:
        words = "oneof", *(str(field.number) for field in oneof.fields)
        message.fields[oneof.name] = _part(scope, message, f".{oneof.name}"), words
    return message.fields[oneof.name][0]


def _part(scope: Scope, whole: Name, suffix: str) -> Name:
    name = scope.name(whole.text + suffix)
    name.depth, name.lazy = whole.depth, whole.lazy
    return name


def _map(scope: Scope, entries: Name, field: FieldDescriptor, type_: t.MapType) -> Term:
    assert field.message_type
    key_field, value_field = field.message_type.fields

    def pair(entry: Name) -> Term:
        key, value = (stored(scope, entry, part, "plain") for part in (key_field, value_field))
        return ("tuple", key, _shown(scope, value, value_field, type_.value))

    return ("map", scope.each(entries, pair, type_))


def _is_as_stored(field: FieldDescriptor, wanted: t.Type) -> bool:
    if field.message_type:
        return isinstance(wanted, t.MessageType)
    return not isinstance(wanted, t.EnumType)


def _shown(scope: Scope, value: Name, field: FieldDescriptor, wanted: t.Type) -> Term:
    """One item of a field, as expressions see it."""
    if _is_as_stored(field, wanted):
        return value
    if isinstance(wanted, t.EnumType):
        return enum_name(scope, value, wanted)
    assert field.message_type
    if field.message_type.name in ("Timestamp", "Duration"):
        return time_of(scope, value, field.message_type.name.lower())
    return stored(scope, value, field.message_type.fields[0])
