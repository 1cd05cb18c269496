"""Turns the clauses and expressions of one table into the terms of a plan."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from prototab.compiler.backends.native import fields
from prototab.compiler.backends.native.operations import translate
from prototab.compiler.backends.native.scope import Scope
from prototab.compiler.backends.native.shortcuts import shortened
from prototab.compiler.backends.native.terms import Name, Term, Unsupported, literal, taken_from
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Rows, Table, Tool
from prototab.compiler.model.trees import rewrite
from prototab.compiler.model.variables import needed
from prototab.compiler.operations import conversions, sequences, singles
from prototab.compiler.plan.costs import may_fail

_MOST_TERMS = 50_000
"""Functions are written out wherever they are called."""


class Translator(Scope):
    def __init__(self, tool: Tool, shared: Iterable[e.Clause]) -> None:
        """Of the `shared` values, those that the table uses are computed before its loops."""
        super().__init__()
        assert tool.input
        self._params = {param.variable: param for param in tool.params}
        self.input = Name("input", 0)
        self._values: dict[e.Variable, Term] = {tool.input.variable: self.input}
        self._shared = {c.variable: c.value for c in shared if isinstance(c, e.Binding)}
        self._before_loops: list[Term] = []
        self._count = 0

    def prelude(self) -> list[Term]:
        """The clauses that what has been translated relies on."""
        return [*self.constants, *taken_from(self.input), *self._before_loops]

    def term(self, node: e.Expression) -> Term:
        self._count += 1
        if self._count > _MOST_TERMS:
            raise Unsupported("calls functions too often")
        match node := shortened(node):
            case e.Constant(_, value):
                return literal(value)
            case e.Ref(_, variable):
                return self._value_of(variable)
            case e.Read(_, message):
                return self.naming([self.term(message)], lambda name: fields.read(self, node, name))
            case e.Apply():
                return translate(self, node)
            case e.Comprehension(_, clauses, element, None):
                with self.inner():
                    return ("each", *self.clauses(clauses, in_list=True), self.term(element))
            case e.Comprehension(t.MapType() as type_, clauses, element, e.Expression() as key):
                fields.require_key(type_)
                with self.inner():
                    loop = self.clauses(clauses, in_list=True)
                    return ("map", ("each", *loop, ("tuple", self.term(key), self.term(element))))
            case e.Call(_, e.Function() as function, arguments):
                return self._call(function, arguments)
            case e.Call(_, helper):
                raise Unsupported(f"calls the helper `{helper.name}`")
        assert isinstance(node, Rows)
        try:
            return self._rows(node.table)
        except Unsupported as reason:
            raise Unsupported(f"{reason}, for the rows of `{node.table.name}`") from None

    def clauses(
        self, clauses: Iterable[e.Clause], is_resumed: bool = False, in_list: bool = False
    ) -> list[Term]:
        """If it `is_resumed`, the first loop's positions go on from earlier parts of a stream.

        With `in_list`, they are those of a comprehension, which holds its items anyway.
        """
        made: list[Term] = []
        for clause in clauses:
            match clause:
                case e.If(condition):
                    made.append(("where", self.term(condition)))
                case e.Binding(variable, value):
                    self._bind(variable, self.term(value), made)
                case e.For():
                    self._loop(clause, is_resumed, in_list, made)
                    is_resumed = in_list = False
        return made

    def _rows(self, table: Table) -> Term:
        """The engine computes them once for an input, however many tables use them."""
        require_plain_columns(table)
        head = (*table.head, *table.body_head)
        if may_fail((head, table.properties)):
            raise Unsupported("has a set-up that can fail")
        cells = [(column.when, _as_others_see(column.value)) for column in table.columns]
        with self.inner():
            made = self.clauses(needed(head, table.loop, cells, [table.limit]))
            limit = self.term(table.limit) if isinstance(table.limit, e.Expression) else None
            loop = self.clauses(table.loop)
            row = [
                ("if", self.term(when), self.term(value), "null") if when else self.term(value)
                for when, value in cells
            ]
        ids = [column.id for column in table.columns]
        order = [("tuple", str(ids.index(id_)), literal(down)) for id_, down in table.order_by]
        rows: Term = (
            "rows",
            literal(table.name),
            ("each", *loop, ("tuple", *row)),
            ("list", *order),
        )
        if limit is not None:
            most = self.named(limit, "limit", made)
            rows = ("if", ("<", most, "0"), ("decline",), ("slice", rows, "null", most))
        elif isinstance(table.limit, int):
            rows = ("slice", rows, "null", literal(table.limit))
        return ("coalesce", ("with", *made, rows), ("list",)) if made else rows

    def _value_of(self, variable: e.Variable) -> Term:
        if param := self._params.get(variable):
            if param.message:
                raise Unsupported(f"reads a second input, `{variable.name}`")
            return self.constant(variable.name, ("param", literal(param.name)))
        if variable not in self._values:
            with self.inner():
                self.depth = 0
                self._bind(variable, self.term(self._shared[variable]), self._before_loops)
        return self._values[variable]

    def _bind(self, target: e.Target, value: Term, made: list[Term]) -> None:
        if isinstance(target, e.Variable):
            # A message needs a name even if it is null, for its fields to be read from.
            is_word = isinstance(value, str) and not isinstance(target.type, t.MessageType)
            self._values[target] = (
                value if is_word else self.named(value, target.name, made, target.lazy)
            )
            return
        whole = self.named(value, "items", made)
        for at, part in enumerate(target):
            self._bind(part, ("at", whole, str(at)), made)

    def _loop(self, loop: e.For, is_resumed: bool, in_list: bool, made: list[Term]) -> None:
        target, items, counter = loop.target, loop.items, None
        first: Term | None = None
        match items, target:
            case e.Apply(_, sequences.numbered, [values, start]), (position_target, item_target):
                counter, target, items = position_target, item_target, values
                if start != e.OMITTED:
                    first = self.term(start)
                if start.type.nullable:
                    made.append(("where", ("present?", first or "null")))
        source: tuple[str, Term, *tuple[str, ...]] | None = None
        if isinstance(items, e.Field) and fields.can_be_scanned(items):
            message = self.named(self.term(items.message), "message", made)
            # A scan passes over the whole message, so an inner loop makes a list once instead.
            # So does a comprehension, if a `read` passes over the message already.
            is_read = in_list and message.fields and not (message.lazy or message is self.input)
            if message.depth == self.depth and not is_read:
                source = ("scan", message, str(items.descriptor.number))
        kind, *rest = source or ("for", self.items(items))
        self.depth += 1
        item = self.name(target.name if isinstance(target, e.Variable) else "items")
        position: Term = self.name(f"{item.text}#") if counter else "_"
        made.append((kind, position, item, *rest, *["resumed"] * bool(is_resumed and counter)))
        self._bind(target, item, made)
        if counter:
            self._bind(counter, ("+", position, first) if first else position, made)

    def _call(self, function: e.Function, arguments: Sequence[e.Expression]) -> Term:
        made: list[Term] = []
        values = list(map(self.term, arguments))
        for parameter, argument, value in zip(function.parameters, arguments, values, strict=True):
            self._bind(parameter, value, made)
            if argument.type.nullable and not parameter.type.nullable:
                made.append(("where", ("present?", self._values[parameter])))
        made += self.clauses(function.body.bindings)
        value = self.term(function.body.value)
        return ("with", *made, value) if made else value

    @contextmanager
    def inner(self) -> Iterator[None]:
        depth = self.depth
        yield
        self.depth = depth


def require_plain_columns(table: Table) -> None:
    for column in table.columns:
        if column.series or column.formatted:
            what = "repeats with `each`" if column.series else "is `formatted`"
            raise Unsupported(f"has the column `{column.id}`, which {what}")


def _as_others_see(cell: e.Expression) -> e.Expression:
    """Other tables compute with the digits that a 32-bit float shows."""

    def widened(node: Any) -> Any:
        is_single = isinstance(node, e.Apply) and node.operation is singles.shorten
        return e.Apply(node.type, conversions.widen, (node,)) if is_single else node

    return rewrite(cell, widened)
