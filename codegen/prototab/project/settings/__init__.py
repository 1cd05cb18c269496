"""Reads `[tool.prototab]` from a project's pyproject.toml."""

from dataclasses import replace
from pathlib import Path

from prototab.project.settings.folders import check_folders
from prototab.project.settings.host import find_host
from prototab.project.settings.keys import read_settings
from prototab.project.settings.toml import FILE, find_table, parse, read_table
from prototab.schemas.config import Config
from prototab.schemas.diagnostics import UserError
from prototab.schemas.files import read_text

__all__ = ["find_config", "is_project", "load_config", "usable_config"]


def load_config(root: Path) -> Config:
    """The configuration of the project in `root`. Raises UserError with all its faults."""
    table, positions = read_table(root)
    config = read_settings(root.resolve(), table, positions)
    check_folders(config)
    host = find_host(config)
    return replace(config, version=host.version) if host and host.version else config


def is_project(root: Path) -> bool:
    text = read_text(root / FILE) if (root / FILE).is_file() else ""
    return "prototab" in text and find_table(parse(text)) is not None


def find_config(root: Path) -> Config | None:
    """For commands that also work outside a project."""
    return load_config(root) if is_project(root) else None


def usable_config(root: Path) -> Config | None:
    """For commands that were told what to read, and only take hints from the project around them."""
    try:
        return find_config(root)
    except (UserError, OSError):
        return None
