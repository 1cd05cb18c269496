"""Seeded random specs that are well typed, and inputs for them."""
