"""Checks specs against the schemas, and makes every decision that the output needs."""
