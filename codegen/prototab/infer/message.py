"""Tells from a sample which message a file holds, and whether it holds a stream of them."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

from google.protobuf import message_factory
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from prototab.infer.samples import Sample
from prototab.runtime.descriptors import is_map, known_fields
from prototab.runtime.inputs import Feed, Input, binary, file_kinds, read, wire
from prototab.runtime.inputs.content import of_bytes
from prototab.runtime.inputs.decoding import to_utf8
from prototab.runtime.inputs.forms import Form
from prototab.runtime.inputs.framings import split
from prototab.runtime.inputs.parts import Truncated
from prototab.runtime.inputs.recognition import TEXT, recognise
from prototab.runtime.inputs.request import Request
from prototab.schemas.diagnostics import fault
from prototab.schemas.messages import listed

_RECORDS = 16
_MESSAGES = 400
_TOKENS = 20_000
_TOKEN = re.compile(
    r"""(?:"((?:\\.|[^"\\\n])*)"|(\[[\w./]+\]|[A-Za-z_]\w*))(\s*[:{<])?"""
    r"""|'(?:\\.|[^'\\\n])*'|#.*|[{}<>]"""
)
_FREE_FORM = re.compile(r"google\.protobuf\.(Any|ListValue|Struct|Value)")


@dataclass
class _Fit:
    message: Descriptor
    known: int = 0
    """How many of the sample's fields, at any depth, it has."""
    flaws: int = 0
    """Unknown fields, and strings that are no text."""
    is_opaque: bool = False
    """Whether it takes some of the sample as bytes or packed numbers, which fit anything."""


def fitting_message(
    messages: Sequence[Descriptor], sample: Sample, framing: str | None
) -> tuple[Descriptor, Sequence[Descriptor]]:
    """The message, and any others that would give the same tables below the first."""
    fits = [fit for message in messages if (fit := _fit(message, sample, framing))]
    if not fits:
        cause = file_kinds.what_else(sample.data) or "it may be damaged, or need --framing"
        hint = "name one with --message, to learn where it does not fit"
        raise fault(None, f"{sample.name} fits none of the schema's messages: {cause}", hint)
    most = max(fit.known for fit in fits)
    fewest = min(fit.flaws for fit in fits if fit.known == most)
    fitting = [
        fit.message
        for fit in fits
        if (fit.known, fit.flaws) == (most, fewest) or not (fit.flaws or fit.is_opaque)
    ]
    best, *others = sorted(fitting, key=lambda message: len(message.name))
    if not all(_are_envelopes_alike(best, other) for other in others):
        names = listed([message.full_name for message in (best, *others)])
        raise fault(None, f"{sample.name} fits several messages: {names}", "choose with --message")
    return best, others


def _are_envelopes_alike(one: Descriptor, other: Descriptor) -> bool:
    """Both hold nothing but the very same messages, in the same way."""

    def held(message: Descriptor) -> list[object]:
        return [(f.number, f.name, f.is_repeated, f.message_type) for f in known_fields(message)]

    return held(one) == held(other) and all(field.message_type for field in known_fields(one))


def is_stream(message: Descriptor, sample: Sample, framing: str | None) -> bool:
    """Whether it holds more than one record, or may."""
    found = _framing(message, sample, framing)
    if found == TEXT:
        text = _text(sample)
        if not text.startswith("{"):
            return re.match(r"\[\s*[{\]]", text) is not None
        try:
            rest = text[json.JSONDecoder().raw_decode(text)[1] :]
        except (ValueError, RecursionError):
            return "\n{" in text or not (sample.is_whole or "\n" in text)
        return bool(rest.strip()) or not sample.is_whole
    if found in ("single", None):
        return bool(sample.data) and not sample.data.strip(b"\0")
    parts = list(islice(split(str(found), of_bytes(sample.data)), 2))
    return not (
        sample.is_whole and len(parts) == 1 and isinstance(parts[0], list) and len(parts[0]) == 1
    )


def _reading(message: Descriptor, sample: Sample, framing: str | None) -> tuple[Input, Feed]:
    feed = Feed(sample.data, framing, skip_bad=True, warn=lambda _: None)
    return Input(message_factory.GetMessageClass(message)), feed


def _framing(message: Descriptor, sample: Sample, framing: str | None) -> str | None:
    content = of_bytes(sample.data)
    if not sample.is_whole:
        content.size = None
    try:
        return recognise(Request(*_reading(message, sample, framing)), content).framing
    except ValueError:
        return None


