"""The Python API. The commands call it."""
