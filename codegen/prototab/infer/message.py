"""Tells from samples which messages the files hold, and whether they hold streams of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from google.protobuf.descriptor import Descriptor

from prototab.infer.candidates import Candidates
from prototab.infer.mixed import Mixture
from prototab.infer.samples import Sample
from prototab.runtime.errors import ConversionError
from prototab.runtime.inputs import Inferred, choice
from prototab.runtime.inputs.choice import Choice, Question
from prototab.runtime.inputs.content import CHUNK, Content
from prototab.runtime.inputs.decoding import head_text
from prototab.schemas.messages import Schemas, listed

_VOTING_FILES = 8
_NAMING_COMMENT = re.compile(r"(?:[ \t]*(?:#.*)?\r?\n)*?[ \t]*#\s*proto-message:[ \t]*\.?([\w.]+)")


class Inference(NamedTuple):
    messages: Sequence[Descriptor]
    """Several, if the records are of several."""
    is_stream: bool
    inferred: Inferred
    schema_ids: Mapping[str, str]
    note: str


def infer(
    schemas: Schemas,
    samples: Iterable[Sample],
    named: Descriptor | None,
    framing: str | None,
    schema_ids: Mapping[str, str],
) -> Inference | None:
    """None if no sample has any content. If no message fits, or several do, it is an error."""
    candidates = Candidates(schemas.messages)
    only = named or (schemas.messages[0] if len(schemas.messages) == 1 else None)
    mixture = Mixture(candidates)
    votes: dict[Descriptor, float] = defaultdict(float)
    voters: list[str] = []
    problems, layers = [], ""
    is_stream = framing not in (None, "single")
    for sample in samples:
        is_open = not only and len(voters) < _VOTING_FILES
        tried = candidates.distinct if is_open else [only or max(votes, key=votes.__getitem__)]
        try:
            found = _weighed(
                schemas, sample, Question(tried, framing, True, framing != "single"), is_open
            )
            is_stream |= mixture.add(sample, found) and not found.doubt
        except ValueError as error:
            problems.append(f"{sample.name}: {error}")
            continue
        fitting = [reading for reading in found.readings if reading.fields]
        if found.doubt and fitting:
            problems.append(f"{sample.name}: {found.doubt}")
        elif not fitting and (found.doubt or any(reading.bad for reading in found.readings)):
            cause = found.doubt or "it has none of their fields"
            problems.append(f"{sample.name} fits none of the schema's messages: {cause}")
        elif fitting:
            layers = layers or _unusual(found, sample)
            voters.append(sample.name)
            for reading in fitting if is_open else ():
                votes[reading.message] += (1.01 - found.unexplained) / (2 - found.is_clean)

    told = mixture.messages(named, schema_ids)
    messages = [only] if only else told.messages or _elected(candidates, votes, voters)
    if not messages:
        if problems:
            raise ConversionError(problems[0])
        return None
    alike = [each.full_name for each in candidates.alike(messages[0])] if len(messages) == 1 else []
    note = f"read as {listed([each.full_name for each in messages])}{f' ({layers})' * bool(layers)}"
    note += f"; {listed(alike)} would give the same" * bool(alike and not only)
    inferred = Inferred(len(messages) > 1, bool(named), told.others)
    return Inference(
        messages, is_stream or len(messages) > 1, inferred, told.schema_ids, "" if only else note
    )


def _weighed(schemas: Schemas, sample: Sample, question: Question, is_open: bool) -> Choice:
    if not isinstance(sample.content, Content):
        return choice.choose_records(question, sample.content)
    found = choice.weigh(question, sample.content)
    if is_open and found.layers.is_text:
        head = head_text(found.layers.unpacked(sample.content.preview()).peek(CHUNK), "replace")
        name = comment[1] if (comment := _NAMING_COMMENT.match(head)) else None
        if named := [m for m in schemas.messages if f".{m.full_name}".endswith(f".{name}")]:
            return choice.weigh(question._replace(messages=named), sample.content)
    return found


def _unusual(found: Choice, sample: Sample) -> str:
    """Records that came apart have no framing to speak of."""
    is_framed = isinstance(sample.content, Content)
    text = str(found.layers if is_framed else found.layers._replace(framing="single"))
    return "" if text in ("one message", "varint") else text


def _elected(
    candidates: Candidates, votes: Mapping[Descriptor, float], voters: Sequence[str]
) -> list[Descriptor]:
    """Each file counts by how well it fits, so that the bad ones do not decide for the good."""
    most = max(votes.values(), default=0)
    best = [message for message, count in votes.items() if count > most - 1e-9]
    return (
        [candidates.only_one(best, f"{listed(voters)} {'fit' if voters[1:] else 'fits'}")]
        if best
        else []
    )
