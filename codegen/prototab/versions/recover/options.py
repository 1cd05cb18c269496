"""Options as a `.proto` file spells them."""

from collections.abc import Callable, Iterator, Mapping

from google.protobuf.message import Message

from prototab.schemas.descriptors import unknown_fields
from prototab.schemas.options import items_of, literal


def unknown_numbers(options: Message) -> set[int]:
    """The options that could not be named, at any depth."""
    numbers = set(unknown_fields(options))
    for field, value in options.ListFields():
        items = value.values() if isinstance(value, Mapping) else items_of(field, value)
        if any(isinstance(item, Message) and unknown_numbers(item) for item in items):
            numbers.add(field.number)
    return numbers


def assignments(options: Message, spell: Callable[[str], str]) -> Iterator[str]:
    """`name = value` for each option. `spell` gives the name of an extension."""
    for field, value in options.ListFields():
        name = f"({spell(field.full_name)})" if field.is_extension else field.name
        for item in items_of(field, value):
            if name == "features" and item.ListFields():
                yield from (f"features.{inner}" for inner in assignments(item, spell))
            elif name not in ("map_entry", "uninterpreted_option"):
                yield f"{name} = {literal(field, item)}"
