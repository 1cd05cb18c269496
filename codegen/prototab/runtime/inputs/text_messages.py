"""Parses text format, counting what the schema lacks."""

import re
from itertools import accumulate, chain
from typing import Any

from google.protobuf import text_format
from google.protobuf.message import Message

from ..descriptors import is_map, routes
from ..unknown_payloads import is_unknown, payload_of
from .audit import Findings
from .field_names import field_named
from .forms import NoKnownField

_PARSER: Any = vars(text_format)["_Parser"]
_TYPE_URL = re.compile(r"\[([^\]#]+)\]")


def fill(message: Message, text: str, strict: bool, merges: bool) -> Findings:
    """With `strict`, unknown fields are errors. With `merges`, a field may come twice."""
    lenient = {"allow_unknown_field": not strict, "allow_unknown_extension": not strict}
    descriptor: Any = type(message).DESCRIPTOR
    parser = _Parser(**lenient, descriptor_pool=descriptor.file.pool)
    parser.start(text, lines := text.split("\n"), strict)
    try:
        (parser.MergeLines if merges else parser.ParseLines)(lines, message)
    except (text_format.Error, TypeError, AttributeError) as error:
        refuse_hidden_methods(descriptor, error)
        name = descriptor.full_name
        cut = "truncated, or " if text.count("{") > text.count("}") else ""
        twice = "; set records apart with the byte 0x1e, or merge them with --framing single"
        advice = twice if "should not have multiple" in str(error) else ""
        raise ValueError(
            f"the input is {cut}no {name} in text format: {brief(error)}{advice}"
        ) from error
    if parser.findings.unknown and not parser.has_known_field:
        raise NoKnownField(descriptor)
    return parser.findings


class _Parser(_PARSER):  # type: ignore[misc]
    """Protobuf's own has no way to say what it skips, or to skip an enum's new values."""

    def start(self, text: str, lines: list[str], strict: bool) -> None:
        self.findings, self.has_known_field = Findings(), False
        self._offsets = [0, *accumulate(len(line) + 1 for line in lines)]
        self._text, self._is_strict = text, strict

    def _MergeField(self, tokenizer: Any, message: Message) -> None:
        descriptor, name = message.DESCRIPTOR, tokenizer.token
        if name == "[" and descriptor.full_name == "google.protobuf.Any":
            written = _TYPE_URL.match(self._text, self._offset(tokenizer))
            if written and is_unknown(descriptor.file.pool, url := "".join(written[1].split())):
                self._keep_as_written(tokenizer, message, url)
                return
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

    def _keep_as_written(self, tokenizer: Any, packed: Any, url: str) -> None:
        while tokenizer.token != "]" and not tokenizer.AtEnd():
            tokenizer.NextToken()
        tokenizer.Consume("]")
        tokenizer.TryConsume(":")
        start = end = self._offset(tokenizer) + 1
        depth = 1
        if not tokenizer.TryConsume("<"):
            tokenizer.Consume("{")
        while depth:
            if tokenizer.AtEnd():
                raise tokenizer.ParseErrorPreviousToken(f"the {url} has no end")
            depth += (tokenizer.token in ("{", "<")) - (tokenizer.token in ("}", ">"))
            end = self._offset(tokenizer)
            tokenizer.NextToken()
        packed.type_url, packed.value = url, payload_of({"text": self._text[start:end].strip()})
        self.has_known_field = True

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


def refuse_hidden_methods(descriptor: Any, error: Exception) -> None:
    """Protobuf's parsers of text call the methods of a message, which a field can hide."""
    if re.search("object (is not callable|has no attribute)", str(error)):
        ways = routes(descriptor, lambda field: hasattr(Message, field.name))
        for field in chain.from_iterable(ways.values()):
            if hasattr(Message, field.name):
                raise ValueError(
                    f"protobuf reads {field.full_name} only from the binary format, as it needs"
                    " that name for itself; rename the field"
                ) from error


def brief(error: Exception) -> str:
    """The parsers quote the input, which may be one very long line."""
    text = " ".join(str(error).split())
    return text if len(text) <= 240 else f"{text[:100]} ... {text[-130:]}"
