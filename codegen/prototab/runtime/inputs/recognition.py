"""Works out what an input's bytes are: compressed or not, text or binary, and framed how."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from google.protobuf.message import Message

from . import binary, compression, decoding, file_kinds
from .content import Content, of_bytes
from .detection import WINDOW, Ambiguous, Trial, detect, trial_of
from .forms import has_data
from .framings import split
from .request import Feed, Request
from .stream import Batch, Stream

TEXT = "text"
_JSON_START = r"[\s\x1e]*(\{|\[\s*[{\]])"
# No line of text format starts so. What stands before it is then a bad record.
_JSON_FURTHER_ON = r'(?m)^(\[\s*)?\{\s*"'
_BASE64_LINE = r"[A-Za-z0-9+/_-]{2,}={0,2}"
# People and programs write none of these, and in a binary message each is a length or a tag.
_ODD_IN_TEXT = rb"\r(?!\n)|[\x0b\x0c]|\S#[^\n]*\Z"


class Recognised(NamedTuple):
    framing: str
    """Or `TEXT`, for text format and JSON."""
    content: Content
    advice: str = ""
    """What to add to the cause if it cannot be read."""


def recognise(request: Request, content: Content) -> Recognised:
    content = decompressed(request, content)
    head = content.peek(WINDOW + 1)
    if content.cut_short and not (head and request.feed.skip_bad):
        raise content.cut_short
    if not head:
        return Recognised("varint" if request.input.many else "single", content)
    looks_like_text = decoding.encoding_of(head) is not None
    if looks_like_text:
        file_kinds.refuse_pointer(head)
    try:
        trial = _binary_trial(request, content)
    except Ambiguous:
        if looks_like_text and _is_text(request, head, Trial("single", good=1)):
            return Recognised(TEXT, content)
        raise
    if looks_like_text and _is_base64(request, content, trial):
        return Recognised("base64", content, _advice(request, Trial("base64", good=1)))
    doubtful = trial.unknown_fields or not trial.convincing
    may_be_text = looks_like_text or (doubtful and file_kinds.starts_like_text(head))
    if may_be_text and _is_text(request, head, trial):
        return Recognised(TEXT, content)
    if not trial.convincing and (cause := file_kinds.what_else(head)):
        raise ValueError(cause)
    if trial.unknown_fields and trial.good == 1 and (cause := file_kinds.other_format(head[:16])):
        raise ValueError(cause)
    return Recognised(request.framing or trial.framing, content, _advice(request, trial))


def decompressed(request: Request, content: Content) -> Content:
    head = content.peek(WINDOW + 1)
    if not (codec := compression.codec_of(head)):
        return content
    try:
        compression.unpacked(of_bytes(head), codec).read(1)
    except ValueError:
        # A record's length and first bytes can spell the mark of a compression.
        with suppress(ValueError):
            if not request.input.reader and (trial := _binary_trial(request, content)).fits:
                if len(head) <= WINDOW or not trial.unknown_fields:
                    return content
    return compression.unpacked(content, codec)


def _binary_trial(request: Request, content: Content) -> Trial:
    if request.framing == "base64":
        trial = Trial("base64")
        trial.bad = 1  # It is text, and is weighed as such.
        return trial
    if request.framing:
        return trial_of(request.input, request.framing, content)
    return detect(request.input, content)


def _advice(request: Request, trial: Trial) -> str:
    if request.framing:
        return f" (read as {request.framing}, as --framing or framing says)"
    if trial.framing == "single" and not request.input.many and (trial.good or trial.cut):
        return ""
    read_as = "one message" if trial.framing == "single" else trial.framing
    return f" (read as {read_as}; if it is framed in another way, say so with --framing)"


def _is_base64(request: Request, content: Content, trial: Trial) -> bool:
    if request.framing not in (None, "base64"):
        return False
    lines = decoding.head_text(content.peek(WINDOW), "replace").splitlines()
    lines = [line.strip() for line in lines[:64] if line.strip()]
    if not lines or 2 * sum(bool(re.fullmatch(_BASE64_LINE, line)) for line in lines) < len(lines):
        return False
    # One long word, or a few, may as well be a string in a binary message.
    if not (trial.fits or trial.cut):
        return True
    exact = trial.fits and not trial.unknown_fields
    if len(lines[0]) > WINDOW // 4:
        return not exact
    decoded = trial_of(request.input, "base64", content)
    return decoded.good > 0 and not (exact and (decoded.bad or decoded.unknown_fields))


def _is_text(request: Request, head: bytes, trial: Trial) -> bool:
    """Weighs reading it as text against the best way of reading it as binary."""
    if request.framing and trial.fits:
        return False
    looks_like_text = decoding.encoding_of(head) is not None
    starts_like_text = file_kinds.starts_like_text(head)
    exact = trial.fits and not trial.unknown_fields
    if not (trial.convincing or decoding.CONTROL.search(head)):
        if re.search(_JSON_FURTHER_ON, decoding.head_text(head)):
            return True
    if len(head) > WINDOW:
        plain = not decoding.CONTROL.search(head) if trial.convincing else looks_like_text
        return starts_like_text and not exact and (plain or _starts_with_field(request, head))
    if trial.fits:
        regular = not re.search(_ODD_IN_TEXT, head)
        if not regular and starts_like_text:
            return False
        return _has_data(request, head, strict=exact or not starts_like_text)
    if looks_like_text and starts_like_text:
        # A message that is cut inside its first string can pass for a comment, or for nothing.
        cut = trial.cut and (head == b"\n" or not head.endswith(b"\n"))
        if not (cut and (head.strip() or not request.input.many)):
            return True
        if not re.fullmatch(rb"\s*(#.*)?", head):
            return True
    return _has_data(request, head, strict=False)


def _starts_with_field(request: Request, head: bytes) -> bool:
    word = re.match(rb'\s*(?:\{\s*")?(\w+)', head)
    fields = request.input.message.DESCRIPTOR.fields
    return bool(word) and any(word and word[1].decode() in (f.name, f.json_name) for f in fields)


def _has_data(request: Request, raw: bytes, strict: bool) -> bool:
    quiet = Request(request.input, Feed(raw, hex_fields=request.hex_fields, warn=lambda _: None))
    try:
        return any(has_data(batch.messages) for batch in list(text(quiet, of_bytes(raw), strict)))
    except (ValueError, RecursionError):
        return False


def text(request: Request, content: Content, strict: bool = False) -> Iterator[Batch]:
    """Text format or JSON. With `strict`, unknown fields are errors."""
    from . import json_messages, textual  # Their parsers are slow to import.

    head = decoding.head_text(content.peek(WINDOW), "replace")
    if re.match(_JSON_START, head) or re.search(_JSON_FURTHER_ON, head):
        yield from json_messages.batches(request, content, strict)
    else:
        yield Batch(textual.parse(request, content, strict), 0)


def stream_of(request: Request, recognised: Recognised) -> Stream:
    again = recognised.content.again
    start = partial(_batches, request, recognised)
    if again is None or recognised.framing in (TEXT, "single"):
        return Stream(start(recognised.content))
    return Stream(start(recognised.content), lambda: start(again()))


def _batches(request: Request, recognised: Recognised, content: Content) -> Iterator[Batch]:
    framing, forms = recognised.framing, request.input.forms
    with file_kinds.naming_what_else(content.peek(WINDOW)), binary.limiting_depth():
        if framing == TEXT:
            yield from text(request, content)
            return
        if framing == "single":
            yield Batch(_single(request, content.whole(), recognised.advice), 0)
            return
        from .records import Parser, Wording

        one: Callable[[bytes], list[Message]] = partial(binary.parse, request, forms)
        quickly = partial(binary.parse_quickly, request) if len(forms) == 1 else None
        wording = Wording(recognised.advice)
        yield from Parser(request, one, len, quickly, wording, framing == "varint").batches(
            split(framing, content)
        )


def _single(request: Request, raw: bytes, advice: str) -> list[Message]:
    forms = request.input.forms
    # Some bytes are as good a container as a record. They are the record if the caller says so.
    containers = request.input.containers
    try:
        return binary.parse(
            request, [*forms, *containers] if request.framing else [*containers, *forms], raw
        )
    except ValueError as error:
        raise ValueError(f"{error}{advice}") from error
