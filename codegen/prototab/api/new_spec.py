"""Writes a message's spec into a project."""

import os
from pathlib import Path, PurePosixPath

from prototab.api.compiling import checked
from prototab.api.schema_sources import of_project
from prototab.app.atomic import write_all
from prototab.compiler.spec.reading import read_specs
from prototab.infer.shapes import ShapeName
from prototab.infer.specs import spec_text, tool_name
from prototab.project.settings import load_config
from prototab.project.starter_files import editor_hint
from prototab.schemas.config import Config
from prototab.schemas.diagnostics import Faults, fault
from prototab.schemas.messages import Schemas


def write_spec(root: Path, name: str, stream: bool, shape: ShapeName) -> tuple[Config, str, str]:
    """Gives the settings, the spec's path in the project, and the tool's name."""
    config = load_config(root)
    schemas = Schemas(*of_project(config)[:3])
    message = schemas.message(name)
    tool = tool_name(message)
    path = str(PurePosixPath(config.specs, f"{tool}.yaml"))
    if os.path.lexists(config.root / path):
        raise fault(None, f"{path} exists, and is never overwritten", "move it or delete it first")
    for other, spec in read_specs(config, Faults()).by_path.items():
        if tool in map(str.lower, filter(None, (spec.tool, *spec.formerly))):
            raise fault(None, f"{other} has a tool named `{tool}` already", "rename that one first")
    files = f"*.{tool}.pb"
    (compiled,) = checked(
        schemas, path, spec_text(schemas, message, stream, files, shape=shape)
    ).tools
    # A message of nothing but lists has no columns, and generating would warn of its table.
    names = {table.name for table in compiled.tables}
    text = editor_hint(config) + spec_text(
        schemas, message, stream, files, names.__contains__, shape
    )
    write_all([(config.root / path, text.encode())], config.root)
    return config, path, tool
