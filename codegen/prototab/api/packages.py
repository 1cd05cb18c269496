"""Imports a package that was compiled in memory. It travels to other processes by pickle."""

import builtins
import hashlib
import importlib
import marshal
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from prototab.runtime.registry import Registry


class Package:
    """Its modules lie below a name of its own, so that versions of one package load side by side."""

    def __init__(self, name: str, package: str, modules: Mapping[str, bytes]) -> None:
        """`modules` has the marshalled code of each, by the name that it would have on disk."""
        self._name, self._package, self._modules = name, package, modules
        self._folders = {name.rpartition(".")[0] for name in modules}
        self._builtins = vars(builtins) | {"__import__": self._import}

    def __reduce__(self) -> tuple[object, ...]:
        return installed, (self._package, self._modules, self._name)

    def tools(self) -> Registry:
        # Extensions, and what an Any holds, are known only once their files are loaded.
        for module in self._modules:
            if module.endswith("_pb2"):
                importlib.import_module(f"{self._name}.{module}")
        tools: Registry = importlib.import_module(f"{self._name}.{self._package}").TOOLS
        return tools

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        top, _, inner = name.partition(".")
        if top != self._name or not (inner in self._modules or self._is_folder(inner)):
            return None
        loader: Any = self
        return ModuleSpec(name, loader, is_package=self._is_folder(inner))

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if code := self._modules.get(module.__name__.partition(".")[2]):
            vars(module).update(__builtins__=self._builtins, __package_code__=self)
            exec(marshal.loads(code), vars(module))

    def _is_folder(self, name: str) -> bool:
        return name in self._folders or f"{self._package}.".startswith(f"{name}.") or not name

    def _import(
        self,
        name: str,
        scope: Any = None,
        local: Any = None,
        names: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        """The package's code, a project's helpers too, may import it by its name on disk."""
        if level or not f"{name}.".startswith(f"{self._package}."):
            return __import__(name, scope, local, names, level)
        found = __import__(f"{self._name}.{name}", scope, local, names)
        return found if names else sys.modules[f"{self._name}.{name.partition('.')[0]}"]


_installed: dict[str, Package] = {}


def name_for(modules: Mapping[str, bytes]) -> str:
    return f"prototab_{hashlib.sha256(b''.join(modules.values())).hexdigest()[:16]}"


def installed(package: str, modules: Mapping[str, bytes], name: str) -> Package:
    made = Package(name, package, modules)
    if _installed.setdefault(name, made) is made:
        sys.meta_path.insert(0, made)
    return _installed[name]
