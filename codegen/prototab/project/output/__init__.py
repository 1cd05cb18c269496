"""Compares generated files with the disk, and brings the disk up to date."""

from prototab.project.output.comparing import Changes, compare
from prototab.project.output.paths import shown
from prototab.project.output.writing import apply, locked

__all__ = ["Changes", "apply", "compare", "locked", "shown"]
