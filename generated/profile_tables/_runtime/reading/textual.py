"""Parses text format, proto JSON and JSON Lines, skipping what a newer schema has added."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from google.protobuf import empty_pb2, json_format, text_format
from google.protobuf.message import Message

from .binary import TOO_DEEP
from .forms import Form, NoKnownField, parse_records

MAX_TEXT_BYTES = 2**29
"""Parsed text takes many times its size in memory."""
_JSON_START = re.compile(r"\s*(\{|\[\s*[{\]])")
_SPACE = re.compile(r"\s*")

_Parser = Callable[[Message, bool], bool]
"""Fills the message, and says whether the input is empty or has one of its fields.

If the flag is set, unknown fields are errors.
"""


def parse(forms: Sequence[Form], utf8: bytes, many: bool, strict: bool) -> list[Message]:
    if len(utf8) > MAX_TEXT_BYTES:
        raise ValueError("the input is larger than the limit of 512 MiB for text and JSON")
    try:
        text = utf8.decode()
    except UnicodeDecodeError as error:
        line = utf8.count(b"\n", 0, error.start) + 1
        # Damaged binary data with no control characters arrives here too.
        raise ValueError(
            f"the input is not a valid {forms[0].name}; if it is text, "
            f"line {line} is not UTF-8; save it as UTF-8"
        ) from error
    if not _JSON_START.match(text):
        message = _first_fit(forms, partial(_from_text_format, text), strict)
        return [message] if message.ListFields() or not many else []
    if many:
        return parse_records(
            forms[0],
            _json_records(text),
            lambda _, value: _first_fit(forms, partial(_from_json, value), strict),
        )
    values = list(islice(_json_records(text), 2))
    if len(values) != 1:
        raise ValueError(f"the input is a list of JSON records, not one {forms[0].name}")
    return [_first_fit(forms, partial(_from_json, values[0]), strict)]


def _first_fit(forms: Sequence[Form], parser: _Parser, strict: bool) -> Message:
    errors = []
    for form in forms:
        message = form.message()
        try:
            if not parser(message, strict):
                raise NoKnownField(form)
            return form.input_of(message)
        except ValueError as error:
            errors.append(error)
    # That a form has none of the fields says the least.
    raise min(errors, key=lambda error: isinstance(error, NoKnownField))


def _json_records(text: str) -> Iterator[object]:
    """Objects that follow one another, as in JSON Lines, or stand in a list."""
    # Python writes NaN and Infinity bare, where proto JSON has them in quotes.
    decoder, at = json.JSONDecoder(parse_constant=str), 0
    while True:
        space = _SPACE.match(text, at)
        if space is None or space.end() == len(text):
            return
        try:
            value, at = decoder.raw_decode(text, space.end())
        except json.JSONDecodeError as error:
            cut = not text[error.pos :].strip() or error.msg.startswith("Unterminated")
            problem = "truncated JSON" if cut else "not valid JSON"
            raise ValueError(f"the input is {problem}: {error}") from error
        yield from value if isinstance(value, list) else [value]


def _from_json(value: object, message: Message, strict: bool) -> bool:
    name = message.DESCRIPTOR.full_name
    if not isinstance(value, dict):
        raise ValueError(f"the input is no {name}: it is not a JSON object")
    # A schema of traces can share a few names with the trace that is made from it.
    converted = _is_chrome_trace(value)
    try:
        _parse_dict(value, message, strict or converted)
    except (json_format.Error, TypeError, AttributeError, LookupError, OverflowError) as error:
        if converted:
            raise ValueError(f"the input is a Chrome trace already, and no {name}") from error
        if "too deep" in str(error):
            raise ValueError(TOO_DEEP) from None
        raise ValueError(f"the input is no {name} in JSON: {_brief(error)}") from error
    fields = message.DESCRIPTOR.fields
    named = any(field.name in value or field.json_name in value for field in fields)
    return named or not value or bool(message.ListFields())


def _parse_dict(value: dict[str, Any], message: Message, strict: bool) -> None:
    try:
        json_format.ParseDict(value, message, not strict, _pool_for(message))
    except json_format.ParseError as error:
        # Older protobufs skip unknown fields, but not unknown enum values.
        if strict or "Invalid enum value" not in str(error):
            raise
        known = _without_new_enum_values(value, message.DESCRIPTOR)
        message.Clear()
        json_format.ParseDict(known, message, True, _pool_for(message))


def _without_new_enum_values(value: Any, descriptor: Any) -> Any:
    if not isinstance(value, dict):
        return value
    fields = {name: field for field in descriptor.fields for name in (field.name, field.json_name)}
    return {
        key: _known_part(item, fields[key]) if key in fields else item
        for key, item in value.items()
    }


def _known_part(value: Any, field: Any) -> Any:
    """None, which leaves the field unset, for the name of an enum value that the schema lacks."""
    inner = field.message_type
    if isinstance(value, list):
        return [part for item in value if (part := _known_part(item, field)) is not None]
    if inner and inner.GetOptions().map_entry and isinstance(value, dict):
        pairs = (
            (key, _known_part(item, inner.fields_by_name["value"])) for key, item in value.items()
        )
        return {key: item for key, item in pairs if item is not None}
    if field.enum_type and isinstance(value, str) and value.isidentifier():
        return value if value in field.enum_type.values_by_name else None
    return _without_new_enum_values(value, inner) if inner else value


def _is_chrome_trace(value: dict[str, Any]) -> bool:
    events = value.get("traceEvents")
    return isinstance(events, list) and any(isinstance(e, dict) and "ph" in e for e in events[:2])


def _from_text_format(text: str, message: Message, strict: bool) -> bool:
    options: dict[str, Any] = {
        "allow_unknown_field": not strict,
        "allow_unknown_extension": not strict,
        "descriptor_pool": _pool_for(message),
    }
    try:
        try:
            text_format.Parse(text, message, **options)
        except text_format.ParseError as error:
            if strict or "has no value" not in str(error):
                raise
            message.Clear()
            _parser_that_skips_new_enum_values(options).ParseLines(text.split("\n"), message)
    except (text_format.Error, TypeError) as error:
        name = message.DESCRIPTOR.full_name
        cut = "truncated, or " if text.count("{") > text.count("}") else ""
        raise ValueError(f"the input is {cut}no {name} in text format: {_brief(error)}") from error
    if message.ListFields():
        return True
    # A field that is set to its default leaves no trace in the message.
    named = set(re.findall(r"(?m)^\w+", text)) & set(message.DESCRIPTOR.fields_by_name)
    return bool(named) or not re.search(r"(?m)^[ \t]*[^\s#]", text)


def _parser_that_skips_new_enum_values(options: dict[str, Any]) -> Any:
    """Protobuf has this option for JSON, but not for text format."""
    parser = vars(text_format)["_Parser"](**options)
    merge = parser._MergeScalarField

    def merge_if_known(tokenizer: Any, message: Message, field: Any) -> None:
        try:
            merge(tokenizer, message, field)
        except text_format.ParseError as error:
            if not (field.enum_type and tokenizer.token and "has no value" in str(error)):
                raise
            tokenizer.NextToken()

    parser._MergeScalarField = merge_if_known
    return parser


class _LenientPool:
    """Reads an `Any` of an unknown type as empty: the binary format does not mind one either."""

    def __init__(self, pool: Any) -> None:
        self._pool = pool

    def FindMessageTypeByName(self, name: str) -> Any:
        try:
            return self._pool.FindMessageTypeByName(name)
        except KeyError:
            return empty_pb2.Empty.DESCRIPTOR


def _pool_for(message: Message) -> Any:
    return _LenientPool(message.DESCRIPTOR.file.pool)


def _brief(error: Exception) -> str:
    """The parsers quote the input, which may be one very long line."""
    text = " ".join(str(error).split())
    return text if len(text) <= 240 else f"{text[:100]} ... {text[-130:]}"
