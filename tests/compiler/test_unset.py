"""Unset fields, and the values whose type decides how they show: floats, bytes and integers."""

import json

import pytest

from support import transit

# What each expression gives with `unset: default`, and with `unset: null`.
BY_UNSET = {
    "a.delay": (0, 0),
    "b.delay": (0, None),
    "b.name": ("", None),
    "b.mode": ("BUS", None),
    "b.doors": (2, 2),
    "b.place.point.x": (0.0, None),
    "(a.cents, c.cents)": ((0, 0), (0, None)),
    "coalesce(b.delay, -1)": (0, -1),
    "b.delay is None": (False, True),
    "str(timestamp(b.nanos))": ("1970-01-01 00:00:00", None),
    "b.delay if has(b.delay) else 7": (7, 7),
    "b.Extensions[replacement]": ("BUS", None),
    "mean(s.delay for s in msg.stops)": (30.0, 45.0),
}
ALWAYS = {
    "c.delay if c.load else 0.5": 90.0,
    "coalesce(a.place.point.x if False else None, 1) + 1": 2.0,
    "max(c.delay, 0.5)": 90.0,
    "[1, 2.5]": [1.0, 2.5],
    "f'{[1, 2.5][0]}'": "1.0",
    "same(1)": 1.0,
    "2 ** (c.delay - 88)": 4.0,
    "a.load": 0.95,
    "str(a.load) + f' {a.load} ' + join(a.weights[:1], '') + json([a.load])": "0.95 0.95 0.1[0.95]",
    "(a.load >= 0.95, a.load == 0.95, a.load in [0.5, 0.95], 0.95 <= a.load)": (True,) * 4,
    "(0.7 in a.weights, a.load >= limit, a.load < 1e300)": (True,) * 3,
    "(coalesce(a.load, 0), max(a.load, 0.1), max(a.weights))": (0.95, 0.95, 0.7),
    "(a.load * 1, float(a.load))": (0.949999988079071,) * 2,
    "a.ticket": b"\xff\x01",
    "[a.ticket]": [b"\xff\x01"],
    # An unset message is null in a cell, and empty to all else.
    "b.place": None,
    "b.place.point": None,
    "no_place": None,
    "b.route": None,
    "(1, [b.place], {'k': b.place})": (1, [None], {"k": None}),
    "b.place if a.load else a.place": None,
    "{1: s.place for s in msg.stops[1:2]}": {1: None},
    "[s.route for s in msg.stops]": '[{"name":"r"},null,null]',
    "b.route if has(b.route) else default(Node)": "{}",
    "(len(b.route.children), json(b.place))": (0, "{}"),
}
CASES = BY_UNSET | {text: (value, value) for text, value in ALWAYS.items()}
TYPES = {
    "serial": ("s.serial", "uint64"),
    "or_zero": ("coalesce(s.serial, 0)", "uint64"),
    "count": ("len(msg.stops) * len(msg.stops)", "int64"),
    "load": ("s.load", "float"),
    "ticket": ("s.ticket", "binary"),
}
UNSET = ["default", "null"]
ROWS = "for s in msg.stops"
PROTOS = {"protos/m.proto": 'syntax = "proto3"; message M { optional int32 n = 1; bool on = 2; }'}


@pytest.fixture(scope="module", params=UNSET)
def unset(request):
    return request.param


@pytest.fixture(scope="module")
def probed(sample, unset):
    spec = transit.a_table_each(CASES)
    spec["let"]["limit"] = "0.95"
    spec["let"]["no_place"] = "b.place"
    spec["functions"] = {"same": {"args": {"x": "float"}, "value": "x"}}
    others = {
        "types": {"rows": ROWS, "columns": {name: case[0] for name, case in TYPES.items()}},
        "places": {
            "rows": ROWS,
            "let": {"place": "s.place"},
            "columns": {"whole": "place", "text": {"value": "s.place", "type": "string"}},
        },
        "wide": {"rows": ROWS, "columns": {"twice": "s.serial * 2"}},
        "modes": {
            "rows": ROWS,
            "columns": {"v": "(s.mode, has(s.mode), int(s.mode), s.Extensions[replacement])"},
        },
    }
    other = json.dumps({"tool": "other", "input": "transit.Feed", "tables": others})
    return transit.generated(sample, spec, unset, files={"specs/other.yaml": other})


@pytest.fixture(scope="module")
def values(probed):
    return transit.values(probed, CASES)


@pytest.mark.parametrize("text", CASES)
def test_value(values, unset, text):
    assert repr(values[text]) == repr(CASES[text][UNSET.index(unset)])


@pytest.mark.slow
def test_the_code_passes_strict_mypy(probed):
    result = probed.mypy()
    assert result.returncode == 0, result.stdout


def test_arrow_types(probed):
    schema = probed.load("tools.other").tables(transit.feed(probed))["types"].to_arrow().schema
    assert list(map(str, schema.types)) == [case[1] for case in TYPES.values()]


