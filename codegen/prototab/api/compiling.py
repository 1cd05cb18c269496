"""Compiles a spec into a package that lies in one zip file, and that leans on prototab's own code."""

import importlib.util
import io
import marshal
import zipfile
from collections.abc import Sequence
from pathlib import Path

from google.protobuf.descriptor import Descriptor

from prototab.compiler.check.tools import check_project
from prototab.compiler.model.project import Project
from prototab.compiler.spec.reading import parse_specs
from prototab.project.modules.messages import emit_modules
from prototab.project.package.tools import emit_package
from prototab.runtime.descriptors import known_fields
from prototab.schemas.config import NEWEST_FORMAT, Config
from prototab.schemas.diagnostics import Faults
from prototab.schemas.messages import Schemas
from prototab.schemas.names import stock_module
from prototab.schemas.schema import WELL_KNOWN, ProtoFile, Schema


def checked(
    schemas: Schemas,
    message: Descriptor,
    package: str,
    path: str,
    spec: str,
    hex_fields: Sequence[str] = (),
) -> Project:
    hex_fields = (*schemas.found.hex_fields, *hex_fields)
    config = Config(
        Path(),
        package,
        format=NEWEST_FORMAT,
        hex_fields=hex_fields,
        pool="private",
        runtime="import",
    )
    faults = Faults()
    specs = parse_specs({path: spec}, faults)
    with faults.collect():
        project = check_project(config, _schema(schemas, message, package), specs, faults)
    faults.raise_any()
    return project


def zipped_package(
    schemas: Schemas, message: Descriptor, package: str, spec: str, hex_fields: Sequence[str]
) -> bytes:
    project = checked(
        schemas, message, package, f"<the spec of {message.full_name}>", spec, hex_fields
    )
    files = emit_modules(project.config, project.schema, typed=False) | emit_package(project)
    # Extensions, and what an Any holds, are known only once their files are loaded.
    files["__init__.py"] += "".join(f"import {file.module}\n" for file in project.schema.files)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            code = compile(text, f"{package}/{name}", "exec", dont_inherit=True)
            header = importlib.util.MAGIC_NUMBER + bytes(12)
            archive.writestr(f"{package}/{name}c", header + marshal.dumps(code))
    return buffer.getvalue()


def _schema(schemas: Schemas, message: Descriptor, package: str) -> Schema:
    """The files that the message needs. Their modules are numbered, as their names may be odd."""
    needed = _needed_files(message)
    files = []
    for number, file in enumerate(schemas.found.files):
        if needed is None or file.name in needed:
            stock = stock_module(file.name) if file.name in WELL_KNOWN else None
            files.append(ProtoFile(file, f"{package}.protos.file{number}_pb2", False, stock))
    return Schema(tuple(files))


def _needed_files(root: Descriptor) -> set[str] | None:
    """None for all, as an Any may hold any message."""
    files, seen = [root.file], {root}
    for message in (pending := [root]):
        if message.full_name == "google.protobuf.Any":
            return None
        for field in known_fields(message):
            files.append(field.file)
            if field.message_type and field.message_type not in seen:
                seen.add(field.message_type)
                pending.append(field.message_type)
    names: set[str] = set()
    for file in files:
        if file.name not in names:
            names.add(file.name)
            files += file.dependencies
    return names
