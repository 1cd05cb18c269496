"""Chooses an input's layers and its message, by the `rule`, on as much of its start as that takes."""

from collections.abc import Sequence
from itertools import accumulate, takewhile
from typing import NamedTuple

from . import compression, rule
from .content import CHUNK, Content
from .doubts import SAY_WHICH, doubt_of
from .forms import NoKnownField
from .framings import splitter
from .layers import Layers
from .rule import Question
from .samples import as_text, samples, samples_of_records
from .scoring import Reading
from .twins import are_twins
from .wire import is_message

__all__ = ["Choice", "Question", "choose", "choose_records", "choose_text", "weigh"]

_FIRST_WINDOW, _WIDEST_WINDOW, _GROWTH = 2**10, 2**25, 8
_MOST_FIELDS = 40_000
"""A window is not widened once its readings have walked this many."""
_MESSAGES_KEPT = 16
_MOST_CODECS = 3
_LEAD = 0.05
"""Unpacking must explain this much more, as the two samples are not measured alike."""


class Choice(NamedTuple):
    layers: Layers
    readings: Sequence[Reading] = ()
    """The best, and those of the other messages that do as well. None, for an empty input."""
    unexplained: float = 0
    """As a share of the sample."""
    doubt: str = ""
    """Why it cannot be taken."""

    @property
    def is_clean(self) -> bool:
        return not self.doubt and not any(reading.fault for reading in self.readings)


def choose(question: Question, content: Content) -> Choice:
    """It only peeks at the content. If no reading can be taken, it is a ValueError."""
    choice = weigh(question, content)
    if choice.doubt:
        raise ValueError(choice.doubt)
    return choice


