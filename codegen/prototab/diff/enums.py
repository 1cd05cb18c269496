"""Changes to the values of an enum."""

from collections.abc import Iterator

from google.protobuf.descriptor_pb2 import EnumDescriptorProto

from prototab.diff.options import option_changes
from prototab.diff.ranges import reserves, unreserved
from prototab.model.contract import Change
from prototab.model.rules import change


def value_changes(
    enum: str, old: EnumDescriptorProto, new: EnumDescriptorProto
) -> Iterator[Change]:
    after = {value.name: value for value in new.value}
    numbers = {value.number for value in new.value}
    old_names = {value.name for value in old.value}
    added = {name: value for name, value in after.items() if name not in old_names}
    # With `allow_alias`, several names share a number.
    added_at: dict[int, list[str]] = {}
    for value in added.values():
        added_at.setdefault(value.number, []).append(value.name)

    for value in old.value:
        subject, number = f"{enum}.{value.name}", value.number
        wire = number not in numbers and not reserves(new, number)
        if (kept := after.get(value.name)) is not None:
            if kept.number != number:
                message = f"number changed from {number} to {kept.number}"
                yield change("enum-value-renumbered", subject, message, wire=wire)
            yield from option_changes(subject, value, kept)
        elif added_at.get(number):
            successor = added.pop(added_at[number].pop(0))
            yield change("enum-value-renamed", subject, f"renamed to {successor.name}")
        else:
            name_free = value.name not in new.reserved_name
            message = f"value {number} removed{unreserved(wire, name_free)}"
            json = wire or name_free or number in numbers
            yield change("enum-value-removed", subject, message, wire=wire, json=json)
    for value in added.values():
        yield change("enum-value-added", f"{enum}.{value.name}", f"value {value.number} added")
