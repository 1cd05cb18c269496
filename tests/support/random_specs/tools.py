"""Draws whole specs, aimed at what the planner moves, indexes and spares."""

import json
import re

from support.random_specs import grammar
from support.random_specs.expressions import Expressions

CELL_TYPES = [*grammar.KEYS, *grammar.LISTS, "counts", "estimate", "nested"]
_SORTABLE = ("int", "float", "str", "bool", "time", "date")
_VALUES = [*grammar.KEYS, *grammar.ITEMS, "counts", "stop", "reading"]
_LOOPED = ["stops", "stops", "readings", "ints", "ints", "strs", "floats"]
_DECLARED = {
    **{name: name for name in ("int", "str", "bool", "bytes")},
    **{"time": "datetime", "stop": "transit.Stop", "stops": "list[transit.Stop]"},
    **{"ints": "list[int | None]", "counts": "dict[str, int | None]", "float": "float"},
}


def as_text(spec):
    """The spec for the compiler: without the marks for the interpreter."""
    return re.sub(r"\bFLOAT(?=\()", "", json.dumps(spec, indent=1))


class RandomTool:
    def __init__(self, chance, name, unset):
        self.chance, self.expressions = chance, Expressions(chance)
        self.spec = {"tool": name, "unset": unset, "input": "World", "let": {}}
        self.spec |= {"functions": {}, "layouts": {}, "tables": {}}
        self.types = {}
        """Of each table's columns."""
        self._shared, self._layouts, self._usable = {}, {}, []

    def add_expression(self):
        """A table of one cell."""
        name, type_ = self._table_name(), self.chance.choice(CELL_TYPES)
        text = self.expressions.draw(type_, self.chance.randint(1, 4), {})
        self.spec["tables"][name] = {"columns": {"c0": {"value": text}}}
        self.types[name] = {"c0": type_}

    def add_let(self):
        self._let(self.spec["let"], self._shared)

    def add_function(self):
        name = f"{self.spec['tool']}_f{len(self.spec['functions'])}"
        shape, variables, holes = self._with_arguments()
        for _ in range(self.chance.randint(0, 2)):
            self._let(shape["let"], variables)
        type_ = self.chance.choice(["int", "int", "float", "str", "bool", "ints", "stops", "time"])
        self.spec["functions"][name] = shape | {"value": self._draw(type_, variables, least=2)}
        self.expressions.calls[type_].append(f"{name}({holes})")

    def add_layout(self):
        name = f"{self.spec['tool']}_l{len(self.spec['layouts'])}"
        shape, variables, holes = self._with_arguments()
        body, types = self._body(variables, tables=[])
        self.spec["layouts"][name] = shape | body
        self._layouts[f"{name}({holes})"] = types

    def add_table(self):
        name = self._table_name()
        self.spec["tables"][name] = self._table(name, dict(self._shared))
        self._usable.append(name)

    def add_group(self):
        name, variables, lets = self._table_name(), dict(self._shared), {}
        self._let(lets, variables)
        items = self.chance.choice(_LOOPED)
        listed, item = self._draw(items, variables, most=1), self.expressions.new_name(variables)
        variables |= {"position": "int", item: grammar.ITEMS[items]}
        self._let(lets, variables)
        self.spec["tables"][name] = {
            "each": f"for position, {item} in enumerate({listed}[0:3])",
            "key": "position",
            "let": lets,
            "tables": {name + end: self._table(name + end, dict(variables)) for end in "ab"},
        }

    def add_process(self):
        variables = dict(self._shared)
        process = self._loop(variables, 1, self._usable)
        events = self._loop(variables, 1, self._usable)
        events |= {"tid": "1", "name": f"coalesce({self._draw('str', variables)}, '?')"}
        events["start"] = f"{self._draw('int', variables)} % 1000"
        trace = self.spec.setdefault("trace", {"processes": []})
        trace["processes"].append(process | {"pid": "1", "events": events})

    def _table_name(self):
        return f"t{len(self.spec['tables'])}"

    def _maybe(self, odds):
        return self.chance.random() < odds

    def _draw(self, type_, variables, least=0, most=2):
        return self.expressions.draw(type_, self.chance.randint(least, most), variables)

    def _let(self, lets, variables):
        name, type_ = self.expressions.new_name(variables), self.chance.choice(_VALUES)
        lets[name] = self._draw(type_, variables)
        variables[name] = type_

    def _with_arguments(self):
        arguments, variables, holes = {"msg": "World"}, {}, ["msg"]
        for type_ in self.chance.choices(list(_DECLARED), k=self.chance.randint(1, 3)):
            variables[name := self.expressions.new_name(variables)] = type_
            arguments[name] = _DECLARED[type_] + " | None" * self._maybe(0.3)
            holes.append("FLOAT(<int>)" if type_ == "float" and self._maybe(0.5) else f"<{type_}>")
        return {"args": arguments, "let": {}}, variables, ", ".join(holes)

    def _table(self, name, variables):
        if not (self._layouts and self._maybe(0.4)):
            shape, self.types[name] = self._body(variables, self._usable)
            return shape
        call, types = self.chance.choice(list(self._layouts.items()))
        shape, self.types[name] = {"let": {}}, dict(types)
        self._let(shape["let"], variables)
        shape["use"] = self.expressions.fill(call, 1, variables)
        if self._maybe(0.4):
            shape["rename"] = {"c0": {"id": "renamed"}}
            self.types[name] = {"renamed" if id_ == "c0" else id_: t for id_, t in types.items()}
        return shape | self._head(variables, "added")

    def _head(self, variables, property_name):
        head = {}
        if self._maybe(0.2):
            head["when"] = f"{self._draw('bool', variables)} or {self._draw('bool', variables)}"
        if self._maybe(0.3):
            type_ = self.chance.choice(["int", "float", "str", "bool"])
            head["properties"] = {property_name: self._draw(type_, variables)}
        return head

    def _body(self, variables, tables):
        once = {}
        shape = self._loop(variables, self.chance.choice([1, 1, 2, 2, 3]), tables, once)
        shape |= self._head(once, "own") | {"columns": {}}
        types = {}
        for number in range(self.chance.randint(1, 4)):
            type_, column, seen = self.chance.choice(CELL_TYPES), {}, variables
            if self._maybe(0.1):
                items, type_ = self.chance.choice(_LOOPED), self.chance.choice(_SORTABLE)
                item = self.expressions.new_name(variables)
                listed = self._draw(items, once)
                column = {
                    "each": f"for nth, {item} in enumerate({listed})",
                    "id": f"c{number}_{{nth}}",
                }
                seen = variables | {item: grammar.ITEMS[items]}
            if self._maybe(0.15):
                column["when"] = self._draw("bool", once)
            shape["columns"][f"c{number}"] = column | {"value": self._draw(type_, seen, most=3)}
            types[f"c{number}"] = "series" if "each" in column else type_
        if self._maybe(0.3):
            self._add_guarded(shape, types, variables, once)
        if self._maybe(0.1):
            shape["fields"] = {"of": self._draw("stop", variables), "except": ["route"]}
        sortable = [id_ for id_, type_ in types.items() if type_ in _SORTABLE]
        if sortable and self._maybe(0.2):
            shape["order_by"] = [id_ + " desc" * self._maybe(0.5) for id_ in sortable]
        if self._maybe(0.1):
            shape["limit"] = 3
        shape["let"] = dict(reversed(shape["let"].items()))
        return shape, types

    def _add_guarded(self, shape, types, variables, once):
        """A `let` that fails wherever its one use is not reached."""
        by_when = self._maybe(0.3)
        number = self._draw("int", once if by_when else variables, most=1)
        name, guard = f"risky{len(variables)}", f"{number} % 2 == 0"
        shape["let"][name] = f"even({number})"
        if by_when:
            column = {"value": name, "when": guard}
        elif self._maybe(0.5):
            column, shape["rows"] = {"value": name}, f"{shape['rows']} if {guard}"
        else:
            column = {"value": f"{name} if {guard} else None"}
        shape["columns"]["guarded"], types["guarded"] = column, "int"

    def _loop(self, variables, count, tables, once=None):
        """`rows` and `let`. It adds their names to `variables`, and some to `once`."""
        lets, clauses = {}, []
        self._let(lets, variables)
        if once is not None:
            once |= variables
        for _ in range(count):
            before = dict(variables)
            clauses.append(self._scan(variables, tables))
            if self._maybe(0.6):
                self._let(lets, variables)
            own = {name: type_ for name, type_ in variables.items() if name not in before}
            if self._maybe(0.1):
                number, name = self._draw("int", before, most=0), f"fails{len(variables)}"
                lets[name], key = f"even({number})", self._draw("int", own, most=0)
                clauses.append(f"if {number} % 2 == 0 and {key} == {name}")
            for _ in range(self.chance.choice([0, 0, 0, 1, 1, 2])):
                clauses.append(f"if {self._condition(variables, before, own)}")
        return {"rows": " ".join(clauses), "let": lets}

    def _scan(self, variables, tables):
        if tables and self._maybe(0.15):
            table, row = self.chance.choice(tables), f"row{len(variables)}"
            plain = {i: t for i, t in self.types[table].items() if t in (*_SORTABLE[:4], "ints")}
            variables |= {row: "row"} | {f"{row}.{id_}": type_ for id_, type_ in plain.items()}
            return f"for {row} in tables.{table}[0:6]"
        items = self.chance.choice(_LOOPED)
        listed = self._draw(items, variables if self._maybe(0.5) else {}, most=1)
        variables[name := self.expressions.new_name(variables)] = grammar.ITEMS[items]
        return f"for {name} in {listed}"

    def _key(self, type_, variables):
        """Mostly one that uses a variable."""
        drawn = [self._draw(type_, variables, most=1) for _ in range(6)]
        words = [set(re.findall(r"(?<![.'\w])\w+(?![('\w])", text)) for text in drawn]
        return max(zip(drawn, words, strict=True), key=lambda pair: bool(pair[1] & {*variables}))[0]

    def _condition(self, variables, before, own):
        kind = self.chance.choice(["any", "join", "join", "known", "divides"])
        if kind == "join":
            type_ = self.chance.choice(["int", "int", "float", "str", "bool"])
            sides = [self._key(type_, names) for names in (own, before)]
            return " == ".join(self.chance.sample(sides, 2))
        if kind == "known":
            return f"{self.chance.choice(list(variables))} is not None"
        if kind == "divides":
            number = self._draw("int", self.chance.choice([own, before, variables]), most=0)
            other = self._draw("int", self.chance.choice([own, before]), most=0)
            return f"{number} and 2 // {number} == {other}"
        return self._draw("bool", variables)


def random_tool(chance, name, unset):
    tool = RandomTool(chance, name, unset)
    steps = {
        **{tool.add_expression: 80, tool.add_function: 6, tool.add_let: 3, tool.add_layout: 4},
        **{tool.add_table: 20, tool.add_group: 2, tool.add_process: 2},
    }
    for step, count in steps.items():
        for _ in range(count):
            step()
    return tool
