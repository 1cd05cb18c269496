"""Stands in for the module of this name in tensorboard-plugin-profile.

A tool's name may end as the plugin ends it: `^` if it is made from XSpaces, `@` from its proto or
streamed, and `#` from gzip. Failures are raised as ConversionError, which is a ValueError.
"""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from . import TOOLS, ConversionError
from ._dispatch import backend
from ._dispatch.table import BY_NAME
from ._dispatch.tool import ALL_HOSTS, Tool
from ._runtime.app.gviz_reader import decode_tables, first_table
from ._runtime.runtime.datasource import parse_tqx

__all__ = [
    "process_raw_trace",
    "tool_hosts",
    "tool_proto_to_tool_data",
    "visible_tools",
    "xspace_to_tool_data",
    "xspace_to_tool_names",
    "xspace_to_tools_data_from_byte_string",
]

_JSON = "application/json"
_logger = logging.getLogger(__name__)


def xspace_to_tool_data(
    xspace_paths: Iterable[Any],
    tool: str,
    params: Mapping[str, Any] | None,
    xspace_wrapper_func: backend.Backend | None = None,
) -> tuple[str | bytes | None, str]:
    """A tool's data and its content type; the data is None for an unknown tool.

    `xspace_wrapper_func(xspace_paths, name[, options])` replaces the installed backend.
    """
    found = _find(tool)
    if found is None or not found.backend:
        _logger.warning("%s is not a tool that is made from an XSpace", tool)
        return None, _JSON
    params, xspaces = params or {}, _listed(xspace_paths)
    options = found.options_from(params)
    if found.reads_xspace:
        data = backend.ask(_merge, xspaces, found, None)
    elif xspace_wrapper_func:
        data = backend.ask(xspace_wrapper_func, xspaces, found, options)
    else:
        paths = [os.fspath(path) for path in xspaces]
        data = backend.ask(backend.installed(found.name), paths, found, options)
    return _convert(found, data, params) if found.input else (data, found.content_type_for(options))


def xspace_to_tools_data_from_byte_string(
    xspace_byte_list: Sequence[bytes],
    filenames: Sequence[str | os.PathLike[str]],
    tool: str,
    params: Mapping[str, Any] | None,
) -> tuple[str | bytes | None, str]:
    """As `xspace_to_tool_data`, for XSpaces in memory. The file names give their hosts."""
    if len(xspace_byte_list) != len(filenames):
        raise ConversionError(f"{tool}: each XSpace needs one file name")
    # The backends' own functions for bytes differ in their arguments, and refuse renamed files.
    with backend.staged(zip(filenames, xspace_byte_list, strict=True)) as paths:
        found = _find(tool)
        if found and found.hosts == "modules":
            backend.extract_modules(backend.installed(found.name), paths)
        return xspace_to_tool_data(paths, tool, params)


def xspace_to_tool_names(xspace_paths: Iterable[str | os.PathLike[str]]) -> list[str]:
    """The tools that the backend can make from these XSpaces, each with its `^`."""
    listing = Tool("tool_names", "")
    installed = backend.installed(listing.name)
    try:
        names = backend.ask(installed, list(map(os.fspath, _listed(xspace_paths))), listing, None)
    except ConversionError as error:
        # The plugin catches nothing here, and one bad run must not break its page.
        _logger.warning("%s", error)
        return []
    return [f"{name}^" for name in names.decode().split(",") if name]


def tool_proto_to_tool_data(tool_proto: bytes, tool: str, params: Mapping[str, Any] | None) -> str:
    """A tool's JSON or CSV from its serialized proto; empty for an unknown tool."""
    found = BY_NAME.get(tool.rstrip("^@#"))
    if found is None:
        _logger.warning("there is no tool named %s", tool)
        return ""
    data = backend.unpacked(tool_proto, found.name) if tool.endswith("#") else tool_proto
    return _convert(found, data, params or {})[0]


def process_raw_trace(raw_trace: bytes) -> str:
    """Chrome trace JSON from a serialized Trace."""
    return tool_proto_to_tool_data(raw_trace, "trace_viewer", None)


def visible_tools(tools: Iterable[str]) -> list[str]:
    """These tools, without those that another of them hides."""
    known = {name: _find(name) for name in tools}
    hidden = {name for tool in known.values() if tool for name in tool.hides}
    return [name for name, tool in known.items() if not (tool and tool.name in hidden)]


def tool_hosts(tool: str, hosts: Iterable[str]) -> list[str]:
    """The hosts to offer for a tool, with `ALL_HOSTS` if it can combine their XSpaces."""
    names, found = set(hosts), _find(tool)
    if len(names) > 1 and found and tool.endswith("^"):
        if found.hosts == "only_all":
            return [ALL_HOSTS]
        if found.hosts == "all":
            names.add(ALL_HOSTS)
    return sorted(names)


def _find(name: str) -> Tool | None:
    """`trace_viewer@` is a tool of its own, but `overview_page@` is `overview_page`."""
    return BY_NAME.get(name.removesuffix("^")) or BY_NAME.get(name.rstrip("^@#"))


def _listed(xspaces: Iterable[Any]) -> list[Any]:
    return [xspaces] if isinstance(xspaces, (str, bytes, os.PathLike)) else list(xspaces)


def _merge(xspaces: Sequence[Any], tool: str) -> tuple[bytes, bool]:
    """The backend of a tool that reads XSpaces itself. Joined messages parse as their merger."""
    return b"".join(backend.unpacked(xspace, tool) for xspace in xspaces), True


def _convert(tool: Tool, data: bytes, params: Mapping[str, Any]) -> tuple[str, str]:
    as_csv = tool.has_tables and parse_tqx(params.get("tqx")).out == "csv"
    if not tool.is_finished(data):
        converter = TOOLS[tool.name]
        return (converter.to_csv(data), "text/csv") if as_csv else (converter.to_json(data), _JSON)
    if not as_csv:
        return data.decode(errors="replace"), _JSON
    shapes = TOOLS._converter(tool.name).shapes
    if table := first_table(list(decode_tables(data, shapes).values()), shapes):
        return table.to_csv(), "text/csv"
    raise ConversionError(f"{tool.name}: the backend's result has no table to write as CSV")
