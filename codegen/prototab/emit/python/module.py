"""Writes the module of one tool."""

from collections.abc import Callable, Iterator

from prototab.emit.escape import literal
from prototab.emit.python import syntax as py
from prototab.emit.python import wrapping as w
from prototab.emit.python.expressions import ExpressionWriter, Extracted
from prototab.emit.python.lowering import lower, lower_clauses, lowered
from prototab.emit.python.names import LocalNames, ModuleNames
from prototab.emit.python.statements import Body
from prototab.emit.python.tables import TableCode, write_table
from prototab.emit.python.traces import write_trace
from prototab.emit.python.variables import needed
from prototab.emit.templates import render
from prototab.model import expressions as e
from prototab.model import types as t
from prototab.model.expressions import reachable
from prototab.model.tools import Input, Table, TableGroup, Tool
from prototab.model.trees import walk

_FUNCTIONS = ("tables", "to_csv", "to_json", "to_trace", "write_csv", "write_json", "write_trace")
_MOST_OVERLOADS = 48


def exported_names(tool: Tool) -> list[str]:
    classes = ["Tables", *(table.row_class for table in tool.tables if table.columns)]
    return ["DESCRIPTIONS", "NAME", *sorted(classes, key=str.lower), *_FUNCTIONS]


def emit_tool(package: str, tool: Tool) -> str:
    assert tool.input
    functions = {n.function for n in reachable(tool) if isinstance(n, e.Call)}
    tool = lowered(tool)
    bodies = [lowered((f.bindings, f.value)) for f in functions if isinstance(f, e.Function)]
    nodes = list(walk((tool, bodies)))
    called = (node.name.rpartition(".")[2] for node in nodes if isinstance(node, py.Global))
    module = ModuleNames(package, called)
    extracted: dict[py.Expression, Extracted] = {}

    def writer() -> ExpressionWriter:
        return ExpressionWriter(module, extracted, LocalNames(module))

    tables = {table.name: write_table(writer(), table) for table in tool.tables if table.columns}
    slots = _write_slots(writer(), tool, tool.input, tables) if tool.entries else ""
    trace = tool.trace and write_trace(writer(), tool, tool.input, tool.trace)
    functions = list(_write_functions(module, writer))
    converter = _write_converter(module, tool, tool.input, tables)
    named = [entry for entry in tool.entries if isinstance(entry, Table) and entry.columns]
    context = {
        "tool": tool,
        "exported": w.wrap(
            ["__all__ = ", w.listed("[", _literals(exported_names(tool)), "]", line_each=True)]
        ),
        "enums": [_write_enum(module, enum, name) for enum, name in module.enums.items()],
        "functions": functions,
        "extracted": [function.code for function in extracted.values()],
        "tables": list(tables.values()),
        "named_tables": named,
        "slots": slots,
        "trace": trace,
        "converter": converter,
        "runtime": module.runtime,
        "standard": module.standard,
    }
    # The body comes first, because writing it records the imports.
    body = render("tools/body.py.jinja", **context)
    return render(
        "tools/module.py.jinja",
        tool=tool,
        doc=tool.doc or f"The tool `{tool.name}`.",
        imports=module.import_blocks(),
        body=body,
        lints_off=sorted(module.lints_off),
        unchecked=_overzealous_checks(nodes),
    )


def _overzealous_checks(nodes: list[object]) -> list[str]:
    """What mypy may complain of in code that is sound, such as a comparison of two literals."""
    operators = {node.operator for node in nodes if isinstance(node, py.Binary)}
    applies = {
        "comparison-overlap": bool(operators & {"==", "!=", "in", "not in"}),
        "performance-limit": sum(isinstance(node, Table) for node in nodes) > _MOST_OVERLOADS,
        "redundant-cast": any(isinstance(node, py.Typed) for node in nodes),
        "var-annotated": any(map(_has_fixed_condition, nodes)),
    }
    return [check for check, needed_here in applies.items() if needed_here]


