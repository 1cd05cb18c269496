"""The whole input is one record."""

from ..parts import Splitter

SPLITTER = Splitter(lambda content, _: iter([[content.whole()]]), 0, frame=bytes)
