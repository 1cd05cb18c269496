"""Parses binary records, and holds each to its message at every depth."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from google.protobuf.message import DecodeError, Message

from ..descriptors import class_of
from . import audit, wire
from .audit import NOTHING_BETTER, TOO_DEEP, Audit, Findings
from .content import CHUNK
from .request import Request
from .unparsed import Unparsed

_AUDITED = 2048
"""For more bytes than this, screening is worth its start."""
_UNPARSABLE = (DecodeError, UnicodeDecodeError)


@contextmanager
def limiting_depth() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise ValueError(TOO_DEEP) from None


def parse(
    request: Request, message: type[Message], records: Sequence[bytes]
) -> tuple[Sequence[Message], Findings]:
    """If one is bad it is a ValueError, which names the cause if that is the only record."""
    root = message.DESCRIPTOR
    if message is request.input.message:
        if findings := passed_by_engine(request, records):
            return Unparsed(message, records), findings
    try:
        findings = _findings_in(root, records)
        plain = records
        if findings.has_odd_entries:
            list(map(message.FromString, records))
            plain = [audit.with_plain_entries(root, record) for record in records]
        messages = list(map(message.FromString, plain))
    except _UNPARSABLE as error:
        cause = _why_invalid(root, records[0]) if len(records) == 1 else ""
        too_deep = "depth" in str(error).lower()
        invalid = f"the input is no valid {root.full_name}: {NOTHING_BETTER}"
        raise ValueError(TOO_DEEP if too_deep else cause or invalid) from error
    if request.expects_records:
        refuse_appended(root, records)
    return messages, findings


def passed_by_engine(request: Request, records: Sequence[bytes]) -> Findings | None:
    """None unless the engine is there, and finds them sound."""
    seen = request.checker.inspect(records) if request.checker else None
    if seen is None or (request.expects_records and seen.has_field_twice):
        return None
    return seen.findings


def _findings_in(root: Any, records: Sequence[bytes]) -> Findings:
    is_small = sum(map(len, records)) <= _AUDITED
    return _audited(root, records) if is_small else screened(root, [b"".join(records)])


def screened(root: Any, pieces: Iterable[bytes]) -> Findings:
    from .screening import screen

    return screen(root, pieces)


def refuse_appended(root: Any, records: Sequence[bytes]) -> None:
    if any(field.slot for field in audit.fields_of(root).values()):
        for record in records:
            if field := audit.field_twice(root, record):
                raise ValueError(audit.appended(field))


def _audited(root: Any, records: Sequence[bytes]) -> Findings:
    findings = Findings()
    for record in records:
        found = Audit(root, record, len(record), False)
        if found.fault:
            raise ValueError(found.fault)
        findings.add(found)
    return findings


def _why_invalid(root: Any, raw: bytes) -> str:
    if len(raw) > CHUNK:
        part = _bad_part(root, raw, 0, len(raw))
        if part is None:
            return f"the input is truncated: it ends inside a field, after {len(raw):,} bytes"
        raw = part
    return Audit(root, raw, len(raw), False).fault


def _bad_part(message: Any, raw: bytes, start: int, end: int) -> bytes | None:
    """A few fields that have the damage, inside those that hold them. None if the last is cut."""
    at = start
    while at < end:
        last = at
        try:
            tag, at = wire.field_end(raw, at)
        except ValueError:
            return raw[start : min(last + 16, end)]
        if at > end:
            return None if end == len(raw) else raw[start : min(last + 16, end)]
        if at - start >= CHUNK or at == end:
            try:
                class_of(message).FromString(raw[start:at])
            except _UNPARSABLE:
                field = audit.fields_of(message).get(tag >> 3)
                if at - last > CHUNK and field and field.inner and tag & 7 == wire.LENGTH:
                    inner = _bad_part(field.inner, raw, wire.payload_start(raw, last), at)
                    return raw[start:last] + wire.with_length(tag, inner or b"")
                return raw[start:at]
            start = at
    return b""
