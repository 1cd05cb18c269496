"""Reads where the protos are from buf's configuration files."""

import posixpath
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from prototab.schemas.diagnostics import Position, fault
from prototab.schemas.files import read_text

WORKSPACE, MODULE = "buf.work.yaml", "buf.yaml"


@dataclass(frozen=True)
class Module:
    """Paths start at the project's folder."""

    root: str
    excludes: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()
    """If there are any, only the files below them belong to it."""
    dependencies: tuple[str, ...] = ()


def read_modules(project: Path, folder: str) -> list[Module]:
    """Of the workspace or module in `folder`. Raises UserError."""
    path = posixpath.normpath(f"{folder}/{WORKSPACE}")
    if not (project / path).is_file():
        return _read_module_file(project, folder)
    folders = _paths(_load(project, path), "directories", folder, path)
    return [module for each in folders for module in _read_module_file(project, each)]


def _read_module_file(project: Path, folder: str) -> list[Module]:
    path = posixpath.normpath(f"{folder}/{MODULE}")
    if not (project / path).is_file():
        return [Module(folder)]
    document = _load(project, path)
    needs = tuple(name.partition(":")[0] for name in _strings(document, "deps", path))
    if document.get("version") != "v2":
        build = _expect(dict, document.get("build") or {}, "build", path)
        excludes = _paths(build, "excludes", folder, path)
        roots = _paths(build, "roots", folder, path) or (folder,)
        return [Module(root, excludes, (), needs) for root in roots]
    modules = []
    for entry in _expect(list, document.get("modules") or [{}], "modules", path):
        root = _expect(str, _expect(dict, entry, "modules", path).get("path") or ".", "path", path)
        excludes, includes = (_paths(entry, key, folder, path) for key in ("excludes", "includes"))
        modules.append(Module(_join(folder, root), excludes, includes, needs))
    return modules


def _load(project: Path, path: str) -> dict[str, Any]:
    try:
        document = yaml.load(read_text(project / path), yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        position = Position(path, mark.line + 1, mark.column + 1) if mark else Position(path)
        raise fault(position, f"not valid YAML: {getattr(error, 'problem', error)}") from None
    if not isinstance(document, dict):
        raise fault(Position(path), "this is no configuration of buf: it holds no keys")
    if (version := document.get("version", "v1")) not in ("v1beta1", "v1", "v2"):
        hint = "write [tool.prototab] yourself, with the roots in `protos`"
        raise fault(Position(path), f"prototab cannot read buf's version {version}", hint)
    return document


def _expect(kind: type, value: object, key: str, path: str) -> Any:
    if not isinstance(value, kind):
        raise fault(Position(path), f"`{key}` does not have the form that buf gives it")
    return value


def _strings(holder: dict[str, Any], key: str, path: str) -> list[str]:
    return [
        _expect(str, item, key, path) for item in _expect(list, holder.get(key) or [], key, path)
    ]


def _paths(holder: dict[str, Any], key: str, folder: str, path: str) -> tuple[str, ...]:
    return tuple(_join(folder, item) for item in _strings(holder, key, path))


def _join(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name.replace("\\", "/")))
