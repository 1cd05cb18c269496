"""Where the two spec formats differ."""

import json

import pytest

from support import transit

# What each expression gives in format 1, and in format 2.
CASES = {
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
    "c.delay if c.load else 0.5": (90, 90.0),
    "coalesce(a.place.point.x if False else None, 1) + 1": (2, 2.0),
    "max(c.delay, 0.5)": (90, 90.0),
    "[1, 2.5]": ([1, 2.5], [1.0, 2.5]),
    "f'{[1, 2.5][0]}'": ("1", "1.0"),
    "same(1)": (1, 1.0),
    "2 ** (c.delay - 88)": (4, 4.0),
    "a.load": (0.949999988079071, 0.95),
    "str(a.load) + f' {a.load} ' + join(a.weights[:1], '') + json([a.load])": (
        "0.949999988079071 0.949999988079071 0.10000000149011612[0.949999988079071]",
        "0.95 0.95 0.1[0.95]",
    ),
    "(a.load >= 0.95, a.load == 0.95, a.load in [0.5, 0.95], 0.95 <= a.load)": (
        (False,) * 4,
        (True,) * 4,
    ),
    "(0.7 in a.weights, a.load >= limit, a.load < 1e300)": ((False, False, True), (True,) * 3),
    "(coalesce(a.load, 0), max(a.load, 0.1), max(a.weights))": (
        (0.949999988079071, 0.949999988079071, 0.699999988079071),
        (0.95, 0.95, 0.7),
    ),
    "(a.load * 1, float(a.load))": ((0.949999988079071,) * 2,) * 2,
    "a.ticket": ("/wE=", b"\xff\x01"),
    "[a.ticket]": (["/wE="], [b"\xff\x01"]),
}
TYPES = {
    "serial": ("s.serial", "uint64", "uint64"),
    "or_zero": ("coalesce(s.serial, 0)", "uint64", "uint64"),
    "count": ("len(msg.stops) * len(msg.stops)", "uint64", "int64"),
    "load": ("s.load", "double", "float"),
    "ticket": ("s.ticket", "string", "binary"),
}
ROWS = "for s in msg.stops"


@pytest.fixture(scope="module", params=[1, 2])
def format_(request):
    return request.param


@pytest.fixture(scope="module")
def probed(sample, format_):
    spec = transit.a_table_each(CASES)
    spec["let"]["limit"] = "0.95"
    spec["functions"] = {"same": {"args": {"x": "float"}, "value": "x"}}
    others = {
        "types": {"rows": ROWS, "columns": {name: case[0] for name, case in TYPES.items()}},
        "wide": {"rows": ROWS, "columns": {"twice": "s.serial * 2"}},
        "modes": {
            "rows": ROWS,
            "columns": {"v": "(s.mode, has(s.mode), int(s.mode), s.Extensions[replacement])"},
        },
    }
    other = json.dumps({"tool": "other", "input": "transit.Feed", "tables": others})
    return transit.generated(sample, spec, format_, files={"specs/other.yaml": other})


@pytest.fixture(scope="module")
def values(probed):
    return transit.values(probed, CASES)


@pytest.mark.parametrize("text", CASES)
def test_value(values, format_, text):
    assert repr(values[text]) == repr(CASES[text][format_ - 1])


def test_the_code_passes_strict_mypy(probed):
    result = probed.mypy()
    assert result.returncode == 0, result.stdout


def test_arrow_types(probed, format_):
    schema = probed.load("tools.other").tables(transit.feed(probed))["types"].to_arrow().schema
    assert list(map(str, schema.types)) == [case[format_] for case in TYPES.values()]


def test_an_integer_that_arrow_cannot_hold_stays_exact_in_text(probed, format_):
    wide = probed.load("tools.other").tables(transit.feed(probed))["wide"]
    assert str(2 * (2**64 - 1)) in wide.to_csv()
    if format_ == 2:
        with pytest.raises(probed.load().ConversionError, match="twice"):
            wide.to_arrow()


def test_a_value_that_a_closed_enum_lacks_reads_as_its_digits(probed):
    stop = b"\x18\x09" + b"\xb0\x06" + b"\xff" * 9 + b"\x01"
    data = b"\x0a" + bytes([len(stop)]) + stop
    assert probed.load("tools.other").tables(data)["modes"].rows[0].v == ("9", True, 9, "-1")


def test_a_spec_overrides_the_format_of_its_project(sample):
    spec = {"format": 1, **transit.a_table_each(["(b.delay, newer(b))"])}
    shared = "functions: {newer: {args: {s: transit.Stop}, value: s.delay}}"
    project = transit.generated(sample, spec, 2, files={"specs/shared.yaml": shared})
    assert transit.tables(project)["t0"].rows == [((0, None),)]


@pytest.mark.parametrize("written", [1, 2])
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
    project = sample("transit", {"specs/probe.yaml": spec}, config=f"format = {written}")
    result = project.run("generate")
    assert result.status == 0
    golden(f"compiler/warnings_in_format_{written}.txt", result.err)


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
