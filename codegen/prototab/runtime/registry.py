"""Finds a package's tools by name, and imports each when it is first asked for."""

import importlib
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, cast

from .converter import BinaryFile, Converter, converter_in
from .inputs import Data
from .table import TablesByName
from .tables.shape import Description


class Tool(Protocol):
    """What the module of every tool holds. Its options, its parameters among them, are its own."""

    @property
    def NAME(self) -> str: ...

    @property
    def DESCRIPTIONS(self) -> dict[str, Description]: ...

    def tables(self, data: Data, *args: Any, **options: Any) -> TablesByName: ...
    def to_json(self, data: Data, *args: Any, **options: Any) -> str: ...
    def to_csv(self, data: Data, *args: Any, **options: Any) -> str: ...
    def to_trace(self, data: Data, *args: Any, **options: Any) -> str: ...
    def write_json(self, data: Data, file: BinaryFile, *args: Any, **options: Any) -> None: ...
    def write_csv(self, data: Data, file: BinaryFile, *args: Any, **options: Any) -> None: ...
    def write_trace(self, data: Data, file: BinaryFile, *args: Any, **options: Any) -> None: ...


class Entry(NamedTuple):
    name: str
    module: str
    files: Sequence[str] = ()
    formerly: Sequence[str] = ()


class UnknownToolError(KeyError, ValueError):
    def __str__(self) -> str:
        return str(self.args[0])


class Registry(Mapping[str, Tool]):
    """The tools by their current names."""

    def __init__(self, package: str, entries: Sequence[Entry]) -> None:
        self._package = package
        self._entries = {entry.name: entry for entry in entries}

    def __getitem__(self, name: str) -> Tool:
        return cast(Tool, importlib.import_module(self._module(name)))

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return f"<tools of {self._package}: {', '.join(self) or 'none'}>"

    def _module(self, name: str) -> str:
        if name not in self._entries:
            known = ", ".join(self) or "none"
            raise UnknownToolError(f"{self._package} has no tool {name!r}; it has: {known}")
        return f"{self._package}.tools.{self._entries[name].module}"

    def _converter(self, name: str) -> Converter[TablesByName]:
        return converter_in(self._module(name))

    def _current_name(self, name: str) -> str:
        for entry in self._entries.values():
            if name in entry.formerly:
                return entry.name
        return name


def find_tool(tools: Registry, name: str) -> Tool:
    current = tools._current_name(name)
    if current != name:
        warn_renamed(name, current, stacklevel=4)
    return tools[current]


def warn_renamed(former: str, current: str, stacklevel: int = 3) -> None:
    message = f"the tool {former!r} is now called {current!r}"
    warnings.warn(message, DeprecationWarning, stacklevel=stacklevel)
