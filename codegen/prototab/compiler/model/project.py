"""A project's checked sources."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from prototab.schemas.config import Config
from prototab.schemas.diagnostics import Diagnostic
from prototab.schemas.schema import Schema

# Slow to import, and of no use to a project without specs.
if TYPE_CHECKING:
    from prototab.compiler.model.tools import Tool


@dataclass(frozen=True)
class Helpers:
    """The project's hand-written functions."""

    path: str
    text: str


@dataclass(frozen=True)
class Project:
    config: Config
    schema: Schema
    tools: "tuple[Tool, ...]" = ()
    """In order of name."""
    helpers: Helpers | None = None
    warnings: tuple[Diagnostic, ...] = ()
