"""Parses the Python in a spec, by the rules of Python 3.10 whichever version runs here.

In the trees that come out, each node's `col_offset` is its offset in the YAML scalar.
"""

import ast
import keyword
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from prototab.compiler.spec.nodes import Scalar
from prototab.schemas.diagnostics import Position, UserError, fault

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_DEEPEST = 100
_MOST_BRACKETS = 24
"""Null handling adds brackets of its own, and Python reads only so many."""
_STRING = r"""(?P<quote>'''|\"\"\"|'|")(?P<body>(?:\\.|(?!(?P=quote))[^\\])*)(?P=quote)"""
_TOKEN = re.compile(rf"(?P<prefix>\b[A-Za-z]{{1,2}})?{_STRING}|.", re.DOTALL)
_TEXT_WITH_INSERT = re.compile(r"""[^"']*\{[A-Za-z_][\w.]*(:[^\s{}]+)?\}[^"']*""")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_QUOTES_HINT = (
    "YAML removed the quotes around this value: for fixed text write `text: ...` on the next"
    " line, or two kinds of quotes"
)


@dataclass(frozen=True)
class Parsed:
    scalar: Scalar
    tree: ast.expr
    html: bool = False

    def fault(self, node: ast.AST, message: str, hint: str = "") -> UserError:
        return fault(self.position(node), message, hint)

    def position(self, node: ast.AST) -> Position:
        return self.scalar.position_at(getattr(node, "col_offset", 0))

    def quotes_hint(self) -> str:
        """For a value that may have been meant as text."""
        return _QUOTES_HINT if _looks_like_words(self.scalar) else ""


def parse_expression(scalar: Scalar) -> Parsed:
    try:
        return Parsed(scalar, _parse(scalar, 0, len(scalar)))
    except UserError:
        if _TEXT_WITH_INSERT.fullmatch(scalar):
            message = "expected an expression, found text with inserts"
            raise fault(scalar.position, message, "write it under `text`") from None
        raise


def parse_loop(scalar: Scalar) -> tuple[Parsed, list[ast.comprehension]]:
    hint = "write it as `for item in items`, with an optional `if`"
    if not re.match(r"\s*for\b", scalar):
        raise fault(scalar.position_at(0), "a loop starts with `for`", hint)
    tree = _parse(scalar, 0, len(scalar), "(0 ")
    if not isinstance(tree, ast.GeneratorExp):
        raise fault(scalar.position_at(0), "this is not a loop", hint)
    return Parsed(scalar, tree), tree.generators


def parse_text(scalar: Scalar, html: bool = False) -> Parsed:
    """The inside of an f-string. YAML has read the escapes, so a backslash is just text."""
    return Parsed(scalar, _template(scalar, 0, len(scalar)), html)


def free_names(node: ast.AST, bound: frozenset[str] = frozenset()) -> Iterator[str]:
    """The variables that an expression takes from around it."""
    if isinstance(node, ast.Name):
        if node.id not in bound:
            yield node.id
    elif isinstance(node, Comprehension):
        for loop in node.generators:
            yield from free_names(loop.iter, bound)
            bound = bound.union(free_names(loop.target))
            for condition in loop.ifs:
                yield from free_names(condition, bound)
        for result in [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]:
            yield from free_names(result, bound)
    elif isinstance(node, ast.Lambda):
        yield from free_names(node.body, bound.union(arg.arg for arg in node.args.args))
    elif isinstance(node, ast.Subscript) and getattr(node.value, "attr", "") == "Extensions":
        yield from free_names(node.value, bound)  # The key names an extension.
    elif isinstance(node, ast.Call) and dotted_name(node.func) in ("unpack", "default"):
        # The last argument names a message.
        for argument in node.args[:-1]:
            yield from free_names(argument, bound)
    else:
        for child in ast.iter_child_nodes(node):
            # Functions have names of their own.
            if not (isinstance(node, ast.Call) and child is node.func and type(child) is ast.Name):
                yield from free_names(child, bound)


def dotted_name(node: ast.expr) -> str | None:
    if isinstance(node, ast.Attribute) and (base := dotted_name(node.value)):
        return f"{base}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


def _looks_like_words(scalar: Scalar) -> bool:
    return scalar.style in ("'", '"') and not re.search(r"""["'(\[]|\w\.\w""", scalar)


def _syntax_fault(scalar: Scalar, offset: int, problem: str, hint: str = "") -> UserError:
    if scalar.comment:
        hint = "in YAML, ` #` starts a comment: if it cut this short, put quotes around the value"
    elif not hint and _looks_like_words(scalar) and "{" not in scalar:
        hint = _QUOTES_HINT
    return fault(scalar.position_at(offset), f"invalid expression: {problem}", hint)


def _too_deep(scalar: Scalar, offset: int) -> UserError:
    problem = "it is too long, or nests too deeply"
    return _syntax_fault(scalar, offset, problem, "name its parts with `let`")


