"""Points the imports in other plugins' Python output at the package's message modules.

A plugin takes it that each module lies where protoc puts it.
"""

import ast
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

from prototab.project.modules.aliases import ModuleImport
from prototab.schemas.config import Config, Plugin
from prototab.schemas.names import stock_module
from prototab.schemas.schema import Schema

_Files = Mapping[str, bytes]
_DOTTED = re.compile(rb"(?<![\w.])(?:\w+\.)+?\w+_pb2\b")


def with_working_imports(
    config: Config, schema: Schema, made: Mapping[Plugin, _Files]
) -> dict[Plugin, _Files]:
    homes = {
        stock_module(file.descriptor.name): (config.pool == "default" and file.installed)
        or file.module
        for file in schema.files
    }
    # Where a plugin writes the message module too, that one is meant.
    written = {path.replace("/", ".") for files in made.values() for path in files}
    moved = {old: new for old, new in homes.items() if old != new and f"{old}.py" not in written}
    return {
        plugin: {path: _redirected(path, data, moved) for path, data in files.items()}
        for plugin, files in made.items()
    }


def _redirected(path: str, data: bytes, moved: Mapping[str, str]) -> bytes:
    if not path.endswith((".py", ".pyi")):
        return data
    try:
        nodes = ast.walk(ast.parse(data))
    except (SyntaxError, ValueError):  # It may be meant for a newer Python.
        return data
    lines = data.splitlines(keepends=True)
    starts = [0, *itertools.accumulate(map(len, lines))]
    folders = path.split("/")[:-1]
    dotted: dict[bytes, bytes] = {}
    pieces, done = [], 0
    imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    for node in sorted(imports, key=lambda node: (node.lineno, node.col_offset)):
        statements = list(_statements(node, folders, moved, dotted))
        if statements != [ast.unparse(_alone(node, alias)) for alias in node.names]:
            pieces += [data[done : starts[node.lineno - 1] + node.col_offset]]
            pieces += ["; ".join(statements).encode()]
            done = starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
    pieces.append(data[done:])
    # Such names are also in annotations that are written as strings.
    pieces[::2] = [_DOTTED.sub(lambda m: dotted.get(m[0], m[0]), piece) for piece in pieces[::2]]
    return b"".join(pieces)


def _statements(
    node: ast.Import | ast.ImportFrom,
    folders: Sequence[str],
    moved: Mapping[str, str],
    dotted: dict[bytes, bytes],
) -> Iterator[str]:
    """One for each imported name. `dotted` gets the alias that replaces each dotted name."""
    source = _source(node, folders)
    for alias in node.names:
        module = f"{source}.{alias.name}".lstrip(".")
        if module in moved:
            name = alias.asname or alias.name
            if "." in name:
                name = name.replace("_", "__").replace(".", "_dot_")
                dotted[alias.name.encode()] = name.encode()
            yield ModuleImport(moved[module], name).statement
        elif source in moved:
            yield ast.unparse(ast.ImportFrom(moved[source], [alias], 0))
        else:
            yield ast.unparse(_alone(node, alias))


def _source(node: ast.Import | ast.ImportFrom, folders: Sequence[str]) -> str:
    """The module that a statement imports from."""
    if isinstance(node, ast.Import):
        return ""
    base = folders[: max(len(folders) - node.level + 1, 0)] if node.level else []
    return ".".join([*base, *filter(None, [node.module])])


def _alone(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> ast.stmt:
    if isinstance(node, ast.Import):
        return ast.Import([alias])
    return ast.ImportFrom(node.module, [alias], node.level)
