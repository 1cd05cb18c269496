"""Breaks long lines of code where a person would: at the outermost bracket or operator first."""

from collections.abc import Iterable, Sequence

from prototab.compiler.model.trees import Frozen

WIDTH = 100


class Break(Frozen):
    """A line break if its group does not fit on the line, and else `flat`."""

    flat: str = ""


class IfBroken(Frozen):
    text: str


class Indent(Frozen):
    content: "Doc"


class Group(Frozen):
    content: "Doc"


class Silence(Frozen):
    """Turns one of mypy's checks off for the line that it stands on."""

    check: str


Doc = str | Silence | Break | IfBroken | Indent | Group | list["Doc"]
_Task = tuple[int, Doc]


def joined(separator: Doc, items: Iterable[Doc]) -> list[Doc]:
    return [piece for item in items for piece in (separator, item)][1:]


def chain(items: Iterable[Doc]) -> Doc:
    """Words with spaces between them, or else a line each."""
    return Group(joined(Break(" "), items))


def enclosed(opener: str, content: Doc, closer: str) -> Doc:
    return Group([opener, Indent([Break(), content]), Break(), closer])


def listed(opener: str, items: Sequence[Doc], closer: str, line_each: bool = False) -> Doc:
    """With `line_each`, items that need a line break do not share the next line."""
    if not items:
        return opener + closer
    content: Doc = [joined([",", Break(" ")], items), IfBroken(",")]
    return enclosed(opener, content if line_each else Group(content), closer)


def bracketed_if_broken(content: Doc) -> Doc:
    return Group([IfBroken("("), Indent([Break(), content]), Break(), IfBroken(")")])


def flat(doc: Doc) -> str:
    # Plain tests, since this is the generator's busiest function and `match` is slower.
    if isinstance(doc, str):
        return doc
    if isinstance(doc, list):
        return "".join(map(flat, doc))
    if isinstance(doc, (Indent, Group)):
        return flat(doc.content)
    return doc.flat if isinstance(doc, Break) else ""


def silences(doc: Doc) -> list[Doc]:
    match doc:
        case Indent(content) | Group(content):
            return silences(content)
        case list():
            return [found for item in doc for found in silences(item)]
    return [doc] if isinstance(doc, Silence) else []


def _comment(checks: set[str]) -> str:
    """`unused-ignore`, since whether mypy objects depends on its version."""
    return f"  # type: ignore[{', '.join(sorted(checks))}, unused-ignore]" if checks else ""


def wrap(doc: Doc, indent: int = 0) -> str:
    """The lines, the first one indented like the rest."""
    pieces, column = [" " * indent], indent
    pending: list[_Task] = [(indent, doc)]
    checks: set[str] = set()
    while pending:
        indent, doc = pending.pop()
        match doc:
            case list():
                pending += [(indent, item) for item in reversed(doc)]
            case Indent(content):
                pending.append((indent + 4, content))
            case Group(content):
                line = flat(content)
                fits = column + len(line) + _width_to_next_break(pending) <= WIDTH
                pending.append((indent, [line, silences(content)] if fits else content))
            case Silence(check):
                checks.add(check)
            case Break():
                pieces.append(f"{_comment(checks)}\n{' ' * indent}")
                column, checks = indent, set()
            case str(text) | IfBroken(text):
                pieces.append(text)
                column += len(text)
    return "".join(pieces) + _comment(checks)


def _width_to_next_break(pending: list[_Task]) -> int:
    width = 0
    for _, doc in reversed(pending):
        ahead = [doc]
        while ahead:
            match ahead.pop():
                case Break():
                    return width
                case str(text) | IfBroken(text):
                    width += len(text)
                case Indent(content) | Group(content):
                    ahead.append(content)
                case list() as items:
                    ahead += reversed(items)
    return width
