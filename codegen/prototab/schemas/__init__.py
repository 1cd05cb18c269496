"""Descriptors from protoc, archives and modules, and what every room above says of sources."""