def _has_fixed_condition(node: object) -> bool:
    """mypy skips the branch that is never taken, and may then find no type for a loop's items."""
    match node:
        case py.Conditional(_, py.Constant() | py.Unary(_, "not", py.Constant())):
            return True
        case py.Binary(_, "and" | "or", left, right) if node.type in (t.BOOL, t.NEVER):
            sides = [side.operand if isinstance(side, py.Unary) else side for side in (left, right)]
            return any(isinstance(side, py.Constant) for side in sides)
    return False


def _literals(values: list[str]) -> list[w.Doc]:
    return [literal(value) for value in values]


def _write_enum(module: ModuleNames, enum: t.EnumType, name: str) -> str:
    first_names = {number: value for value, number in reversed(enum.values)}
    entries: list[w.Doc] = [f"{n}: {literal(first_names[n])}" for n in sorted(first_names)]
    table = w.listed("{", entries, "}", line_each=True)
    return w.wrap([f"{name} = {module.runtime('fields.EnumNames')}", w.enclosed("(", table, ")")])


def _write_functions(
    module: ModuleNames, new_writer: Callable[[], ExpressionWriter]
) -> Iterator[dict[str, object]]:
    """The spec functions that the module calls; writing one may call for more."""
    written = 0
    while written < len(module.functions):
        function, name = list(module.functions.items())[written]
        written += 1
        writer = new_writer()
        body = Body(writer)
        parameters = {variable: variable.type for variable in function.parameters}
        head = writer.signature(name, parameters, module.annotation(function.value.type))
        value = lower(function.value)
        with body.under(lower_clauses(function.bindings), value):
            body.say("return ", value)
        yield {"head": head, "body": body.take(), "doc": function.doc or f"From {function.spec}."}


def _write_slots(
    writer: ExpressionWriter, tool: Tool, input_: Input, tables: dict[str, TableCode]
) -> str:
    module, message = writer.module, input_.variable
    result = f"{module.standard('Iterator')}[{module.runtime('source.Slot')}]"
    head = writer.signature("_slots", {message: message.type}, result)

    def slot(table: Table) -> py.Expression:
        if table.name not in tables:
            return py.Global(t.NEVER, "runtime", "source.PLACEHOLDER")
        code = tables[table.name]
        arguments = tuple(py.Ref(variable.type, variable) for variable in code.parameters)
        return py.Call(t.NEVER, py.Global(t.NEVER, "here", code.function_name), arguments)

    body = Body(writer)
    bound: set[py.Variable] = set()
    for entry in tool.entries:
        clauses: tuple[py.Clause, ...] = ()
        slots: list[py.Expression]
        if isinstance(entry, TableGroup):
            key = py.Variable("key", t.STR)
            clauses = (*entry.bindings, *entry.loop, py.Binding(key, entry.key))
            keyed = py.Global(t.NEVER, "runtime", "source.keyed")
            slots = [py.Call(t.NEVER, keyed, (slot(x), py.Ref(t.STR, key))) for x in entry.tables]
        else:
            slots = [slot(entry)]
        # A shared value waits for its first table, so that asking for an earlier one skips it.
        shared = needed(tool.bindings, needed(clauses, slots), slots)
        body.bind(*(binding for binding in shared if binding.variable not in bound))
        bound.update(binding.variable for binding in shared)
        with body.under(clauses, slots):
            for made in slots:
                body.say("yield ", made)
    return f"{head}\n{body.take()}"


def _write_converter(
    module: ModuleNames, tool: Tool, input_: Input, tables: dict[str, TableCode]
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
    arguments: list[w.Doc] = [
        "__name__",
        "NAME",
        [module.runtime("reading.Input"), w.listed("(", reads, ")")],
        "Tables",
    ]
    if tool.entries:
        shapes: list[w.Doc] = [code.shape_name for code in tables.values()]
        arguments += [["shapes=", w.listed("[", shapes, "]")], "slots=_slots"]
    if tool.trace:
        arguments.append("trace=_trace")
    if tool.json != "list":
        arguments.append(f"json={literal(tool.json)}")
    if tool.doc:
        arguments.append('doc=__doc__ or ""')
    call = w.listed("(", arguments, ")", line_each=True)
    return w.wrap([f"_CONVERTER = {module.runtime('converter.Converter')}", call])
