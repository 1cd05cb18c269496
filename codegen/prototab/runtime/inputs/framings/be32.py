"""Each record after its length in 4 bytes, big-endian."""

from ._lengths import after_fixed_lengths

SPLITTER = after_fixed_lengths(">I")
