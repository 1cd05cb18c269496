"""Reserved numbers and names, and ranges of extensions."""

from collections.abc import Iterable, Iterator

from google.protobuf.descriptor_pb2 import DescriptorProto, EnumDescriptorProto

from prototab.project.rules import Change, change

_Reserving = DescriptorProto | EnumDescriptorProto


def reserved_numbers(proto: _Reserving) -> list[range]:
    if isinstance(proto, EnumDescriptorProto):  # only an enum's ranges include their end
        return [range(span.start, span.end + 1) for span in proto.reserved_range]
    return [range(span.start, span.end) for span in proto.reserved_range]


def reserves(proto: _Reserving, number: int) -> bool:
    return any(number in span for span in reserved_numbers(proto))


def unreserved(number_free: bool, name_free: bool) -> str:
    """The end of a removal's message."""
    if number_free:
        return "; its number is not reserved"
    return "; its name is not reserved" if name_free else ""


def reservation_changes(subject: str, old: _Reserving, new: _Reserving) -> Iterator[Change]:
    before, after = reserved_numbers(old), reserved_numbers(new)
    numbers, names = _missing(before, after), _missing_names(old.reserved_name, new.reserved_name)
    if lost := ", ".join(numbers + names):
        message = f"no longer reserves {lost}"
        yield change("reservation-removed", subject, message, wire=bool(numbers), json=bool(names))

    # Reserving what was just removed is part of that removal.
    members = _members(old)
    before += [range(number, number + 1) for number in members.values()]
    names = [*old.reserved_name, *members]
    if gained := _missing(after, before) + _missing_names(new.reserved_name, names):
        yield change("reservation-added", subject, f"now reserves {', '.join(gained)}")


def extension_range_changes(
    subject: str, old: DescriptorProto, new: DescriptorProto
) -> Iterator[Change]:
    before = [range(span.start, span.end) for span in old.extension_range]
    after = [range(span.start, span.end) for span in new.extension_range]
    if lost := ", ".join(_missing(before, after)):
        yield change("extension-range-removed", subject, f"no longer takes extensions at {lost}")
    if gained := ", ".join(_missing(after, before)):
        yield change("extension-range-added", subject, f"now takes extensions at {gained}")


def _members(proto: _Reserving) -> dict[str, int]:
    if isinstance(proto, EnumDescriptorProto):
        return {value.name: value.number for value in proto.value}
    return {field.name: field.number for field in proto.field}


def _missing_names(names: Iterable[str], others: Iterable[str]) -> list[str]:
    return sorted(f'"{name}"' for name in set(names).difference(others))


def _missing(spans: list[range], others: list[range]) -> list[str]:
    """The parts of `spans` that `others` do not cover."""
    gaps = []
    ordered = sorted(others, key=lambda other: other.start)
    for span in spans:
        start = span.start
        for other in ordered:
            if other.start < span.stop and other.stop > start:
                gaps.append(range(start, other.start))
                start = other.stop
        gaps.append(range(start, span.stop))
    return [f"{gap[0]} to {gap[-1]}" if len(gap) > 1 else str(gap[0]) for gap in gaps if gap]
