"""Rare combinations that random specs have met, each with its right value."""

import json

import pytest

from support import transit

CASES = {
    # A NaN equals nothing, whichever object holds it.
    "[x in nans for x in nans]": [False, True],
    "[x in nans + [x] for x in nans]": [False, True],
    "[(1, x) == (1, x) for x in nans]": [False, True],
    "[x is None for x in {x for x in [None] + nans}]": [False, True, False],
    "[x is None for x in {x for x in nans + [None]}]": [False, False, True],
    "join([1, 2.5], ' ') + ' '.join((3, 0.5))": "1.0 2.53.0 0.5",
    # What mypy must see through.
    "[s.delay and s.doors for s in some]": [0, None],
    "[s.doors for s in some if 0 < s.doors < s.serial]": [3],
    "sqrt(first(s.place.point.x for s in msg.stops[1:]) or 4.0)": 2.0,
    "2 == (1 and 0)": False,
    # What ruff must not object to.
    "[(s.doors > 2) == True for s in some]": [True, False],
    "(has(a.at) == False, True == has(a.at), b.doors == True)": (False, True, False),
    "{'last': s.doors for s in msg.stops}": {"last": 2},
    "[max(s.doors, sum(a.weights)) + s.delay is None for s in msg.stops]": [False, True, False],
    "[s.doors if True else len(sorted(a.weights)) for s in msg.stops]": [3, 2, 2],
}
JOINED = {
    "rows": "for s in msg.stops for other in msg.stops if s.doors == 2 and other.doors == two",
    "let": {"two": "only_two(s.doors)"},
    "columns": {"name": "s.name"},
}
HELPERS = """
def only_two(number: int) -> int:
    assert number == 2
    return number
"""
HIDING = """
syntax = "proto2";
message Hiding { optional int32 HasField = 1; oneof choice { int32 WhichOneof = 2; } }
"""
ASKING = """
tool: asking
input: Hiding
tables: {t: {columns: {chosen: which(msg.choice)}, fields: msg}}
"""


@pytest.fixture(scope="module")
def probed(sample):
    spec = transit.a_table_each(CASES)
    spec["let"] |= {"nans": "[float('nan'), 1.0]", "some": "[msg.stops[0], msg.stops[9]]"}
    joined = {"tool": "joined", "input": "transit.Feed", "tables": {"t": JOINED}}
    files = {"helpers.py": HELPERS, "specs/joined.yaml": json.dumps(joined)}
    return transit.generated(sample, spec, config='helpers = "helpers.py"', files=files)


@pytest.fixture(scope="module")
def values(probed):
    return transit.values(probed, CASES)


@pytest.mark.parametrize("text", CASES)
def test_value(values, text):
    assert repr(values[text]) == repr(CASES[text])


def test_a_look_up_does_not_read_its_key_ahead_of_a_guard(probed):
    rows = probed.load("tools.joined").tables(transit.feed(probed))["t"].rows
    assert [row.name for row in rows] == [None, None, "Gamma", "Gamma"]
    assert "look up" in probed.run("explain", "joined").out


def test_a_field_may_have_the_name_of_a_method_of_its_message(project):
    files = {"protos/hiding.proto": HIDING, "specs/asking.yaml": ASKING}
    asking = project(files, config='pool = "private"\nformat = 2').generate().load("tools.asking")
    assert asking.tables(b"\x10\x07")["t"].rows == [("WhichOneof", None, 7, "WhichOneof")]


@pytest.mark.slow
def test_mypy_and_ruff_accept_the_code(probed):
    result = probed.mypy()
    assert result.returncode == 0, result.stdout
    result = probed.ruff()
    assert result.returncode == 0, result.stdout
