"""Regular expressions. A pattern is a literal, so that it is checked before any data comes."""

import re
import warnings
from collections.abc import Iterator
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Constant, Cost, Expression, Ruling
from prototab.compiler.operations.coercions import expect
from prototab.compiler.operations.declaring import function, operation
from prototab.compiler.operations.type_rules import Misuse

_REPEATS = (_parser.MAX_REPEAT, _parser.MIN_REPEAT)
_AFTER_3_10 = (_parser.POSSESSIVE_REPEAT, _parser.ATOMIC_GROUP)
_RAW = 'write it as a raw string, such as r"\\bword\\b"'


@function("matches")
@operation(cost=Cost.LINEAR)
def matches(text: Expression, pattern: Expression) -> Ruling:
    """Whether the pattern is found anywhere."""
    _checked("matches", pattern)
    return t.BOOL, [expect(text, t.STR, "the text of `matches`"), pattern]


@function("extract")
@operation(cost=Cost.LINEAR)
def extract(text: Expression, pattern: Expression) -> Ruling:
    _checked("extract", pattern)
    return t.optional(t.STR), [expect(text, t.STR, "the text of `extract`"), pattern]


@function("sub")
@operation(cost=Cost.LINEAR)
def sub(text: Expression, pattern: Expression, replacement: Expression) -> Ruling:
    """Only a replacement that is written out can refer to groups."""
    compiled = _checked("sub", pattern)
    text = expect(text, t.STR, "the text of `sub`")
    replacement = expect(replacement, t.STR, "the replacement of `sub`")
    if not (isinstance(replacement, Constant) and isinstance(template := replacement.value, str)):
        return sub_text(text, pattern, replacement)
    _refuse_lost_backslash("replacement", template)
    try:
        compiled.sub(template, "")
    except (re.error, IndexError) as error:
        hint = 'a group is r"\\1" or r"\\g<name>", and a backslash is r"\\\\"'
        raise Misuse(f"invalid replacement: {error}", hint) from None
    return t.STR, [text, pattern, replacement]


@operation("sub", cost=Cost.LINEAR)
def sub_text(text: Expression, pattern: Expression, replacement: Expression) -> Ruling:
    return t.STR


def _checked(name: str, pattern: Expression) -> re.Pattern[str]:
    if not (isinstance(pattern, Constant) and isinstance(text := pattern.value, str)):
        hint = f'write it out, as in `{name}(text, r"\\d+"...)`; to look for other text, use `in`'
        raise Misuse(f"the pattern of `{name}` must be a literal: it cannot come from data", hint)
    _refuse_lost_backslash("pattern", text)
    try:
        with warnings.catch_warnings(action="error"):
            tree, compiled = _parser.parse(text), re.compile(text)
    except (re.error, Warning, OverflowError) as error:
        raise Misuse(f"invalid pattern: {error}") from None
    for kind, value in _parts(tree):
        if kind in _AFTER_3_10:
            message = "Python 3.10, on which converters run, has no atomic group or possessive `+`"
            raise Misuse(message, "write a plain group or repeat")
        if _is_endless(kind, value) and _may_be_one_repeat(value[2]):
            message = "this pattern repeats a repeat, so some text would take it for ever"
            raise Misuse(message, "take the inner `+` or `*` away, or require a separator after it")
    return compiled


def _refuse_lost_backslash(what: str, text: str) -> None:
    """Python has read `\\b` or `\\1` as a control character."""
    if found := re.search("[\1-\10]", text):
        escape = "\\b" if found[0] == "\b" else f"\\{ord(found[0])}"
        raise Misuse(f"`{escape}` in this {what} stands for a control character", _RAW)


def _parts(node: Any) -> Iterator[tuple[Any, Any]]:
    """Each part of a parsed pattern, at any depth."""
    if isinstance(node, _parser.SubPattern):
        yield from node.data
        node = node.data
    for inner in node if isinstance(node, list | tuple) else ():
        yield from _parts(inner)


def _is_endless(kind: Any, value: Any) -> bool:
    return kind in _REPEATS and value[1] == _parser.MAXREPEAT


def _may_be_one_repeat(body: Any) -> bool:
    """Whether an endless repeat alone can match it, so that a run splits in ever more ways."""
    for index, (kind, value) in enumerate(body.data):
        if body[:index].getwidth()[0] or body[index + 1 :].getwidth()[0]:
            continue
        inner = [value[-1]] if kind in (_parser.SUBPATTERN, *_REPEATS) else []
        inner = value[1] if kind is _parser.BRANCH else inner
        if _is_endless(kind, value) or any(map(_may_be_one_repeat, inner)):
            return True
    return False
