"""Each record on a line, in base64."""

from binascii import b2a_base64
from functools import partial

from ..decoding import from_base64
from ._lines import on_lines

SPLITTER = on_lines("base64", from_base64, partial(b2a_base64, newline=False), 4 / 3)
