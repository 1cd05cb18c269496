"""Parses text format, counting what the schema lacks."""

import re
from itertools import accumulate
from typing import Any

from google.protobuf import empty_pb2, text_format
from google.protobuf.message import Message

from ..descriptors import is_map
from .audit import Findings
from .field_names import field_named
from .forms import NoKnownField

_PARSER: Any = vars(text_format)["_Parser"]


def fill(message: Message, text: str, strict: bool, merges: bool) -> Findings:
    """With `strict`, unknown fields are errors. With `merges`, a field may come twice."""
    lenient = {"allow_unknown_field": not strict, "allow_unknown_extension": not strict}
    parser = _Parser(**lenient, descriptor_pool=pool_for(message))
    parser.start(lines := text.split("\n"), strict)
    try:
        (parser.MergeLines if merges else parser.ParseLines)(lines, message)
    except (text_format.Error, TypeError) as error:
        name = message.DESCRIPTOR.full_name
        cut = "truncated, or " if text.count("{") > text.count("}") else ""
        twice = "; set records apart with the byte 0x1e, or merge them with --framing single"
        advice = twice if "should not have multiple" in str(error) else ""
        raise ValueError(
            f"the input is {cut}no {name} in text format: {brief(error)}{advice}"
        ) from error
    if parser.findings.unknown and not parser.has_known_field:
        raise NoKnownField(message.DESCRIPTOR)
    return parser.findings


class _Parser(_PARSER):  # type: ignore[misc]
    """Protobuf's own has no way to say what it skips, or to skip an enum's new values."""

    def start(self, lines: list[str], strict: bool) -> None:
        self.findings, self.has_known_field = Findings(), False
        self._offsets = [0, *accumulate(len(line) + 1 for line in lines)]
        self._is_strict = strict

    def _MergeField(self, tokenizer: Any, message: Message) -> None:
        descriptor, name = message.DESCRIPTOR, tokenizer.token
        if name in descriptor.fields_by_name or self._is_strict:
            self.has_known_field = True
            super()._MergeField(tokenizer, message)
            return
        if name == "[":
            line = tokenizer._current_line[tokenizer._column :]
            name = "".join(line.partition("]")[0].split()) + "]"
        field = field_named(descriptor, name)
        if field and not field.is_extension:
            tokenizer.token = _Respelt(field.name, len(name))
        start = self._offset(tokenizer)
        super()._MergeField(tokenizer, message)
        if field or "/" in name:
            self.has_known_field = True
        else:
            self.findings.add_unknown(descriptor, name, self._offset(tokenizer) - start)

    def _offset(self, tokenizer: Any) -> int:
        return int(min(self._offsets[tokenizer._line] + tokenizer._column, self._offsets[-1] - 1))

    def _MergeScalarField(self, tokenizer: Any, message: Message, field: Any) -> None:
        try:
            super()._MergeScalarField(tokenizer, message, field)
        except text_format.ParseError as error:
            token = tokenizer.token
            if self._is_strict or not (field.enum_type and token and "has no value" in str(error)):
                raise
            value = int(token) if re.fullmatch(r"-?\d+", token) else token
            self.findings.add_enum_value(field, value)
            tokenizer.NextToken()

    def _MergeMessageField(self, tokenizer: Any, message: Any, field: Any) -> None:
        """The entry of a map would otherwise get the enum's first value."""
        if not (is_map(field) and field.message_type.fields_by_name["value"].enum_type):
            super()._MergeMessageField(tokenizer, message, field)
            return
        self.findings.has_odd_entries, scratch = False, type(message)()
        super()._MergeMessageField(tokenizer, scratch, field)
        if not self.findings.has_odd_entries:
            getattr(message, field.name).update(getattr(scratch, field.name))


class _Respelt(str):
    """A field's name, in the place of a token. The tokenizer goes on by that token's length."""

    _length: int

    def __new__(cls, name: str, length: int) -> "_Respelt":
        made = super().__new__(cls, name)
        made._length = length
        return made

    def __len__(self) -> int:
        return self._length


class _LenientPool:
    """Reads an `Any` of an unknown type as empty: the binary format does not mind one either."""

    def __init__(self, pool: Any) -> None:
        self._pool = pool

    def FindMessageTypeByName(self, name: str) -> Any:
        try:
            return self._pool.FindMessageTypeByName(name)
        except KeyError:
            return empty_pb2.Empty.DESCRIPTOR


def pool_for(message: Message) -> Any:
    return _LenientPool(message.DESCRIPTOR.file.pool)


def brief(error: Exception) -> str:
    """The parsers quote the input, which may be one very long line."""
    text = " ".join(str(error).split())
    return text if len(text) <= 240 else f"{text[:100]} ... {text[-130:]}"
