"""What an unset field reads as."""

import codecs
import struct

from google.protobuf.descriptor_pb2 import EnumDescriptorProto

from prototab.versions.diff.index import Field


def same_default(old: Field, new: Field) -> bool:
    if old.enum and new.enum and _takes_default(old) and _takes_default(new):
        names = default_text(old), default_text(new)
        # A value is known by its name, unless it was renamed.
        if names[0] in _names(new.enum.proto) or names[1] in _names(old.enum.proto):
            return names[0] == names[1] or _are_aliases(names, old.enum.proto, new.enum.proto)
    before, after = _default(old), _default(new)
    if before is None or after is None:
        return old.proto.default_value == new.proto.default_value or not (
            _takes_default(old) and _takes_default(new)
        )
    if not before and not after:
        return True
    if "float" in (old.kind, new.kind):
        before, after = _as_single(before), _as_single(after)
    return before == after or (before != before and after != after)  # NaN equals nothing


def _names(enum: EnumDescriptorProto) -> dict[str, int]:
    return {value.name: value.number for value in enum.value}


def _are_aliases(names: tuple[str, str], *enums: EnumDescriptorProto) -> bool:
    """Whether the names share a number wherever both are declared."""
    having = [each for each in map(_names, enums) if each.keys() >= set(names)]
    return bool(having) and all(each[names[0]] == each[names[1]] for each in having)


def _takes_default(field: Field) -> bool:
    return field.cardinality in ("optional", "required") and field.kind not in ("message", "group")


def _default(field: Field) -> bytes | float | None:
    """What an unset field reads as. None if it has no default, or its enum is out of reach."""
    if not _takes_default(field):
        return None
    text: str | bytes = field.proto.default_value
    if isinstance(text, bytes):
        return text
    if field.kind == "enum":
        values = field.enum.proto.value if field.enum else ()
        return next((value.number for value in values if text in ("", value.name)), None)
    try:
        match field.kind:
            case "string":
                return text.encode()
            case "bytes":
                return codecs.decode(text, "unicode_escape").encode("latin-1")
            case "bool":
                return text == "true"
            case "float" | "double":
                return float(text or 0)
        return int(text or 0)
    except ValueError:
        return None


def _as_single(value: bytes | float) -> bytes | float:
    if isinstance(value, bytes):
        return value
    try:
        return float(struct.unpack("f", struct.pack("f", value))[0])
    except OverflowError:
        return value


def default_text(field: Field) -> str:
    if field.kind in ("string", "bytes"):
        return repr(field.proto.default_value)
    if field.proto.default_value:
        return field.proto.default_value
    if field.enum:
        return field.enum.proto.value[0].name
    return "false" if field.kind == "bool" else "0"
