"""A project's checked sources."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from prototab.diagnostics import Diagnostic
from prototab.model.config import Config
from prototab.model.schema import Schema

# Slow to import, and of no use to a project without specs.
if TYPE_CHECKING:
    from prototab.model.tools import Tool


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
    changelog: tuple[tuple[str, str], ...] = ()
    """Each release's version and notes, oldest first."""
    warnings: tuple[Diagnostic, ...] = ()
