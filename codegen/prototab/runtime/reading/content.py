"""Gets at the bytes of an input: from files, out of gzip, and as UTF-8 if they are text."""

import codecs
import io
import os
import re
from collections.abc import Callable
from typing import Protocol

MAX_BYTES = 2**31 - 1
"""Protobuf's own limit. It holds before and after decompression."""
_CHUNK = 2**20
_KEPT_WHILE_COUNTING = 2**27
# Real data shrinks far less. This spares unpacking gigabytes of padding only to refuse them.
_MAX_RATIO, _ANY_RATIO_UP_TO = 400, 2**28
_HEAD = 1024
_GZIP = b"\x1f\x8b\x08"

_BOMS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Tabs, line ends and the escapes that colour a log are at home in text.
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_OTHER_FORMATS = {
    _GZIP: "compressed with gzip twice; unpack it first",
    b"PK\x03\x04": "a zip archive; unpack it first",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it first",
    b"\xfd7zXZ\x00": "compressed with xz; unpack it first",
    **{b"BZh%d" % level: "compressed with bzip2; unpack it first" for level in range(1, 10)},
    b"PAR1": "a Parquet file",
}


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | str: ...


def load(data: object) -> bytes | None:
    """None for what is neither bytes, a path, text nor an open file."""
    if isinstance(data, (bytes, bytearray, memoryview)):
        _check_size(len(data))
        return bytes(data)
    if isinstance(data, str) and _is_text_not_path(data):
        return load(data.encode())
    if isinstance(data, (str, os.PathLike)):
        with open(data, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            _check_size(size)
            return file.read() if size else _drain(file.read)  # A pipe has no size.
    read = getattr(data, "read", None)
    return _drain(read) if read else None


def is_gzip(raw: bytes) -> bool:
    return raw.startswith(_GZIP)


def gunzip(raw: bytes) -> bytes:
    import gzip
    import zlib

    try:
        # Large output is measured before it is kept, so that refusing it takes little memory.
        packed = io.BytesIO(raw)
        with gzip.GzipFile(fileobj=packed) as file:
            kept, size = [], 0
            while chunk := file.read(_CHUNK):
                size += len(chunk)
                _check_size(size, "the decompressed input")
                if size > max(_ANY_RATIO_UP_TO, _MAX_RATIO * packed.tell()):
                    raise ValueError(
                        f"the input expands by more than the limit of {_MAX_RATIO} times"
                    )
                if size <= _KEPT_WHILE_COUNTING:
                    kept.append(chunk)
            if size <= _KEPT_WHILE_COUNTING:
                return b"".join(kept)
            kept.clear()
            file.seek(0)
            return file.read(size)
    except EOFError:
        raise ValueError("the input is truncated: its gzip stream ends early") from None
    except (OSError, zlib.error) as error:
        raise ValueError(f"the input's gzip stream is damaged: {error}") from error


def encoding_of(raw: bytes) -> str | None:
    """None unless it starts like text."""
    head = raw[:_HEAD]
    for mark, encoding in _BOMS.items():
        if head.startswith(mark):
            return encoding
    if not _CONTROL.search(head):
        return "utf-8"
    even, odd = head[:32:2], head[1:32:2]
    for encoding, letters, zeros in ("utf-16-le", even, odd), ("utf-16-be", odd, even):
        if len(zeros) > 1 and not any(zeros) and not _CONTROL.search(letters):
            return encoding
    return None


def starts_like_text(raw: bytes) -> bool:
    """Whether a word, JSON or nothing follows the blank lines and comments at the start."""
    if encoding_of(raw) != "utf-8":
        return True
    start = re.sub(rb"#.*", b"", raw[:_HEAD]).lstrip(b" \t\r\n")
    return re.match(rb"\Z|[{\[]|\w+\s*[:{<]|[A-Za-z_]\w+\s", start) is not None


def to_utf8(raw: bytes) -> bytes:
    encoding = encoding_of(raw)
    if encoding in (None, "utf-8", "utf-8-sig"):
        return raw.removeprefix(codecs.BOM_UTF8)
    try:
        return raw.decode(str(encoding)).encode()
    except UnicodeDecodeError as error:
        raise ValueError(f"the input is damaged {encoding} text: {error.reason}") from error


def refuse_pointer(raw: bytes) -> None:
    if _head_text(raw).startswith("version https://git-lfs."):
        raise ValueError("the input is a Git LFS pointer, not the file itself; run `git lfs pull`")


def what_else(raw: bytes) -> str | None:
    """What an input that could not be read turns out to be."""
    for start, what in _OTHER_FORMATS.items():
        if raw.startswith(start):
            return f"the input is {what}"
    if raw[257:262] == b"ustar":
        return "the input is a tar archive; unpack it first"
    text = _head_text(raw)
    if text.lstrip().lower().startswith(("<!doctype html", "<html")):
        return "the input is a web page; download the raw file"
    # Bytes that were read as Latin-1 become control characters that no real text has.
    recoded = encoding_of(raw) in _BOMS.values() or len(re.findall("[\x80-\x9f]", text)) > 2
    if (recoded or "\ufffd" in text) and _CONTROL.search(text.encode()):
        sign = " (it is full of U+FFFD)" if "\ufffd" in text else ""
        return f"the input is a binary file that was saved as text{sign}; get the original"
    return None


def _head_text(raw: bytes) -> str:
    """Empty unless the start is valid in its encoding."""
    try:
        return codecs.getincrementaldecoder(encoding_of(raw) or "utf-8")().decode(raw[: 2**16])
    except UnicodeError:
        return ""


def _is_text_not_path(text: str) -> bool:
    start = r"""\s*(\Z|[{\[#\ufeff]|\w+\s*(\{|:\s|:["'{\[\d-]|:\w+(\s|\Z)))"""
    return ("\n" in text or re.match(start, text) is not None) and not os.path.exists(text)


def _drain(read: Callable[[int], bytes | str]) -> bytes:
    buffer = io.BytesIO()
    while chunk := read(_CHUNK):
        buffer.write(chunk.encode() if isinstance(chunk, str) else chunk)
        _check_size(buffer.tell())
    return buffer.getvalue()


def _check_size(size: int, what: str = "the input") -> None:
    if size > MAX_BYTES:
        raise ValueError(f"{what} is larger than the limit of 2 GiB")
