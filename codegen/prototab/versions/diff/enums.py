"""Changes to the values of an enum."""

from collections.abc import Iterator

from google.protobuf.descriptor_pb2 import EnumDescriptorProto

from prototab.project.rules import Change, change
from prototab.versions.diff.index import Symbol
from prototab.versions.diff.options import option_changes
from prototab.versions.diff.ranges import reserves, unreserved


def value_changes(
    old_enum: Symbol[EnumDescriptorProto], new_enum: Symbol[EnumDescriptorProto]
) -> Iterator[Change]:
    enum, old, new = old_enum.name, old_enum.proto, new_enum.proto
    after = {value.name: value for value in new.value}
    before = {value.name: value.number for value in old.value}
    added = {name: value for name, value in after.items() if name not in before}
    # With `allow_alias`, several names share a number.
    added_at: dict[int, list[str]] = {}
    for value in added.values():
        added_at.setdefault(value.number, []).append(value.name)
    staying = {value.number for value in new.value if before.get(value.name) == value.number}
    shown_before, shown_after = _shown_names(old), _shown_names(new)

    for value in old.value:
        subject, number = f"{enum}.{value.name}", value.number
        if (kept := after.get(value.name)) is not None:
            if kept.number != number:
                message = f"number changed from {number} to {kept.number}"
                yield change("enum-value-renumbered", subject, message)
            yield from option_changes(subject, value, kept, old_enum, new_enum)
        elif added_at.get(number):
            successor = added.pop(added_at[number].pop(0))
            yield change("enum-value-renamed", subject, f"renamed to {successor.name}")
        else:
            is_alias = number in staying
            number_free = not is_alias and not reserves(new, number)
            name_free = value.name not in new.reserved_name
            message = f"value {number} removed"
            if number_free and number in shown_after:
                message += f"; {shown_after[number]} has its number"
            else:
                message += unreserved(number_free, name_free)
            required = None if is_alias else new_enum.index.required_enums.get(new_enum.name)
            json = name_free or bool(required) or (is_alias and shown_before[number] == value.name)
            wire = number_free or bool(required and required.is_closed)
            yield change("enum-value-removed", subject, message, wire=wire, json=json)
    for number, name in shown_before.items():
        if name in after and after[name].number == number and shown_after[number] != name:
            added.pop(first := shown_after[number], None)
            message = f"value {number} now shows as {first}, an alias put before it"
            json = before.get(first) != number
            yield change("enum-alias-first", f"{enum}.{name}", message, json=json)
    for value in added.values():
        subject, message = f"{enum}.{value.name}", f"value {value.number} added"
        if value.number not in shown_before and (field := old_enum.index.required_enums.get(enum)):
            message += f" ({field.name} is required)"
            yield change("required-enum-value-added", subject, message, wire=field.is_closed)
        else:
            yield change("enum-value-added", subject, message)


def _shown_names(enum: EnumDescriptorProto) -> dict[int, str]:
    """Of a number's names, JSON, text and tables show the first."""
    return {value.number: value.name for value in reversed(enum.value)}
