"""Runs protoc, and reads descriptors from packages."""
