"""What the start of an input looks like: text in some encoding, or a file of another kind."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from .compression import codec_of
from .decoding import BOMS, CONTROL, HEAD, encoding_of, head_text

_UNPACK = "; unpack it first"
_NOT_READ = ", a container that is not read; pass its records, or save them in a known framing"
_COLUMN = "; in Python, pass its column of records as an Arrow array"
_OTHER_FORMATS = {
    b"PK\x03\x04": f"a zip archive{_UNPACK}",
    b"7z\xbc\xaf\x27\x1c": f"a 7z archive{_UNPACK}",
    b"\x04\x22\x4d\x18": f"compressed with LZ4{_UNPACK}",
    b"\xff\x06\x00\x00sNaPpY": f"compressed with Snappy{_UNPACK}",
    b"\x82SNAPPY\x00": f"compressed with Snappy{_UNPACK}",
    b"\x83\xaf\x70\xd1\x0d\x88\x4a\x3f": f"a Riegeli file (or ArrayRecord){_NOT_READ}",
    b"Obj\x01": f"an Avro file{_NOT_READ}",
    b"SEQ\x06": f"a Hadoop SequenceFile{_NOT_READ}",
    b"\x89MCAP0\r\n": f"an MCAP file{_NOT_READ}",
    b"SQLite format 3\x00": f"an SQLite database{_NOT_READ}",
    b"\x89HDF\r\n\x1a\n": f"an HDF5 file{_NOT_READ}",
    b"\xd4\xc3\xb2\xa1": f"a packet capture{_NOT_READ}",
    b"PAR1": f"a Parquet file{_COLUMN}",
    b"ARROW1": f"an Arrow file{_COLUMN}",
    b"ORC": f"an ORC file{_COLUMN}",
}


def starts_like_text(raw: bytes) -> bool:
    """Whether a word, JSON or nothing follows the blank lines and comments at the start."""
    if encoding_of(raw) not in ("utf-8", None):
        return True
    start = re.sub(rb"#.*", b"", raw[:HEAD]).lstrip(b" \t\r\n")
    return re.match(rb"\Z|[{\[]|\w+\s*[:{<]|[A-Za-z_]\w+\s", start) is not None


def refuse_pointer(raw: bytes) -> None:
    if head_text(raw[:HEAD]).startswith("version https://git-lfs."):
        raise ValueError("the input is a Git LFS pointer, not the file itself; run `git lfs pull`")


@contextmanager
def naming_what_else(head: bytes) -> Iterator[None]:
    """If the input cannot be read because it is another kind of file, the error says which."""
    try:
        yield
    except ValueError as error:
        if cause := what_else(head):
            raise ValueError(cause) from error
        raise


def other_format(raw: bytes) -> str | None:
    for start, what in _OTHER_FORMATS.items():
        if raw.startswith(start):
            return f"the input is {what}"
    return (
        f"the input is a tar archive{_UNPACK}" if raw[257:263] in (b"ustar\0", b"ustar ") else None
    )


def what_else(raw: bytes) -> str | None:
    if codec := codec_of(raw):
        return f"the input is compressed with {codec} twice, or inside another compression{_UNPACK}"
    if cause := other_format(raw):
        return cause
    text = head_text(raw)
    if text.lstrip().lower().startswith(("<!doctype html", "<html")):
        return "the input is a web page; download the raw file"
    # Bytes that were read as Latin-1 become control characters that no real text has.
    recoded = encoding_of(raw) in BOMS.values() or len(re.findall("[\x80-\x9f]", text)) > 2
    if (recoded or "\ufffd" in text) and CONTROL.search(text.encode()):
        sign = " (it is full of U+FFFD)" if "\ufffd" in text else ""
        return f"the input is a binary file that was saved as text{sign}; get the original"
    return None
