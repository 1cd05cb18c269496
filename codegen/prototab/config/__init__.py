"""Reads `[tool.prototab]` from a project's pyproject.toml."""

from pathlib import Path

from prototab.config.folders import check_folders
from prototab.config.settings import read_settings
from prototab.config.toml import read_table
from prototab.model.config import Config

__all__ = ["load_config"]


def load_config(root: Path) -> Config:
    """The configuration of the project in `root`. Raises UserError with all its faults."""
    table, positions = read_table(root)
    config = read_settings(root.resolve(), table, positions)
    check_folders(config)
    return config
