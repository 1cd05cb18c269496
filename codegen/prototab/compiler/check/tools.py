"""Checks a project's specs as a whole."""

from dataclasses import replace
from typing import Literal

from prototab.compiler.check.catalog import Catalog
from prototab.compiler.check.entries import Entries
from prototab.compiler.check.examples import check_examples
from prototab.compiler.check.helpers import HelperFile
from prototab.compiler.check.inputs import check_input, input_type
from prototab.compiler.check.known_formats import hex_fields_of
from prototab.compiler.check.library import Library
from prototab.compiler.check.params import check_params
from prototab.compiler.check.scope import Scope, Unavailable
from prototab.compiler.check.tables import check_layout
from prototab.compiler.check.traces import check_trace
from prototab.compiler.model.project import Helpers, Project
from prototab.compiler.model.tools import Tool
from prototab.compiler.spec import shapes
from prototab.compiler.spec.nodes import Scalar
from prototab.compiler.spec.reading import Specs, reads_defaults
from prototab.schemas.config import Config
from prototab.schemas.diagnostics import Faults, UserError, fault
from prototab.schemas.files import read_text
from prototab.schemas.names import identifier
from prototab.schemas.schema import Schema

_CONVERTER_KEYS = (
    "inside",
    "reader",
    "framing",
    "files",
    "marks",
    "growing",
    "by_folder",
    "params",
    "examples",
    "let",
    "tables",
    "trace",
    "json",
)
_TOOL_KEYS = ("formerly", "input", "meta", *_CONVERTER_KEYS)
_UNSET_HINT = (
    "an unset field is null: to read it as its default, write `unset: default` in the spec"
    ' that reads it, or `unset = "default"` in the settings'
)


def check_project(config: Config, schema: Schema, specs: Specs, faults: Faults) -> Project:
    """Adds what is wrong to `faults`. The result is whole only if they stay empty."""
    defaults = {path for path, spec in specs.by_path.items() if reads_defaults(spec, config)}
    known = len(faults.found)
    project = _check_specs(config, schema, specs, defaults, faults)
    if (found := faults.found[known:]) and defaults != specs.by_path.keys():
        # The faults that `unset: default` would mend are those that a second check lacks.
        _check_specs(config, schema, specs, set(specs.by_path), with_defaults := Faults())
        remaining = {each.position for each in with_defaults.found}
        faults.add_hint({each for each in found if each.position not in remaining}, _UNSET_HINT)
    return project


def _check_specs(
    config: Config, schema: Schema, specs: Specs, defaults: set[str], faults: Faults
) -> Project:
    """`defaults` are the paths of the specs in which an unset field reads as its default."""
    catalog = Catalog(schema, hex_fields_of(config, schema))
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
    scopes = {
        path: replace(
            library.scope,
            packages=(packages[path],) if spec.input else of_all_tools,
            reads_defaults=path in defaults,
        )
        for path, spec in specs.by_path.items()
    }
    for path, spec in specs.by_path.items():
        library.add(spec, scopes[path])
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
                tools.append(_check_tool(library, scopes[path], spec, keys[0]))
    _check_names(faults, list(specs.by_path.values()))
    tools.sort(key=lambda tool: tool.name)
    return Project(config, schema, tuple(tools), helpers, warnings=faults.warnings)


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


def _check_tool(library: Library, scope: Scope, spec: shapes.Spec, first_key: Scalar) -> Tool:
    scope = scope.with_names({"msg": Unavailable()})
    faults, position = scope.faults, (spec.tool or first_key).position
    input_ = trace = None
    if spec.written("input"):
        with faults.collect():
            input_ = check_input(library, spec, scope.packages[0])
            scope = scope.with_names({"msg": input_.variable})
        if not (_shown(spec) or spec.trace):
            hint = "all its tables are hidden" if spec.tables else ""
            faults.extend(spec.missing(position, "a tool needs `tables` or a `trace`", hint))
    elif spec.written(*_CONVERTER_KEYS) or not spec.meta:
        faults.extend(
            spec.missing(position, "a tool needs an `input`", "name the message it reads")
        )
    params, names = check_params(scope, spec)
    scope = scope.with_names(names)
    check_examples(faults, spec, params)
    own = Entries(library, scope, spec)
    if spec.trace:
        with faults.collect():
            trace = check_trace(own.scope, spec.trace)
    entries = own.checked()
    hidden = [s.source(*shapes.Table.model_fields) for s in spec.tables.values() if s.hidden]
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
        bindings=tuple(own.bindings),
        entries=entries,
        json=json,
        trace=trace,
        meta={str(key): value for key, value in spec.meta.items()},
        source="".join([spec.source("let"), *hidden]),
        reads_defaults=scope.reads_defaults,
        params=params,
    )


def _shown(spec: shapes.Spec) -> list[shapes.Table]:
    return [table for table in spec.tables.values() if not table.hidden]


def _json_form(faults: Faults, spec: shapes.Spec) -> Literal["list", "table", "trace"]:
    for key in spec.written("json"):
        one_table = len(_shown(spec)) == 1 and not _shown(spec)[0].tables
        if spec.json_form == "table" and not one_table:
            faults.extend(spec.missing(key.position, "`json: table` needs exactly one table"))
        if spec.json_form == "trace" and not spec.trace:
            faults.extend(spec.missing(key.position, "`json: trace` needs a `trace`"))
    return spec.json_form or ("trace" if spec.trace and not _shown(spec) else "list")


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
