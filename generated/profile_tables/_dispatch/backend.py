"""Finds and calls the native code that turns XSpaces into a tool's data."""

import importlib
import importlib.util
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path, PurePath
from typing import Any

from .. import ConversionError
from .._runtime.runtime.inputs import compression, content, file_kinds
from .tool import Tool

Backend = Callable[..., tuple[bytes | str, bool]]
"""Takes XSpaces, a tool's name and perhaps options. Gives (data, True) or (message, False)."""

XSPACE_SUFFIX = "xplane.pb"
_MODULE_SUFFIX = ".hlo_proto.pb"
# Each with the tools that it lacks. TensorFlow comes last: it is slow to import.
_MODULES: Mapping[str, Sequence[str]] = {
    "tensorboard_plugin_profile.convert._pywrap_profiler_plugin": (),
    "xprof.convert._pywrap_profiler_plugin": (
        "dcn_collective_stats",
        "tf_data_bottleneck_analysis",
    ),
    "tensorflow.python.profiler.internal._pywrap_profiler_plugin": (),
    "tensorflow.python.profiler.internal._pywrap_profiler": (
        "hlo_stats",
        "inference_profile",
        "roofline_model",
    ),
}


@cache
def can_make(tool: str) -> bool:
    """Whether a backend is installed, and has this tool."""
    lacking = next((tools for name, tools in _MODULES.items() if _is_installed(name)), None)
    return lacking is not None and tool not in lacking


def _is_installed(module: str) -> bool:
    """Finds it without importing the packages above it, which can take seconds."""
    top, *parts = module.split(".")
    spec = importlib.util.find_spec(top)
    folders = spec.submodule_search_locations if spec else None
    inner = [os.path.join(folder, *parts[:-1]) for folder in folders or ()]
    return PathFinder.find_spec(parts[-1], inner) is not None


@cache
def installed(tool: str) -> Backend:
    """The first backend that loads. `tool` is only for the error."""
    broken = ""
    for name in _MODULES:
        try:
            backend: Backend = importlib.import_module(name).xspace_to_tools_data
            return backend
        except Exception as error:  # A broken installation may raise anything.
            if not (isinstance(error, ImportError) and f"{name}.".startswith(f"{error.name}.")):
                broken += f"; {name} does not load: {error}"
    raise ConversionError(
        f"{tool}: making it from an XSpace needs a native backend: `pip install xprof`, or "
        f"tensorboard-plugin-profile 2.19 or tensorflow (the tool `xplane` needs none){broken}"
    )


def ask(
    backend: Backend, xspaces: Sequence[Any], tool: Tool, options: Mapping[str, Any] | None
) -> bytes:
    """Asks by the current name, then by each former one: a backend knows only one of them."""
    if tool.hosts == "one" and len(xspaces) > 1:
        raise ConversionError(f"{tool.name}: it takes one host's XSpace, and got {len(xspaces)}")
    if not xspaces:
        raise ConversionError(f"{tool.name}: it needs an XSpace, and got none")
    messages = []
    for name in (tool.name, *tool.formerly):
        try:
            result, success = backend(xspaces, name, *([] if options is None else [options]))
        except RuntimeError as error:
            result, success = str(error), False
        data = result.encode() if isinstance(result, str) else result or b""
        if success:
            return data
        messages.append(data.decode(errors="replace"))
    reason = "; ".join(dict.fromkeys(filter(None, messages))) or (
        "it gave no reason; it may be too old for this tool, or unable to read the XSpace"
    )
    raise ConversionError(f"{tool.name}: the backend failed: {reason}")


def unpacked(data: bytes | str | PurePath, tool: str) -> bytes:
    """The bytes, or those of the file, decompressed."""
    try:
        raw = (content.open_content(data) or content.of_bytes(b"")).whole()
        file_kinds.refuse_pointer(raw)
        codec = compression.codec_of(raw)
        return compression.unpacked(content.of_bytes(raw), codec).whole() if codec else raw
    except ValueError as error:
        raise ConversionError(f"{tool}: {error}") from error


def host_of(file_name: str | os.PathLike[str]) -> str:
    """Host names hold dots, so the name is read from the right."""
    name = PurePath(file_name).name
    end = name.lower().rfind(XSPACE_SUFFIX)
    return (name[:end].removesuffix(".") if end >= 0 else name) or "host"


@contextmanager
def staged(xspaces: Iterable[tuple[str | os.PathLike[str], bytes]]) -> Iterator[list[str]]:
    """Paths to copies of named XSpaces. Backends write side files beside their input."""
    with tempfile.TemporaryDirectory(prefix="profile-tables-") as folder:
        paths: list[str] = []
        for name, data in xspaces:
            path = Path(folder, f"{host_of(name)}.{XSPACE_SUFFIX}")
            while path.exists():
                path = path.with_name(f"{host_of(path.name)}-{len(paths)}.{XSPACE_SUFFIX}")
            path.write_bytes(data)
            paths.append(str(path))
        try:
            yield paths
        except ConversionError as error:
            raise ConversionError(str(error).replace(folder + os.sep, "")) from error


def extract_modules(backend: Backend, paths: Sequence[str]) -> list[str]:
    """The names of the HLO modules. Listing the tools writes the files that their viewers read."""
    backend(paths, "tool_names")
    files = (file for path in paths[:1] for file in Path(path).parent.glob(f"*{_MODULE_SUFFIX}"))
    return sorted({file.name.removesuffix(_MODULE_SUFFIX) for file in files} - {"NO_MODULE"})
