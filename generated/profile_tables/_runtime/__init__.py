"""Support code, copied into each generated package as `_runtime`. It is private."""
