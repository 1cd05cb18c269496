"""Each record on a line, in base64."""

from ..decoding import from_base64
from ._lines import on_lines

SPLITTER = on_lines("base64", from_base64, 4 / 3)
