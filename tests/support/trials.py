"""Reads random files as `prototab convert` does, and compares the records with those written."""

import random
import re
from collections import Counter

from google.protobuf import json_format, message_factory
from google.protobuf.message import DecodeError

from prototab.infer.candidates import Candidates
from prototab.infer.message import infer
from prototab.infer.samples import Samples
from prototab.infer.union import with_union
from prototab.runtime.inputs import Feed, Input, read
from support.random_inputs import random_case, random_schema

_FILES_OF_A_SCHEMA = 25


def records_in(schemas, data, named, skip_bad):
    found = infer(schemas, Samples.of_data(data), named, None, {})
    if found is None:
        raise ValueError("it tells no message")
    message = (
        found.messages[0] if len(found.messages) == 1 else with_union(schemas, found.messages)[1]
    )
    feed = Feed(data, None, skip_bad, warn=lambda _: None)
    feed = feed._replace(schema_ids=found.schema_ids, inferred=found.inferred)
    result = read(Input(message_factory.GetMessageClass(message), found.is_stream), feed)
    return list(result) if found.is_stream else [result]


def _fits(descriptor, record, is_text):
    """Whether the record, as it was written, is as well one of that message."""
    other = message_factory.GetMessageClass(descriptor)()
    try:
        if is_text:
            json_format.ParseDict(json_format.MessageToDict(record), other)
            return True
        other.ParseFromString(record.SerializeToString())
    except (DecodeError, json_format.ParseError):
        return False
    before = other.SerializeToString()
    other.DiscardUnknownFields()
    return other.SerializeToString() == before


def outcome(schemas, case, is_named, skip_bad):
    """One of: right, refused, undecidable, damage told, and wrong."""
    own = case.records[0].DESCRIPTOR if case.records else schemas.messages[0]
    with_data = [record for record in case.records if record.ByteSize()]
    rivals = [
        other
        for other in schemas.messages
        if other != own and not (is_named or case.is_labelled)
        if all(_fits(other, record, case.is_text) for record in with_data)
    ]
    try:
        found = records_in(schemas, case.data, own if is_named else None, skip_bad)
    except ValueError as error:
        if case.damage:
            return "damage told", error
        return "undecidable" if rivals or not with_data else "refused", error
    if case.damage and [record.SerializeToString() for record in found] == [case.data]:
        return "undecidable", None  # The damage has made a sound message of it.
    if case.damage and not skip_bad:
        return "wrong", found
    expected = case.records
    if case.damage or not with_data:
        expected, found = with_data, [record for record in found if record.ByteSize()]
    # Messages that only wrap the same contents count as one.
    alike = [own, *Candidates(schemas.messages).alike(own)]
    raws = [[record.SerializeToString() for record in each] for each in (found, expected)]
    if raws[0] == raws[1] and all(record.DESCRIPTOR in alike for record in found):
        return "right", None
    # An empty record and then a short one are the very bytes of one after a wider length.
    if re.search("varint|be16", case.layers) and found == with_data and expected[0] not in found:
        return "undecidable", None
    # Without lengths, skipping loses what follows the damage, and says so.
    if case.damage and "joined" in case.layers and found == expected[: len(found)]:
        return "damage told", None
    return "wrong", found


def trials(seeds):
    """How often each outcome came, and the files that were read wrongly or refused."""
    counts, failures = Counter(), []
    for seed in seeds:
        chance = random.Random(seed)
        schemas = random_schema(chance)
        for number in range(_FILES_OF_A_SCHEMA):
            case = random_case(chance, schemas)
            is_named, skip_bad = chance.random() < 0.4, bool(case.damage) and chance.random() < 0.5
            if is_named and not case.records:
                continue
            result, detail = outcome(schemas, case, is_named, skip_bad)
            counts[result] += 1
            counts["sound"] += not case.damage
            if result in ("wrong", "refused"):
                failures.append((result, seed, number, is_named, skip_bad, case, detail))
    return counts, failures
