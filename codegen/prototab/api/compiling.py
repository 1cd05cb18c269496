"""Compiles one tool into the code of a package that leans on prototab's own support code."""

import marshal
import os
import re
from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path

from prototab.api.cache import Sources
from prototab.api.packages import name_for
from prototab.compiler.model.project import Project
from prototab.compiler.spec import spec_paths
from prototab.compiler.spec.reading import Specs, parse_specs
from prototab.project.modules.messages import emit_modules
from prototab.project.package.tools import emit_package
from prototab.project.pipeline import checked_project
from prototab.project.settings import load_config
from prototab.project.templates import emit_project_templates
from prototab.schemas.config import Config
from prototab.schemas.diagnostics import Diagnostic, Faults, NoSuchTool, fault, suggest
from prototab.schemas.files import read_text
from prototab.schemas.messages import Schemas
from prototab.schemas.names import stock_module
from prototab.schemas.protos.load import load_schema
from prototab.schemas.reach import files_behind, messages_below
from prototab.schemas.schema import WELL_KNOWN, ProtoFile, Schema

Compiled = tuple[str, dict[str, bytes], str, list[tuple[object, ...]]]
"""What `packages.installed` takes, and then the warnings."""


def checked(
    schemas: Schemas, path: str, spec: str, hex_fields: Sequence[str] = (), root: str | None = None
) -> Project:
    """A spec with no project. If `root` names its message, files that this cannot hold are left out."""
    hex_fields = (*schemas.hex_fields, *hex_fields)
    config = Config(Path(), "tables", pool="private", runtime="import")
    config = replace(config, hex_fields=hex_fields, base64_fields=tuple(schemas.base64_fields))
    faults = Faults()
    specs = parse_specs({path: spec}, faults)
    project = checked_project(config, lambda: _schema(schemas, root), specs, faults)
    if not project.tools or not project.tools[0].input:
        raise fault(None, f"{path} has no tool to run", "a spec needs `tool`, `input` and `tables`")
    return project


def of_project(
    root: Path, spec: str | None, tool: str | None, hex_fields: Sequence[str]
) -> tuple[Compiled, Sources]:
    """The tool of that name, or that of a spec which need not be among the project's."""
    config = load_config(root)
    # A helper may take the classes of an installed schema, which only the default pool shares.
    pool = config.pool if config.helpers else "private"
    config = replace(
        config, runtime="import", pool=pool, hex_fields=(*config.hex_fields, *hex_fields)
    )
    own = spec and Path(os.path.relpath(os.path.realpath(spec), config.root)).as_posix()
    paths = dict.fromkeys([*spec_paths(config), *filter(None, [own])])
    texts = {path: read_text(config.root / path) for path in paths}
    every = parse_specs(texts, Faults())
    own = own or _spec_of(every, tool)
    # A fault in another tool is no reason not to run this one.
    shared = [path for path, each in every.by_path.items() if each.layouts or each.functions]
    if own in every.by_path and not _uses_templates(config):
        texts = {path: texts[path] for path in [*shared, own]}
    faults = Faults()
    project = checked_project(
        config, lambda: load_schema(config), parse_specs(texts, faults), faults
    )
    extra = emit_project_templates(project, ()) if _uses_templates(config) else {}
    project = replace(project, tools=tuple(t for t in project.tools if t.spec == own and t.input))
    if not project.tools:
        raise fault(None, f"{own} has no tool to run", "a spec needs `tool`, `input` and `tables`")
    files = ["pyproject.toml", *paths, *filter(None, [config.helpers]), *project.schema.read]
    folders = [*(config.protos or Config.protos), config.specs, *filter(None, [config.templates])]
    sources = Sources(*([str(config.root / name) for name in names] for names in (files, folders)))
    return compiled(project, extra), sources


def compiled(project: Project, templated: dict[str, bytes] = {}) -> Compiled:  # noqa: B006
    config = replace(project.config, templates=None)
    files = emit_modules(config, project.schema, typed=False)
    files |= emit_package(replace(project, config=config))
    sources = {f"{config.package_path}/{path}": text.encode() for path, text in files.items()}
    modules = {}
    for path, source in (sources | templated).items():
        if path.endswith(".py"):
            shown = (
                str(config.root / str(config.helpers)) if path.endswith("/_helpers.py") else path
            )
            name = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            modules[name] = marshal.dumps(compile(source, shown, "exec", dont_inherit=True))
    return config.package, modules, name_for(modules), list(map(astuple, project.warnings))


def _spec_of(specs: Specs, tool: str | None) -> str:
    """Empty if the tool may be in a file that cannot be read, so that its fault is shown."""
    names = {
        str(name): path
        for path, spec in specs.by_path.items()
        if spec.input
        for name in filter(None, (spec.tool, *spec.formerly))
    }
    if tool not in names and not specs.unreadable:
        hint = suggest(str(tool), names) or "`prototab list` shows those that need no project"
        raise NoSuchTool(Diagnostic(None, f"this project has no tool `{tool}`", hint))
    return names.get(str(tool), "")


def _uses_templates(config: Config) -> bool:
    """Whether the helpers name a module that the project's templates give."""
    folder, helpers = (config.root / (name or "") for name in (config.templates, config.helpers))
    if not (config.templates and folder.is_dir() and helpers.is_file()):
        return False
    words = set(re.findall(r"\w+", read_text(helpers)))
    return any(name.partition(".")[0] in words for name in os.listdir(folder))


def _schema(schemas: Schemas, root: str | None) -> Schema:
    """The modules are numbered, as the files' names may be odd."""
    below = messages_below(schemas.message(root)) if root else []
    # An Any may hold any message.
    is_open = not below or any(each.full_name == "google.protobuf.Any" for each in below)
    needed = {file.name for file in files_behind(below[0].file)} if not is_open else None
    files = []
    for number, file in enumerate(schemas.files):
        if needed is None or file.name in needed:
            stock = stock_module(file.name) if file.name in WELL_KNOWN else None
            files.append(ProtoFile(file, f"tables.protos.file{number}_pb2", False, stock))
    return Schema(tuple(files))
