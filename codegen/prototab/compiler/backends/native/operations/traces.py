"""The arguments of a trace's events, and tracks."""

from prototab.compiler.backends.native.operations.registry import passing_null, translates
from prototab.compiler.backends.native.scope import Scope
from prototab.compiler.backends.native.terms import Term
from prototab.compiler.model import expressions as e
from prototab.compiler.operations import traces


@translates(traces.named_arguments)
def _named_arguments(scope: Scope, _: e.Apply, *parts: e.Expression) -> Term:
    """The writer of traces takes any list of pairs, and leaves out the nulls."""
    terms = list(map(scope.term, parts))
    return ("list", *(("tuple", *pair) for pair in zip(terms[::2], terms[1::2], strict=True)))


@translates(traces.map_arguments)
def _map_arguments(scope: Scope, _: e.Apply, entries: e.Expression) -> Term:
    return scope.term(entries)


@translates(traces.tracks)
def _tracks(scope: Scope, _: e.Apply, spans: e.Expression) -> Term:
    """The engine's operation takes a loop that spells out each tuple."""

    def of(listed: Term) -> Term:
        match listed:
            case ("each", *_, ("tuple", _, _, _)):
                return ("tracks", listed)
        span = scope.name("span")
        parts = (("at", span, str(place)) for place in range(3))
        return ("tracks", ("each", ("for", "_", span, listed), ("tuple", *parts)))

    return passing_null(scope, [spans], of)
