"""The one rule that chooses an input's layers and its message together.

Each reading is scored on the start of the input, and the one that leaves the fewest bytes unexplained
wins. Unknown fields and empty records explain nothing. If the winner has a fault, the input is
damaged: a reading that explains less is never taken for being clean. Readings that do equally well
are told apart further on, or else by the caller.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from .framings import splitter
from .samples import Sample
from .scoring import Reading, glance

_MARGIN = 4
"""So few bytes can look like text or like fields by chance."""
_FEW_MESSAGES = 100


class Question(NamedTuple):
    messages: Sequence[Any]
    framing: str | None = None
    many: bool = True
    """Whether a stream is as likely as one message."""
    expects_records: bool = True
    """Whether a single field that comes twice is a fault."""


def ranked(question: Question, found: list[Sample], size: int, is_whole: bool) -> list[Reading]:
    slack = 2 * _MARGIN if is_whole else size / 16
    readings: list[Reading] = []
    best, is_best_sound = float(size), False
    # Trying the likelier layers first lets the others give up early.
    for sample in sorted(found, key=lambda sample: sample.lost + sample.empty):
        if sample.lost > best + slack and readings:
            continue
        # So does trying the likelier messages first, where there are hundreds.
        has_many, scored = len(question.messages) > _FEW_MESSAGES, {}
        likely = sorted(question.messages, key=partial(glance, sample)) if has_many else None
        for message in likely or question.messages:
            is_hasty = has_many and is_best_sound
            reading = Reading(sample, message, question.expects_records, best + slack, is_hasty)
            if not reading.is_foreign and reading.unexplained < best:
                best, is_best_sound = reading.unexplained, not reading.fault
            scored[message] = reading
        readings += map(scored.__getitem__, question.messages)
    near = [reading for reading in readings if reading.unexplained <= best + 2 * _MARGIN]
    if len([reading for reading in near if reading.fields]) > 1:
        _parse_text(near)
    return sorted(
        readings,
        key=lambda r: (
            size + 1 if r.is_foreign else r.unexplained,
            bool(r.fault),
            bool(r.sample.fault),
            r.sample.empty,
            found.index(r.sample),
        ),
    )


def _parse_text(readings: Sequence[Reading]) -> None:
    """Names alone tell neither the types of the values, nor whether it is text at all."""
    for reading in readings:
        if reading.sample.layers.is_text and reading.fields:
            from .texts import faults_in

            faults = faults_in(reading.message, reading.sample.records)
            reading.fault = reading.fault or next(iter(faults), "")
            reading.lost += len(faults)


def rivals(question: Question, readings: Sequence[Reading]) -> list[Reading]:
    """The best, and after it those that do as well and give other records or another message."""
    best = readings[0]
    if best.fault and not best.sample.layers.is_text:
        best = next((reading for reading in readings if _is_surer(reading, best)), best)
    if best.unexplained and not (best.sample.layers.is_text or _has_lines(best)):
        # Digits can pass for fields, but fields are never lines of digits that spell whole records.
        best = next((r for r in readings if _has_lines(r) and _is_whole(r)), best)
    found = [best]
    for reading in readings:
        if reading is not best and _is_as_good(reading, best):
            if not any(_gives_the_same(reading, other) for other in found):
                found.append(reading)
    # Text with the schema's names is beyond chance, and so is just the one message that is expected.
    texts = [r for r in found if r.fields and r.sample.layers.is_text]
    alone = [r for r in found if r.fields and r.sample.layers.framing == "single"]
    return texts or (found if question.many else alone or found)


def _has_lines(reading: Reading) -> bool:
    return bool(splitter(reading.sample.layers.framing).digits)


def _is_whole(reading: Reading) -> bool:
    return bool(reading.fields) and not (reading.fault or reading.unknown or reading.lost)


def _is_surer(reading: Reading, damaged: Reading) -> bool:
    """Whether what a damaged reading explains beyond this one is no more than chance."""
    if reading.sample.layers.is_text:
        is_json = not damaged.sound and any(each.is_json for each in reading.sample.outlines)
        return is_json or bool(reading.fields and reading.lost < reading.unknown + _MARGIN)
    if not _is_whole(reading):
        return False
    # What is left is bytes that it takes as they come, which can look a little like fields.
    if reading.sample is not damaged.sample and reading.sound > damaged.sound:
        return True
    margin = 0 if damaged.sound else _MARGIN * (1 + damaged.bad)
    return reading.unexplained <= damaged.unexplained + margin


def _is_as_good(reading: Reading, best: Reading) -> bool:
    margin = 0 if best.fault or best.sample.layers.is_text else _MARGIN
    return (
        (bool(reading.fault), bool(reading.fields)) == (bool(best.fault), bool(best.fields))
        and abs(reading.unknown + reading.lost - best.unknown - best.lost) < 1e-6
        and reading.sample.opaque == best.sample.opaque
        and abs(reading.opaque - best.opaque) <= margin
    )


def _gives_the_same(one: Reading, other: Reading) -> bool:
    def content(sample: Sample) -> object:
        return sample.layers.is_text, sample.empty, [record.payload for record in sample.records]

    return one.message == other.message and content(one.sample) == content(other.sample)
