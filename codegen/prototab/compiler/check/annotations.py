"""Reads type annotations: those of a spec's `args`, and those of helpers."""

import ast
import re
from collections.abc import Callable
from dataclasses import replace

from prototab.compiler.check.expressions import fields
from prototab.compiler.check.scope import Scope
from prototab.compiler.check.syntax import dotted_name, parse_expression
from prototab.compiler.model import types as t
from prototab.compiler.operations.type_rules import Misuse
from prototab.compiler.spec.nodes import Scalar
from prototab.schemas.diagnostics import fault, suggest

PLAIN_TYPES: dict[str, t.Type] = {
    "int": t.INT,
    "float": t.NUMBER,
    "str": t.STR,
    "bool": t.BOOL,
    "bytes": t.BYTES,
    "datetime": t.DATETIME,
    "datetime.datetime": t.DATETIME,
    "datetime.date": t.DATE,
}
_LISTS = ("list", "sequence", "iterable", "iterator")
_MAPS = ("dict", "mapping")


def container_name(node: ast.expr) -> str:
    """`sequence` for `abc.Sequence[int]`; empty if the annotation has no brackets."""
    name = dotted_name(node.value) if isinstance(node, ast.Subscript) else None
    return (name or "").rpartition(".")[2].lower()


def read_annotation(node: ast.expr, resolve: Callable[[str], t.Type]) -> t.Type:
    """`resolve` gives the type of a name that is not one of the plain types."""
    if name := dotted_name(node):
        return PLAIN_TYPES.get(name) or resolve(name)
    match node:
        case ast.BinOp(inner, ast.BitOr(), ast.Constant(None)):
            return t.optional(read_annotation(inner, resolve))
        case ast.BinOp(ast.Constant(None), ast.BitOr(), inner):
            return t.optional(read_annotation(inner, resolve))
        case ast.Subscript(_, ast.Tuple([item, ast.Constant(more)])) if more is Ellipsis:
            return t.ListType(read_annotation(item, resolve))
        case ast.Subscript(_, inside):
            nodes = inside.elts if isinstance(inside, ast.Tuple) else [inside]
            match container_name(node), [read_annotation(item, resolve) for item in nodes]:
                case container, [only] if container in _LISTS:
                    return t.ListType(only)
                case container, [key, value] if container in _MAPS:
                    return t.MapType(key, value)
                case "optional", [only]:
                    return t.optional(only)
                case "tuple", items:
                    return t.TupleType(tuple(items))
    raise Misuse(
        f"`{ast.unparse(node)}` is not a type that specs can use",
        "use a message, a plain type, `list[T]`, `tuple[A, B]`, `dict[K, V]` or `T | None`",
    )


def declared_type(scope: Scope, written: Scalar) -> t.Type:
    """The type of an argument in a spec."""
    try:
        if re.match(r"repeated\s|map\s*<", written):
            raise Misuse(f"`{written}` is not a type", "write `list[T]` or `dict[K, V]`")
        # Python could not read a leading dot, or a part that is a keyword.
        is_name = re.fullmatch(r"[\w.]+", written)
        tree = ast.Name(str(written)) if is_name else parse_expression(written).tree
        declared = read_annotation(tree, lambda name: _resolve(scope, name))
        return replace(declared, mixed=False) if isinstance(declared, t.FloatType) else declared
    except Misuse as misuse:
        raise fault(written.position_at(0), misuse.message, misuse.hint) from None


def _resolve(scope: Scope, name: str) -> t.Type:
    try:
        return fields.value_type(scope, scope.catalog.resolve(name, *scope.packages))
    except Misuse:
        if name == "date":  # A message of that name comes first.
            return t.DATE
        other_names = {"string": "str", "number": "float", "double": "float", "boolean": "bool"}
        hint = suggest(other_names.get(name, name), PLAIN_TYPES)
        if name.islower() and "." not in name:
            raise Misuse(f"unknown type `{name}`", hint) from None
        raise
