"""Walks the binary format without a schema."""

VARINT, FIXED64, LENGTH, GROUP, _GROUP_END, FIXED32 = range(6)


def varint(raw: bytes, at: int) -> tuple[int, int]:
    """The value and the position after it, which is past the end if it is cut short."""
    value = 0
    for count, byte in enumerate(raw[at : at + 10]):
        value |= (byte & 127) << 7 * count
        if byte < 128:
            return value, at + count + 1
    if at + 10 <= len(raw):
        raise ValueError("a number has more than ten bytes")
    return value, len(raw) + 1


def payload_start(raw: bytes, at: int) -> int:
    """The position after the tag and the length of the field at `at`."""
    return varint(raw, varint(raw, at)[1])[1]


def with_length(tag: int, payload: bytes) -> bytes:
    return encoded(tag) + encoded(len(payload)) + payload


def encoded(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + encoded(number >> 7)


def field_end(raw: bytes, at: int) -> tuple[int, int]:
    """The tag of the field at `at` and the position after it, past the end if it is cut short."""
    first, at = tag, _ = varint(raw, at)
    depth = 0
    while at <= len(raw):
        wire_type = tag & 7
        depth += (wire_type == GROUP) - (wire_type == _GROUP_END)
        if not 8 <= tag < 2**32 or wire_type > FIXED32 or depth < 0:
            raise ValueError("not a field")
        if wire_type in (VARINT, LENGTH):
            value, at = varint(raw, at)
            at += value if wire_type == LENGTH else 0
        elif wire_type in (FIXED32, FIXED64):
            at += 4 if wire_type == FIXED32 else 8
        if not depth or at > len(raw):
            break
        tag, at = varint(raw, at)
    return first, at


def group_stop(raw: bytes, at: int) -> int:
    """Where the fields from `at` on end, in a whole group. Its two tags may differ in length."""
    while raw[at] & 7 != _GROUP_END:
        at = field_end(raw, at)[1]
    return at


def whole_fields(start: bytes, length: int, most: int) -> int:
    """Where the whole fields end in the start of a message of that length, after `most` at most.

    It is a ValueError if no such message starts so.
    """
    at = 0
    for _ in range(most):
        if at == len(start):
            break
        end = field_end(start, at)[1]
        if end > length:
            raise ValueError("a field runs past the end of its message")
        if end > len(start):
            break
        at = end
    return at


def is_message(raw: bytes) -> bool:
    try:
        return whole_fields(raw, len(raw), len(raw)) == len(raw)
    except ValueError:
        return False
