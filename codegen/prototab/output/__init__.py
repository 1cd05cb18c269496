"""Compares generated files with the disk, and brings the disk up to date."""

from prototab.output.comparing import Changes, compare
from prototab.output.paths import shown
from prototab.output.writing import apply, locked

__all__ = ["Changes", "apply", "compare", "locked", "shown"]
