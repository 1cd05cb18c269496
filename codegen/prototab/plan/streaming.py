"""Finds the repeated fields that a tool only loops over, once. Those can be parsed in batches."""

from collections import Counter
from collections.abc import Iterator

from prototab.model import expressions as e
from prototab.model import types as t
from prototab.model.tools import Input, Table, Tool
from prototab.model.trees import walk
from prototab.operations import containers, messages

_Path = tuple[str, ...]
_ONE_PASS = (containers.numbered, messages.unpack_all)


def batched_fields(tool: Tool, input_: Input) -> tuple[_Path, ...]:
    """Each as the names of the fields that lead to it from the input."""
    if input_.many or input_.reader or input_.inside:
        return ()
    aliases: dict[e.Variable, _Path] = {input_.variable: ()}

    def path_of(node: object) -> _Path | None:
        if isinstance(node, e.Field) and (base := path_of(node.message)) is not None:
            return (*base, node.descriptor.name)
        return aliases.get(node.variable) if isinstance(node, e.Ref) else None

    # How often each value is used for more than reading a field of it, or giving it a name.
    uses: Counter[_Path | None] = Counter()
    for node in walk((tool.bindings, tool.entries, tool.trace)):
        uses[path_of(node)] += 1
        match node:
            case e.Read(_, base):
                uses[path_of(base)] -= 1
            case e.Binding(variable, e.Expression(t.MessageType()) as value):
                if (path := path_of(value)) is not None:
                    aliases[variable] = path
                    uses[path] -= 1
    return tuple(
        path
        for path in map(path_of, _outermost_loops(tool))
        if path
        and uses[path] == 1
        and not any(uses[path[:length]] for length in range(len(path)))
        and _holds_plain_messages(input_.message, path)
    )


def _outermost_loops(tool: Tool) -> Iterator[e.Expression]:
    tables = [entry for entry in tool.entries if isinstance(entry, Table)]
    sections = tool.trace.sections if tool.trace else ()
    for loop in [*(table.loop for table in tables), *(section.loop for section in sections)]:
        if loop and isinstance(loop[0], e.For):
            yield _passed_over(loop[0].items)


def _passed_over(items: e.Expression) -> e.Expression:
    """What a loop reads, behind the calls that go through it once."""
    match items:
        case e.Apply(_, operation, [inner, *_]) if operation in _ONE_PASS:
            return _passed_over(inner)
    return items


def _holds_plain_messages(message: t.MessageType, path: _Path) -> bool:
    """Groups are encoded in another way, and a later member of a oneof would clear the field."""
    descriptor = message.descriptor
    for name in path:
        field = descriptor.fields_by_name.get(name)
        if not (field and field.message_type and field.type == field.TYPE_MESSAGE):
            return False
        if field.containing_oneof:
            return False
        descriptor = field.message_type
    return True
