"""Finds the descriptor in a generated Python module, without running any of it.

Generators wrap it in many ways (`serialized_pb=`, `_b(...)`, `AddSerializedFile(...)`), but it is
always one constant. Others can look like it, such as its own options, but it holds them, so it is
the longest.
"""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.schemas.files import clean_bytes
from prototab.schemas.packages import bytecode
from prototab.schemas.packages.serialized import parse_file

# Scanned, not parsed: the oldest modules are Python 2.
_TOKEN = re.compile(
    r"""
    \#[^\n]*+
    | (?P<prefix>\b[bBuUrR]{1,2})?
      (?P<string>
          "{3}(?:[^"\\]++|\\.|"(?!""))*+(?:"{3})? | '{3}(?:[^'\\]++|\\.|'(?!''))*+(?:'{3})?
        | "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'?
      )
    """,
    re.VERBOSE | re.DOTALL,
)
_JOINS_LITERALS = re.compile(r"[\s\\+]*")
# Field 1, the file's name, always comes first.
_START = re.compile(rb"\n([\x80-\xff]?)([\x00-\x7f])")
_BUILDS_A_FILE = (b"AddSerializedFile", b"FileDescriptor(")


def embedded_descriptor(module: bytes, compiled: bool) -> FileDescriptorProto | None:
    """None for a module that defines no file, as one that re-exports. Raises ValueError."""
    constants = bytecode.constants(module) if compiled else _literals(module)
    candidates = [data for data in _as_bytes(constants) if _looks_like_a_file(data)]
    if candidates:
        return parse_file(max(candidates, key=len))
    if any(call in module for call in _BUILDS_A_FILE):
        raise ValueError("it builds a descriptor, but holds no serialized one")
    return None


def _looks_like_a_file(data: bytes) -> bool:
    start = _START.match(data)
    if start is None:
        return False
    low, high = start.groups()  # The name's length, as a varint of one or two bytes.
    length = ord(high) * 128 + ord(low) - 128 if low else ord(high)
    return data[start.end() :][:length].lower().endswith((b".proto", b".protodevel"))


def _as_bytes(constants: Iterable[str | bytes]) -> Iterator[bytes]:
    for constant in constants:
        if isinstance(constant, bytes):
            yield constant
        elif max(constant, default="") <= "\xff":
            yield constant.encode("latin-1")


def _literals(module: bytes) -> Iterator[str]:
    """Each run of adjacent string or bytes literals, with a character for each byte."""
    text = clean_bytes(module).decode("latin-1")
    run: list[str] = []
    end = 0
    for token in _TOKEN.finditer(text):
        if not _JOINS_LITERALS.fullmatch(text, end, token.start()):
            yield "".join(run)
            run = []
        end = token.end()
        if token["string"]:
            run.append(_value(token["prefix"] or "", token["string"]))
    yield "".join(run)


def _value(prefix: str, quoted: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            return str(ast.literal_eval(("r" if "r" in prefix.lower() else "") + quoted))
    except (SyntaxError, ValueError):
        raise ValueError("it is cut short, or is not Python: a string is malformed") from None