def choose_records(question: Question, records: Sequence[bytes]) -> Choice:
    """For records that came apart, and so need no framing."""
    if len(question.messages) == 1:  # With no rival, a start that is plainly sound is enough.
        first = _rivals_for(question, _first(records, _FIRST_WINDOW), _FIRST_WINDOW)
        if len(first) == 1 and _is_plain(first[0]):
            return Choice(first[0].sample.layers, first)
    if not (rivals := _rivals_for(question, _first(records, CHUNK // 4), None)):
        return Choice(Layers("varint"))
    best = rivals[0]
    if best.bad and not (best.fields or best.fault or best.sample.layers.is_text):
        raise NoKnownField(best.message)
    return Choice(
        best.sample.layers, [reading for reading in rivals if reading.sample is best.sample]
    )


def _first(records: Sequence[bytes], size: int) -> list[bytes]:
    """Those that start within so many bytes."""
    starts = takewhile(lambda start: start < size, accumulate(map(len, records), initial=0))
    return [record for _, record in zip(starts, records, strict=False)]


def _rivals_for(question: Question, records: list[bytes], longest: int | None) -> Sequence[Reading]:
    """It looks at no more than the `longest` bytes of each record."""
    if not (size := sum(len(record[:longest]) for record in records)):
        return []
    sampled = list(samples_of_records(records, longest))
    return rule.rivals(question, rule.ranked(question, sampled, size, True))


def _is_plain(reading: Reading) -> bool:
    is_sound = reading.fields and not (reading.fault or reading.unknown or reading.lost)
    return bool(is_sound) and reading.sample.layers == Layers("varint")


def choose_text(question: Question, raw: bytes) -> Choice:
    """The message, for what is known to be text."""
    sample = as_text(raw[:CHUNK], len(raw))
    readings = [Reading(sample, message, False, len(raw)) for message in question.messages]
    return Choice(sample.layers, [min(readings, key=lambda reading: reading.unexplained)])


def weigh(question: Question, stored: Content, codecs: tuple[str, ...] = ()) -> Choice:
    """The best choice, even if it cannot be taken. `codecs` are those that are known."""
    content = Layers("single", codecs=codecs).unpacked(stored.preview()) if codecs else stored
    head = content.peek(CHUNK + 1)
    if content.cut_short and not head:
        raise content.cut_short
    if len(codecs) < _MOST_CODECS and (codec := compression.codec_of(head)):
        try:
            return weigh(question, stored, (*codecs, codec))
        except ValueError:
            # A record's length and first bytes can spell the mark of a compression.
            if (plain := _chosen(question, content, codecs)).is_clean and plain.unexplained < 0.5:
                return plain
            raise
    best = _chosen(question, content, codecs)
    for codec in compression.codecs_without_mark(content) if len(codecs) < _MOST_CODECS else ():
        is_exact = best.is_clean and not best.unexplained
        if is_exact and (question.framing or not question.expects_records or codec == "base64"):
            continue
        try:
            other = weigh(question, stored, (*codecs, codec))
        except compression.LibraryMissing as error:
            if not best.is_clean and best.unexplained > 0.5:
                # It is a guess, and must not hide what the fields themselves show.
                causes = [r.fault for r in best.readings[:1] if r.fields and r.fault]
                guess = str(error).replace("is", "may be", 1)
                best = best._replace(doubt="; or ".join([*causes, guess]))
            continue
        except ValueError:
            continue
        lead = best.unexplained - other.unexplained
        may_tie = codec != "base64" and question.expects_records and not question.framing
        if may_tie and abs(lead) <= _LEAD and _are_rivals(best, other):
            doubt = f"the input may be read as {best.layers} or as {other.layers}; {SAY_WHICH}"
            return best._replace(doubt=f"{doubt}, or unpack it")
        if other.readings and (lead > _LEAD or (other.is_clean > best.is_clean and lead > -_LEAD)):
            best = other
    return best


def _are_rivals(*choices: Choice) -> bool:
    """Whether each is clean, has no unknown field, and gives other records."""
    if not all(choice.is_clean and choice.readings for choice in choices):
        return False
    one, other = (choice.readings[0] for choice in choices)
    payloads = [[record.payload for record in each.sample.records] for each in (one, other)]
    return not (one.unknown or other.unknown) and payloads[0] != payloads[1]


def _chosen(question: Question, content: Content, codecs: tuple[str, ...]) -> Choice:
    if not content.peek(1):
        return Choice(Layers("varint" if question.many else "single", codecs=codecs))
    window = _FIRST_WINDOW
    while True:
        head = content.peek(window + 1)
        size = len(head) if len(head) <= window else content.size
        head = head[:window]
        found = list(samples(head, size, question.framing))
        readings = rule.ranked(question, found, len(head), size == len(head))
        rivals = rule.rivals(question, readings)
        walked = sum(reading.fields for reading in readings)
        if size == len(head) or window >= _WIDEST_WINDOW or walked > _MOST_FIELDS:
            break
        # A record may show nothing until all of it is unpacked.
        is_unseen = any(0 < sample.first_end < _WIDEST_WINDOW for sample in found)
        is_lost = not rivals[0].sound and bool(rivals[0].fault or rivals[0].is_foreign)
        if _is_settled(readings, rivals, window) and not (is_lost and is_unseen):
            break
        if _is_settled(readings, rivals[:1], window) and are_twins(
            rivals, content, _reach(window, walked)
        ):
            break
        if rivals[0].fields and window > _FIRST_WINDOW and not rivals[0].sample.layers.envelopes:
            kept = dict.fromkeys(r.message for r in (*rivals, *readings[:_MESSAGES_KEPT]))
            question = question._replace(messages=[m for m in question.messages if m in kept])
        window *= _GROWTH
    best = rivals[0]
    if not (question.many or question.framing or head.strip(b"\0")):
        # Zeros are more likely a damaged message than a stream of nothing.
        return Choice(Layers("single", codecs=codecs), unexplained=1)
    alike = [reading for reading in rivals if reading.sample is best.sample]
    layers = best.sample.layers._replace(codecs=codecs)
    if 0 < best.sample.first_end < _WIDEST_WINDOW and splitter(layers.framing).takes_line_feeds:
        after = content.peek(best.sample.first_end + 11)[best.sample.first_end :]
        is_length = layers.framing == "varint" and len(after) == 11 and is_message(after[1:])
        layers = layers._replace(line_feeds=after[:1] == b"\n" and not is_length)
    if (doubt := doubt_of(question, rivals, content.peek(CHUNK), len(head))) and content.cut_short:
        doubt = str(content.cut_short)
    return Choice(layers, alike, min(best.unexplained / len(head), 1), doubt)


def _reach(window: int, walked: int) -> int:
    """About how wide the window would get, if nothing settled the choice."""
    while window < _WIDEST_WINDOW and walked <= _MOST_FIELDS:
        window, walked = window * _GROWTH, walked * _GROWTH
    return window


def _is_settled(readings: Sequence[Reading], rivals: Sequence[Reading], window: int) -> bool:
    best = rivals[0]
    labelled = any(record.label for record in best.sample.records)
    if not best.fields:
        return window >= CHUNK and (best.is_foreign or bool(best.sample.empty))
    if len({id(reading.sample) for reading in rivals} if labelled else rivals) > 1:
        return False
    if best.fault or best.unknown or labelled:
        return window >= CHUNK
    has_rival = any(r.fields and not r.fault for r in readings if r.sample is not best.sample)
    return best.unexplained < window / 2 or not has_rival or window > CHUNK
