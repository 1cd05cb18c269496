"""Writes the module of one tool."""

from collections.abc import Sequence

from prototab.compiler.backends.escape import literal
from prototab.compiler.backends.native import Plan
from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python import wrapping as w
from prototab.compiler.backends.python.definitions import Definitions
from prototab.compiler.backends.python.functions import write_functions, write_param
from prototab.compiler.backends.python.lowering import call_of, lower, lower_clauses
from prototab.compiler.backends.python.names import ModuleNames
from prototab.compiler.backends.python.shapes import write_shapes
from prototab.compiler.backends.python.statements import Body
from prototab.compiler.backends.python.tables import write_table
from prototab.compiler.backends.python.traces import describe_trace, write_trace
from prototab.compiler.backends.templates import render
from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Apply, reachable
from prototab.compiler.model.signatures import FUNCTIONS
from prototab.compiler.model.tools import Input, Rows, Table, TableGroup, Tool
from prototab.compiler.model.trees import walk
from prototab.compiler.model.variables import needed
from prototab.compiler.operations import cells, messages

_MOST_OVERLOADS = 48


def exported_names(tool: Tool) -> list[str]:
    classes = ["Tables", *(table.row_class for table in tool.tables if table.columns)]
    return ["DESCRIPTIONS", "NAME", *sorted(classes, key=str.lower), *sorted(FUNCTIONS)]


def emit_tool(
    package: str, support: str, tool: Tool, plans: dict[str, Plan], base64_fields: Sequence[str]
) -> str:
    """The tool has been planned. `plans` are those of the tables that the native engine can run.

    `support` is the package that holds `runtime`, as the tool's module imports it.
    """
    module = ModuleNames(package, support)
    text = _write_module(module, tool, plans, base64_fields)
    if module.imported & module.variables:
        # What is imported is known only now, and no variable may hide it.
        return _write_module(
            ModuleNames(package, support, module.imported), tool, plans, base64_fields
        )
    return text


def _write_module(
    module: ModuleNames, tool: Tool, plans: dict[str, Plan], base64_fields: Sequence[str]
) -> str:
    assert tool.input
    definitions = Definitions(module)
    tables = _all_tables(tool)
    shapes = list(write_shapes(module, tables))
    in_parts = {name for name, plan in plans.items() if plan.piecewise is not None}
    functions = [
        write_table(Body(module, definitions), table, tables, table.name in in_parts)
        for table in tables
    ]
    slots = _write_entries(Body(module, definitions), tool) if tool.entries else ""
    trace = tool.trace and write_trace(Body(module, definitions), tool, tool.trace, in_parts)
    converter = _write_converter(module, tool, tool.input, base64_fields)
    named = [entry for entry in tool.entries if isinstance(entry, Table) and entry.columns]
    exported = w.listed("[", _literals(exported_names(tool)), "]", line_each=True)
    # The body comes first, because writing it records the imports.
    body = render(
        "tools/body.py.jinja",
        tool=tool,
        exported=w.wrap(["__all__ = ", exported]),
        enums=[_write_enum(module, enum, name) for enum, name in module.enums.items()],
        tables=list(zip(shapes, functions, strict=True)),
        extensions=_write_extensions(module, tool, tool.input),
        definitions=definitions.code(),
        named_tables=named,
        many_overloads=len(named) > _MOST_OVERLOADS,
        slots=slots,
        trace=trace,
        converter=converter,
        public=[*write_functions(module, tool.params)] if tool.params else [],
        public_names=FUNCTIONS,
        runtime=module.runtime,
        standard=module.standard,
    )
    return render(
        "tools/module.py.jinja",
        tool=tool,
        doc=tool.doc or f"The tool `{tool.name}`.",
        imports=module.import_blocks(),
        body=body,
        lints_off=sorted(module.lints_off),
    )


def _all_tables(tool: Tool) -> list[Table]:
    """Those that have code, each after the tables that it uses."""
    used = [node.table for node in walk(tool.bindings) if isinstance(node, Rows)]
    by_name = {table.name: table for table in [*used, *tool.tables, *used] if table.columns}
    return list(by_name.values())


def _write_extensions(module: ModuleNames, tool: Tool, input_: Input) -> str:
    """Names those that code may meet without naming them, so that their modules are imported."""
    whole = (messages.descendants, cells.json_text)
    nested = any(column.kind == "nested" for table in _all_tables(tool) for column in table.columns)
    applied = (node.operation for node in reachable(tool) if isinstance(node, Apply))
    if not (input_.extensions and (nested or any(each in whole for each in applied))):
        return ""
    one_of_each = {declaration.module: declaration for declaration in input_.extensions}.values()
    return w.wrap(["_EXTENSIONS = ", w.listed("[", [*map(module.declared, one_of_each)], "]")])