def _fit(message: Descriptor, sample: Sample, framing: str | None) -> _Fit | None:
    fit = _Fit(message)
    found = _framing(message, sample, framing)
    try:
        if found == TEXT:
            _fit_names(fit, _key_paths(sample))
            if fit.known and not fit.flaws and sample.is_whole and len(sample.data) < 2**14:
                # Messages with the same names may differ in their types.
                read(*_reading(message, sample, framing))
        elif found:
            _fit_records(fit, found, sample)
    except (ValueError, RecursionError):
        return None
    return fit if fit.known else None


def _fit_records(fit: _Fit, framing: str, sample: Sample) -> None:
    form = Form(message_factory.GetMessageClass(fit.message))
    messages, bad = [], 0
    for record in islice(filter(None, _records(fit.message, framing, sample)), _RECORDS):
        try:
            messages.append(binary.best_fit([form], record)[1])
        except ValueError:
            bad += 1
    if bad > len(messages):
        return
    fit.flaws += bad
    for message in islice(messages, _MESSAGES):
        fit.flaws += binary.oddities(message)
        for field, value in message.ListFields():
            inner = _inner_messages(field, value)
            fit.known += max(len(inner), 1)
            fit.is_opaque |= field.type == field.TYPE_BYTES or (
                field.is_repeated and _is_number(field)
            )
            messages += inner


def _inner_messages(field: FieldDescriptor, value: Any) -> list[Message]:
    if isinstance(value, Mapping):
        items = [value[key] for key in islice(value, 4) if not isinstance(key, bytes)]
    else:
        items = value[:4] if field.is_repeated else [value]
    return [item for item in items if isinstance(item, Message)]


def _is_number(field: FieldDescriptor) -> bool:
    return not field.message_type and field.type not in (field.TYPE_STRING, field.TYPE_BYTES)


def _records(message: Descriptor, framing: str, sample: Sample) -> Iterator[bytes]:
    for part in split(framing, of_bytes(sample.data)):
        if isinstance(part, Truncated):
            yield _closed(message, part.start)
        elif isinstance(part, list):
            # The sample may end inside a record, and so may a file that is to be called truncated.
            yield from (_closed(message, each) for each in part) if framing == "single" else part


def _closed(message: Descriptor, start: bytes) -> bytes:
    """The start of a message, as a whole one."""
    end = wire.whole_fields(start, 2**63, 4096)
    tag, at = wire.varint(start, end)
    field = message.fields_by_number.get(tag >> 3)
    if field and tag & 7 == wire.LENGTH and _is_number(field) and not field.is_repeated:
        raise ValueError("a number has no length")
    if not (field and field.message_type and tag & 7 == wire.LENGTH and at < len(start)):
        return start[:end]
    length, at = wire.varint(start, at)
    inner = _closed(field.message_type, start[at : at + length])
    return start[:end] + (wire.encoded(tag) + wire.encoded(len(inner)) + inner if inner else b"")


def _text(sample: Sample) -> str:
    return to_utf8(sample.data, "replace").decode(errors="replace").lstrip(" \t\r\n\x1e")


@lru_cache(maxsize=1)
def _key_paths(sample: Sample) -> dict[str, Any]:
    """The names in JSON or text format, each with those that stand inside it."""
    levels: list[dict[str, Any]] = [{}]
    keys: list[str | None] = [None]
    for token in islice(_TOKEN.finditer(_text(sample)), _TOKENS):
        if token[3]:
            keys[-1] = key = token[1] or token[2] or ""
            levels[-1].setdefault(key, {})
        if token[0][-1] in "{<" and token[0][0] != "#":
            levels.append(levels[-1] if keys[-1] is None else levels[-1][keys[-1]])
            keys.append(None)
        elif token[0] in "}>" and len(levels) > 1:
            levels.pop()
            keys.pop()
    return levels[0]


def _fit_names(fit: _Fit, names: dict[str, Any]) -> None:
    for message, level in (pending := [(fit.message, names)]):
        fields = {key: field for field in known_fields(message) for key in _keys(field)}
        for name, inner in level.items():
            if (field := fields.get(name)) is None:
                fit.flaws += 1
                continue
            fit.known += 1
            if not field.message_type:
                fit.flaws += bool(inner)
            elif is_map(field) or _FREE_FORM.fullmatch(field.message_type.full_name):
                fit.is_opaque = True
            else:
                pending.append((field.message_type, inner))


def _keys(field: FieldDescriptor) -> list[str]:
    if field.is_extension:
        return [f"[{field.full_name}]"]
    group = (
        [field.message_type.name] if field.message_type and field.type == field.TYPE_GROUP else []
    )
    return [field.name, field.json_name, *group]
