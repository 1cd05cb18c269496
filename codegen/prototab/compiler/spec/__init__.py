"""Reads specs: YAML with positions, and the shape that it must have.

pydantic is slow to import, so only a project with specs loads `prototab.spec.reading`.
"""

from pathlib import PurePosixPath

from prototab.schemas.config import Config
from prototab.schemas.files import walk


def spec_paths(config: Config) -> list[str]:
    """The project's specs, relative to its root."""
    found = walk(config.root / config.specs, skip=[config.root / config.output])
    return [
        str(PurePosixPath(config.specs, name))
        for name in found
        if name.lower().endswith((".yaml", ".yml"))
    ]


def json_schema() -> dict[str, object]:
    """The JSON Schema of a spec, for editors."""
    from prototab.compiler.spec.shapes import Spec

    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Spec.model_json_schema()}
