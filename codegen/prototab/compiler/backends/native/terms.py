"""The text of a plan: words and brackets. docs/native.md gives its grammar."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from prototab.runtime.engine import literals

_WIDTH = 100
_MOST_DEPTH = 150


class Unsupported(Exception):
    """Its text says what keeps a table in Python, as the words that follow "it"."""


@dataclass(eq=False)
class Name:
    """A value that a clause has bound. What is taken from it is computed right after it."""

    text: str
    depth: int
    """How many loops it lies in."""
    lazy: bool = False
    """Whether it is computed at its first use, as is then all that is taken from it."""
    fields: dict[object, tuple["Name", tuple[str, ...]]] = field(default_factory=dict)
    """What one pass over a message reads, each with the words that say how."""
    derived: dict[object, tuple["Name", "Term"]] = field(default_factory=dict)


Term = str | Name | tuple["Term", ...]


def literal(value: None | bool | int | float | str | bytes) -> Term:
    match value:
        case int() if not -(2**63) <= value < 2**64:
            raise Unsupported("has an integer beyond 64 bits")
        case bytes():
            return ("bytes", literals.quoted(value))
    try:
        return literals.spelt(value)
    except UnicodeEncodeError:
        raise Unsupported("has text that is not Unicode") from None


def text_of(plan: Term) -> str:
    return _wrapped(_spelt(plan, 0), "")


_Spelt = str | list["_Spelt"]


def _spelt(term: Term, depth: int) -> _Spelt:
    if not isinstance(term, tuple):
        return term.text if isinstance(term, Name) else term
    if depth > _MOST_DEPTH:
        raise Unsupported("is nested too deeply")
    return [_spelt(part, depth + 1) for item in term for part in (item, *_following(item))]


def _following(term: Term) -> Iterator[Term]:
    """The clauses that read from what a clause binds."""
    match term:
        case ("let" | "lazy", Name() as name, _) | ("for" | "scan", _, Name() as name, *_):
            yield from taken_from(name)


def taken_from(name: Name) -> Iterator[Term]:
    parts: dict[Name, Term] = {inner: (inner, *words) for inner, words in name.fields.values()}
    if name.lazy:
        # A member of a oneof is read with that oneof, which notices if another replaces it.
        oneofs = {inner: parts[inner] for inner, words in name.fields.values() if "oneof" in words}
        for inner, part in parts.items():
            read = ("read", name, *(oneofs | {inner: part}).values())
            yield ("lazy", inner.text, ("with", read, inner))
    elif parts:
        yield ("read", name, *parts.values())
    for inner, _ in name.fields.values():
        yield from taken_from(inner)
    for inner, value in name.derived.values():
        # `_following` would come too late for what is taken from it.
        yield ("lazy" if name.lazy else "let", inner.text, value)
        yield from taken_from(inner)


def _flat(spelt: _Spelt) -> str:
    return spelt if isinstance(spelt, str) else f"({' '.join(map(_flat, spelt))})"


def _wrapped(spelt: _Spelt, indent: str) -> str:
    flat = _flat(spelt)
    if isinstance(spelt, str) or len(indent) + len(flat) <= _WIDTH:
        return flat
    inner = indent + "  "
    if all(isinstance(item, str) for item in spelt):
        lines = [""]
        for word in map(_flat, spelt):
            if lines[-1] and len(inner) + len(lines[-1]) + len(word) >= _WIDTH:
                lines.append("")
            lines[-1] += " " * bool(lines[-1]) + word
    else:
        words = next(at for at, item in enumerate(spelt) if not isinstance(item, str))
        words = max(1, min(words, 3))
        lines = [" ".join(map(_flat, spelt[:words]))]
        lines += [_wrapped(item, inner) for item in spelt[words:]]
    return "(" + f"\n{inner}".join(lines) + ")"
