"""Holds each record to what was chosen for the input, and gives its messages."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from google.protobuf.message import Message

from ..engine import engine, fallbacks
from . import binary, envelopes, file_kinds
from .audit import Findings
from .content import CHUNK, of_bytes
from .envelopes import Label
from .field_names import field_named
from .forms import Form, NoKnownField, has_data
from .layers import Layers
from .omissions import Omissions
from .record_types import Sorter
from .request import Request
from .spans import Loose, Spans
from .unparsed import Unparsed

if TYPE_CHECKING:
    from .json_messages import Speller
    from .json_transcoder import Transcoder
    from .json_values import Item, Transcode, Value


class Decoder:
    """For one pass. A bad record is a ValueError, which leaves no trace in what is counted."""

    def __init__(
        self,
        request: Request,
        layers: Layers,
        form: Form,
        labels: Mapping[Label, Sequence[bytes]],
        strict: bool = False,
    ) -> None:
        """With `strict`, unknown fields in text are errors."""
        self.omissions = Omissions(request)
        self.is_proven = True
        """If it is not, one record at least must have a field of the message."""
        self._request, self._layers, self._form, self._strict = request, layers, form, strict
        self._slow_bytes = 0
        forms = request.forms if form.wrapper else [form]
        self._forms = {each.message.DESCRIPTOR: each for each in forms}
        others = request.feed.inferred.others if request.feed.inferred else {}
        self._sorter = Sorter(list(self._forms), request.schema_ids, labels, others)

    def records(self, records: Sequence[bytes]) -> Sequence[Message]:
        if not (
            self._layers.record_codec or self._layers.is_text or envelopes.may_have_any(records)
        ):
            messages, findings = self._binary(self._form, records)
            self.omissions.add(findings, sum(map(len, records)))
            return messages
        payloads = envelopes.each_opened(records, self._layers.record_codec)
        if self._layers.is_text:
            return [message for payload, _ in payloads for message in self.text(payload)]
        return self._sorted(payloads)

    def sound(self, records: Spans | Loose) -> Sequence[Message] | None:
        """None if they must be looked at one by one."""
        if not self.is_proven:
            return None
        try:
            self.omissions.add(records.findings, records.size)
        except ValueError:
            return None
        return Unparsed(self._form.message, records)

    def _sorted(self, payloads: Sequence[tuple[bytes, Label | None]]) -> Sequence[Message]:
        own, by_label = self._form.message.DESCRIPTOR, self._sorter.by_label
        kinds = [by_label(label, payload) if label else own for payload, label in payloads]
        groups: dict[Any, list[bytes]] = {}
        for kind, (payload, _) in zip(kinds, payloads, strict=True):
            groups.setdefault(kind, []).append(payload)
        for kind in groups.keys() - self._forms.keys():
            self._allow_other(kind)
        try:
            parsed = {
                k: self._binary(self._forms[k], groups[k]) for k in groups if k in self._forms
            }
        except ValueError as error:
            if len(payloads) > 1:
                raise
            payload, label = payloads[0]
            hint = (
                f"; if schema {label[0]} is another message, pass --schema-id {label[0]}=MESSAGE"
                if label
                else ""
            )
            raise ValueError(file_kinds.other_format(payload) or f"{error}{hint}") from error
        for kind, group in groups.items():
            if kind in parsed:
                self.omissions.add(parsed[kind][1], sum(map(len, group)))
            else:
                self.omissions.other_records[kind] += len(group)
        if len(parsed) < 2:
            return next((messages for messages, _ in parsed.values()), [])
        queues = {kind: iter(messages) for kind, (messages, _) in parsed.items()}
        return [next(queues[kind]) for kind in kinds if kind in queues]

    def _allow_other(self, name: str) -> None:
        if (inferred := self._request.feed.inferred) and not inferred.is_named:
            raise ValueError(
                f"the record is of {name}, which has no tables, as the schema or the start of the"
                " input lacks it; read one message at a time with --message"
            )

    def _binary(self, form: Form, records: Sequence[bytes]) -> tuple[Sequence[Message], Findings]:
        messages, findings = binary.parse(self._request, form.message, records)
        if not self.is_proven:
            self.is_proven = has_data(messages)
            if not self.is_proven and sum(map(len, records)) > CHUNK // 2:
                raise NoKnownField(form.message.DESCRIPTOR)
        if form.field:
            messages = [held for message in messages for held in form.inputs_of(message)]
        return messages, findings

    def text(self, record: bytes) -> list[Message]:
        from . import texts

        messages: list[Message] = []
        for item in list(texts.values(of_bytes(record), False, self.transcode)):
            if isinstance(item, ValueError):
                raise item
            messages += self.values([item])
        return messages if record.strip() else self._form.inputs_of(self._form.message())

    def values(self, items: "Sequence[Item]") -> Sequence[Message]:
        """Several at once only if the engine has read them all."""
        from .json_values import Transcoded, Value

        if len(items) == 1 and isinstance(items[0], Value):
            return self._value(items[0])
        records = [item for item in items if isinstance(item, Transcoded)]
        if len(records) < len(items) or not self._transcoder:
            raise ValueError("they must be parsed one by one")
        form, findings = self._form, self._transcoder.findings(records)
        raws = [record.raw for record in records]
        messages: Sequence[Message] = Unparsed(form.message, raws)
        # Tables trust unparsed records, so those must have passed the checker.
        is_plain = form.message is self._request.input.message and not form.field
        if not (is_plain and binary.passed_by_engine(self._request, raws)):
            messages = [held for message in messages for held in form.inputs_of(message)]
        self.omissions.add(findings, sum(record.size for record in records), is_text=True)
        return messages

    def _value(self, item: "Value") -> list[Message]:
        from . import texts

        form, value = self._form, item.value
        if not isinstance(value, texts.TextFormat):
            self._count_slow_json(item.size)
        if isinstance(value, dict) and self._request.input.many and not self._strict:
            if (kind := self._sorter.by_keys(value)) not in self._forms:
                self._allow_other(kind)
                self.omissions.other_records[kind] += 1
                return []
            form = self._forms[kind]
        message = form.message()
        findings = texts.fill(message, value, self._speller, self._request.framing == "single")
        messages = form.inputs_of(message)
        self.omissions.add(findings, item.size, is_text=True)
        return messages

    def _count_slow_json(self, size: int) -> None:
        before, self._slow_bytes = self._slow_bytes, self._slow_bytes + size
        if before < fallbacks.LARGE <= self._slow_bytes and engine():
            reason = "it has several messages, or a well-known type as its record"
            reason = (self._transcoder and self._transcoder.declined) or reason
            fallbacks.tell(self._request.feed.tell_of_speed, "reads the JSON", reason)

    @cached_property
    def _speller(self) -> "Speller":
        from .json_messages import Speller

        input_, feed = self._request.input, self._request.feed
        usually_hex = set(input_.hex_fields) - set(feed.base64_fields)
        base64 = {*input_.base64_fields, *feed.base64_fields}
        return Speller(self._strict, feed.hex_fields, usually_hex, base64)

    @property
    def transcode(self) -> "Transcode | None":
        return self._transcoder.run if self._transcoder else None

    @cached_property
    def _transcoder(self) -> "Transcoder | None":
        from .json_messages import is_object

        root = self._form.message.DESCRIPTOR
        if not (native := engine()) or len(self._forms) > 1 or not is_object(root):
            return None
        from .json_transcoder import Transcoder

        return Transcoder(native, root, self._speller, self._is_own)

    def _is_own(self, keys: Sequence[str]) -> bool:
        """Whether a record with these keys is the message, whatever unknown fields it has."""
        root = self._form.message.DESCRIPTOR
        if self._strict or "traceEvents" in keys or not any(field_named(root, k) for k in keys):
            return False
        return not self._request.input.many or self._sorter.by_keys(keys) == root

    def check(self) -> None:
        """Raises what no one record is to blame for."""
        if "_speller" in vars(self):
            self._speller.refuse_undeclared_hex()
