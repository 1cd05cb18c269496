"""Says why the best reading of an input cannot be taken, and what to do about it."""

from collections.abc import Sequence

from . import file_kinds
from .audit import NOTHING_BETTER
from .content import CHUNK
from .decoding import CONTROL, head_text
from .forms import NoKnownField
from .framings import splitter
from .layers import Layers
from .rule import Question
from .samples import starts_like_text
from .scoring import Reading

_BEYOND_CHANCE = 3
"""So many sound records come from no wrong framing."""
_LIKELY_CUT = 1000
"""A length so many times that of the input is more likely no length."""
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
        may_have_more = first.length > len(first.payload) >= CHUNK // 2
        return "" if may_have_more else str(NoKnownField(best.message))
    if question.framing:
        return ""
    if (len(others) > 1 or len(head) >= CHUNK) and not head.strip(b"\0"):
        return f"the input, all zeros, may be framed as {' or '.join(others)}; {SAY_WHICH}"
    if len(others) > 1 and not best.fault:
        return f"the input may be read as {' or as '.join(others)}; {SAY_WHICH}"
    records, has_lengths = best.sample.records, splitter(layers.framing).overhead
    if not (best.fault or best.fields) and records and records[0].label:
        # The start of most framings, cut short, spells a header with nothing after it.
        if len(records) == 1 or not has_lengths:
            return f"the input may be truncated, or only empty records ({layers}); {SAY_WHICH}"
    # With no lengths, a line feed and the next zero pass for an empty field.
    may_lack_line_feeds = not (has_lengths or layers.line_feeds) and b"\n\0\0" in head
    if not best.fault or (_is_sure(best, size) and not may_lack_line_feeds):
        return ""
    if not _is_likely(best, head, size):
        return unknown + file_kinds.about_line_feeds(head)
    if layers.framing == "single":
        return best.fault + file_kinds.about_line_feeds(head)
    return f"in record {best.first_bad:,}, {best.fault}{advice(layers, None, True)}"


def _is_likely(reading: Reading, head: bytes, size: int) -> bool:
    """Some layers explain a few bytes of anything, and their fault would only mislead."""
    sample = reading.sample
    if sample.layers.framing == "single" and reading.fields:
        return True
    if not (CONTROL.search(head) or splitter(sample.layers.framing).digits):
        return False
    is_only_cut = not reading.bad and all(r.length < _LIKELY_CUT * size for r in sample.records)
    do_lengths_add_up = not sample.fault and (size < CHUNK or sample.count > _BEYOND_CHANCE)
    return bool(
        (reading.fields and (is_only_cut or reading.unexplained < 0.75 * size))
        or (do_lengths_add_up and sample.overhead)
        or reading.sound
        or sample.tells_of_failure
    )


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
