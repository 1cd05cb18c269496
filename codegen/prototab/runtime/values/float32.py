"""32-bit floats, which protobuf hands over widened."""

import struct

_FORMAT = struct.Struct("f")


def shortened(value: float) -> float:
    """The number with the fewest digits that is the same 32-bit float: 0.95 for 0.94999998."""
    for digits in ".6g", ".7g", ".8g":
        short = float(format(value, digits))
        try:
            if _FORMAT.unpack(_FORMAT.pack(short))[0] == value:
                return short
        except OverflowError:
            continue
    return float(format(value, ".9g"))
