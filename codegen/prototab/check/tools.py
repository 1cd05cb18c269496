"""Checks a project's specs as a whole."""

from dataclasses import replace
from typing import Literal

from prototab.check.blocks import check_block, lost_names
from prototab.check.catalog import Catalog
from prototab.check.helpers import HelperFile
from prototab.check.inputs import check_input, input_type
from prototab.check.library import Library
from prototab.check.scope import Scope, Unavailable
from prototab.check.tables import check_entry, check_layout
from prototab.check.traces import check_trace
from prototab.diagnostics import Faults, UserError, fault
from prototab.files import read_text
from prototab.model.config import Config
from prototab.model.names import identifier
from prototab.model.schema import Schema
from prototab.model.tools import Helpers, Project, Table, TableGroup, Tool
from prototab.spec import shapes
from prototab.spec.nodes import Scalar
from prototab.spec.reading import Specs

_CONVERTER_KEYS = ("inside", "reader", "framing", "files", "let", "tables", "trace", "json")
_TOOL_KEYS = ("formerly", "input", "meta", *_CONVERTER_KEYS)


def check_project(config: Config, schema: Schema, specs: Specs, faults: Faults) -> Project:
    """Adds what is wrong to `faults`. The result is whole only if they stay empty."""
    catalog = Catalog(schema)
    helpers = helper_file = None
    unreadable = specs.unreadable
    if config.helpers:
        try:
            helpers = _read_helpers(config, config.helpers)
            helper_file = HelperFile(helpers, config.package, catalog)
        except UserError as error:
            faults.extend(error)
            unreadable += f" {helpers.text}" if helpers else ""
    library = Library(catalog, faults, helper_file, unreadable)
    packages = {path: _package(catalog, spec) for path, spec in specs.by_path.items()}
    of_all_tools = tuple(sorted(set(packages.values())))
    for path, spec in specs.by_path.items():
        library.add(spec, (packages[path],) if spec.input else of_all_tools)
    for name in library.functions:
        with faults.collect():
            library.function(name)
    for layout in library.layouts.values():
        with faults.collect():
            check_layout(library, layout)
    tools = []
    for path, spec in specs.by_path.items():
        if keys := spec.written("tool", *_TOOL_KEYS):
            with faults.collect():
                tool = _check_tool(library, spec, keys[0], packages[path])
                input_ = tool.input and replace(tool.input, hex_fields=config.hex_fields)
                tools.append(replace(tool, input=input_))
    _check_names(faults, list(specs.by_path.values()))
    return Project(config, schema, tuple(sorted(tools, key=lambda tool: tool.name)), helpers)


def _read_helpers(config: Config, path: str) -> Helpers:
    try:
        return Helpers(path, read_text(config.root / path))
    except OSError as error:
        message = f"cannot read the helpers in {path}: {error.strerror}"
        raise fault(config.position("helpers"), message) from None


def _package(catalog: Catalog, spec: shapes.Spec) -> str:
    """The proto package of the tool's input."""
    if spec.input is None:
        return ""
    try:
        message, _ = input_type(catalog, spec.input)
    except UserError:
        return spec.input.removeprefix("list[").rpartition(".")[0]
    return str(message.descriptor.file.package)


def _check_tool(library: Library, spec: shapes.Spec, first_key: Scalar, package: str) -> Tool:
    scope = replace(library.scope, packages=(package,)).with_names({"msg": Unavailable()})
    faults, position = scope.faults, (spec.tool or first_key).position
    input_ = trace = None
    if spec.written("input"):
        with faults.collect():
            input_ = check_input(library, spec, package)
            scope = scope.with_names({"msg": input_.variable})
        if not (spec.tables or spec.trace):
            faults.extend(spec.missing(position, "a tool needs `tables` or a `trace`"))
    elif spec.written(*_CONVERTER_KEYS) or not spec.meta:
        faults.extend(
            spec.missing(position, "a tool needs an `input`", "name the message it reads")
        )
    block = check_block(scope, None, spec.let, lost_names(spec))
    entries = _check_entries(library, block.row, spec)
    if spec.trace:
        with faults.collect():
            trace = check_trace(block.row, spec.trace)
    json = _json_form(faults, spec)
    if spec.tool is None:
        hint = "a file without `tool` holds only `layouts` and `functions`"
        raise spec.missing(position, f"`{first_key}` needs a `tool`", hint)
    return Tool(
        name=str(spec.tool),
        module=identifier(spec.tool),
        formerly=tuple(map(str, spec.formerly)),
        doc=str(spec.doc or ""),
        files=tuple(map(str, spec.files)),
        spec=position.path,
        input=input_,
        bindings=block.bindings,
        entries=entries,
        json=json,
        trace=trace,
        meta={str(key): value for key, value in spec.meta.items()},
        source=spec.source("let"),
    )


def _check_entries(
    library: Library, scope: Scope, spec: shapes.Spec
) -> tuple[Table | TableGroup, ...]:
    entries = []
    first_with: dict[str, str] = {}
    for name, shape in spec.tables.items():
        with scope.faults.collect():
            entry = check_entry(library, scope, name, shape)
            entries.append(entry)
            written = {str(key): key for key in shape.tables or [name]}
            for table in entry.tables if isinstance(entry, TableGroup) else [entry]:
                if other := first_with.get(table.row_class):
                    message = f"duplicate table: `{other}` and `{table.name}` both have rows of"
                    scope.faults.add(written[table.name].position, f"{message} `{table.row_class}`")
                first_with[table.row_class] = table.name
    return tuple(entries)


def _json_form(faults: Faults, spec: shapes.Spec) -> Literal["list", "table", "trace"]:
    for key in spec.written("json"):
        one_table = len(spec.tables) == 1 and not any(t.tables for t in spec.tables.values())
        if spec.json_form == "table" and not one_table:
            faults.extend(spec.missing(key.position, "`json: table` needs exactly one table"))
        if spec.json_form == "trace" and not spec.trace:
            faults.extend(spec.missing(key.position, "`json: trace` needs a `trace`"))
    return spec.json_form or ("trace" if spec.trace and not spec.tables else "list")


def _check_names(faults: Faults, specs: list[shapes.Spec]) -> None:
    """Current and former names each get a module, also where file names ignore letter case."""
    first_with: dict[str, Scalar] = {}
    for spec in specs:
        for name in filter(None, [spec.tool, *spec.formerly]):
            module = identifier(name)
            other = first_with.setdefault(module.casefold() if spec.input else name, name)
            if other is not name:
                message = f"duplicate tool name `{name}`"
                if other != name:
                    message += f": its module would be that of `{other}`"
                faults.add(name.position, message, f"first used at {other.position}")
            elif module.startswith("__") or not name.isprintable():
                faults.add(name.position, f"`{module}` cannot name a tool", "start with a letter")
