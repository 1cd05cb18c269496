"""How a written spec names its loops' items, and reads fields from them."""

import builtins
import itertools
import keyword
from collections.abc import Collection, Iterator
from typing import NamedTuple

from google.protobuf.descriptor import Descriptor

from prototab.infer.tables import FieldPath, Table, has_rows, snake_case
from prototab.runtime.descriptors import is_repeated, known_fields

_RESERVED = {"msg", "params", "tables", *keyword.kwlist, *vars(builtins)}


class Source(NamedTuple):
    """Where the first table's messages are."""

    is_stream: bool
    packages: Collection[str] = ()
    """The first words of the extensions' names, which no variable may hide."""


class Level(NamedTuple):
    """A table's loop, in its own rows or in those of a table below it."""

    table: Table
    item: str
    """The expression of its message."""
    position: str = ""
    """Its variable. One message that is the whole input has none, and no loop."""
    loop: str = ""


def levels_of(table: Table, source: Source, numbered: bool = True) -> list[Level]:
    """From the first table down to this one."""
    levels, item = [], "msg"
    taken = {*_RESERVED, *source.packages}
    positions = itertools.chain("ijkmn", (f"n{number}" for number in itertools.count(2)))
    for each in table.lineage:
        if not (each.parent or source.is_stream):
            levels.append(Level(each, item))
            continue
        items, position = reading(item, each.path), _unused(next(positions), taken)
        item = _unused(snake_case(each.message.name).removesuffix("_proto"), taken)
        loop = f"for {position}, {item} in enumerate({items})"
        loop = loop if numbered else f"for {item} in {items}"
        if each.kind and not each.parent:
            item += f".{each.kind}"
            loop += f" if has({item})"
        levels.append(Level(each, item, position, loop))
    return levels


def reading(item: str, path: FieldPath) -> str:
    for step in path:
        name = ".".join(map(_spelt, step.full_name.split(".")))
        item += f".Extensions[{name}]" if step.is_extension else f".{_spelt(step.name)}"
    return item


def values_named(message: Descriptor, item: str, id_: str, guard: str = "") -> Iterator[str]:
    """The expressions of what `fields` would show in a column of that id."""
    if id_ in message.oneofs_by_name:
        yield f"which({item}.{_spelt(id_)})"
    for step in known_fields(message):
        if step.name == id_ and not has_rows(step):
            yield reading(item, (step,)) + guard
        elif step.message_type and not is_repeated(step) and id_.startswith(f"{step.name}_"):
            value, rest = reading(item, (step,)), id_.removeprefix(f"{step.name}_")
            yield from values_named(step.message_type, value, rest, f" if has({value}) else None")


def _spelt(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    taken.add(name)
    return name