def _literals(values: list[str]) -> list[w.Doc]:
    return [literal(value) for value in values]


def _write_enum(module: ModuleNames, enum: t.EnumType, name: str) -> str:
    first_names = {number: value for value, number in reversed(enum.values)}
    entries: list[w.Doc] = [f"{n}: {literal(first_names[n])}" for n in sorted(first_names)]
    table = w.listed("{", entries, "}", line_each=True)
    return w.wrap(
        [f"{name} = {module.runtime('values.fields.EnumNames')}", w.enclosed("(", table, ")")]
    )


def _write_entries(body: Body, tool: Tool) -> str:
    module = body.module
    result = f"{module.standard('Iterator')}[{module.runtime('slots.Entry')}]"
    head = body.signature("_entries", tool.arguments, result)
    with body.under(lower_clauses(needed(tool.bindings, tool.entries))):
        for entry in tool.entries:
            if isinstance(entry, TableGroup):
                _write_group(body, entry)
            elif not entry.columns:
                body.say("yield lambda: ", _slot(entry))
            else:
                call = _slot(entry)
                assert isinstance(call, py.Call)
                later = build.runtime("values.lazy.once", t.NEVER, call.function, *call.arguments)
                body.say("yield ", later)
    return f"{head}\n{body.take()}"


def _write_group(outer: Body, group: TableGroup) -> None:
    name = outer.names.declare(py.Variable("group", t.NEVER))
    body, module = outer.inner(), outer.module
    key = py.Binding(py.Variable("key", t.STR), lower(group.key))
    named = build.ref(key.variable)
    slots = [build.runtime("slots.keyed", t.NEVER, _slot(table), named) for table in group.tables]
    with body.under((*lower_clauses(group.loop), key), slots):
        for slot in slots:
            body.say("yield ", slot)
    result = f"{module.standard('Iterator')}[{module.runtime('slots.Slot')}]"
    outer.define(f"def {name}() -> {result}:", body)
    outer.add(f"yield {name}")


def _slot(table: Table) -> py.Expression:
    if not table.columns:
        return py.Global(t.NEVER, "runtime", "slots.PLACEHOLDER")
    if table.shared_as:
        return build.method(build.ref(table.shared_as.variable), "slot", t.NEVER)
    return call_of(table)


def _write_converter(
    module: ModuleNames, tool: Tool, input_: Input, base64_fields: Sequence[str]
) -> str:
    reads: list[w.Doc] = [module.message_class(input_.message)]
    if input_.many:
        reads.append("many=True")
    if input_.reader:
        reads.append(f"reader={module.helper(input_.reader)}")
    if input_.inside:
        containers: list[w.Doc] = [
            f"({module.message_class(message)}, {literal(field)})"
            for message, field in input_.inside
        ]
        reads.append(["inside=", w.listed("[", containers, "]")])
    if input_.batched:
        reads.append(["batched=", w.listed("[", [literal(path) for path in input_.batched], "]")])
    if input_.framing:
        reads.append(f"framing={literal(input_.framing)}")
    if input_.growing:
        reads.append("growing=True")
    if input_.by_folder:
        reads.append("by_folder=True")
    for key, names in ("hex_fields", input_.hex_fields), ("base64_fields", base64_fields):
        if names:
            reads.append([f"{key}=", w.listed("[", [*map(literal, names)], "]")])
    arguments: list[w.Doc] = [
        "__name__",
        "NAME",
        [module.runtime("inputs.Input"), w.listed("(", reads, ")")],
        "Tables",
    ]
    if tool.entries:
        shapes: list[w.Doc] = [module.shape(table.name) for table in tool.tables if table.columns]
        arguments += [["shapes=", w.listed("[", shapes, "]")], "entries=_entries"]
    if params := [write_param(module, param, input_.hex_fields) for param in tool.params]:
        arguments.append(["params=", w.listed("[", params, "]", line_each=True)])
    if tool.trace:
        arguments.append(["trace=", describe_trace(module, tool.trace)])
    if tool.json != "list":
        arguments.append(f"json={literal(tool.json)}")
    if tool.doc:
        arguments.append('doc=__doc__ or ""')
    call = w.listed("(", arguments, ")", line_each=True)
    return w.wrap([f"_CONVERTER = {module.runtime('converter.Converter')}", call])
