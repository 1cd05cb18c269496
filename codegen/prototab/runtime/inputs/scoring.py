"""Says how well a message accounts for the records of a sample."""

import math
from typing import TYPE_CHECKING, Any

from .audit import Audit
from .record_types import is_at, message_at
from .samples import MOST_FAULTS, Record, Sample

if TYPE_CHECKING:
    from .outline import Outline

OPAQUE_COST = 7 / 8
"""Bytes that a field takes as they come are hardly explained: almost any would do."""
_UNSEEN_NAME_COST, _OTHER_MESSAGE_COST = 1 / 8, 1 / 64
_AUDITED_PER_BYTE, _ODD_COST = 8, 4
_GLANCED_AT = 256


def glance(sample: Sample, message: Any) -> int:
    """How many of the first bytes of a binary sample the message does not account for."""
    if sample.layers.is_text or not sample.records:
        return 0
    audit = Audit(message, sample.records[0].payload[:_GLANCED_AT], sample.records[0].length, False)
    return audit.unknown_bytes + audit.opaque + audit.lost


class Reading:
    """Some layers and a message. All sizes are in bytes of the input."""

    def __init__(
        self,
        sample: Sample,
        message: Any,
        expects_records: bool,
        most: float,
        is_hasty: bool = False,
    ) -> None:
        """It gives up once more than `most` is unexplained; if `is_hasty`, also within a record."""
        self.sample, self.message = sample, message
        self.fault, self.first_bad = sample.fault, sample.first_bad
        self.fields = self.sound = self.bad = 0
        self.own: set[int] = set()
        """The numbers of the message's own fields that binary records have."""
        self.unknown = 0.0
        self.opaque = float(sample.opaque) * OPAQUE_COST
        self.lost = unused = sample.lost + sample.empty * sample.overhead
        self._expects_records = expects_records
        patience = MOST_FAULTS * (1 if sample.fault else 8)
        for at, record in enumerate(sample.records):
            is_adrift = self._may_drift and 0 < self.first_bad < record.number
            if is_adrift or self.unexplained > most or self.bad > patience + self.sound:
                seen = sum(len(r.payload) * r.scale + sample.overhead for r in sample.records[:at])
                self.lost += max(sample.size - seen - unused, 1)
                break
            if sample.layers.is_text:
                self._add_text(record, sample.outlines[at])
            elif record.payload:
                self._add_binary(record, most if is_hasty else math.inf)

    @property
    def _may_drift(self) -> bool:
        """Too narrow a length reads zeros as empty records, and finds its place again after damage."""
        return 2 * self.sample.empty > self.sound + 1

    @property
    def is_foreign(self) -> bool:
        is_proven = self.fields or self.sample.tells_of_failure
        return not is_proven and bool(self.bad or self.fault or self.opaque > self.sample.opaque)

    @property
    def unexplained(self) -> float:
        return round(self.unknown + self.opaque + self.lost, 6)

    def _add_binary(self, record: Record, most: float) -> None:
        payload, length, scale, label, _, is_truncated = record
        if scale * _AUDITED_PER_BYTE < 1:
            looked_at = int(len(payload) * scale * _AUDITED_PER_BYTE) + 64
            payload, scale = payload[:looked_at], scale * max(len(payload) / looked_at, 1)
        most = math.inf if label else most / (scale * OPAQUE_COST)
        audit = Audit(self.message, payload, length, self._expects_records, is_truncated, most)
        if label and label.place is not None and not is_at(self.message, label.place):
            # The record may be of another message, which is no fault of this reading.
            self.opaque += _OTHER_MESSAGE_COST
            if other := message_at(self.message.file, label.place):
                theirs = Audit(other, payload, length, self._expects_records, is_truncated)
                theirs.own.clear()
                audit = min(audit, theirs, key=lambda a: (bool(a.fault), a.unknown_bytes, a.opaque))
            elif audit.fault or not audit.fields:
                self.opaque += len(payload) * scale * OPAQUE_COST
                return
        if audit.fault and not 0 < self.first_bad <= record.number:
            self.fault, self.first_bad = audit.fault, record.number
        self.fields += audit.fields
        self.own |= audit.own
        if not audit.fields or (audit.fault and self._may_drift):
            self._add_foreign(record)
            return
        self.sound += not audit.fault and length == len(record.payload)
        self.bad += bool(audit.fault)
        self.unknown += audit.unknown_bytes * scale
        self.opaque += audit.opaque * scale * OPAQUE_COST
        self.lost += audit.lost * scale + bool(audit.fault)

    def _add_foreign(self, record: Record) -> None:
        self.bad += 1
        self.unknown += len(record.payload) * record.scale + self.sample.overhead

    def _add_text(self, record: Record, outline: "Outline") -> None:
        known, unknown, unseen = outline.fit(self.message)
        scale = record.scale * outline.scale
        if known:
            self.fields += known
            self.sound += 1
            self.unknown += unknown * scale
            self.opaque += unseen * scale * _UNSEEN_NAME_COST
            self.lost += outline.odd * scale + _ODD_COST * bool(outline.odd)
        elif outline.is_empty and not (b"\0" in record.payload and outline.scale < 2):
            # A message that is cut after its first tag, or inside a string, can pass for a comment.
            is_cut = record.payload == b"\n" and not self._expects_records
            is_open = is_cut or not record.payload.endswith((b"\n", b"}", b"]"))
            self.lost += len(record.payload) + is_cut if is_open else 0.5
        else:
            self._add_foreign(record)