def test_an_integer_that_arrow_cannot_hold_stays_exact_in_text(probed):
    wide = probed.load("tools.other").tables(transit.feed(probed))["wide"]
    assert str(2 * (2**64 - 1)) in wide.to_csv()
    with pytest.raises(probed.load().ConversionError, match="twice"):
        wide.to_arrow()


def test_an_unset_message_is_null_and_an_empty_one_is_not(probed):
    data = transit.feed(probed).SerializeToString()
    places = probed.load("tools.other").tables(data)["places"]
    assert places.to_arrow().to_pylist()[1:] == [
        {"whole": None, "text": None},
        {"whole": {"city": None, "point": None}, "text": "{}"},
    ]


def test_a_value_that_a_closed_enum_lacks_reads_as_its_digits(probed):
    stop = b"\x18\x09" + b"\xb0\x06" + b"\xff" * 9 + b"\x01"
    data = b"\x0a" + bytes([len(stop)]) + stop
    assert probed.load("tools.other").tables(data)["modes"].rows[0].v == ("9", True, 9, "-1")


@pytest.mark.parametrize(
    ("settings", "by_spec"),
    [
        ("", [None, None, 0, 0, None, None]),
        ("format = 2", [None, None, 0, 0, None, None]),
        ("format = 1", [0, None, 0, 0, None, None]),
        ('unset = "default"', [0, 0, 0, 0, None, None]),
        ('format = 1\nunset = "null"', [None, None, 0, 0, None, None]),
    ],
)
@pytest.mark.slow
def test_a_spec_overrides_its_project(project, settings, by_spec):
    heads = [
        "",
        "format: 2",
        "format: 1",
        "unset: default",
        "unset: null",
        "format: 1\nunset: null",
    ]
    body = "input: M\ntables: {t: {columns: {n: msg.n}}}"
    specs = {f"specs/t{n}.yaml": f"{head}\ntool: t{n}\n{body}" for n, head in enumerate(heads)}
    made = project(PROTOS | specs, config=f'pool = "private"\n{settings}').generate()
    tools = [made.load(f"tools.t{n}") for n in range(len(heads))]
    assert [tool.tables(b"\x10\x01")["t"].rows[0].n for tool in tools] == by_spec


def test_a_function_or_layout_follows_the_file_that_holds_it(project):
    spec = """
        tool: probe
        input: M
        unset: default
        tables:
          own: {columns: {n: msg.n, called: read(msg)}}
          used: {use: "shared(msg, msg.n)"}
        """
    shared = """
        functions: {read: {args: {m: M}, value: m.n}}
        layouts: {shared: {args: {m: M, given: int}, columns: {n: m.n, given: given}}}
        """
    made = project(PROTOS | {"specs/probe.yaml": spec, "specs/shared.yaml": shared}).generate()
    tables = made.load("tools.probe").tables(b"\x10\x01")
    assert [table.rows for table in tables.values()] == [[(0, None)], [(None, 0)]]


def test_only_a_fault_that_unset_would_mend_names_it(project, golden):
    spec = """
        tool: probe
        input: M
        functions:
          total: {args: {values: "list[int]"}, value: sum(values)}
        tables:
          t:
            columns:
              key: "{msg.n: 1}"
              items: total([msg.n])
              null_anyway: "{1 // msg.n: 1}"
              misspelt: msg.m
        """
    result = project(PROTOS | {"specs/probe.yaml": spec}).run("generate")
    assert result.status == 1 and result.err.count("`unset: default`") == 2
    golden("compiler/faults/unset.txt", result.err)


@pytest.mark.parametrize("written", UNSET)
def test_a_null_test_that_cannot_be_true_is_warned_of(sample, golden, written):
    spec = """
        tool: probe
        input: transit.Feed
        tables:
          t:
            rows: for s in msg.stops if s.mode is not None
            let: {late: s.delay + 1}
            columns:
              a: coalesce(s.delay, -1)
              b: late == None
              c: s.place is None
              d: coalesce(s.doors, 1)
              fine: coalesce(s.at.year, s.weights[0], len(s.exits), 0)
        """
    project = sample("transit", {"specs/probe.yaml": spec}, config=f'unset = "{written}"')
    result = project.run("generate")
    assert result.status == 0
    golden(f"compiler/warnings_with_unset_{written}.txt", result.err)


def test_a_zone_that_a_cell_would_lose_is_warned_of(sample):
    spec = """
        tool: probe
        input: transit.Feed
        tables:
          t:
            rows: for s in msg.stops
            let: {local: s.at.astimezone("Europe/Oslo")}
            columns:
              lost: local
              lost_too: s.at.astimezone("Europe/Oslo")
              clock: str(local)
              typed: {value: local, type: string}
              hour: local.hour
        """
    result = sample("transit", {"specs/probe.yaml": spec}).run("generate")
    assert result.status == 0 and result.err.count("a cell holds its time in UTC") == 2
    assert "lost: local" in result.err and "lost_too: " in result.err
