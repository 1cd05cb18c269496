"""The functions that every tool offers. Their signatures are those of `Converter`'s methods."""

import ast
import inspect
from functools import cache

from prototab.runtime import converter

FUNCTIONS = ("tables", "to_json", "to_csv", "to_trace", "write_json", "write_csv", "write_trace")


@cache
def _nodes() -> list[ast.AST]:
    """The source is read because annotations at run time have lost the names of their aliases."""
    return list(ast.walk(ast.parse(inspect.getsource(converter))))


def definitions() -> list[ast.FunctionDef]:
    methods = {node.name: node for node in _nodes() if isinstance(node, ast.FunctionDef)}
    return [methods[name] for name in FUNCTIONS]


def home_of(name: str) -> str | None:
    """The module of `runtime` that gives a type of the signatures; None for the standard library."""
    for node in _nodes():
        if isinstance(node, ast.ImportFrom) and any(each.name == name for each in node.names):
            return node.module if node.level else None
    return "converter"


def own_arguments() -> set[str]:
    return {arg.arg for each in definitions() for arg in (*each.args.args, *each.args.kwonlyargs)}
