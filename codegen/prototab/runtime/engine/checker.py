"""Has the engine check an input, in place of parsing it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from google.protobuf.descriptor import FieldDescriptor

from ..descriptors import is_closed, is_repeated, known_fields

_KINDS = {
    getattr(FieldDescriptor, f"TYPE_{name}"): kind
    for kind, names in {
        "fixed32": "FIXED32 SFIXED32 FLOAT",
        "fixed64": "FIXED64 SFIXED64 DOUBLE",
        "string": "STRING",
        "bytes": "BYTES",
    }.items()
    for name in names.split()
}


class Checker:
    def __init__(self, engine: Any, root: Any) -> None:
        self._engine = engine
        # An import may have added extensions, and their damage counts too.
        extensions = tuple(len(known_fields(message)) for message in _extendable(root))
        self._schema = _schema(engine, root, extensions)

    def check(self, records: Sequence[bytes]) -> None:
        self._engine.check(self._schema, tuple(records))

    def inspect(self, records: Sequence[bytes]) -> int | None:
        try:
            return int(self._engine.check(self._schema, tuple(records)))
        except self._engine.Declined:
            return None


def _messages(root: Any) -> dict[Any, int]:
    """Those that the root can hold, and itself, numbered."""
    places, found = {root: 0}, [root]
    for message in found:
        for field in known_fields(message):
            if field.message_type and field.message_type not in places:
                places[field.message_type] = len(found)
                found.append(field.message_type)
    return places


@lru_cache(256)
def _extendable(root: Any) -> list[Any]:
    return [message for message in _messages(root) if message.is_extendable]


@lru_cache(256)
def _schema(engine: Any, root: Any, _extensions: object) -> Any:
    return engine.schema(schema_text(root))


def schema_text(root: Any) -> str:
    places = _messages(root)

    def kind(field: Any) -> str:
        if field.type == FieldDescriptor.TYPE_MESSAGE:
            return f"message {places[field.message_type]}"
        if field.type == FieldDescriptor.TYPE_GROUP:
            return f"group {places[field.message_type]}"
        plural = "s" if is_repeated(field) else ""
        if field.enum_type and is_closed(field.enum_type):
            return f"enum{plural} {' '.join(str(value.number) for value in field.enum_type.values)}"
        name = _KINDS.get(field.type, "varint")
        return name if name in ("string", "bytes") else name + plural

    def form(message: Any) -> str:
        fields = "".join(f" ({field.number} {kind(field)})" for field in known_fields(message))
        options = message.GetOptions()
        is_strict = options.map_entry or options.message_set_wire_format
        return f"({'strict' if is_strict else 'message'}{fields})"

    singles: dict[str, list[str]] = {}
    for field in known_fields(root):
        if not is_repeated(field):
            singles.setdefault((field.containing_oneof or field).full_name, []).append(
                str(field.number)
            )
    once = "".join(f" ({' '.join(numbers)})" for numbers in singles.values())
    return "\n".join([*map(form, places), f"(once{once})"])
