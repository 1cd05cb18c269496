"""Checked code in words that the author of a spec would recognise."""

from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Rows
from prototab.compiler.operations import aggregates, coercions, containers, logic, planned

_NAMES = {
    aggregates.total: "total",
    aggregates.mean: "average",
    aggregates.least: "least",
    aggregates.greatest: "greatest",
    aggregates.in_order: "in_order",
    aggregates.groups: "grouped",
    aggregates.distinct: "distinct_values",
    planned.index_of: "index",
    planned.members_of: "members",
    coercions.dict_of: "entries",
}
_UNWRITTEN = (logic.truth, coercions.divisor, coercions.bounded, coercions.within, planned.known_as)


def name_for(value: e.Expression) -> str:
    """For a value that the spec does not name."""
    match value:
        case e.Apply(_, operation) if operation in _NAMES:
            return _NAMES[operation]
        case e.Apply(_, operation) if operation.name.isidentifier():
            return f"{operation.name}_result"
        case e.Call(_, function):
            return f"{function.name}_result"
        case e.Field(descriptor=field):
            return field.name
        case e.Comprehension(element=e.Ref(_, variable), key=None):
            return f"each_{variable.name}"
    return "items"


def spell(node: e.Expression) -> str:
    match node:
        case e.Constant(_, value):
            return "" if node == e.OMITTED else repr(value)
        case e.TypeName(type_):
            return getattr(type_, "full_name", "").rpartition(".")[2]
        case e.Ref(_, variable):
            return variable.name
        case e.Field(_, message, field):
            return f"{spell(message)}.{field.name}"
        case e.Has(_, message, asked) | e.Which(_, message, asked):
            return f"{type(node).__name__.lower()}({spell(message)}.{asked.name})"
        case e.Call(_, function, arguments):
            return f"{function.name}({_listed(arguments)})"
        case e.Comprehension(_, clauses, element, key):
            inside = " ".join([spell(element), *map(spell_clause, clauses)])
            return f"{{{spell(key)}: {inside}}}" if key else f"[{inside}]"
        case Rows(_, table):
            return f"tables.{table.name}"
    assert isinstance(node, e.Apply)
    return _applied(node.operation, node.operands)


def spell_clause(clause: e.Clause) -> str:
    match clause:
        case e.For(target, items):
            return f"for {spell(coercions.as_value(target))} in {spell(items)}"
        case e.If(condition):
            return f"if {spell(condition)}"
    return f"let {clause.variable.name} = {spell(clause.value)}"


def _listed(items: tuple[e.Expression, ...]) -> str:
    return ", ".join(filter(None, map(spell, items)))


def _applied(operation: e.Operation, operands: tuple[e.Expression, ...]) -> str:
    name, parts = operation.name, list(map(spell, operands))
    if operation is planned.remembered:
        return f"{parts[2]}, once for each {parts[1]}"
    if operation in _UNWRITTEN:
        return parts[0]
    if operation in (coercions.tuple_of, coercions.list_of):
        brackets = "[{}]" if name == "list" else "({},)" if len(operands) == 1 else "({})"
        return brackets.format(_listed(operands))
    match operands:
        case e.Expression(t.RecordType(_, fields)), e.Constant(_, int(at)) if name == "[]":
            return f"{parts[0]}.{fields[at][0]}"
    if operation is containers.slice_ or name == "[]":
        return f"{parts[0]}[{':'.join(parts[1:]).removesuffix(':')}]"
    if operation is logic.choose:
        return f"({parts[1]} if {parts[0]} else {parts[2]})"
    if name.isidentifier() and name not in ("and", "or", "in"):
        return f"{name}({_listed(operands)})"
    if len(parts) == 1:
        return f"{parts[0]} {name}" if name[0].isalpha() else name + parts[0]
    return "(" + f" {name} ".join(parts[::-1] if name == "in" else parts) + ")"
