"""Walks and rebuilds trees of frozen dataclasses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, dataclass_transform

_T = TypeVar("_T")
_MANY = (tuple, list)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Frozen:
    """Each subclass is a frozen dataclass."""

    def __init_subclass__(cls, kw_only: bool = False) -> None:
        dataclass(frozen=True, kw_only=kw_only)(cls)


class Node(Frozen):
    """Its children are the nodes in its fields, also inside tuples."""


def children(root: object) -> list[Node]:
    """The nodes directly below a node, or in a tuple or list."""
    found: list[Node] = []
    parts = [*vars(root).values()] if isinstance(root, Node) else root
    for item in parts if isinstance(parts, _MANY) else ():
        if isinstance(item, Node):
            found.append(item)
        elif item and isinstance(item, _MANY):
            found += children(item)
    return found


def walk(root: object) -> Iterator[Node]:
    """Every node at or below `root`, parents first."""
    pending = children([root])[::-1]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(children(node))


def with_children(root: _T, change: Callable[[Any], Node]) -> _T:
    """A node or tuple whose children have been passed through `change`."""

    def changed(item: Any) -> Any:
        if isinstance(item, Node):
            return change(item)
        if type(item) is not tuple:
            return item
        items = tuple(map(changed, item))
        return item if all(new is old for new, old in zip(items, item, strict=True)) else items

    if not isinstance(root, Node):
        made: _T = changed(root)
        return made
    news = {name: new for name, old in vars(root).items() if (new := changed(old)) is not old}
    return replace(root, **news) if news else root


def rewrite(root: _T, change: Callable[[Any], Node]) -> _T:
    """Passes every node through `change`, children first."""

    def visit(node: Node) -> Node:
        return change(with_children(node, visit))

    return with_children((root,), visit)[0]
