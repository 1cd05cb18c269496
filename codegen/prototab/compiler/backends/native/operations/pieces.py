"""Cutting and searching text, and reading it or bytes."""

from prototab.compiler.backends.native.operations.registry import directly, translates
from prototab.compiler.backends.native.scope import Scope
from prototab.compiler.backends.native.terms import Name, Term, Unsupported, literal
from prototab.compiler.model import expressions as e
from prototab.compiler.operations import coercions, conversions, packed
from prototab.compiler.operations.text import METHODS, escape_html

_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#x27;"}

directly(
    {
        METHODS[name]: name
        for name in ("partition", "rpartition", "removeprefix", "removesuffix", "decode")
    }
)
directly({conversions.parse_int: "parse-int", conversions.parse_float: "parse-float"})
directly({packed.bfloat16_numbers: "packed-bfloat16"})


@translates(packed.numbers)
def _numbers(scope: Scope, _: e.Apply, data: e.Expression, code: e.Constant) -> Term:
    name = next(name for name, (_, known) in packed.ITEMS.items() if known == code.value)
    return (f"packed-{name}", scope.term(data))


@translates(coercions.separator, coercions.step)
def _unless_empty(scope: Scope, _: e.Apply, value: e.Expression) -> Term:
    return ("or", scope.term(value), "null")


@translates(METHODS["strip"], METHODS["lstrip"], METHODS["rstrip"])
def _strip(
    scope: Scope, node: e.Apply, text: e.Expression, chars: e.Expression = e.OMITTED
) -> Term:
    characters = (
        scope.constant("spaces", literal(_SPACES)) if chars == e.OMITTED else scope.term(chars)
    )
    if node.operation is not METHODS["strip"]:
        return (node.operation.name, scope.term(text), characters)
    return scope.naming([characters], lambda c: ("lstrip", ("rstrip", scope.term(text), c), c))


@translates(METHODS["split"], METHODS["rsplit"])
def _split(
    scope: Scope,
    node: e.Apply,
    text: e.Expression,
    separator: e.Expression = e.OMITTED,
    most: e.Expression = e.OMITTED,
) -> Term:
    if separator == e.OMITTED:
        raise Unsupported(f"uses `{node.operation.name}` without a separator")
    cuts = "-1" if most == e.OMITTED else scope.term(most)
    return (node.operation.name, scope.term(text), scope.term(separator), cuts)


@translates(METHODS["replace"])
def _replace(
    scope: Scope, _: e.Apply, text: e.Expression, old: e.Expression, *rest: e.Expression
) -> Term:
    new, most = [*map(scope.term, rest), "-1"][:2]
    return ("join", ("split", scope.term(text), scope.term(old), most), new)


@translates(escape_html)
def _escape_html(scope: Scope, _: e.Apply, text: e.Expression) -> Term:
    made = scope.term(text)
    for sign, entity in _ENTITIES.items():
        made = ("join", ("split", made, literal(sign), "-1"), literal(entity))
    return made


@translates(*(METHODS[name] for name in ("count", "find", "rfind", "index", "rindex")))
def _search(scope: Scope, node: e.Apply, *operands: e.Expression) -> Term:
    if len(operands) > 2:
        raise Unsupported(f"uses `{node.operation.name}` on a part of a text")
    name, (text, part) = node.operation.name, map(scope.term, operands)
    if name == "count":
        return ("-", ("count", ("split", text, part, "-1")), "1")

    def position(pieces: Name) -> Term:
        missing = ("and", pieces, "-1") if name.endswith("find") else "null"
        return ("if", ("==", ("count", pieces), "2"), ("length", ("at", pieces, "0")), missing)

    return scope.naming([("rsplit" if name[0] == "r" else "split", text, part, "1")], position)
