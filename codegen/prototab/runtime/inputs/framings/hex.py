"""Each record on a line, in hex, as programs, databases and packet tools print it."""

from ._lines import on_lines


def _decode(line: str) -> bytes:
    digits = line[2:] if line.startswith(("0x", "0X", "\\x")) else line
    return bytes.fromhex(digits.replace(":", " "))


SPLITTER = on_lines("hex", _decode, lambda record: record.hex().encode() or b"0x", 2)
