"""The files that make the output an installable distribution."""

from pathlib import PurePosixPath

from prototab import __version__
from prototab.emit.templates import render
from prototab.model.names import proto_module
from prototab.model.schema import Schema
from prototab.model.tools import Project, Tool
from prototab.resources import TEMPLATES

SPEC_SCHEMA = "spec.schema.json"
_EXTRAS = {
    "arrow": ["pyarrow>=14"],
    "charts": ["plotly>=5.23"],
    "pandas": ["pandas>=2"],
}


def emit_distribution(project: Project) -> dict[str, str]:
    """Paths are relative to the output folder."""
    config, schema = project.config, project.schema
    tools = [_readme_entry(tool) for tool in project.tools if tool.input]
    example = min(file.descriptor.name for file in schema.files if file.owned or file.vendored)
    folder, _, module = proto_module(config.package, example).rpartition(".")
    stubs = ["types-grpcio", "types-protobuf"] if _has_services(schema) else ["types-protobuf"]
    context = {
        "config": config,
        "description": config.description
        or f"Typed protobuf messages{' and table converters' if tools else ''}.",
        "authors": [
            {key: value for key, value in vars(author).items() if value}
            for author in config.authors
        ],
        "license_files": [PurePosixPath(name).name for name in config.license_files],
        "requirements": [*_requirements(schema), *config.dependencies],
        "extras": _EXTRAS | {"types": stubs},
        "generator": __version__,
        "tools": tools,
        "example_folder": folder,
        "example_module": module,
    }
    files = {
        "pyproject.toml": render("distribution/pyproject.toml.jinja", **context),
        "README.md": render("distribution/README.md.jinja", **context),
        f"{config.package}/py.typed": "",
    }
    if project.tools:
        # A stored copy, because the text that pydantic gives varies with its version.
        files[SPEC_SCHEMA] = (TEMPLATES / SPEC_SCHEMA).read_text("utf-8")
    return files


def _readme_entry(tool: Tool) -> dict[str, object]:
    return {
        "name": tool.name,
        "module": tool.module,
        "summary": tool.doc.partition("\n\n")[0],
        "tables": [table.name for table in tool.tables],
    }


def _has_services(schema: Schema) -> bool:
    return any(file.owned and file.descriptor.service for file in schema.files)


def _requirements(schema: Schema) -> list[str]:
    needed = {"orjson>=3.9", "protobuf>={}.{}".format(*schema.protobuf_floor)}
    needed |= {file.requirement for file in schema.files if file.requirement}
    return sorted(needed | ({"grpcio>=1.49"} if _has_services(schema) else set()))
