"""Reads buf's configuration files: where the protos are, what they need, and what may break."""

import contextlib
import posixpath
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from prototab.schemas.diagnostics import Position, UserError, fault
from prototab.schemas.files import read_text

WORKSPACE, MODULE = "buf.work.yaml", "buf.yaml"


@dataclass(frozen=True)
class Breaking:
    """The section that configures `buf breaking`. Its rules have buf's names."""

    used: tuple[str, ...] = ()
    excepted: tuple[str, ...] = ()
    ignored: tuple[tuple[str, str], ...] = ()
    """A rule, or "" for all, and a path from the project's folder."""
    spares_unstable: bool = False


@dataclass(frozen=True)
class Module:
    """Paths start at the project's folder."""

    root: str
    excludes: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()
    """If there are any, only the files below them belong to it."""
    dependencies: tuple[str, ...] = ()
    breaking: Breaking | None = None


def read_modules(project: Path, folder: str) -> list[Module]:
    """Of the workspace or module in `folder`. Raises UserError."""
    path = posixpath.normpath(f"{folder}/{WORKSPACE}")
    if not (project / path).is_file():
        return _read_module_file(project, folder)
    folders = _paths(_load(project, path), "directories", folder, path)
    return [module for each in folders for module in _read_module_file(project, each)]


def declared_dependencies(project: Path, roots: Iterable[str]) -> list[str]:
    """Those of the modules at or around some import roots. They only serve a hint."""
    found: list[str] = []
    for root in map(PurePosixPath, roots):
        for folder in (root, *root.parents):
            with contextlib.suppress(UserError):
                found += _read_module_file(project, str(folder))[0].dependencies
    return list(dict.fromkeys(found))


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
        return [
            Module(root, excludes, (), needs, _breaking(document, root, path)) for root in roots
        ]
    modules = []
    for entry in _expect(list, document.get("modules") or [{}], "modules", path):
        root = _expect(str, _expect(dict, entry, "modules", path).get("path") or ".", "path", path)
        excludes, includes = (_paths(entry, key, folder, path) for key in ("excludes", "includes"))
        breaking = _breaking(entry, folder, path) or _breaking(document, folder, path)
        modules.append(Module(_join(folder, root), excludes, includes, needs, breaking))
    return modules


def _breaking(holder: dict[str, Any], folder: str, path: str) -> Breaking | None:
    if not (section := _expect(dict, holder.get("breaking") or {}, "breaking", path)):
        return None
    only = _expect(dict, section.get("ignore_only") or {}, "ignore_only", path)
    ignored = [("", each) for each in _paths(section, "ignore", folder, path)]
    ignored += [(rule, each) for rule in only for each in _paths(only, rule, folder, path)]
    return Breaking(
        tuple(_strings(section, "use", path)),
        tuple(_strings(section, "except", path)),
        tuple(ignored),
        spares_unstable=str(section.get("ignore_unstable_packages")).lower() == "true",
    )


def _load(project: Path, path: str) -> dict[str, Any]:
    import yaml  # Slow to import, and most runs read no such file.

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
