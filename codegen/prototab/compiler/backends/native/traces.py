"""The terms of a trace's sections. docs/native.md gives their form."""

from prototab.compiler.backends.native.terms import Term
from prototab.compiler.backends.native.translator import Translator
from prototab.compiler.model import expressions as e
from prototab.compiler.model.tools import Trace, TraceSection
from prototab.compiler.operations import traces

_KINDS = ("process", "thread", "event", "counter")
_ORDER = ("pid", "tid", "name", "sort_index", "start", "duration", "category", "args")


def metadata_of(trace: Trace) -> e.Expression:
    """In the engine, a list of pairs."""
    pairs = ((e.constant(item.name), item.value) for item in trace.metadata)
    return traces.named_arguments(*(part for pair in pairs for part in pair))


def item_of(translator: Translator, section: TraceSection) -> Term:
    """What stands inside the section's clauses: its kind, its fields and the sections in it."""
    fields = {
        name: _pairs(translator, value) if name == "args" else translator.term(value)
        for name, value in section.fields
    }
    inside: list[Term] = []
    for child in section.children:
        with translator.inner():
            inside.append(("each", *translator.clauses(child.loop), item_of(translator, child)))
    kind = str(_KINDS.index(section.kind))
    return ("tuple", kind, *(fields.get(name, "null") for name in _ORDER), *inside)


def _pairs(translator: Translator, args: e.Expression) -> Term:
    """The writer leaves out nulls and sorts the rest, so the plan does neither."""
    match args:
        case e.Comprehension(
            _, [e.For(pair, pairs)] | [e.For(pair, pairs), e.If()], e.Ref(_, value), e.Ref(_, name)
        ) if pair == (name, value):
            return translator.term(pairs)
    match term := translator.term(args):
        case ("map", listed):
            return listed
    return term
