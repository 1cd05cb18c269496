"""Reads descriptors out of other people's packages: archives, modules and installations."""
