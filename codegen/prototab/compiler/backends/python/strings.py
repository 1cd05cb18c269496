"""Writes text with inserts, within what Python 3.10 allows in an f-string."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from prototab.compiler.backends.escape import literal, string_body
from prototab.compiler.backends.python import wrapping as w

_LONGEST_LITERAL = 76


class _Field(str):
    """An insert of an f-string, with its braces."""


class Insert(NamedTuple):
    code: w.Doc
    format: str
    term: w.Doc
    """The same as an operand of `+`, for where no f-string can hold it."""


def write_text(parts: Iterable[str | Insert]) -> w.Doc:
    terms: list[w.Doc] = []
    run: list[str] = []
    for part in parts:
        if isinstance(part, str):
            run.append(part)
            continue
        code, spec, term = w.flat(part.code), part.format, part.term
        if (
            len(code) > _LONGEST_LITERAL
            or re.search(r"""^\{|['\\#]|\bf"(?=.*\{)""", code)
            or _is_odd(spec)
        ):
            terms += [*_literals(run), term]
            run = []
        else:
            code = code.replace('"', "'")
            run.append(_Field(f"{{{code}:{spec}}}" if spec else f"{{{code}}}"))
    first, *rest = [*terms, *_literals(run)] or ['""']
    return w.chain([first, *(["+ ", term] for term in rest)]) if rest else first


def suits_percent(parts: Sequence[str | Insert]) -> bool:
    """`%` formats floats a third quicker than an f-string does, which tells when there are many."""
    formats = [part.format for part in parts if isinstance(part, Insert) and part.format]
    return len(formats) >= 4 and all(re.fullmatch(r"\.\d+[efg]", spec) for spec in formats)


def write_with_percent(parts: Sequence[str | Insert]) -> w.Doc:
    pattern = "".join(
        part.replace("%", "%%") if isinstance(part, str) else f"%{part.format or 's'}"
        for part in parts
    )
    values = [part.code for part in parts if isinstance(part, Insert)]
    return w.chain([*_literals([pattern]), ["% ", w.listed("(", values, ")", line_each=True)]])


def _is_odd(spec: str) -> bool:
    return string_body(spec) != spec or "{" in spec or "}" in spec


def _literals(run: list[str]) -> list[w.Doc]:
    """One literal, or if it is long, neighbouring ones that break after lines or words."""
    if not run:
        return []
    if len(whole := _literal(run)) <= _LONGEST_LITERAL:
        return [whole]
    lines: list[list[str]] = [[]]
    for part in run:
        words = [part] if isinstance(part, _Field) else re.findall(r"\S*\s|\S+", part)
        for word in words:
            line = lines[-1]
            if line and (line[-1][-1] == "\n" or len(_literal([*line, word])) > _LONGEST_LITERAL):
                lines.append([])
            lines[-1].append(word)
    return [w.chain(map(_literal, lines))]


def _literal(run: list[str]) -> str:
    if not any(isinstance(part, _Field) for part in run):
        return literal("".join(run))
    pieces = (
        part
        if isinstance(part, _Field)
        else string_body(part).replace("{", "{{").replace("}", "}}")
        for part in run
    )
    return f'f"{"".join(pieces)}"'
