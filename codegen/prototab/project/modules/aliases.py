"""Import statements under private names."""

from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class ModuleImport:
    module: str
    alias: str

    @property
    def statement(self) -> str:
        parent, _, name = self.module.rpartition(".")
        return f"{f'from {parent} ' if parent else ''}import {name} as {self.alias}"


class ModuleImports:
    """Records the modules that a file uses, each under a name that nothing else has."""

    def __init__(self, taken: Collection[str] = ()) -> None:
        self._taken = set(taken)
        self._imports: dict[str, ModuleImport] = {}

    def alias(self, module: str) -> str:
        if module not in self._imports:
            # Inside a class, Python would mangle a name with two leading underscores.
            alias = "_" + module.rpartition(".")[2].lstrip("_")
            while alias in self._taken:
                alias += "_"
            self._taken.add(alias)
            self._imports[module] = ModuleImport(module, alias)
        return self._imports[module].alias

    def used(self) -> list[ModuleImport]:
        return [self._imports[module] for module in sorted(self._imports)]
