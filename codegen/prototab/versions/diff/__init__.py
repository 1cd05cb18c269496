"""Compares two contracts, and gives a list of changes."""
