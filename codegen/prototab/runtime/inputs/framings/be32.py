"""Each record after its length in 4 bytes, big-endian."""

from functools import partial
from struct import Struct

from ._lengths import after_fixed_lengths

split = partial(after_fixed_lengths, Struct(">I"))
