"""Tells an input's layers when there is no message to hold its records to.

The candidates are those of any input. Here, bytes are explained if they are whole fields.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from prototab.infer.numbers.survey import USUAL_NUMBERS, whole_part
from prototab.runtime.inputs import compression, wire
from prototab.runtime.inputs.content import CHUNK, Content
from prototab.runtime.inputs.layers import Layers
from prototab.runtime.inputs.samples import Sample, samples, samples_of_records

_MOST_CODECS = 3
_WINDOWS = CHUNK, 2**21, 2**25
_MOST_UNEXPLAINED, _MARGIN = 0.5, 0.001
_BEYOND_CHANCE = 4
"""So many whole fields before the damage do not come from other kinds of bytes."""


def layers_of(content: Content, framing: str | None) -> Layers | None:
    """None unless most of its start is binary messages. It only peeks at the content."""
    for window in _WINDOWS:
        likely = _likely(_candidates(content, framing, (), window))
        # Inside one long field, every reading is as good as another.
        if len({layers.framing for layers in likely}) < 2:
            break
    return next(iter(likely), None)


def layers_of_records(records: Sequence[bytes]) -> Layers | None:
    return next(iter(_likely(samples_of_records(records))), None)


def _candidates(
    stored: Content, framing: str | None, codecs: tuple[str, ...], window: int
) -> Iterator[Sample]:
    content = Layers("single", codecs=codecs).unpacked(stored.preview())
    head = content.peek(window + 1)
    size = len(head) if len(head) <= window else content.size
    for sample in samples(head[:window], size, framing):
        sample.layers = sample.layers._replace(codecs=codecs)
        yield sample
    if len(codecs) < _MOST_CODECS:
        if codec := compression.codec_of(head):
            yield from _candidates(stored, framing, (*codecs, codec), window)
        for codec in compression.codecs_without_mark(content):
            with suppress(ValueError):
                yield from _candidates(stored, framing, (*codecs, codec), window)


def _likely(found: Iterable[Sample]) -> list[Layers]:
    """The best, and after it those that are as good."""
    scored = [
        (_unexplained(sample), sample.layers)
        for sample in found
        if sample.records and not sample.layers.is_text
    ]
    # Of equals, one message takes the least on trust.
    scored.sort(key=lambda each: (each[0], each[1].framing != "single"))
    return [
        layers for share, layers in scored if share < min(scored[0][0] + _MARGIN, _MOST_UNEXPLAINED)
    ]


def _unexplained(sample: Sample) -> float:
    """As a share of the sample."""
    size = sample.lost + sample.opaque + sample.empty * sample.overhead
    for record in sample.records:
        # A length that the input belies vouches for no field.
        whole, fields = whole_part(record.payload, None if record.is_truncated else record.length)
        if whole < len(record.payload):
            is_damaged = sample.layers.framing == "single" and fields >= _BEYOND_CHANCE
            size += (len(record.payload) - whole * is_damaged) * record.scale + sample.overhead
        elif whole and wire.varint(record.payload, 0)[0] >> 3 >= USUAL_NUMBERS:
            size += 1  # A long record's length can spell a tag, but only an unusual one.
    return size / sample.size
