"""Tells which of the tools on offer a file is for, when nothing names its schema."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from google.protobuf.descriptor import Descriptor
from google.protobuf.message import Message

from prototab.infer.samples import Sample
from prototab.runtime.descriptors import class_of, is_repeated
from prototab.runtime.inputs import Feed, Input, choice, read, reading
from prototab.runtime.inputs.choice import Choice, Question
from prototab.runtime.inputs.content import Content
from prototab.runtime.inputs.field_names import field_named
from prototab.runtime.inputs.request import Inferred, Request
from prototab.schemas.marks import has_mark
from prototab.schemas.reach import messages_below

_UNKNOWN_SHARE = 0.05
"""A format's later versions may add this much."""
_BEYOND_CHANCE = 4
"""So many distinct fields stand in for the marks of a tool that has none."""
_NAMES_BEYOND_CHANCE = 2
"""Text names its fields, so this much of a mark's path is enough."""
_BATCHES, _BLOCK, _BLOCKS_OF_A_PIPE = 4, 2**20, 32
_FIRST_KEY = re.compile(rb'\n\{\s*"(\w{1,200})"')


class Offer(NamedTuple):
    """A tool of a known format or of an installed package."""

    package: str
    name: str
    input: str
    """The full name of its message."""
    files: Sequence[str]
    marks: Sequence[str]
    framing: str | None
    formerly: Sequence[str]
    doc: str
    tables: Sequence[str]

    def is_called(self, tool: str) -> bool:
        return tool.removeprefix(f"{self.package}.") in (self.name, *self.formerly)


class Candidate(NamedTuple):
    offer: Offer
    message: Descriptor


def recognise(sample: Sample, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Several if the records are of several messages, or if several tools read the one."""
    found = weigh(sample, list(dict.fromkeys(each.message for each in candidates)))
    if found is None:
        return []
    readings = {each.message: each for each in found.readings if each.fields}
    fitting = [each for each in candidates if each.message in readings]
    if found.layers.is_text and isinstance(sample.content, Content) and fitting:
        kin = [each for each in candidates if each.offer.package == fitting[0].offer.package]
        if len(told := _by_first_keys(found, sample.content, kin, fitting)) > 1:
            return told
    fitting = [each for each in fitting if _fits(sample, found, readings[each.message], each)]
    # The start of a record can be all of a smaller message, but it lacks the larger one's marks.
    return [
        each
        for each in fitting
        if not any(further_fields(each.message, other.message) for other in fitting)
    ]


def is_accounted_for(sample: Sample, messages: Sequence[Descriptor]) -> bool:
    """Whether one of the messages has every field of the sample, and not mostly as plain bytes."""
    found = weigh(sample, messages)
    if not (found and found.is_clean and found.unexplained < 0.5):
        return False
    return any(reading.fields and not reading.unknown for reading in found.readings)


def weigh(sample: Sample, messages: Sequence[Descriptor]) -> Choice | None:
    with suppress(ValueError):
        if messages and isinstance(sample.content, Content):
            return choice.weigh(Question(messages), sample.content)
        if messages and not isinstance(sample.content, Content):
            return choice.choose_records(Question(messages), sample.content)
    return None


def further_fields(message: Descriptor, larger: Descriptor) -> list[int]:
    """The numbers of the fields that `larger` adds, if it has all of the message's own."""

    def layout(of: Descriptor) -> set[tuple[int, int, bool, Any]]:
        return {(f.number, f.type, is_repeated(f), f.message_type) for f in of.fields}

    own, other = layout(message), layout(larger)
    return sorted(number for number, *_ in other - own) if own < other else []


def _fits(sample: Sample, found: Choice, fit: Any, candidate: Candidate) -> bool:
    offer, size = candidate.offer, sum(len(r.payload) * r.scale for r in fit.sample.records)
    if isinstance(sample.content, Content) and offer.framing not in (None, found.layers.framing):
        return False
    if not offer.marks:
        is_exact = found.is_clean and not fit.unknown
        first = islice(chain.from_iterable(_first(sample, found, fit)), 8)
        return is_exact and len(_fields_in(list(first))) >= _BEYOND_CHANCE
    if not found.layers.is_text and fit.unknown > _UNKNOWN_SHARE * size:
        return False
    depth, unseen = _NAMES_BEYOND_CHANCE if found.layers.is_text else None, offer.marks
    for messages in _first(sample, found, fit, offer.framing):
        if not (unseen := [mark for mark in unseen if not has_mark(messages, mark, depth)]):
            return True
    return False


def _first(
    sample: Sample, found: Choice, fit: Any, framing: Any = None
) -> Iterator[Sequence[Message]]:
    """The sound ones among the first records, a batch at a time."""
    input_ = Input(class_of(fit.message), many=True, framing=framing)
    feed = Feed(sample.content, skip_bad=True, warn=lambda _: None)
    feed = feed._replace(inferred=Inferred(is_named=True))
    with suppress(ValueError):
        if not isinstance(sample.content, Content):
            yield list(read(input_, feed))
            return
        if found.layers.is_text:
            input_ = input_._replace(base64_fields=_names_below(fit.message))
        request, content = Request(input_, feed), sample.content.preview()
        if found.is_clean:
            own = found._replace(readings=[fit])
            opened = reading.recognised(request, own, found.layers.unpacked(content))
        else:
            opened = reading.recognise(request, content)
        left = len(fit.sample.records)
        for count, batch in enumerate(reading.batches(request, opened), 1):
            yield batch.messages
            # What told the message from its rivals may be the last record that was weighed.
            if (left := left - max(len(batch.messages), 1)) <= 0 and count >= _BATCHES:
                break


def _names_below(message: Descriptor) -> list[str]:
    """What bytes mean does not matter here, and hex passes for base64."""
    return [field.name for each in messages_below(message) for field in each.fields]


def _fields_in(messages: Sequence[Message]) -> set[object]:
    found: set[object] = set()
    for field, value in chain.from_iterable(each.ListFields() for each in messages[:8]):
        found.add(field)
        if field.message_type and not field.message_type.GetOptions().map_entry:
            found |= _fields_in(value if is_repeated(field) else [value])
    return found


def _by_first_keys(
    found: Choice, content: Content, kin: Sequence[Candidate], fitting: Sequence[Candidate]
) -> list[Candidate]:
    """Those that lines of JSON are for. A rare kind may come late, so all of a file is searched."""
    if len({each.message for each in kin}) < 2:
        return []
    keys: set[bytes] = set()
    with suppress(ValueError):
        blocks = _blocks(found.layers.unpacked(content.preview()).read)
        for block in islice(blocks, None if content.again else _BLOCKS_OF_A_PIPE):
            keys.update(_FIRST_KEY.findall(block))
    told = [each for each in kin if any(field_named(each.message, key.decode()) for key in keys)]
    return [each for each in kin if each in told or (told and each in fitting[:1])]


def _blocks(read_some: Callable[[int], bytes]) -> Iterator[bytes]:
    """They overlap, so that no key is cut in two."""
    end = b"\n"
    while block := read_some(_BLOCK):
        yield end + block
        end = block[-256:]
