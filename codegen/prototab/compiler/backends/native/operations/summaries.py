"""Statistics and running results, step by step as `runtime/values/summaries.py` has them."""

from prototab.compiler.backends.native.operations.registry import translates
from prototab.compiler.backends.native.scope import Scope
from prototab.compiler.backends.native.terms import Name, Term
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import aggregates, summaries
from prototab.compiler.operations.type_rules import item_type


def _present(scope: Scope, values: e.Expression) -> Term:
    """The items that are not null; none if the list is."""
    item = scope.name("item")
    return ("each", ("for", "_", item, scope.items(values)), ("where", ("present?", item)), item)


@translates(aggregates.total)
def _total(scope: Scope, node: e.Apply, values: e.Expression) -> Term:
    return ("fsum" if isinstance(node.type, t.FloatType) else "sum", scope.items(values))


@translates(aggregates.mean)
def _mean(scope: Scope, _: e.Apply, values: e.Expression) -> Term:
    return scope.naming([_present(scope, values)], lambda n: ("/", ("fsum", n), ("count", n)))


@translates(summaries.median, summaries.quantile)
def _quantile(scope: Scope, _: e.Apply, values: e.Expression, *q: e.Expression) -> Term:
    clauses: list[Term] = []

    def let(name: str, value: Term) -> Name:
        return scope.named(value, name, clauses)

    terms = let("terms", ("sorted", _present(scope, values), "false"))
    fraction = let("q", scope.term(*q) if q else "0.5")
    clauses.append(("where", ("and", terms, (">=", fraction, "0"), ("<=", fraction, "1"))))
    place = let("place", ("*", ("-", ("count", terms), "1"), fraction))
    part, last = let("part", ("%", place, "1")), let("last", ("at", terms, "-1"))
    low = let("low", ("at", terms, ("floor", place)))
    high = let("high", ("at", terms, ("ceil", place)))
    gap, rest = ("-", high, low), ("-", "1", part)
    nearer = ("if", ("<", part, "0.5"), ("+", low, ("*", gap, part)), ("-", high, ("*", gap, rest)))
    is_far = ("==", ("-", ("float", high), ("float", low)), "inf")
    between = ("if", is_far, ("+", ("*", low, rest), ("*", high, part)), nearer)
    found = ("if", ("==", low, high), ("float", low), between)
    return ("with", *clauses, ("if", ("==", last, last), found, "nan"))


@translates(summaries.stdev)
def _stdev(scope: Scope, _: e.Apply, values: e.Expression) -> Term:
    clauses: list[Term] = []
    terms = scope.named(_present(scope, values), "terms", clauses)
    count, plain = ("count", terms), t.ListType(t.FLOAT)
    clauses.append(("where", (">", count, "1")))
    halves = scope.each(terms, lambda term: ("/", ("-", term, ("at", terms, "0")), "2"), plain)
    offsets = scope.named(halves, "offsets", clauses)
    shares = scope.each(offsets, lambda offset: ("/", offset, count), plain)
    middle = scope.named(("fsum", shares), "middle", clauses)
    spread = ("hypot", scope.each(offsets, lambda offset: ("-", offset, middle), plain))
    return ("with", *clauses, ("/", ("*", "2", spread), ("sqrt", ("-", count, "1"))))


@translates(summaries.running_sum)
def _running_sum(scope: Scope, node: e.Apply, values: e.Expression) -> Term:
    zero = "0.0" if isinstance(item_type(node.type), t.FloatType) else "0"
    return ("running-sum", scope.items(values), zero)


@translates(summaries.running_min, summaries.running_max)
def _running_extreme(scope: Scope, node: e.Apply, values: e.Expression) -> Term:
    word = "running-min" if node.operation is summaries.running_min else "running-max"
    return (word, scope.items(values))
