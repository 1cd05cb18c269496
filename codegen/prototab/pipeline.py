"""From a project's sources to its output, in memory."""

import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from prototab.contract import stored
from prototab.contract.project import project_contract
from prototab.contract.records import changelog_entries
from prototab.diagnostics import Faults, fault
from prototab.emit.changes import changelog
from prototab.emit.distribution import emit_distribution
from prototab.emit.modules import emit_modules
from prototab.emit.package import converts_tables, emit_package
from prototab.emit.project_templates import emit_project_templates
from prototab.emit.support import emit_support, support_paths
from prototab.files import decode, with_lf
from prototab.model.config import Config
from prototab.model.contract import Contract
from prototab.model.project import Project
from prototab.schema.hex_fields import check_hex_fields
from prototab.schema.load import load_schema
from prototab.schema.plugins import run_plugins
from prototab.spec import spec_paths


def load_project(config: Config) -> Project:
    """Reads and checks all sources. Raises UserError with their faults."""
    project = _check_sources(config)
    check_hex_fields(config, project.schema)
    return replace(project, changelog=changelog_entries(config.root))


def _check_sources(config: Config) -> Project:
    if not (spec_paths(config) or config.helpers):
        return Project(config, load_schema(config))
    # These bring pydantic, which is slow to import.
    from prototab.check.tools import check_project
    from prototab.spec.reading import read_specs

    # The compiler follows calls, and a spec may chain many functions.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))
    faults = Faults()
    specs = read_specs(config, faults)
    with faults.collect():
        project = check_project(config, load_schema(config), specs, faults)
    faults.raise_any()
    return project


def generate(project: Project) -> dict[str, bytes]:
    """The files of the distribution, by their paths in the output folder."""
    files = _emit_code(project)
    promised = stored.dump(_contract(project, files))
    files[f"{project.config.package_path}/{stored.FILE_NAME}"] = promised
    if project.changelog and project.config.has_distribution:
        files["CHANGELOG.md"] = changelog(project.changelog).encode()
    return dict(sorted(files.items()))


def contract(project: Project) -> Contract:
    return _contract(project, _emit_code(project))


def _contract(project: Project, files: Mapping[str, bytes]) -> Contract:
    # A copied template has the line ends of the checkout.
    normal = {path: with_lf(data) for path, data in files.items()}
    return project_contract(project, normal, converts_tables(project))


def _emit_code(project: Project) -> dict[str, bytes]:
    config = project.config
    package = emit_modules(config, project.schema) | emit_package(project)
    files = emit_distribution(project) | _in_package(config, package)
    taken = [*files, *_in_package(config, dict.fromkeys([stored.FILE_NAME, *support_paths()], ""))]
    templated = emit_project_templates(project, taken)
    code = [text for path, text in package.items() if path.endswith(".py")]
    code += [decode(data) for path, data in templated.items() if path.endswith(".py")]
    files |= _in_package(config, emit_support(code))
    return {path: text.encode() for path, text in files.items()} | templated


def _in_package(config: Config, files: Mapping[str, str]) -> dict[str, str]:
    return {f"{config.package_path}/{path}": text for path, text in files.items()}


def generate_all(project: Project) -> dict[str, bytes]:
    """The distribution and the plugins' files, by their paths from the output folder."""
    config, files = project.config, generate(project)
    for plugin, made in run_plugins(config).items():
        out = os.path.relpath(config.root / plugin.out, config.root / config.output)
        for name, data in made.items():
            if files.setdefault(Path(out, name).as_posix(), data) != data:
                raise fault(
                    config.position(f"plugins.{plugin.name}.out"),
                    f"the plugin `{plugin.name}` writes {name}, which other output also needs",
                    "give it an `out` folder of its own",
                )
    return files
