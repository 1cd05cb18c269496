"""Parses text format, skipping what a newer schema has added, and holds what JSON shares with it."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from google.protobuf import empty_pb2, text_format
from google.protobuf.message import Message

from ..descriptors import is_map
from .content import Content
from .decoding import to_utf8
from .forms import Form, NoKnownField
from .request import Request

MAX_TEXT_BYTES = 2**29
"""For one message. Parsed text takes many times its size in memory."""
Unknown = list[tuple[Any, object]]
"""Enum fields, each with a value that its enum lacks."""
Filler = Callable[[Message, Unknown], bool]
"""Fills the message, and says whether the input is empty or has one of its fields."""


def check_size(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise ValueError("the input is larger than the limit of 512 MiB for text and JSON")


def not_utf8(request: Request, line: int) -> str:
    # Damaged binary data with no control characters arrives here too.
    name = request.input.forms[0].name
    return f"the input is not a valid {name}; if it is text, line {line} is not UTF-8; save it as UTF-8"


def parse(request: Request, content: Content, strict: bool) -> list[Message]:
    """With `strict`, unknown fields are errors."""
    utf8 = to_utf8(content.whole(check_size))
    try:
        text = utf8.decode()
    except UnicodeDecodeError as error:
        raise ValueError(not_utf8(request, utf8.count(b"\n", 0, error.start) + 1)) from error
    messages = first_fit(request, partial(_from_text_format, text, strict))
    return messages if re.search(r"(?m)^[ \t]*[^\s#]", text) else []


def first_fit(request: Request, fill: Filler) -> list[Message]:
    forms: Sequence[Form] = [*request.input.forms, *request.input.containers]
    errors = []
    for form in forms:
        message = form.message()
        unknown: Unknown = []
        try:
            if not fill(message, unknown):
                raise NoKnownField(form)
            messages = form.inputs_of(message)
        except ValueError as error:
            errors.append(error)
            continue
        for field, value in unknown:
            request.warn_of_enum_value(field, value)
        return messages
    # That a form has none of the fields says the least.
    raise min(errors, key=lambda error: isinstance(error, NoKnownField))


def _from_text_format(text: str, strict: bool, message: Message, unknown: Unknown) -> bool:
    options: dict[str, Any] = {
        "allow_unknown_field": not strict,
        "allow_unknown_extension": not strict,
        "descriptor_pool": pool_for(message),
    }
    try:
        try:
            text_format.Parse(text, message, **options)
        except text_format.ParseError as error:
            if strict or "has no value" not in str(error):
                raise
            message.Clear()
            _parser_that_skips_new_enum_values(options, unknown).ParseLines(
                text.split("\n"), message
            )
    except (text_format.Error, TypeError) as error:
        name = message.DESCRIPTOR.full_name
        cut = "truncated, or " if text.count("{") > text.count("}") else ""
        raise ValueError(f"the input is {cut}no {name} in text format: {brief(error)}") from error
    if message.ListFields():
        return True
    # A field that is set to its default leaves no trace in the message.
    named = set(re.findall(r"(?m)^\w+", text)) & set(message.DESCRIPTOR.fields_by_name)
    return bool(named or unknown) or not re.search(r"(?m)^[ \t]*[^\s#]", text)


def _parser_that_skips_new_enum_values(options: dict[str, Any], unknown: Unknown) -> Any:
    """Protobuf has this option for JSON, but not for text format."""
    parser = vars(text_format)["_Parser"](**options)
    merge_scalar, merge_message = parser._MergeScalarField, parser._MergeMessageField

    def merge_if_known(tokenizer: Any, message: Message, field: Any) -> None:
        try:
            merge_scalar(tokenizer, message, field)
        except text_format.ParseError as error:
            if not (field.enum_type and tokenizer.token and "has no value" in str(error)):
                raise
            token = tokenizer.token
            unknown.append((field, int(token) if re.fullmatch(r"-?\d+", token) else token))
            tokenizer.NextToken()

    def merge_unless_entry_is_unknown(tokenizer: Any, message: Any, field: Any) -> None:
        """The entry of a map would otherwise get the enum's first value."""
        value = field.message_type.fields_by_name["value"] if is_map(field) else None
        if not (value and value.enum_type):
            merge_message(tokenizer, message, field)
            return
        before, scratch = len(unknown), type(message)()
        merge_message(tokenizer, scratch, field)
        if len(unknown) == before:
            getattr(message, field.name).update(getattr(scratch, field.name))
        unknown[before:] = [(field, token) for _, token in unknown[before:]]

    parser._MergeScalarField = merge_if_known
    parser._MergeMessageField = merge_unless_entry_is_unknown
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


def pool_for(message: Message) -> Any:
    return _LenientPool(message.DESCRIPTOR.file.pool)


def brief(error: Exception) -> str:
    """The parsers quote the input, which may be one very long line."""
    text = " ".join(str(error).split())
    return text if len(text) <= 240 else f"{text[:100]} ... {text[-130:]}"
