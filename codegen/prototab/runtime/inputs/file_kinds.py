"""Names what an input is, when it is a file of another kind."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from .decoding import BOMS, CONTROL, HEAD, encoding_of, head_text

_UNPACK = "; unpack it first"
_NOT_READ = ", a container that is not read; pass its records, or save them in a known framing"
_COLUMN = "; read its column of records with `prototab convert --from-column`, or pass it as Arrow"
_OTHER_FORMATS = {
    b"PK\x03\x04": f"a zip archive{_UNPACK}",
    b"7z\xbc\xaf\x27\x1c": f"a 7z archive{_UNPACK}",
    b"\x02\x21\x4c\x18": f"compressed with LZ4's legacy format{_UNPACK}",
    b"\x89LZO\x00": f"compressed with LZO{_UNPACK}",
    b"\x1f\x9d\x90": f"compressed with compress (.Z){_UNPACK}",
    b"\x83\xaf\x70\xd1\x0d\x88\x4a\x3f": f"a Riegeli file (or ArrayRecord){_NOT_READ}",
    b"Obj\x01": f"an Avro file{_NOT_READ}",
    b"SEQ\x06": f"a Hadoop SequenceFile{_NOT_READ}",
    b"\x89MCAP0\r\n": "an MCAP file; `prototab convert FILE` reads it by its own schemas",
    b"k8s\x00": f"an object in Kubernetes' envelope{_NOT_READ}",
    b"SQLite format 3\x00": f"an SQLite database{_COLUMN}",
    b"\x89HDF\r\n\x1a\n": f"an HDF5 file{_NOT_READ}",
    b"\xd4\xc3\xb2\xa1": f"a packet capture{_NOT_READ}",
    b"PAR1": f"a Parquet file{_COLUMN}",
    b"ARROW1": f"an Arrow file{_COLUMN}",
    b"ORC": "an ORC file; in Python, pass its column of records as an Arrow array",
}


def refuse_pointer(raw: bytes) -> None:
    if head_text(raw[:HEAD]).startswith("version https://git-lfs."):
        raise ValueError("the input is a Git LFS pointer, not the file itself; run `git lfs pull`")


def about_line_feeds(head: bytes) -> str:
    """Advice for what may be binary records with only a line feed after each, as kcat prints them."""
    if not (head.endswith(b"\n") and CONTROL.search(head)):
        return ""
    return (
        "; line feeds alone cannot set binary records apart, so dump a Kafka topic with lengths:"
        " kcat -C -e -t TOPIC -f '%R%s'"
    )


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
    if raw[4:15] == b"\n\tOSMHeader":
        return f"the input is an OpenStreetMap PBF file{_NOT_READ}"
    return (
        f"the input is a tar archive{_UNPACK}" if raw[257:263] in (b"ustar\0", b"ustar ") else None
    )


def what_else(raw: bytes) -> str | None:
    refuse_pointer(raw)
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
