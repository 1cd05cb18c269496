"""The list of what prototab wrote, so that nothing else is ever replaced or removed."""

import hashlib
import os
from collections.abc import Mapping

from prototab.diagnostics import Position, fault
from prototab.model.config import Config
from prototab.output import paths

NAME = ".prototab-files"
_FORMAT = "# Format 1."
_HEADER = f"{_FORMAT} The files that prototab wrote, and may replace or remove."

Manifest = dict[str, str]
"""Each file with its digest. Only files outside the output folder have one, to keep diffs small."""


def describe(files: Mapping[str, bytes]) -> Manifest:
    return {name: digest(data) if name.startswith("../") else "" for name, data in files.items()}


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def encode(manifest: Manifest) -> bytes:
    lines = [f"{name}\t{value}".rstrip("\t") for name, value in sorted(manifest.items())]
    return os.fsencode("\n".join([_HEADER, *lines, ""]))


def read(config: Config) -> Manifest:
    lines = [os.fsdecode(line) for line in (paths.read(config, NAME) or b"").splitlines()]
    if lines and lines[0].startswith("# Format ") and not lines[0].startswith(_FORMAT):
        position = Position(paths.shown(config, NAME))
        raise fault(position, "a newer prototab wrote this folder", "upgrade prototab")
    entries = (line.partition("\t") for line in lines[1:] if line)
    return {name: value for name, _, value in entries}
