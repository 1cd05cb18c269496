"""Checks a tool's `params`, and the values that its spec gives them."""

import keyword
import re
from collections.abc import Sequence
from dataclasses import replace

from prototab.compiler.check.annotations import declared_type
from prototab.compiler.check.scope import Named, Scope, Unavailable
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.signatures import own_arguments
from prototab.compiler.model.tools import Param
from prototab.compiler.operations.type_rules import describe
from prototab.compiler.spec import shapes
from prototab.compiler.spec.nodes import Scalar
from prototab.runtime import params as runtime
from prototab.schemas.diagnostics import UserError, fault

_KINDS: dict[type[t.Type], runtime.Kind] = {
    t.IntType: "int",
    t.FloatType: "float",
    t.StrType: "str",
    t.EnumType: "str",
    t.BoolType: "bool",
    t.DatetimeType: "datetime",
    t.DateType: "date",
    t.MessageType: "str",
}
_EXACT: dict[type[t.Type], t.Type] = {t.IntType: t.INT64, t.FloatType: t.FLOAT}


def check_params(scope: Scope, spec: shapes.Spec) -> tuple[tuple[Param, ...], dict[str, Named]]:
    """Those without a fault; and the names of all, as `params.NAME`."""
    params = []
    for name, shape in spec.params.items():
        with scope.faults.collect():
            params.append(_check_param(scope, name, shape))
    names: dict[str, Named] = {f"params.{name}": Unavailable() for name in spec.params}
    return tuple(params), names | {param.variable.name: param.variable for param in params}


def _check_param(scope: Scope, name: Scalar, shape: shapes.Param) -> Param:
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or keyword.iskeyword(name):
        hint = "it is a keyword argument in Python: use letters, digits and `_`"
        raise fault(name.position, f"`{name}` cannot name a parameter", hint)
    if name in own_arguments():
        message = f"every tool's functions have an argument `{name}` already"
        raise fault(name.position, message, "choose another name")
    if shape.type is None:
        raise shape.missing(name.position, f"the parameter `{name}` needs a `type`")
    declared = declared_type(scope, shape.type)
    many = isinstance(declared, t.ListType)
    item = declared.item if isinstance(declared, t.ListType) else t.required(declared)
    if type(item) not in _KINDS or item.nullable:
        hint = "use int, float, str, bool, datetime, date, an enum, a message, or a list of one"
        raise fault(shape.type.position, f"a parameter cannot be `{shape.type}`", hint)
    item = _EXACT.get(type(item), item)
    variable = e.Variable(
        f"params.{name}", t.optional(t.ListType(item) if many else item, declared.nullable)
    )
    message_type = item if isinstance(item, t.MessageType) else None
    rules = runtime.Param(
        str(name),
        _KINDS[type(item)],
        required=not shape.written("default"),
        nullable=declared.nullable,
        many=many and not message_type,
        choices=_choices(item),
        doc=str(shape.doc or ""),
    )
    spelt = describe(variable.type).strip("`") + " | None" * declared.nullable
    param = Param(variable, spelt, rules, message_type)
    if rules.required:
        return param
    if shape.default is None:
        raise UserError()
    default = check_written(param, shape.default)
    if message_type and default is not None:
        hint = "add `| None` to its type, or leave the default out"
        raise fault(name.position, "the default of a message can only be `None`", hint)
    return replace(param, rules=rules._replace(default=default))


def _choices(item: t.Type) -> tuple[str, ...]:
    """Of an enum's aliases, expressions know only the first."""
    values = item.values if isinstance(item, t.EnumType) else ()
    first_names = {number: name for name, number in reversed(values)}
    return tuple(name for name, number in values if first_names[number] == name)


def check_written(param: Param, written: Scalar | Sequence[Scalar]) -> object:
    """A default, or an example's value."""
    try:
        value = written_value(param.rules, written)
        param.rules.checked(value)
    except ValueError as error:
        first = written if isinstance(written, Scalar) else next(iter(written), None)
        raise fault(None if first is None else first.position, str(error)) from None
    return value


def written_value(param: runtime.Param, written: Scalar | Sequence[Scalar]) -> object:
    """It is read as on the command line, but a list may be YAML's, and quotes make `None` text."""
    if not isinstance(written, Scalar):
        return [param.item_from_text(str(item)) for item in written]
    if written in runtime.NULL_WORDS and not written.style:
        return None
    return param._replace(nullable=False).from_text(str(written))
