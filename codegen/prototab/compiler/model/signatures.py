"""The functions that every tool offers. Their signatures are those of `Converter`'s methods."""

import ast
import inspect
from functools import cache

from prototab.runtime.converter import Converter

FUNCTIONS = ("tables", "to_json", "to_csv", "to_trace", "write_json", "write_csv", "write_trace")


@cache
def definitions() -> list[ast.FunctionDef]:
    """As they are written, since annotations at run time have lost the names of their aliases."""
    tree = ast.parse(inspect.getsource(Converter))
    methods = {node.name: node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    return [methods[name] for name in FUNCTIONS]


def own_arguments() -> set[str]:
    return {arg.arg for each in definitions() for arg in (*each.args.args, *each.args.kwonlyargs)}
