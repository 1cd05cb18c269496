"""Finds what is only looped over: that need not be held in memory."""

from collections import Counter
from dataclasses import replace
from itertools import takewhile

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Input, Table, Tool, Trace
from prototab.compiler.model.trees import walk
from prototab.compiler.model.variables import free_variables, needed
from prototab.compiler.operations import messages, sequences
from prototab.compiler.operations.type_rules import is_scalar
from prototab.compiler.plan.passes import Clauses

_Path = tuple[str, ...]
"""The names of the fields that lead from the input to a value."""
_ONE_PASS = (sequences.numbered, sequences.pairwise, messages.unpack_all)


def with_streaming(tool: Tool) -> Tool:
    assert tool.input
    paths = _Paths(tool.input, tool)
    entries = tuple(
        replace(entry, streams=_streams(paths, tool, entry), per_record=_per_record(paths, entry))
        if isinstance(entry, Table)
        else entry
        for entry in tool.entries
    )
    input_ = replace(tool.input, batched=_batched(paths, tool, tool.input))
    trace = tool.trace and replace(tool.trace, passes=_passes(paths, tool, tool.trace))
    return replace(tool, input=input_, entries=entries, trace=trace)


class _Paths:
    def __init__(self, input_: Input, tool: Tool) -> None:
        self._aliases: dict[e.Variable, _Path] = {input_.variable: ()}
        for node in walk(tool):
            if isinstance(node, e.Binding) and (path := self.of(node.value)) is not None:
                self._aliases[node.variable] = path

    def of(self, node: object) -> _Path | None:
        if isinstance(node, e.Field | e.Has) and (base := self.of(node.message)) is not None:
            return (*base, node.descriptor.name) if _touches_the_field(node) else None
        return self._aliases.get(node.variable) if isinstance(node, e.Ref) else None

    def _uses(self, *roots: object) -> Counter[_Path | None]:
        """How often each value is used for more than reading a field of it, or naming it."""
        uses: Counter[_Path | None] = Counter()
        for node in walk(roots):
            uses[self.of(node)] += 1
            if isinstance(node, e.Read) and not _needs_the_whole_message(node):
                uses[self.of(node.message)] -= 1
            elif isinstance(node, e.Binding):
                uses[self.of(node.value)] -= 1
        return uses

    def only_scanned(self, loops: list[Clauses], *roots: object) -> list[_Path]:
        """What the loops pass over as their outermost, if the code has no other use for it."""
        firsts = ([c.items for c in loop if isinstance(c, e.For)][:1] for loop in loops)
        scans = Counter(self.of(_passed_over(items)) for first in firsts for items in first)
        uses = self._uses(*roots)
        return [
            path
            for path, count in scans.items()
            if path is not None and uses[path] == count
            if not any(uses[path[:length]] for length in range(len(path)))
        ]


def _touches_the_field(node: e.Field | e.Has) -> bool:
    if isinstance(node, e.Has):
        return not getattr(node.descriptor, "has_presence", True)
    return not node.descriptor.is_extension


def _needs_the_whole_message(node: e.Read) -> bool:
    """An extension, or a value that a closed enum lacks, is no plain attribute."""
    field = getattr(node, "descriptor", None)
    enum = getattr(field, "enum_type", None)
    return bool(getattr(field, "is_extension", False) or (enum and enum.is_closed))


def _passed_over(items: e.Expression) -> e.Expression:
    """What a loop reads, behind the operations that go through it once."""
    match items:
        case e.Apply(_, operation, [inner, *_]) if operation in _ONE_PASS:
            return _passed_over(inner)
        case e.Comprehension(_, [e.For(_, inner), *_], _, None):
            return _passed_over(inner)
    return items


def _per_record(paths: _Paths, table: Table) -> bool:
    match [clause for clause in table.loop if not isinstance(clause, e.Binding)]:
        case [e.For(_, e.Apply(_, sequences.numbered, [items, *_]) | items)]:
            return paths.of(items) == () and not table.order_by and table.limit is None
    return False


def _streams(paths: _Paths, tool: Tool, table: Table) -> bool:
    if table.order_by or table.shared_as:
        return False
    rows = table.loop, [(column.value, column.formatted) for column in table.columns]
    before = needed((*tool.bindings, *table.head, *table.body_head), rows)
    lazy = [clause for clause in before if isinstance(clause, e.Binding) and clause.variable.lazy]
    return bool(paths.only_scanned([table.loop], lazy, rows))


def _passes(paths: _Paths, tool: Tool, trace: Trace) -> int | None:
    """A plain value from before the loops, such as the first time, takes a pass of its own."""
    assert tool.input
    before, sections = list(needed(tool.bindings, trace)), []
    for section in trace.sections:
        start = tuple(takewhile(lambda clause: isinstance(clause, e.Binding), section.loop))
        before += start
        sections.append(replace(section, loop=section.loop[len(start) :]))
    plain = [c for c in before if isinstance(c, e.Binding) and is_scalar(c.variable.type)]
    rest = [clause for clause in before if clause not in plain], sections
    if tool.input.variable in free_variables(*rest):
        if () not in paths.only_scanned([section.loop for section in sections], *rest):
            return None
    return sum(paths.of(node) == () for node in walk((before, sections, trace.metadata)))


def _batched(paths: _Paths, tool: Tool, input_: Input) -> tuple[_Path, ...]:
    if input_.many or input_.reader or input_.inside:
        return ()
    loops = [entry.loop for entry in tool.entries if isinstance(entry, Table)]
    loops += [section.loop for section in tool.trace.sections] if tool.trace else []
    scanned = paths.only_scanned(loops, tool)
    return tuple(path for path in scanned if path and _holds_plain_messages(input_.message, path))


def _holds_plain_messages(message: t.MessageType, path: _Path) -> bool:
    """Groups are encoded in another way, and a later member of a oneof would clear the field."""
    descriptor = message.descriptor
    for name in path:
        field = descriptor.fields_by_name.get(name)
        if not (field and field.message_type and field.type == field.TYPE_MESSAGE):
            return False
        if field.containing_oneof or field.message_type.GetOptions().map_entry:
            return False
        descriptor = field.message_type
    return True
