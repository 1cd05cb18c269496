"""Spread columns: one column of (key, value) pairs becomes a column for each key."""
