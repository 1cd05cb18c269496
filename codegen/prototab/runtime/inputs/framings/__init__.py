"""Cuts an input into its records. A framing is a name below, and a module of that name."""

import importlib
from functools import cache
from typing import Literal, get_args

from ..content import Content, CutShort
from ..parts import LostPlace, Parts, Splitter, Style

Framing = Literal[
    "varint",
    "be32",
    "le32",
    "be16",
    "grpc",
    "confluent",
    "tfrecord",
    "base64",
    "hex",
    "single",
]
FRAMINGS: tuple[Framing, ...] = get_args(Framing)


@cache
def splitter(framing: str) -> Splitter:
    found: Splitter = importlib.import_module(f".{framing}", __name__).SPLITTER
    return found


def split(framing: str, content: Content, style: Style) -> Parts:
    """Neighbouring records, and in the place of one that cannot be had, the reason."""
    try:
        yield from splitter(framing).split(content, style)
    except LostPlace as error:
        yield error
    except CutShort as error:
        yield LostPlace(str(error))
