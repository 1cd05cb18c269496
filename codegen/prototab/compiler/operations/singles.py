"""Floats of 32 bits: the digits that they show, and the literals that stand beside them."""

import struct
from collections.abc import Sequence

from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import NONE, Constant, Expression, Ruling
from prototab.compiler.operations.declaring import operation
from prototab.runtime.values.float32 import shortened


def is_single(type_: t.Type) -> bool:
    return isinstance(type_, t.FloatType) and type_.single


@operation("")
def shorten(value: Expression) -> Ruling:
    """The number with the fewest digits that is the same 32-bit float."""
    return t.FLOAT if is_single(value.type) else value


def rounded(literal: Expression) -> Expression:
    """A number that is written out, as a 32-bit field would hold it."""
    if isinstance(literal, Constant) and type(literal.value) in (int, float):
        try:
            return Constant(t.FLOAT32, struct.unpack("<f", struct.pack("<f", literal.value))[0])
        except (OverflowError, struct.error):
            pass
    return literal


def alike(*values: Expression) -> Sequence[Expression]:
    """So that `coalesce(m.score, 0)` still has 32 bits, if its literals lose nothing by that."""
    if not any(is_single(value.type) for value in values):
        return values
    made = list(map(rounded, values))
    for old, new in zip(values, made, strict=True):
        if not (is_single(new.type) or new == NONE):
            return values
        if isinstance(old, Constant) and isinstance(new, Constant) and type(new.value) is float:
            if old.value not in (new.value, shortened(new.value)):
                return values
    return made
