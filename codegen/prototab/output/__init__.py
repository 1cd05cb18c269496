"""Compares generated files with the disk, and brings the disk up to date."""

from prototab.output.comparing import Changes, compare, modules_on_disk
from prototab.output.places import folder, shown
from prototab.output.writing import apply, locked

__all__ = ["Changes", "apply", "compare", "folder", "locked", "modules_on_disk", "shown"]
