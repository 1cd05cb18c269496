"""Cuts an input into its records. A framing is a name below, and a module of that name."""

import importlib
from collections.abc import Iterator
from typing import Literal, get_args

from ..content import Content, CutShort
from ..parts import BadRecord, LostPlace

Framing = Literal["varint", "be32", "le32", "grpc", "confluent", "tfrecord", "base64", "single"]
FRAMINGS: tuple[Framing, ...] = get_args(Framing)


def split(framing: str, content: Content) -> Iterator[list[bytes] | BadRecord]:
    """Neighbouring records, and in the place of one that cannot be had, the reason."""
    try:
        yield from importlib.import_module(f".{framing}", __name__).split(content)
    except LostPlace as error:
        yield error
    except CutShort as error:
        yield LostPlace(str(error))
