"""From a project's sources to its output, in memory."""

import os
import posixpath
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from prototab.compiler.model.project import Project
from prototab.compiler.spec import spec_paths
from prototab.project.modules.messages import emit_modules
from prototab.project.modules.plugin_imports import with_working_imports
from prototab.project.package.distribution import emit_distribution
from prototab.project.package.support import emit_support
from prototab.project.package.tools import converts_tables, emit_package
from prototab.project.templates import emit_project_templates
from prototab.schemas.config import CONTRACT, Config
from prototab.schemas.diagnostics import Faults, fault
from prototab.schemas.protos.hex_fields import check_hex_fields
from prototab.schemas.protos.load import load_schema
from prototab.schemas.protos.plugins import run_plugins
from prototab.schemas.schema import Schema

if TYPE_CHECKING:
    from prototab.compiler.spec.reading import Specs


def load_project(config: Config) -> Project:
    """Reads and checks all sources. Raises UserError with their faults."""
    if spec_paths(config) or config.helpers:
        # It brings pydantic, which is slow to import.
        from prototab.compiler.spec.reading import read_specs

        faults = Faults()
        specs = read_specs(config, faults)
        project = checked_project(config, lambda: load_schema(config), specs, faults)
    else:
        project = Project(config, load_schema(config))
    check_hex_fields(config, project.schema)
    return project


def checked_project(
    config: Config, schema: Callable[[], Schema], specs: "Specs", faults: Faults
) -> Project:
    """Raises UserError with the faults so far, and those of the schema and the specs."""
    from prototab.compiler.check.tools import check_project

    # The compiler follows calls, and a spec may chain many functions.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))
    with faults.collect():
        project = check_project(config, schema(), specs, faults)
    faults.raise_any()
    return project


def emit_files(project: Project) -> dict[str, bytes]:
    """The distribution without its contract and changelog, by their paths in the output folder."""
    config = project.config
    package = emit_modules(config, project.schema) | emit_package(project)
    package |= emit_support(config, converts_tables(project))
    files = emit_distribution(project)
    for path, text in package.items():
        files[posixpath.normpath(f"{config.package_path}/{path}")] = text
    templated = emit_project_templates(project, [*files, f"{config.package_path}/{CONTRACT}"])
    return {path: text.encode() for path, text in files.items()} | templated


def typescript_files(project: Project) -> dict[str, bytes]:
    """By their paths from the output folder."""
    config = project.config
    if config.typescript is None:
        return {}
    from prototab.project.package.typescript import emit_typescript

    path = os.path.relpath(config.root / config.typescript, config.root / config.output)
    return {Path(path).as_posix(): emit_typescript(project).encode()}


def with_plugins(project: Project, own: Mapping[str, bytes]) -> dict[str, bytes]:
    """The distribution and the plugins' files, by their paths from the output folder."""
    config, files = project.config, dict(own)
    for plugin, made in with_working_imports(config, project.schema, run_plugins(config)).items():
        out = os.path.relpath(config.root / plugin.out, config.root / config.output)
        for name, data in made.items():
            if files.setdefault(Path(out, name).as_posix(), data) != data:
                raise fault(
                    config.position(f"plugins.{plugin.name}.out"),
                    f"the plugin `{plugin.name}` writes {name}, which other output also needs",
                    "give it an `out` folder of its own",
                )
    return files
