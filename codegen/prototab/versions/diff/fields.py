"""Changes to the fields of a message, and to extensions.

A change breaks `wire` or `json` if one side can write a value that the other loses or misreads.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from google.protobuf.descriptor_pb2 import DescriptorProto, FeatureSet

from prototab.project.rules import Change, change
from prototab.schemas.descriptors import Definition, default_json_name
from prototab.versions.diff.defaults import default_text, same_default
from prototab.versions.diff.enums import value_changes
from prototab.versions.diff.index import Field, Symbol
from prototab.versions.diff.options import option_changes
from prototab.versions.diff.ranges import reserves, unreserved

_INT32, _UINT32 = {"int32", "sint32", "sfixed32"}, {"uint32", "fixed32"}
_INT64, _UINT64 = {"int64", "sint64", "sfixed64"}, {"uint64", "fixed64"}
_SAME_IN_JSON = [_INT32, _UINT32, _INT64, _UINT64]
# In Python, a type on the right holds every value of a type on the left.
_WIDENINGS = [
    (_INT32, _INT32 | _INT64),
    (_UINT32, _UINT32 | _UINT64 | _INT64),
    (_INT64, _INT64),
    (_UINT64, _UINT64),
    ({"float"}, {"double"}),
]
_OWN_JSON = {
    f"google.protobuf.{name}"
    for name in """
        Any BoolValue BytesValue DoubleValue Duration FieldMask FloatValue Int32Value Int64Value
        ListValue NullValue StringValue Struct Timestamp UInt32Value UInt64Value Value
    """.split()
}


class Breaks(NamedTuple):
    wire: bool
    json: bool
    python: bool


@dataclass(frozen=True)
class Pairing:
    """Which types of the two sides stand for each other."""

    renames: Mapping[str, str]
    """The new full names of definitions whose file changed its package."""
    compared: set[tuple[str, str]] | None = None
    """While one message is compared with another: the pairs that were reached, each to count once."""

    def same(self, old: str, new: str) -> bool:
        return self.renames.get(old, old) == new


def member_changes(
    old: Symbol[DescriptorProto], new: Symbol[DescriptorProto], pairing: Pairing
) -> Iterator[Change]:
    before = [Field(proto, old) for proto in old.proto.field]
    after = [Field(proto, new) for proto in new.proto.field]
    partners = _partners(before, after)
    pairs = [(field, partners[field.name]) for field in before if field.name in partners]
    for field in before:
        if partner := partners.get(field.name):
            yield from field_changes(field, partner, pairing)
            yield from _oneof_changes(field, partner, pairs)
            continue
        number, required = field.proto.number, field.cardinality == "required"
        number_free = not reserves(new.proto, number)
        name_free = field.proto.name not in new.proto.reserved_name
        message = f"{'required ' * required}field {number} removed"
        if heir := next((each for each in after if each.proto.number == number), None):
            message += f"; {heir.proto.name} has its number"
        else:
            message += unreserved(number_free, name_free)
        wire, json = number_free or required, name_free or required
        yield change("field-removed", field.name, message, wire=wire, json=json)
    kept = {partner.name for partner in partners.values()}
    for field in (each for each in after if each.name not in kept):
        label = f"{field.cardinality} " if field.cardinality in ("repeated", "required") else ""
        rule = "required-field-added" if field.cardinality == "required" else "field-added"
        yield change(rule, field.name, f"field {field.proto.number} added ({label}{field.type})")


def _partners(before: Sequence[Field], after: Iterable[Field]) -> dict[str, Field]:
    """What became of each old field: the new one of its name, or else of its number."""
    names = {field.proto.name for field in before}
    by_name = {field.proto.name: field for field in after}
    fresh = {field.proto.number: field for name, field in by_name.items() if name not in names}
    partners = {}
    for field in before:
        named, numbered = by_name.get(field.proto.name), fresh.get(field.proto.number)
        # A field that is retired under a new name may leave its own to one of another type.
        is_retired = named and numbered and numbered.type == field.type != named.type
        if partner := numbered if is_retired else named or numbered:
            partners[field.name] = partner
    return partners


def field_changes(old: Field, new: Field, pairing: Pairing) -> Iterator[Change]:
    subject = old.name
    if old.proto.number != new.proto.number:
        message = f"number changed from {old.proto.number} to {new.proto.number}"
        yield change("field-renumbered", subject, message)
    if old.proto.extendee:
        if not pairing.same(old.name, new.name):
            yield change("field-renamed", subject, f"renamed to {new.name}")
    elif old.proto.name != new.proto.name:
        json = not (_reads_json_of(old, new) and _reads_json_of(new, old))
        yield change("field-renamed", subject, f"renamed to {new.proto.name}", json=json)
    elif _json_name(old) != _json_name(new):
        message = f'JSON name changed from "{_json_name(old)}" to "{_json_name(new)}"'
        yield change("field-json-name-changed", subject, message)

    if any(breaks := _type_breaks(old, new, pairing)):
        message = f"type changed from {old.type} to {new.type}"
        yield change("field-type-changed", subject, message, **breaks._asdict())
    if any(map(_is_stricter, _parts(old), _parts(new))):
        yield change("field-utf8-checked", subject, "text that is not UTF-8 is now refused")
    if old.cardinality != new.cardinality:
        message = f"changed from {old.cardinality} to {new.cardinality}"
        python = {old.cardinality, new.cardinality} != {"optional", "required"}
        yield change("field-cardinality-changed", subject, message, python=python)
    elif old.oneof == new.oneof and old.kind == new.kind and old.has_presence != new.has_presence:
        if new.has_presence:
            yield change("field-presence-added", subject, "now tracks whether it is set")
        else:
            yield change("field-presence-removed", subject, "no longer tracks whether it is set")
    if not same_default(old, new):
        message = f"default changed from {default_text(old)} to {default_text(new)}"
        sent = old.cardinality == new.cardinality == "required"
        yield change(
            "field-default-changed", subject, message, wire=not sent, json=not sent, python=sent
        )
    yield from option_changes(subject, old.proto, new.proto, old.owner, new.owner)


def _oneof_changes(
    old: Field, new: Field, pairs: Iterable[tuple[Field, Field]]
) -> Iterator[Change]:
    if old.oneof == new.oneof:
        return
    places = [f"oneof {field.oneof}" if field.oneof else "no oneof" for field in (old, new)]
    message = f"moved from {places[0]} to {places[1]}"
    # A value is lost where one side sets two fields that exclude each other on the other side.
    loses = any(
        ("" != old.oneof == before.oneof) != ("" != new.oneof == after.oneof)
        for before, after in pairs
        if before is not old
    )
    if loses or old.oneof:
        python = bool(old.oneof)
        yield change(
            "field-oneof-changed", old.name, message, wire=loses, json=loses, python=python
        )
    else:
        yield change("oneof-added", old.name, message)


def _json_name(field: Field) -> str:
    return field.proto.json_name or default_json_name(field.proto.name)


def _reads_json_of(reader: Field, writer: Field) -> bool:
    return _json_name(writer) in (_json_name(reader), reader.proto.name)


def _parts(field: Field) -> list[Field]:
    """A map's key and value, or else the field itself."""
    entry = field.map_entry
    return [Field(part, entry) for part in entry.proto.field] if entry else [field]


