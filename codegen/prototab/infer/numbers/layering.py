"""Tells an input's layers when there is no message to hold its records to.

The candidates are those of any input. Here, bytes are explained if they are whole fields.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from prototab.infer.numbers.survey import whole_part
from prototab.runtime.inputs import compression
from prototab.runtime.inputs.content import CHUNK, Content
from prototab.runtime.inputs.layers import Layers
from prototab.runtime.inputs.samples import Sample, samples, samples_of_records

_MOST_CODECS = 3
_MOST_UNEXPLAINED = 0.5
_BEYOND_CHANCE = 4
"""So many whole fields before the damage do not come from other kinds of bytes."""


def layers_of(content: Content, framing: str | None) -> Layers | None:
    """None unless most of its start is binary messages. It only peeks at the content."""
    return _best(_candidates(content, framing, ()))


def layers_of_records(records: Sequence[bytes]) -> Layers | None:
    return _best(samples_of_records(records))


def _candidates(stored: Content, framing: str | None, codecs: tuple[str, ...]) -> Iterator[Sample]:
    content = Layers("single", codecs=codecs).unpacked(stored.preview())
    head = content.peek(CHUNK + 1)
    for sample in samples(head[:CHUNK], len(head) if len(head) <= CHUNK else content.size, framing):
        sample.layers = sample.layers._replace(codecs=codecs)
        yield sample
    if len(codecs) < _MOST_CODECS:
        if codec := compression.codec_of(head):
            yield from _candidates(stored, framing, (*codecs, codec))
        for codec in compression.codecs_without_mark(content):
            with suppress(ValueError):
                yield from _candidates(stored, framing, (*codecs, codec))


def _best(found: Iterable[Sample]) -> Layers | None:
    scored = [
        (_unexplained(sample), sample.layers)
        for sample in found
        if sample.records and not sample.layers.is_text
    ]
    # Of equals, one message takes the least on trust.
    share, layers = min(scored, key=lambda s: (s[0], s[1].framing != "single"), default=(1, None))
    return layers if share < _MOST_UNEXPLAINED else None


def _unexplained(sample: Sample) -> float:
    """As a share of the sample."""
    size = sample.lost + sample.empty * sample.overhead
    for record in sample.records:
        # A length that the input belies vouches for no field.
        whole, fields = whole_part(record.payload, None if record.is_truncated else record.length)
        if whole < len(record.payload):
            is_damaged = sample.layers.framing == "single" and fields >= _BEYOND_CHANCE
            size += (len(record.payload) - whole * is_damaged) * record.scale + sample.overhead
    return size / sample.size
