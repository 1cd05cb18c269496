"""Random, well-typed expressions: compiled, they agree with an interpreter and satisfy mypy."""

import json
import os
import random
import re

import pytest
from hypothesis import given, settings

from support.interpreter import evaluate
from support.messages import messages

# <T> is any expression of type T; <T x:U> is one that may use the variable x, of type U.
LEAVES = {
    "int": ["msg.altitude", "msg.serial", "msg.floor", "0", "1", "-2", "7", "msg.spare.drift"],
    "float": ["msg.latitude", "0.5", "0.0", "1e300"],
    "str": ["msg.name", "msg.from_", "'a'", "''", "msg.spare.model"],
    "bool": ["msg.active", "True"],
    "ints": ["msg.counts", "[3, 0]", "msg.sensors.keys()"],
    "floats": ["msg.offsets.values()", "[1.5]"],
    "strs": ["msg.tags", "msg.offsets.keys()"],
    "readings": ["msg.readings"],
    "reading": ["msg.readings[0]", "msg.readings[-1]"],
    "sensor": ["msg.spare", "msg.sensors[1]"],
}
RULES = {
    "int": [
        *(f"(<int> {symbol} <int>)" for symbol in ("+", "-", "*", "//", "%", "&")),
        *(
            "(-<int>)",
            "abs(<int>)",
            "(<int> ** 2)",
            "int(<float>)",
            "round(<float>)",
            "len(<ints>)",
        ),
        *("len(<str>)", "sum(<ints>)", "min(<ints>)", "max(<int>, <int>)", "<ints>[<int>]"),
        *("<sensor>.drift", "<reading>.sensor", "<str>.find(<str>)", "int(<bool>)"),
        "sum(<int x:int> for x in <ints> if <bool x:int>)",
        "(<int>, <str>)[0]",
        "len({<str x:int> for x in <ints>})",
    ],
    "float": [
        *(f"(<float> {symbol} <float>)" for symbol in ("+", "-", "*", "/", "%")),
        *("(<int> / <int>)", "(<float> * <int>)", "(<float> / <int>)", "float(<int>)"),
        *("sum(<floats>)", "mean(<floats>)", "mean(<ints>)", "max(<floats>)", "round(<float>, 2)"),
        *("msg.offsets[<str>]", "msg.offsets.get(<str>, <float>)", "<reading>.celsius"),
        "<floats>[<int>]",
    ],
    "str": [
        *("(<str> + <str>)", "str(<int>)", "<str>.upper()", "<str>[<int>]", "<str>[<int>:<int>]"),
        *("join(<ints>, <str>)", "join(<strs>, '-')", "<strs>[<int>]", "<sensor>.model"),
        *(
            "<str>.replace(<str>, <str>)",
            "<str>.split(<str>)[0]",
            "min(<strs>)",
            "<reading>.sky + ''",
        ),
        *("(msg.forecast[<str>] + '')", 'f"{<int>:,}|{<float>:.2f}|{<str>:>4}"', 'f"{<bool>}"'),
    ],
    "bool": [
        *("(<int> < <int>)", "(<float> >= <int>)", "(<str> <= <str>)", "(<int> == <int>)"),
        *("(<str> != <str>)", "(<float> == None)", "(<sensor> != None)", "(not <int>)"),
        *("(not <strs>)", "(<int> in <ints>)", "(<str> not in <str>)", "(<int> in msg.sensors)"),
        *("(<str> in msg.forecast)", "(<bool> and <bool>)", "(<reading>.sky == 'RAIN')"),
        *("any(<bool x:str> for x in <strs>)", "all(<ints>)", "<str>.startswith(<str>)"),
        *("(<ints> == <ints>)", "(<str> in ('a', <str>))"),
    ],
    "ints": [
        *("[<int>, <int>]", "(<ints> + <ints>)", "sorted(<ints>)", "<ints>[<int>:<int>]"),
        *("range(len(<strs>))", "[<int r:reading> for r in <readings>]"),
        "[<int x:int y:int> for x in <ints> for y in <ints x:int>]",
        "[<int n:int s:str> for n, s in enumerate(<strs>, 1)]",
        "[<int k:int g:strs> for k, g in groups((<int s:str>, s) for s in <strs>)]",
        "[<int k:int z:sensor> for k, z in msg.sensors.items()]",
    ],
    "floats": [
        *("[<float>, <float>]", "sorted(<floats>)", "(<floats> + [<float>])"),
        "[<float x:int f:float> for x, f in zip(<ints>, <floats>)]",
        "[<float r:reading> for r in <readings> if <bool r:reading>]",
    ],
    "strs": [
        "[<str>, <str>]",
        "<str>.split(<str>)",
        "sorted(<strs>)",
        "[<str s:str> for s in <strs>]",
    ],
    "readings": ["<readings>[<int>:<int>]", "[r for r in <readings> if <bool r:reading>]"],
    "reading": ["<readings>[<int>]"],
    "sensor": ["msg.sensors[<int>]", "msg.sensors.get(<int>)"],
}
FOR_ANY_TYPE = ["(<T> if <bool> else <T>)", "(<T> if <int> else None)", "coalesce(<T>, <T>)"]
FOR_PLAIN_TYPES = ["(<T> or <T>)", "(<T> and <T>)"]
HOLE = re.compile(r"<(\w+)((?: \w:\w+)*)>")
SEED = int(os.environ.get("PROTOTAB_SEED", 0))


