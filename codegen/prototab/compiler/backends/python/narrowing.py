"""Where mypy would object to sound code, because it has narrowed a value or skipped a branch.

Only a spec that contradicts itself leads there, as in `kind == "a" and kind == "b"`.
"""

from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py


def pinned(condition: py.Expression, holds: bool) -> frozenset[py.Expression]:
    """What mypy may take to be one of a few literals, after the condition."""
    match condition:
        case py.Unary(_, "not", inner):
            return pinned(inner, not holds)
        case py.Truth(_, inner):
            return pinned(inner, holds)
        case py.Binary(_, "and" | "or", left, right):
            return pinned(left, holds) | pinned(right, holds)
        case py.Binary(_, "==" | "in" | "!=" | "not in" as operator, left, right):
            matched = holds == (operator in ("==", "in"))
            return frozenset(filter(_can_narrow, (left, right)) if matched else ())
    return frozenset([condition] if not holds and _can_narrow(condition) else ())


def _can_narrow(value: py.Expression) -> bool:
    return isinstance(value, py.Ref | py.Attribute | py.Index)


def may_have_no_items(items: py.Expression) -> bool:
    """Whether mypy may see only the `()` that stands in for a null list."""
    if not (isinstance(items, py.Conditional) and isinstance(items.then, py.TupleOf)):
        return False
    tested = _tested(items.condition)
    fixed = any(isinstance(value, py.Constant) for value in tested)
    return fixed or len(set(tested)) < len(tested)


def _tested(condition: py.Expression) -> list[py.Expression]:
    match condition:
        case py.Binary(_, "and" | "or", left, right):
            return _tested(left) + _tested(right)
        case py.Binary(_, "is" | "is not", inner) | py.Unary(_, "not", inner):
            return _tested(inner)
        case py.Ref(_, variable):
            return [build.ref(variable)]
    return [condition]
