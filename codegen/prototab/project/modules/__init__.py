"""The message modules of a package, with their stubs and services."""
