"""The files that make the output an installable distribution."""

import re
from pathlib import PurePosixPath

from prototab import __version__
from prototab.compiler.backends.templates import render
from prototab.compiler.model.project import Project
from prototab.compiler.resources import TEMPLATES
from prototab.project.modules.messages import outside_paths
from prototab.project.package.tools import converts_tables
from prototab.project.settings.host import find_host
from prototab.schemas.config import Config
from prototab.schemas.diagnostics import Diagnostic
from prototab.schemas.files import read_text
from prototab.schemas.names import proto_module
from prototab.schemas.schema import Schema

_SPEC_SCHEMA = "spec.schema.json"
_EXTRAS = {
    "arrow": ["pyarrow>=15"],
    "charts": ["plotly>=5.23"],
    "dask": ["distributed>=2024.6", "pyarrow>=15"],
    "gcs": ["gcsfs>=2024.6"],
    "lz4": ["lz4>=4.3"],
    "pandas": ["pandas>=2.1.2"],
    "s3": ["s3fs>=2024.6"],
    "snappy": ["cramjam>=2.7"],
    "sql": ["duckdb>=1.2", "pyarrow>=15"],
    "zstd": ["backports.zstd>=1; python_version < '3.14'"],
}


def emit_distribution(project: Project) -> dict[str, str]:
    """Paths are relative to the output folder."""
    config = project.config
    files = {f"{config.package_path}/py.typed": ""}
    if project.tools:
        # A stored copy, because the text that pydantic gives varies with its version.
        files[spec_schema_path(config)] = (TEMPLATES / _SPEC_SCHEMA).read_text("utf-8")
    return files | _metadata_files(project) if config.has_distribution else files


def spec_schema_path(config: Config) -> str:
    return _SPEC_SCHEMA if config.has_distribution else f"{config.package_path}/{_SPEC_SCHEMA}"


def requirements(project: Project) -> list[str]:
    """A distribution that `dependencies` names has the bounds that are given there."""
    schema, own = project.schema, project.config.dependencies
    needed = {"protobuf>={}.{}".format(*schema.protobuf_floor)}
    if project.config.runtime == "import":
        needed.add(f"prototab>={__version__},<{_next_series()}")
    elif converts_tables(project):
        # Before 1.6, google-crc32c finds its C code only where setuptools is installed.
        needed |= {"google-crc32c>=1.6", "orjson>=3.9"}
    if _has_services(schema):
        needed.add("grpcio>=1.49")
    imported = {file.requirement for file in schema.files if file.requirement}
    needed |= {each for each in imported if _name(each) not in map(_name, own)}
    return [*sorted(needed), *own]


def _next_series() -> str:
    """What generated code calls in the support code changes only with the minor version."""
    major, minor = __version__.split(".")[:2]
    return f"{major}.{int(minor) + 1}"


def host_shortfalls(project: Project) -> list[Diagnostic]:
    """Where the distribution that holds the package asks for less than the package needs."""
    host = find_host(project.config)
    return list(host.shortfalls(requirements(project))) if host else []


def _name(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


def _metadata_files(project: Project) -> dict[str, str]:
    config, schema = project.config, project.schema
    tools = _readme_entries(project)
    named = (file for file in schema.files if file.named)
    first = min(named, key=lambda file: (not file.owned, file.descriptor.name))
    example = (
        proto_module(config.package, first.descriptor.name) if first.installed else first.module
    )
    folder, _, module = example.rpartition(".")
    folders, loose = outside_paths(config, schema)
    loose = [f"{name}{end}" for name in loose for end in (".py", ".pyi", "_grpc.py", "_grpc.pyi")]
    stubs = ["types-grpcio", "types-protobuf"] if _has_services(schema) else ["types-protobuf"]
    licenses = _license_files(config)
    context = {
        "config": config,
        "description": config.description
        or f"Typed protobuf messages{' and table converters' if tools else ''}.",
        "authors": [
            {key: value for key, value in vars(author).items() if value}
            for author in config.authors
        ],
        "license_files": list(licenses),
        "requirements": requirements(project),
        "has_command": converts_tables(project),
        "extras": (_EXTRAS if converts_tables(project) else {}) | {"types": stubs},
        "generator": __version__,
        "tools": tools,
        "shipped": [config.package_path, *folders, *loose],
        "example_folder": folder,
        "example_module": module,
    }
    return {
        "pyproject.toml": render("distribution/pyproject.toml.jinja", **context),
        "README.md": render("distribution/README.md.jinja", **context),
        **{f"{folder}/py.typed": "" for folder in folders},
        **{path: read_text(config.root / source) for path, source in licenses.items()},
    }


def _license_files(config: Config) -> dict[str, str]:
    """Each one's source, by its path in the output. One whose name is taken gets a folder."""
    taken = {"pyproject.toml", "readme.md", "changelog.md", _SPEC_SCHEMA}
    taken.add(config.package.partition(".")[0].casefold())
    placed = {}
    for number, source in enumerate(dict.fromkeys(config.license_files), 1):
        name = PurePosixPath(source).name
        placed[f"license-{number}/{name}" if name.casefold() in taken else name] = source
        taken.add(name.casefold())
    return placed


def _readme_entries(project: Project) -> list[dict[str, object]]:
    return [
        {
            "name": tool.name,
            "module": tool.module,
            "summary": tool.doc.partition("\n\n")[0],
            "tables": [table.name for table in tool.tables],
        }
        for tool in project.tools
        if tool.input
    ]


def _has_services(schema: Schema) -> bool:
    return any(file.owned and file.descriptor.service for file in schema.files)
