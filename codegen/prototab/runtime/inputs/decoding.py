"""The one decoding of text as people save it: UTF-8, UTF-16 or UTF-32, with a BOM or without."""

import binascii
import codecs
import re
from collections.abc import Iterator

from .content import CHUNK, Content, of_bytes

HEAD = 1024
MAX_TEXT_BYTES = 2**29
"""For one message. Parsed text takes many times its size in memory."""
BOMS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Tabs, line ends and the escapes that colour a log are at home in text.
CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


def encoding_of(raw: bytes) -> str | None:
    """None unless it starts like text."""
    head = raw[:HEAD]
    for mark, encoding in BOMS.items():
        if head.startswith(mark):
            return encoding
    if not CONTROL.search(head):
        return "utf-8"
    even, odd = head[:32:2], head[1:32:2]
    for encoding, letters, zeros in ("utf-16-le", even, odd), ("utf-16-be", odd, even):
        if len(zeros) > 1 and not any(zeros) and not CONTROL.search(letters):
            return encoding
    return None


def to_utf8(raw: bytes, errors: str = "strict") -> bytes:
    if encoding_of(raw) in (None, "utf-8", "utf-8-sig"):
        return raw.removeprefix(codecs.BOM_UTF8)
    return "".join(text_chunks(of_bytes(raw), errors)).encode()


def text_chunks(content: Content, errors: str = "strict") -> Iterator[str]:
    """In UTF-8, a byte that is not valid comes as a lone surrogate, and costs only its record."""
    encoding = encoding_of(content.peek(HEAD)) or "utf-8"
    errors = "surrogateescape" if encoding.startswith("utf-8") else errors
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    try:
        while chunk := content.read(len(content.peek(CHUNK)) or 1):
            yield decoder.decode(chunk)
        yield decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        raise ValueError(f"the input is damaged {encoding} text: {error.reason}") from error


def head_text(raw: bytes, errors: str = "strict") -> str:
    """Empty unless the start is valid in its encoding."""
    try:
        return codecs.getincrementaldecoder(encoding_of(raw) or "utf-8")(errors).decode(raw[:CHUNK])
    except UnicodeError:
        return ""


def from_base64(text: str) -> bytes:
    """In either alphabet, padded or not."""
    bare = text.encode().rstrip(b"=").translate(_FROM_URL_SAFE)
    if bare.translate(None, _BASE64) or len(bare) % 4 == 1 or (text and not bare):
        raise ValueError("not base64")
    return binascii.a2b_base64(bare + b"==")


def printable(text: str) -> str:
    """A piece of the input, fit to stand in a message."""
    return text[:80] if text[:80].isprintable() else ascii(text[:80])


def check_text_size(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise ValueError("the input is larger than the limit of 512 MiB for text and JSON")


def not_utf8(line: int) -> str:
    return f"line {line} is not UTF-8; save it as UTF-8"
