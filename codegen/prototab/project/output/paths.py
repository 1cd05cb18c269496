"""Where generated files are. Their names start at the output folder; a plugin's may leave it."""

import os
from pathlib import Path

from prototab.schemas.config import Config


def folder(config: Config) -> Path:
    return locate(config, ".")


def locate(config: Config, name: str) -> Path:
    return Path(os.path.normpath(os.path.join(config.root, config.output, name)))


def shown(config: Config, name: str) -> str:
    """A file's path as the user would write it."""
    return Path(os.path.normpath(os.path.join(config.output, name))).as_posix()


def read(config: Config, name: str) -> bytes | None:
    try:
        return locate(config, name).read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
