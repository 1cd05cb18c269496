"""The `[tool.prototab]` table of a project."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Config:
    """Settings with their defaults filled in. Paths are as written, relative to `root`."""

    root: Path
    package: str
    version: str = "0.1.0"
    protos: str = "protos"
    specs: str = "specs"
    output: str = "generated"
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    pool: Literal["default", "private"] = "default"
    helpers: str | None = None
    templates: str | None = None
