"""What the projects of the known formats say about their schemas, for any project that uses one."""

import tomllib
from functools import cache

from prototab.compiler.resources import FORMATS
from prototab.schemas.config import Config
from prototab.schemas.protos.hex_fields import names_of_bytes
from prototab.schemas.schema import Schema


def hex_fields_of(config: Config, schema: Schema) -> tuple[str, ...]:
    """The project's own, and the known ones that its schema has and its settings leave open."""
    packages = tuple(f"{file.descriptor.package}." for file in schema.files)
    known = [name for name in _known_hex_fields() if name.startswith(packages)]
    present = set(names_of_bytes(schema)) if known else set()
    said = {*config.hex_fields, *config.base64_fields}
    added = (n for n in known if n in present and said.isdisjoint((n, n.rpartition(".")[2])))
    return (*config.hex_fields, *added)


@cache
def _known_hex_fields() -> list[str]:
    files = sorted(FORMATS.glob("*/pyproject.toml"))
    settings = (tomllib.loads(file.read_text("utf-8"))["tool"]["prototab"] for file in files)
    return [name for each in settings for name in each.get("hex_fields", ())]
