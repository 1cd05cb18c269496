"""The contract of a checked project."""

import hashlib
import re
from collections.abc import Mapping

from prototab.compiler.model.project import Project
from prototab.schemas.schema import without_source_info
from prototab.versions.contract.model import Contract, PackageContract, ToolContract

_VERSION_LINE = re.compile(rb"^(?:version|generator) = .*", re.MULTILINE)


def project_contract(
    project: Project, generated: Mapping[str, bytes], converts_tables: bool
) -> Contract:
    """`generated` is the distribution, before its contract and changelog are added."""
    config = project.config
    shipped = [file for file in project.schema.files if not file.installed]
    shipped.sort(key=lambda file: file.descriptor.name)
    tools: tuple[ToolContract, ...] = ()
    if project.tools:
        # Slow to import, and of no use to a project without specs.
        from prototab.versions.contract.tools import tool_contract

        tools = tuple(map(tool_contract, project.tools))
    return Contract(
        files=tuple(without_source_info(file.descriptor) for file in shipped),
        modules={file.descriptor.name: file.module for file in shipped},
        package=PackageContract(
            config.package,
            config.pool,
            _digest(generated),
            tools,
            converts_tables,
            config.hex_fields,
        ),
    )


def _digest(generated: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for path, data in sorted(generated.items()):
        content = _VERSION_LINE.sub(b"", data) if path == "pyproject.toml" else data
        digest.update(f"{path}\0{len(content)}\0".encode(errors="replace") + content)
    return digest.hexdigest()
