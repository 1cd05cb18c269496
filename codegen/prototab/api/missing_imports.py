"""Reading data needs no custom option and no service, so it needs no import that only they use."""

import re
from collections.abc import Collection

from google.protobuf.descriptor_pb2 import FileDescriptorProto

_TOKEN = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S)""", re.DOTALL
)
_DEPTH = {b"{": 1, b"[": 1, b"}": -1, b"]": -1}


def text_without(source: bytes, missing: Collection[str]) -> bytes:
    """With blanks for those imports, custom options and services. All else keeps its place."""
    tokens = [token for token in _TOKEN.finditer(source) if token[1]]
    words, text = [token[0] for token in tokens] + [b""] * 3, bytearray(source)

    def end_of(at: int, *ends: bytes) -> int:
        depth = 0
        while at < len(tokens) - 1 and (depth or words[at] not in ends):
            depth, at = depth + _DEPTH.get(words[at], 0), at + 1
        return at

    def blank(first: int, last: int) -> None:
        span = slice(tokens[first].start(), tokens[last].end())
        text[span] = re.sub(rb"[^\n]", b" ", source[span])
        words[first : last + 1] = [b""] * (last + 1 - first)

    for at in range(len(tokens)):
        starts_statement = words[at - 1] in (b"", b";", b"{", b"}")
        if starts_statement and words[at] == b"import":
            if words[(end := end_of(at, b";")) - 1][1:-1].decode(errors="replace") in missing:
                blank(at, end)
        elif starts_statement and words[at : at + 2] == [b"option", b"("]:
            blank(at, end_of(at, b";"))
        elif starts_statement and words[at] == b"service" and words[at + 2] == b"{":
            blank(at, end_of(at + 3, b"}"))
        elif words[at] == b"[":
            # Of a list of options, only those that protobuf itself defines stay, with their commas.
            last, start, kept = end_of(at + 1, b"]"), at, False
            while start < last:
                end = end_of(start + 1, b",", b"]")
                if words[start + 1] == b"(":
                    blank(start + (start == at), end - 1)
                else:
                    if not kept and start != at:
                        blank(start, start)
                    kept = True
                start = end
            if not kept:
                blank(at, last)
    return bytes(text)


def descriptor_without(file: FileDescriptorProto, missing: Collection[str]) -> FileDescriptorProto:
    """Without those imports, and without services. Its options are only bytes anyway."""
    made = FileDescriptorProto()
    made.CopyFrom(file)
    for field in "dependency", "public_dependency", "weak_dependency", "service":
        made.ClearField(field)
    made.dependency.extend(name for name in file.dependency if name not in missing)
    public = {file.dependency[at] for at in file.public_dependency}
    made.public_dependency.extend(at for at, name in enumerate(made.dependency) if name in public)
    return made
