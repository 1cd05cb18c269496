"""JSON cells."""

from prototab.compiler.backends.native.operations.registry import lacks, translates
from prototab.compiler.backends.native.scope import Scope, unless_null
from prototab.compiler.backends.native.terms import Name, Term, literal
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import cells


@translates(cells.json_text)
def _json(scope: Scope, node: e.Apply, value: e.Expression, *hex_fields: e.Expression) -> Term:
    """Python writes each message, and each part that holds none."""
    in_hex = tuple(str(field.value) for field in hex_fields if isinstance(field, e.Constant))

    def in_python(message: str, term: Term) -> Term:
        functions = scope.json_functions
        return ("host", str(functions.setdefault((message, in_hex), len(functions))), term)

    def enclosed(start: str, parts: Term, end: str) -> Term:
        return ("text", literal(start), ("join", parts, literal(",")), literal(end))

    def inside(term: Term, type_: t.Type) -> Term:
        return ("coalesce", written(term, type_), literal("null"))

    def member(entry: Term, type_: t.MapType) -> Term:
        spelt: Term = ("str", ("at", entry, "0"))
        key = in_python("", ("lower", spelt) if isinstance(type_.key, t.BoolType) else spelt)
        return ("text", key, literal(":"), inside(("at", entry, "1"), type_.value))

    def container(name: Name, type_: t.Type) -> Term:
        match type_:
            case t.ListType(item_type):
                return enclosed("[", scope.each(name, lambda v: inside(v, item_type), type_), "]")
            case t.MapType(t.StrType() | t.IntType() | t.BoolType()):
                return enclosed("{", scope.each(name, lambda v: member(v, type_), type_), "}")
        raise lacks(node, value)

    def written(term: Term, type_: t.Type) -> Term:
        if isinstance(type_, t.MessageType):
            return in_python(type_.full_name, term)
        parts = list(cells.inner_types(type_))
        if not any(isinstance(part, t.MessageType | t.RecordType) for part in parts):
            return in_python("", term)
        return scope.naming([term], lambda name: unless_null(name, container(name, type_)))

    return written(scope.term(value), value.type)
