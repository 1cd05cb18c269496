"""Lets the command line make any tool from XSpaces, through an installed backend."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from . import ConversionError
from ._dispatch.table import BY_NAME, TOOLS
from ._dispatch.tool import ALL_HOSTS, Tool
from ._runtime.extension import Finished

_FROM_XSPACE = [tool for tool in TOOLS if tool.backend and not tool.reads_xspace]
_FLAGS = {"true": True, "false": False, "1": True, "0": False}


def tools() -> Mapping[str, str]:
    return {tool.name: tool.doc for tool in _FROM_XSPACE if tool.input is None}


def tools_for(path: Path) -> Sequence[str]:
    is_xspace = re.search(r"xplane\.pb(\.(gz|bz2|xz|zstd?))?\Z", path.name.lower())
    return [tool.name for tool in _FROM_XSPACE] if is_xspace else []


def can_run(tool: str) -> bool:
    from ._dispatch import backend  # Slow to import, and most commands do without.

    return backend.can_make(tool)


def group_of(path: Path, prefix: str) -> str:
    """A folder is a run, and the profiler starts each file's name with its host."""
    return prefix or "(no host)"


def prepare(tool: str, paths: Sequence[Path], options: Mapping[str, str]) -> bytes | Finished:
    from ._dispatch import backend

    found = BY_NAME[tool]
    chosen = {name: value for name, value in found.options.items() if value is not None}
    chosen |= {name: _typed(found, name, text) for name, text in options.items()}
    xspaces = ((path.name, backend.unpacked(path, found.name)) for path in paths)
    with _silenced():
        installed = backend.installed(found.name)
        with backend.staged(xspaces) as copies:
            if found.host_option:
                hosts = [backend.host_of(copies[0]) if len(copies) == 1 else ALL_HOSTS]
                if found.hosts == "modules":
                    hosts = backend.extract_modules(installed, copies)
                chosen[found.host_option] = _choose(found, hosts, options.get(found.host_option))
            data = backend.ask(installed, copies, found, chosen or None)
    if not found.is_finished(data):
        return data
    if not data.strip():
        raise ConversionError(f"{found.name}: the backend gave nothing for this profile")
    return Finished(data, "html" if found.content_type_for(chosen) == "text/html" else "json")


def _typed(tool: Tool, name: str, text: str) -> str | int:
    """The backend ignores an option of the wrong type, so the default's type decides."""
    if name not in tool.options:
        known = ", ".join(tool.options) or "none"
        raise ConversionError(f"{tool.name}: no option {name!r}; it has: {known}")
    default = tool.options[name]
    try:
        if isinstance(default, bool):
            return _FLAGS[text.lower()]
        return int(_FLAGS.get(text.lower(), text)) if isinstance(default, int) else text
    except (KeyError, ValueError):
        wanted = "true or false" if isinstance(default, bool) else "a whole number"
        raise ConversionError(f"{tool.name}: {name} must be {wanted}, not {text!r}") from None


def _choose(tool: Tool, names: Sequence[str], wanted: str | None) -> str:
    """The host or HLO module that was asked for, or else the only one."""
    if wanted and (wanted in names or tool.hosts != "modules"):
        return wanted
    if not names:
        raise ConversionError(f"{tool.name}: the backend finds no HLO module in this profile")
    if wanted or len(names) > 1:
        choices = ", ".join(names)
        raise ConversionError(f"{tool.name}: give --option {tool.host_option}= one of: {choices}")
    return names[0]


@contextmanager
def _silenced() -> Iterator[None]:
    """Backends log each step straight to the descriptor of standard error."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        sys.stderr.flush()
        os.dup2(saved, 2)
        os.close(saved)
