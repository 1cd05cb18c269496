"""Shared tools for the tests."""
