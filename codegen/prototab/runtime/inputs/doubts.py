"""Says why the best reading of an input cannot be taken, and what to do about it."""

from collections.abc import Sequence

from . import file_kinds
from .audit import NOTHING_BETTER
from .content import CHUNK
from .decoding import head_text
from .forms import NoKnownField
from .layers import Layers, starts_like_text
from .rule import Question
from .scoring import Reading

_BEYOND_CHANCE = 3
"""So many sound records come from no wrong framing."""
SAY_WHICH = "say which with --framing or framing="


def doubt_of(question: Question, rivals: Sequence[Reading], head: bytes, size: int) -> str:
    """Empty if the best reading can be taken, though perhaps only to name its bad records."""
    best, layers = rivals[0], rivals[0].sample.layers
    others = list(dict.fromkeys(str(reading.sample.layers) for reading in rivals))
    if (best.fault or best.unknown or not best.fields) and best.sound < _BEYOND_CHANCE:
        is_unread = best.fault or best.bad
        if cause := file_kinds.what_else(head) if is_unread else file_kinds.other_format(head[:16]):
            return cause
    unknown = f"the input is no valid {best.message.full_name}: {NOTHING_BETTER}"
    if layers.is_text and layers.framing == "single":
        return "" if best.fields or head_text(head) or starts_like_text(head) else unknown
    if not (best.fault or best.fields) and best.sample.records and best.bad:
        first = best.sample.records[0]
        # Its known fields may come after one that is longer than any sample.
        return (
            ""
            if first.length > len(first.payload) >= CHUNK // 2
            else str(NoKnownField(best.message))
        )
    if question.framing:
        return ""
    if len(others) > 1 and not head.strip(b"\0"):
        return f"the input, all zeros, may be framed as {' or '.join(others)}; {SAY_WHICH}"
    if len(others) > 1 and not best.fault:
        return f"the input may be read as {' or as '.join(others)}; {SAY_WHICH}"
    if best.fault and not _is_sure(best, size):
        if not best.fields and best.sample.fault:
            return unknown
        where = "" if layers.framing == "single" else f"in record {best.first_bad:,}, "
        return f"{where}{best.fault}{advice(layers, None, bool(best.fields))}{file_kinds.about_line_feeds(head)}"
    return ""


def _is_sure(reading: Reading, size: int) -> bool:
    """Whether the records around the damage can be trusted, as skipping it would take them."""
    if reading.sample.empty >= reading.sound:
        return False
    return reading.sound >= _BEYOND_CHANCE or (
        bool(reading.sound) and not reading.unknown and reading.lost < 0.75 * size
    )


def advice(layers: Layers, named: str | None, is_likely: bool) -> str:
    """What to add to the cause if a record cannot be read."""
    if named:
        return f" (read as {named}, as --framing or framing says)"
    if layers.framing == "single" and is_likely:
        return ""
    return f" (read as {layers}; if it is framed in another way, say so with --framing)"
