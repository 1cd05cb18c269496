"""Writes the public functions of a tool that has parameters, and the parameters' declarations."""

import ast
import re
from collections.abc import Iterator, Sequence

from prototab.compiler.backends.escape import docstring, literal
from prototab.compiler.backends.python import wrapping as w
from prototab.compiler.backends.python.names import ModuleNames
from prototab.compiler.model import types as t
from prototab.compiler.model.signatures import definitions, home_of
from prototab.compiler.model.tools import Param


def write_functions(module: ModuleNames, params: Sequence[Param]) -> Iterator[str]:
    """Each is `Converter`'s method, with the parameters as further keyword arguments."""
    declared = [_declared(module, param) for param in params]
    given: w.Doc = ["_CONVERTER.given", w.listed("(", [f"{p.name}={p.name}" for p in params], ")")]
    docs = "".join(f"\n`{p.name}`: {p.rules.doc.strip()}" for p in params if p.rules.doc)
    for method in definitions():
        arguments, keywords = method.args.args[1:], method.args.kwonlyargs
        padded = [*[None] * len(arguments), *method.args.defaults][-len(arguments) :]
        own = [_argument(module, *pair) for pair in zip(arguments, padded, strict=True)]
        options = zip(keywords, method.args.kw_defaults, strict=True)
        signature = [*own, "*", *declared, *(_argument(module, *pair) for pair in options)]
        passed = [*(a.arg for a in arguments), *(f"{a.arg}={a.arg}" for a in keywords)]
        result = _annotation(module, method.returns)
        call: w.Doc = [f"_converter.{method.name}", w.listed("(", passed, ")")]
        lines = [
            w.wrap([f"def {method.name}", w.listed("(", signature, ")", True), f" -> {result}:"]),
            "    " + docstring(f"{ast.get_docstring(method)}\n{docs}", 4),
            w.wrap(["_converter = ", given], 4),
            w.wrap(["" if result == "None" else "return ", call], 4),
        ]
        yield "\n".join(lines)


def _argument(module: ModuleNames, argument: ast.arg, default: ast.expr | None) -> w.Doc:
    head = f"{argument.arg}: {_annotation(module, argument.annotation)}"
    return f"{head} = {ast.unparse(default)}" if default else head


def _annotation(module: ModuleNames, node: ast.expr | None) -> str:
    def imported(found: re.Match[str]) -> str:
        if (name := found[0]) == "_Tables":
            return "Tables"
        return (
            module.runtime(f"{home}.{name}") if (home := home_of(name)) else module.standard(name)
        )

    assert node
    return re.sub(r"\b(?!None\b)_?[A-Z]\w*", imported, ast.unparse(node))


def _declared(module: ModuleNames, param: Param) -> w.Doc:
    rules = param.rules
    if param.message:
        written = module.runtime("inputs.Data")
    elif rules.choices:
        written = f"{module.standard('Literal')}[{', '.join(map(literal, rules.choices))}]"
    elif rules.kind in ("datetime", "date"):
        written = f"{module.standard(str(rules.kind))} | str"
    else:
        written = str(rules.kind)
    written = f"{module.standard('Sequence')}[{written}]" if rules.many else written
    head = f"{param.name}: {written}{' | None' if rules.nullable else ''}"
    return head if rules.required else f"{head} = {_default(param)}"


def _default(param: Param) -> str:
    default = param.rules.default
    return literal(tuple(default) if isinstance(default, list) else default)


def write_param(module: ModuleNames, param: Param, hex_fields: tuple[str, ...]) -> w.Doc:
    rules = param.rules
    kind: w.Doc = literal(rules.kind)
    if param.message:
        reads = [module.message_class(param.message)]
        reads += ["many=True"] if isinstance(param.variable.type, t.ListType) else []
        reads += [f"hex_fields={literal(list(hex_fields))}"] if hex_fields else []
        kind = [module.runtime("inputs.Input"), w.listed("(", reads, ")")]
    arguments: list[w.Doc] = [
        literal(param.name),
        kind,
        "required=True" if rules.required else f"default={_default(param)}",
    ]
    for key in ("nullable", "many", "choices", "doc"):
        if value := getattr(rules, key):
            arguments.append(f"{key}={literal(value)}")
    return [module.runtime("params.Param"), w.listed("(", arguments, ")")]