def _parse(scalar: Scalar, start: int, end: int, opener: str = "(") -> ast.expr:
    if not scalar[start:end].strip():
        raise _syntax_fault(scalar, start, "it is empty")
    _check_tokens(scalar, start, end)
    source = f"{opener}{scalar[start:end]}\n)"
    lines = re.split(r"(?<=\n)", source)

    def offset(line: int, column: int) -> int:
        inside = sum(map(len, lines[: line - 1])) + column - len(opener)
        return min(start + max(inside, 0), end)

    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval", feature_version=(3, 10)).body
    except SyntaxError as error:
        at = offset(error.lineno or 1, (error.offset or 1) - 1)
        problem = re.split(r"\. | \(|; ", error.msg)[0]
        raise _syntax_fault(scalar, at, problem, _keyword_hint(scalar, at)) from None
    except (ValueError, RecursionError, MemoryError):
        raise _syntax_fault(scalar, start, "Python cannot read it") from None
    pending: list[tuple[ast.AST, int]] = [(tree, 0)]
    for node, depth in pending:
        if depth > _DEEPEST:
            raise _too_deep(scalar, start)
        if isinstance(node, ast.Attribute):
            # A fault in `a.b` is about `b`.
            node.lineno = node.end_lineno or 1
            node.col_offset = (node.end_col_offset or 0) - len(node.attr.encode())
        if isinstance(node, ast.expr | ast.keyword):
            line = lines[min(node.lineno, len(lines)) - 1].encode()
            column = len(line[: node.col_offset].decode(errors="ignore"))
            node.col_offset = offset(node.lineno, column)
        children = list(ast.iter_child_nodes(node))
        # These become nested pairs, which cost less than other nesting.
        pairs = len(children) // 5 if isinstance(node, ast.BoolOp | ast.Compare | ast.Call) else 0
        pending += [(child, depth + 1 + pairs) for child in children]
    return tree


def _keyword_hint(scalar: Scalar, at: int) -> str:
    field = re.compile(r"(?<=\.)\w+").match(scalar, at)
    if field and keyword.iskeyword(field[0]):
        return f"a field named like a Python keyword is written `{field[0]}_`"
    return ""


def _check_tokens(scalar: Scalar, start: int, end: int) -> None:
    """Refuses unbalanced brackets, and the f-strings that only newer Pythons read."""
    opened: list[int] = []
    for token in _TOKEN.finditer(scalar, start, end):
        text, at = token[0], token.start()
        if "f" in (token["prefix"] or "").lower():
            _check_f_string(scalar, *token.span("body"))
        elif text in ("'", '"'):
            raise _syntax_fault(scalar, at, "this quote is never closed")
        elif text == "#":
            raise _syntax_fault(scalar, at, "it cannot hold a comment")
        elif text in _CLOSERS:
            opened.append(at)
            if len(opened) > _MOST_BRACKETS:
                raise _too_deep(scalar, at)
        elif text in _CLOSERS.values() and not (opened and _CLOSERS[scalar[opened.pop()]] == text):
            raise _syntax_fault(scalar, at, f"this `{text}` closes nothing")
    if opened:
        raise _syntax_fault(scalar, opened[-1], f"this `{scalar[opened[-1]]}` is never closed")


def _check_f_string(scalar: Scalar, start: int, end: int) -> None:
    for piece in _pieces(scalar, start, end):
        if isinstance(piece, _Insert):
            if (backslash := scalar.find("\\", piece.start, piece.end)) >= 0:
                raise _syntax_fault(scalar, backslash, "an f-string's insert holds a backslash")
            _check_tokens(scalar, piece.start, piece.code_end)


@dataclass(frozen=True)
class _Insert:
    """Offsets in `{code!conversion:format}`, without the braces."""

    start: int
    code_end: int
    format_start: int
    end: int


def _pieces(scalar: Scalar, start: int, end: int) -> Iterator[str | _Insert]:
    index = start
    while index < end:
        char = scalar[index]
        if char in "{}" and scalar.startswith(char * 2, index, end):
            index += 1
        elif char == "}":
            raise _syntax_fault(scalar, index, "this `}` closes nothing", "write `}}` for a brace")
        elif char == "{":
            insert = _scan_insert(scalar, index + 1, end)
            yield insert
            index = insert.end + 1
            continue
        yield char
        index += 1


def _scan_insert(scalar: Scalar, start: int, end: int) -> _Insert:
    depth, code_end = 0, None
    for token in _TOKEN.finditer(scalar, start, end):
        text, at = token[0], token.start()
        if depth == 0 and (text in (":", "}") or (text == "!" and scalar[at + 1 : at + 2] != "=")):
            code_end = at
            break
        if text in _CLOSERS:
            depth += 1
        elif text in _CLOSERS.values() and depth:
            depth -= 1
    rest = re.compile(r"(?:![sra])?(?::((?:[^{}]|\{[^{}]*\})*))?\}")
    if code_end is None or not (tail := rest.match(scalar, code_end, end)):
        hint = "write `{{` for a brace; inside an f-string, use the other kind of quotes"
        raise _syntax_fault(scalar, start - 1, "this `{` is never closed", hint)
    close = tail.end() - 1
    return _Insert(start, code_end, close if tail[1] is None else tail.start(1), close)


def _template(scalar: Scalar, start: int, end: int) -> ast.JoinedStr:
    values: list[ast.expr] = []
    for piece in _pieces(scalar, start, end):
        if isinstance(piece, str):
            values.append(ast.Constant(piece))
            continue
        converted = scalar[piece.code_end] == "!"
        insert = ast.FormattedValue(
            _parse(scalar, piece.start, piece.code_end),
            ord(scalar[piece.code_end + 1]) if converted else -1,
            _template(scalar, piece.format_start, piece.end),
        )
        values.append(insert)
    return ast.JoinedStr(values, col_offset=start)
