"""Finds a project's protos, and runs protoc on them."""
