"""Reads the signatures of a project's helpers, without importing them."""

import ast
import warnings
from functools import cache

from prototab.compiler.check.annotations import PLAIN_TYPES, container_name, read_annotation
from prototab.compiler.check.catalog import Catalog
from prototab.compiler.check.syntax import dotted_name
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.project import Helpers
from prototab.compiler.operations.type_rules import Misuse
from prototab.schemas.diagnostics import Position, fault


class HelperFile:
    """A signature is read when a spec calls the function, so the file may hold any others."""

    def __init__(self, helpers: Helpers, package: str, catalog: Catalog) -> None:
        self._path, self._catalog = helpers.path, catalog
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(helpers.text, feature_version=(3, 10))
        except (SyntaxError, ValueError) as error:
            line, column = getattr(error, "lineno", 1) or 1, getattr(error, "offset", 1) or 1
            raise fault(
                Position(helpers.path, line, column),
                f"invalid Python 3.10: {getattr(error, 'msg', error)}",
            ) from None
        self.functions = {
            node.name: node
            for node in tree.body
            if isinstance(node, ast.FunctionDef) and not node.name.startswith("_")
        }
        self._classes = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}
        self._imports = _imported_names(tree, package)
        self.signature = cache(self._signature)
        self._reading: set[str] = set()

    def position(self, node: ast.stmt | ast.expr | ast.arg) -> Position:
        return Position(self._path, node.lineno, node.col_offset + 1)

    def _signature(self, name: str) -> e.Helper:
        node = self.functions[name]
        if node.args.vararg or node.args.kwarg or node.args.kwonlyargs:
            raise fault(self.position(node), f"the helper `{name}` must take plain arguments")
        declared = [*node.args.posonlyargs, *node.args.args]
        parameters, containers = [], []
        for argument in declared:
            annotation = self._annotation(argument.annotation, argument, f"`{argument.arg}`")
            parameters.append(e.Variable(argument.arg, self._type(annotation, argument)))
            containers.append(container_name(annotation))
        result = self._annotation(node.returns, node, f"the result of `{name}`")
        return e.Helper(
            name,
            tuple(parameters),
            self._type(result, node),
            required=len(declared) - len(node.args.defaults),
            containers=(*containers, container_name(result)),
        )

    def _annotation(
        self, written: ast.expr | None, owner: ast.stmt | ast.arg, what: str
    ) -> ast.expr:
        if written is None:
            raise fault(self.position(owner), f"{what} needs a type annotation")
        if not (isinstance(written, ast.Constant) and isinstance(written.value, str)):
            return written
        try:
            return ast.parse(written.value.strip(), mode="eval").body
        except SyntaxError:
            raise fault(self.position(written), f"the annotation of {what} is invalid") from None

    def _type(self, annotation: ast.expr, owner: ast.stmt | ast.arg) -> t.Type:
        try:
            return read_annotation(annotation, self._resolve)
        except Misuse as misuse:
            raise fault(self.position(owner), misuse.message, misuse.hint) from None

    def _resolve(self, name: str) -> t.Type:
        if name in self._classes:
            return self._record(self._classes[name])
        first, *rest = name.split(".")
        parts = [*self._imports.get(first, first).split("."), *rest]
        if plain := PLAIN_TYPES.get(".".join(parts)):
            return plain
        for split in range(1, len(parts)):
            found = self._catalog.in_module(".".join(parts[:split]), ".".join(parts[split:]))
            if isinstance(found, t.MessageType):
                return found
        raise Misuse(
            f"`{name}` is not a type that specs can use",
            "import a message from the generated package, or define a NamedTuple in this file",
        )

    def _record(self, node: ast.ClassDef) -> t.RecordType:
        if not any((dotted_name(base) or "").endswith("NamedTuple") for base in node.bases):
            raise Misuse(f"`{node.name}` must be a NamedTuple for specs to use it")
        if node.name in self._reading:
            raise Misuse(f"`{node.name}` cannot hold itself")
        self._reading.add(node.name)
        try:
            fields = [
                (line.target.id, self._type(self._annotation(line.annotation, line, "it"), line))
                for line in node.body
                if isinstance(line, ast.AnnAssign) and isinstance(line.target, ast.Name)
            ]
        finally:
            self._reading.remove(node.name)
        return t.RecordType(node.name, tuple(fields))


def _imported_names(tree: ast.Module, package: str) -> dict[str, str]:
    """What each imported name is in full. The file is copied to the top of the package."""
    names: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.asname: alias.name for alias in node.names if alias.asname}
        elif isinstance(node, ast.ImportFrom):
            module = ".".join(filter(None, [package if node.level else None, node.module]))
            names |= {alias.asname or alias.name: f"{module}.{alias.name}" for alias in node.names}
    return names