def expression(chance, type_, depth, variables, quoted=False):
    if depth == 0 or chance.random() < 0.15:
        own = [name for name, other in variables.items() if other == type_]
        return chance.choice(own if own and chance.random() < 0.7 else LEAVES[type_])
    general = FOR_ANY_TYPE + (FOR_PLAIN_TYPES if type_ in ("int", "float", "str", "bool") else [])
    rules = general if chance.random() < 0.2 else RULES[type_]
    rule = chance.choice([rule for rule in rules if not (quoted and '"' in rule)])

    def fill(hole):
        inner = variables | dict(pair.split(":") for pair in hole[2].split())
        return expression(chance, hole[1], depth - 1, inner, quoted or '"' in rule)

    filled = HOLE.sub(fill, rule.replace("<T>", f"<{type_}>"))
    return f"({filled})" if filled.endswith("''") else filled


@pytest.fixture(scope="module")
def compiled(compile_expressions):
    chance = random.Random(SEED)
    types = ["int", "float", "str", "bool"]
    texts = [expression(chance, chance.choice(types), chance.randint(1, 4), {}) for _ in range(300)]
    return texts, compile_expressions(texts)


def same(ours, expected):
    return ours == expected or (ours != ours and expected != expected)


def test_values_agree_with_the_interpreter(compiled):
    texts, project = compiled
    probe = project.load("tools.probe")

    @settings(max_examples=30)
    @given(messages(project.load("protos.weather.station_pb2").Station))
    def agree(station):
        before = station.SerializeToString(deterministic=True)
        for text, table in zip(texts, probe.tables(station).values(), strict=True):
            (row,) = table.rows
            assert same(row.v, evaluate(text, station)), text
            assert isinstance(row.v, int if type(row.v) is int else type(row).__annotations__["v"])
        assert len(json.loads(probe.to_json(station), parse_constant=pytest.fail)) == len(texts)
        assert station.SerializeToString(deterministic=True) == before

    agree()


def test_the_code_passes_strict_mypy(compiled):
    result = compiled[1].mypy()
    assert result.returncode == 0, result.stdout


def random_table(chance, name):
    """A table's part of a spec, and a comprehension that gives its rows."""
    lets, variables, clauses, rows = {}, {}, [], []

    def draw(type_, names=variables):
        return expression(chance, type_, chance.randint(0, 3), names)

    def let(variable):
        type_ = chance.choice(list(LEAVES))
        lets[variable] = draw(type_)
        clauses.append(f"for {variable} in [{lets[variable]}]")
        variables[variable] = type_

    let("once")
    for variable, items, item in [("a", "readings", "reading"), ("b", "ints", "int")]:
        rows.append(f"for {variable} in {draw(items)}")
        clauses.append(rows[-1])
        variables[variable] = item
        let(f"per_{variable}")
        if chance.random() < 0.5:
            rows.append(
                f"if {chance.choice([draw('bool'), variable + ' != None', 'once != None'])}"
            )
            clauses.append(rows[-1])
    cells = [draw(type_) for type_ in ("int", "float", "str", "bool")]
    argument, result = f"{draw('int')} % 1000", draw("float", {"p": "int"})
    called = f"[None if p == None else {result} for p in [{argument}]][0]"
    columns = {f"c{n}": cell for n, cell in enumerate([*cells, f"f_{name}(msg, {argument})"])}
    body = {"rows": " ".join(rows), "let": dict(reversed(lets.items())), "columns": columns}
    function = {"args": {"msg": "Station", "p": "int"}, "value": result}
    return body, function, f"[({', '.join([*cells, called])}) {' '.join(clauses)}]"


@pytest.fixture(scope="module")
def tabled(sample):
    chance = random.Random(SEED)
    spec = {"tool": "probe", "input": "weather.Station", "tables": {}, "functions": {}}
    spec["layouts"], texts = {}, []
    for number in range(30):
        name = f"t{number}"
        body, spec["functions"][f"f_{name}"], text = random_table(chance, name)
        if number % 2:
            spec["layouts"][name] = {"args": {"msg": "Station"}, **body}
            body = {"use": f"{name}(msg)"}
        spec["tables"][name] = body
        texts.append(text)
    files = {"specs/probe.yaml": json.dumps(spec, indent=1)}
    return texts, sample("weather", files, specs=False).generate()


def test_rows_agree_with_the_interpreter(tabled):
    texts, project = tabled
    probe = project.load("tools.probe")

    @settings(max_examples=20)
    @given(messages(project.load("protos.weather.station_pb2").Station))
    def agree(station):
        tables = probe.tables(station).values()
        for text, table in zip(texts, tables, strict=True):
            for row, expected in zip(table.rows, evaluate(text, station), strict=True):
                assert all(map(same, row, expected)), text
        assert probe.to_json(station) == f"[{','.join(table.to_json() for table in tables)}]"

    agree()


def test_the_tables_pass_strict_mypy(tabled):
    result = tabled[1].mypy()
    assert result.returncode == 0, result.stdout
