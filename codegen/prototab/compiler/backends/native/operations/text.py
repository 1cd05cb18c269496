"""Text."""

import re

from prototab.compiler.backends.native.operations import registry
from prototab.compiler.backends.native.operations.registry import lacks, translates
from prototab.compiler.backends.native.scope import Scope, unless_null
from prototab.compiler.backends.native.terms import Name, Term, Unsupported, literal
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import comparisons, containers, text
from prototab.compiler.operations.type_rules import is_number, item_type, members

_NUMBER_FORMAT = re.compile(r"(,?)(?:\.(\d\d?)([f%])|d?)")

registry.directly({text.METHODS[name]: name for name in ("hex", "lower", "upper")})
registry.directly({comparisons.in_text: "contains"})


def _as_part(value: Term, type_: t.Type) -> Term:
    """A value that the engine's `str` spells as Python would."""
    if isinstance(type_, t.BytesType):
        return ("hex" if type_.hex else "base64", value)
    return ("single", value) if isinstance(type_, t.FloatType) and type_.single else value


@translates(text.as_text)
def _as_text(scope: Scope, _: e.Apply, value: e.Expression) -> Term:
    part = _as_part(scope.term(value), value.type)
    return part if isinstance(value.type, t.StrType | t.BytesType) else ("str", part)


@translates(text.join)
def _join(scope: Scope, _: e.Apply, values: e.Expression, separator: e.Expression) -> Term:
    items, type_ = scope.items(values), item_type(values.type)
    if _as_part("item", type_) != "item":
        items = scope.each(items, lambda item: _as_part(item, type_), values.type)
    return ("join", items, scope.term(separator))


@translates(text.formatted)
def _formatted(scope: Scope, _: e.Apply, value: e.Expression, format_: e.Expression) -> Term:
    assert isinstance(format_, e.Constant) and isinstance(spec := format_.value, str)
    if not (is_number(value.type) and (parts := _NUMBER_FORMAT.fullmatch(spec))):
        raise Unsupported(f"uses the format `{spec}`")
    comma, places, kind = parts.groups()
    made: Term
    number = _as_part(scope.term(value), value.type)
    if places:
        made = (
            "fixed",
            ("*", ("float", number), "100") if kind == "%" else number,
            str(int(places)),
        )
    else:
        made = ("str", ("int", number) if spec and isinstance(value.type, t.BoolType) else number)
    shown: Term = ("grouped", made) if comma else made
    if kind == "%":
        return scope.naming([shown], lambda name: unless_null(name, ("text", name, literal("%"))))
    return shown


@translates(text.or_empty)
def _or_empty(scope: Scope, _: e.Apply, value: e.Expression) -> Term:
    return ("coalesce", scope.term(value), '""')


@translates(text.concatenate)
def _concatenate(scope: Scope, _: e.Apply, *parts: e.Expression) -> Term:
    return registry.passing_null(scope, list(parts), lambda *plain: ("text", *plain))


@translates(containers.append)
def _append(scope: Scope, node: e.Apply, left: e.Expression, right: e.Expression) -> Term:
    if not isinstance(node.type, t.StrType):
        raise lacks(node, left)
    return registry.passing_null(scope, [left, right], lambda *parts: ("text", *parts))


@translates(text.METHODS["startswith"], text.METHODS["endswith"])
def _has_affix(scope: Scope, node: e.Apply, *operands: e.Expression) -> Term:
    if len(operands) > 2:
        raise Unsupported(f"uses `{node.operation.name}` on a part of a text")
    whole, affixes = operands
    if (parts := members(affixes.type)) is None:
        return registry.of_plain_values(node.operation.name, scope, node, *operands)

    def has_any(name: Name, listed: Name) -> Term:
        tests = ((node.operation.name, name, ("at", listed, str(n))) for n in range(len(parts)))
        return unless_null(name, unless_null(listed, ("or", "false", *tests)))

    return scope.naming([scope.term(whole), scope.term(affixes)], has_any)
