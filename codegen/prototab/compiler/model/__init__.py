"""Frozen descriptions of a project, shared by every stage."""
