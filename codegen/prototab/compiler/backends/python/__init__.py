"""Writes the module of a tool."""
