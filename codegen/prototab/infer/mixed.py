"""Finds the messages in streams whose headers, or whose keys in JSON, tell of several."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from google.protobuf.descriptor import Descriptor

from prototab.infer.candidates import Candidates
from prototab.infer.samples import Sample
from prototab.runtime.inputs import envelopes
from prototab.runtime.inputs.choice import Choice, Question, choose_records
from prototab.runtime.inputs.content import Content, of_bytes
from prototab.runtime.inputs.envelopes import Label
from prototab.runtime.inputs.field_names import field_named, folded_names
from prototab.runtime.inputs.framings import split
from prototab.runtime.inputs.layers import Layers
from prototab.runtime.inputs.record_types import is_at
from prototab.runtime.inputs.scoring import Reading

_SCANNED_BYTES, _SCANNED_OF_EACH = 2**23, 2**21
"""Files are looked through to their end while they stay below the first in all."""
_KEPT_RECORDS, _MOST_KEY_SETS = 16, 1024


class Told(NamedTuple):
    messages: Sequence[Descriptor] = ()
    """None, if the records tell nothing that their fields do not."""
    schema_ids: Mapping[str, str] = {}
    others: Mapping[str, Collection[str]] = {}


class Mixture:
    def __init__(self, candidates: Candidates) -> None:
        self._candidates = candidates
        self._labels: dict[Label, list[bytes]] = {}
        self._keys: dict[frozenset[str], list[object]] = {}
        self._budget = _SCANNED_BYTES

    def add(self, sample: Sample, choice: Choice) -> bool:
        """Gives whether the sample is a stream."""
        layers, content = choice.layers, sample.content
        if not choice.readings:
            return False
        has_labels = any(record.label for record in choice.readings[0].sample.records)
        is_stream = layers.framing != "single" or bool(layers.envelopes)
        if choice.doubt or not (has_labels or layers.is_text):
            return is_stream
        most = _SCANNED_OF_EACH
        if isinstance(content, Content):
            most = self._budget if 0 < (content.size or 0) <= self._budget else most
            content = layers.unpacked(content.preview())
            if not is_stream:
                return self._add_text(content, most)
        with suppress(ValueError):
            self._add_records(layers, _records(choice, content, most))
        self._budget -= content.position if isinstance(content, Content) else 0
        return True

    def _add_records(self, layers: Layers, records: Iterable[bytes]) -> None:
        known: tuple[bytes, ...] = ()  # Headers of which enough records are kept.
        for record in records:
            if record.startswith(known):
                continue
            with suppress(ValueError):
                payload, _, label = envelopes.opened(record, layers.record_codec)
                if layers.is_text and payload:
                    self._add_text(of_bytes(payload), len(payload))
                elif label and len(kept := self._labels.setdefault(label, [])) < _KEPT_RECORDS:
                    kept.append(payload or b"")
                elif label and label.place is not None and payload and record.endswith(payload):
                    known = (*known[-_KEPT_RECORDS:], record[: -len(payload)])

    def _add_text(self, content: Content, most: int) -> bool:
        from prototab.runtime.inputs import texts

        is_stream, count = texts.starts_as_stream(content), 0
        if not texts.is_json(content):
            return is_stream
        with suppress(ValueError, RecursionError):
            for item in texts.values(content, skips=True):
                count += 1
                if not isinstance(item, ValueError) and isinstance(item.value, dict):
                    self._add_object(item.value)
                if count > 1 and content.position > most:
                    break
        self._budget -= content.position
        return is_stream or count > 1

    def _add_object(self, value: dict[str, object]) -> None:
        keys = frozenset(value)
        if keys in self._keys or len(self._keys) < _MOST_KEY_SETS:
            if len(kept := self._keys.setdefault(keys, [])) < _KEPT_RECORDS:
                kept.append(_start(value))

    def messages(self, named: Descriptor | None, schema_ids: Mapping[str, str]) -> Told:
        if self._labels:
            return self._by_labels(named, schema_ids)
        if len(self._keys) < 2:
            return Told()
        if named:
            every = self._candidates.distinct
            strange = [keys for keys in self._keys if not _has_all(named, keys)]
            others = [m for m in every if any(_has_all(m, keys) for keys in strange)]
            return Told(others={m.full_name: folded_names(m) for m in others})
        found = self._by_keys()
        return Told(found if len(found) > 1 else ())

    def _by_keys(self) -> list[Descriptor]:
        """As few messages as have all the keys of each record, if any has them."""
        every, found = self._candidates.distinct, []
        holders = {keys: [m for m in every if _has_all(m, keys)] for keys in self._keys if keys}
        left = [keys for keys in holders if holders[keys]]
        if 2 * len(left) <= len(holders) or any(all(m in holders[k] for k in left) for m in every):
            return []
        while left:
            widest = max(left, key=len)
            most = max(sum(m in holders[keys] for keys in left) for m in holders[widest])
            rivals = [m for m in holders[widest] if sum(m in holders[k] for k in left) == most]
            records = [json.dumps(value).encode() for value in self._keys[widest]]
            fitting = [reading.message for reading in _best(rivals, records)] or rivals
            what = f"the records with {', '.join(sorted(widest))} fit"
            found.append(message := self._candidates.only_one(fitting, what))
            left = [keys for keys in left if message not in holders[keys]]
        return found

    def _by_labels(self, named: Descriptor | None, given: Mapping[str, str]) -> Told:
        found: dict[Label, Descriptor] = {}
        by_name = {message.full_name: message for message in self._candidates.every}
        for label in self._labels:
            message = by_name.get(given.get(label.schema_id, ""))
            if message and not self._is_only_index(label):
                message = next(
                    (
                        m
                        for m in by_name.values()
                        if m.file == message.file and is_at(m, label.place)
                    ),
                    None,
                )
            if message := message or self._of_label(label, named):
                found[label] = message
        ids = {k.schema_id: m.full_name for k, m in found.items() if self._is_only_index(k)}
        return Told(list(dict.fromkeys(found.values())), {**ids, **given})

    def _is_only_index(self, label: Label) -> bool:
        return sum(other.schema_id == label.schema_id for other in self._labels) == 1

    def _of_label(self, label: Label, named: Descriptor | None) -> Descriptor | None:
        """The message at the header's index, unless the records or other ids speak against it."""
        every, records = self._candidates.every, self._labels[label]
        indexed = [message for message in every if is_at(message, label.place)]
        is_shared = sum(other.place == label.place for other in self._labels) > 1
        readings = _best(every, records)
        best = [reading.message for reading in readings]
        fitting = [message for message in indexed if message in best]
        if not fitting and indexed:
            own = _best(indexed, records)
            is_beaten = readings and not (readings[0].fault or readings[0].unknown)
            if not is_beaten or (own and own[0].sound):
                fitting = [reading.message for reading in own] or indexed
                fitting += best if is_beaten and is_shared else []
        fitting = fitting or best
        if named and (named in fitting or not fitting):
            # Ids whose records fit one message as well as another may be either.
            if len(fitting) < 2 or not is_shared or label.place is None:
                return named if fitting else None
        elif named and not is_shared and not indexed:
            return None
        elif is_shared and not named:
            claimed = [m for m in best if any(is_at(m, other.place) for other in self._labels)]
            fitting += [m for m in best if m not in claimed and m not in fitting]
        if not fitting:
            return None
        if named and named not in fitting:
            return fitting[0]
        what = f"the records of schema id {label.schema_id} fit"
        return self._candidates.only_one(fitting, what, f"--schema-id {label.schema_id}=MESSAGE")


def _records(choice: Choice, content: Content | Sequence[bytes], most: int) -> Iterator[bytes]:
    if not isinstance(content, Content):
        yield from content
        return
    for part in split(choice.layers.framing, content, choice.layers.style):
        yield from part if isinstance(part, list) else ()
        if content.position > most:
            return


def _has_all(message: Descriptor, keys: Collection[str]) -> bool:
    return all(field_named(message, key) for key in keys)


def _best(messages: Sequence[Descriptor], records: Sequence[bytes]) -> Sequence[Reading]:
    try:
        return [r for r in choose_records(Question(messages), records).readings if r.fields]
    except ValueError:
        return []


def _start(value: Any) -> Any:
    """A JSON value, with only the first items of its lists."""
    if isinstance(value, dict):
        return {key: _start(item) for key, item in islice(value.items(), 64)}
    return list(map(_start, value[:2])) if isinstance(value, list) else value
