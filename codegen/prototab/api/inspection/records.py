"""Counts the fields of binary records, by their schema and by their numbers alone."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from google.protobuf.message import DecodeError

from prototab.api.inspection.findings import Findings
from prototab.api.inspection.messages import Fit
from prototab.infer.numbers.draft import Draft, draft_of, name_of
from prototab.infer.numbers.survey import Survey, whole_part
from prototab.runtime.descriptors import class_of
from prototab.runtime.inputs import envelopes
from prototab.runtime.inputs.audit import Audit
from prototab.runtime.inputs.envelopes import Label
from prototab.runtime.inputs.layers import Layers
from prototab.runtime.inputs.parts import BadRecord, NoValue
from prototab.runtime.inputs.record_types import Sorter

_MOST_LABELS = 1000


class Tally:
    def __init__(self, found: Findings, layers: Layers, fit: Fit | None, drafts: bool) -> None:
        """If it `drafts`, it also counts by number the records that a schema explains."""
        self._found, self._layers, self._drafts = found, layers, drafts
        self._messages = fit.messages if fit else ()
        self._sorter = fit and Sorter(fit.messages, fit.schema_ids, {}, {})
        self._by_schema = {message: Survey(message) for message in self._messages}
        self._by_number: dict[Label | None, Survey] = defaultdict(Survey)
        self._explained: set[Label | None] = set()
        self._number = 0

    def count(self, records: Iterable[bytes | BadRecord], topic: str | None = None) -> None:
        nulls = 0
        for record in records:
            self._number += 1
            if isinstance(record, NoValue):
                nulls += 1
            elif isinstance(record, BadRecord):
                self._note_bad(str(record), topic)
            else:
                try:
                    self._add(record)
                except ValueError as error:
                    self._note_bad(str(error), topic)
        if nulls:
            self._found.note(f"{nulls:,} of the records are null")
        for message, survey in self._by_schema.items():
            self._found.add(survey.root, message.full_name, topic)
        for label, survey in self._by_number.items():
            if label not in self._explained:
                self._found.add(survey.root, name_of(label), topic)

    @property
    def draft(self) -> Draft:
        surveys = self._by_number or {None: Survey()}
        return draft_of({label: survey.root for label, survey in surveys.items()})

    def _add(self, record: bytes) -> None:
        payload, names, label = envelopes.opened(record, self._layers.record_codec)
        if payload is None:
            return
        layers = self._found.layers
        layers += [n for n in names[self._layers.framing == "confluent" :] if n not in layers]
        whole = whole_part(payload)[0]
        damage = f"no whole field starts at its byte {whole:,}" * (whole < len(payload))
        # Of one message, what comes before the damage is all that there is to show.
        if damage and self._layers.framing != "single":
            raise ValueError(damage)
        message = self._message_of(label, payload)
        if message:
            self._explained.add(label)
            damage = damage or _fault_in(message, payload)
            self._by_schema[message].add(payload[:whole])
        if self._drafts or not message:
            if label not in self._by_number and len(self._by_number) > _MOST_LABELS:
                raise ValueError(f"the headers name more than {_MOST_LABELS:,} schemas")
            self._by_number[label].add(payload[:whole])
        if damage:
            raise ValueError(damage)

    def _message_of(self, label: Label | None, payload: bytes) -> Any:
        if not (label and self._sorter):
            return next(iter(self._messages), None)
        message = self._sorter.by_label(label, payload)
        return None if isinstance(message, str) else message

    def _note_bad(self, cause: str, topic: str | None) -> None:
        if not self._found.bad_records:
            place = f"record {self._number:,}{f' of {topic}' * bool(topic)}"
            self._found.note(f"the first damage is in {place}: {cause}")
        self._found.bad_records += 1


def _fault_in(message: Any, payload: bytes) -> str:
    try:
        class_of(message).FromString(payload)
    except (DecodeError, UnicodeDecodeError) as error:
        return Audit(message, payload, len(payload), False).fault or str(error)
    return ""