def _is_stricter(old: Field, new: Field) -> bool:
    checks = [field.features.utf8_validation == FeatureSet.VERIFY for field in (old, new)]
    return old.kind == new.kind == "string" and checks == [False, True]


def _type_breaks(old: Field, new: Field, pairing: Pairing) -> Breaks:
    """What the step from one type to the other breaks."""
    if old.map_entry and new.map_entry:
        parts = zip(_parts(old), _parts(new), strict=True)
        return Breaks(
            *map(any, zip(*(_type_breaks(*each, pairing) for each in parts), strict=True))
        )
    kinds = {old.kind, new.kind}
    if kinds <= {"message", "group"}:
        breaks = message_breaks(old.owner, old.type_name, new.owner, new.type_name, pairing)
        return breaks._replace(wire=breaks.wire or old.kind != new.kind)
    if kinds == {"enum"} and not pairing.same(old.type_name, new.type_name):
        if old.enum is None or new.enum is None:
            return Breaks(True, True, True)
        return _replaced(old.type_name, new.type_name, value_changes(old.enum, new.enum))
    if len(kinds) == 1:
        return Breaks(False, False, False)
    enum = old if old.kind == "enum" else new
    return Breaks(
        wire=kinds != {"enum", "int32"} or enum.is_closed,
        json=not any(kinds <= group for group in _SAME_IN_JSON),
        python=not any(old.kind in narrow and new.kind in wide for narrow, wide in _WIDENINGS),
    )


def message_breaks(
    old_user: Symbol[Definition],
    old_name: str,
    new_user: Symbol[Definition],
    new_name: str,
    pairing: Pairing,
) -> Breaks:
    """What breaks where one message takes the place of another. Data holds no type's name."""
    compared = pairing.compared or set()
    if pairing.same(old_name, new_name) or (old_name, new_name) in compared:
        return Breaks(False, False, False)
    old = old_user.resolve(old_name, DescriptorProto)
    new = new_user.resolve(new_name, DescriptorProto)
    if old is None or new is None:
        return Breaks(True, True, True)
    compared.add((old_name, new_name))
    changes = member_changes(old, new, replace(pairing, compared=compared))
    return _replaced(old_name, new_name, changes)


def _replaced(old_name: str, new_name: str, changes: Iterable[Change]) -> Breaks:
    broken = {audience for each in changes for audience in each.breaks}
    has_own_json = not _OWN_JSON.isdisjoint([old_name, new_name])
    return Breaks("wire" in broken, "json" in broken or has_own_json, python=True)
