"""Reads specs: YAML with positions, and the shape that it must have."""
