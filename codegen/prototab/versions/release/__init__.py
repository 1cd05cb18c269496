"""Picks the next version, records it, and builds its archives."""
