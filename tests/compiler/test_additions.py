"""Ordering, statistics, trees, extensions, JSON, times and nested cells, on one feed."""

import math
from datetime import date, datetime, timezone

import pytest

from prototab.runtime.values.times import parse_time
from support import transit

UTC = timezone.utc
CUT = datetime(2024, 3, 31, 0, 59, 59, 123456, UTC)
AT = parse_time("2024-03-31T00:59:59.123456789Z")
PARIS = "a.at.astimezone('Europe/Paris')"
NAN = "float('nan')"
CASES = {
    # Keys. A null key is skipped by min and max, and is sorted last.
    "max(msg.stops, key=lambda s: s.delay).name": "Gamma",
    "min(msg.stops, key=lambda s: s.load).name": "Gamma",
    "min(msg.stops[1:2], key=lambda s: s.load).name": None,
    "min(msg.stops[:0], key=lambda s: s.load, default=a).name": "Alpha",
    "max('ab', 'cd', 'e', key=len)": "ab",
    "max(msg.stops, key=lambda s: (s.doors > 9, s.delay)).name": "Gamma",
    "[s.name for s in sorted(msg.stops, key=lambda s: s.delay, reverse=True)]": [
        *("Gamma", "Alpha", None)
    ],
    "[s.name for s in sorted(msg.stops, key=lambda s: (s.doors, s.name))]": [
        "Gamma",
        None,
        "Alpha",
    ],
    "sorted(msg.stops[9].weights, key=lambda w: -w)": None,
    # Sequences.
    "(first(msg.stops).name, last(msg.stops).name, first(a.links))": ("Alpha", "Gamma", "a"),
    "(first(b.weights), last(b.weights), first(s.name for s in msg.stops if s.delay))": (
        *(None, None, "Gamma"),
    ),
    "reversed([s.delay for s in msg.stops]) + reversed((1, 2))": [90, None, 0, 2, 1],
    "pairwise(s.delay for s in msg.stops)": [(0, None), (None, 90)],
    "dict((s.name, s.delay) for s in reversed(msg.stops))": {"Alpha": 0, "Gamma": 90},
    "dict(zip('aba', range(3)))": {"a": 2, "b": 1},
    "{s.name: 1 for s in msg.stops}": {"Alpha": 1, "Gamma": 1},
    "accumulate([None, 1, None, 2])": [0, 1, 1, 3],
    "accumulate([0.5, None, 1])": [0.5, 0.5, 1.5],
    "accumulate([None, 2, None, 1, 3], max)": [None, 2, 2, 2, 3],
    "accumulate(['b', 'c', 'a'], min)": ["b", "b", "a"],
    # Tracks. `a`, `b` and `d` cross one another.
    "tracks(zip([0, 5, 1, 9, 10], [10, 10, 2, 9, 1], ['a', 'b', 'c', 'd', 'e']))": [
        *(["a", "c", "e"], ["b"], ["d"])
    ],
    "tracks([(9, 2, 'late'), (None, 5, 'never'), (1, 2, 'early'), (2, 2, 'x'), (10, 2, 'y')])": [
        *(["late", "never", "early"], ["x", "y"])
    ],
    "tracks((s.delay, 1, s) for s in msg.stops[:0])": [],
    # Numbers.
    "(prod([2, None, 3]), prod(b.weights), prod([0.5, 3]))": (6, 1.0, 1.5),
    "(prod([a.serial] * 20), prod([a.serial] * 20 + [0]))": (None, 0),
    f"(floor(-1.5), ceil(1.2), floor(3), ceil({NAN}), floor(b.load))": (-2, 2, 3, None, None),
    "(sqrt(4), sqrt(-1), exp(0), exp(1e9))": (2.0, None, 1.0, None),
    "(log(1), log(1000, 10), log(0), log(2, 1))": (0.0, 3.0, None, None),
    "(median([4, None, 1, 2, 10]), median(b.weights), median([3]))": (3.0, None, 3.0),
    "[quantile([1, 2, 3, 5], q) for q in [0, 0.25, 0.75, 1, 2]]": [1.0, 1.75, 3.5, 5.0, None],
    f"median([1, {NAN}, 2])": math.nan,
    "(stdev([1, None, 3, 5]), stdev([1]))": (2.0, None),
    "stdev([a.serial, a.serial - 1, a.serial - 2])": 1.0,
    # Trees.
    "join([f'{depth}{n.name}' for depth, n in descendants(msg.plan, Node)], ' ')": (
        "0y 0z 0a 1a1 0b 0d"
    ),
    "join([f'{depth}{n.name}' for depth, n in descendants(msg, Node)][:3], ' ')": "0r 0root 1y",
    "[p.city for _, p in descendants(msg.stops, Place)]": ["Oslo", "Ås", None],
    "[t for _, t in descendants(msg, google.protobuf.Timestamp)]": [AT],
    # Extensions and enums.
    "a.Extensions[metro.platform].track + a.Extensions[replacement]": "2BUS",
    "(has(a.Extensions[platform]), has(b.Extensions[platform]))": (True, False),
    "(a.Extensions[Platform.gates], has(b.Extensions[gates]))": ([4, 5], False),
    "(Mode.Name(2), transit.Mode.Name(c.delay), Mode.Name(b.delay))": ("TRAM", "90", None),
    "Mode.Name(0) == a.links['b']": True,
    # JSON.
    "json(a.place) + json([1, None]) + json('é')": '{"city":"Oslo","point":{"x":1.5}}[1,null]"é"',
    "json(b.delay)": None,
    "json(a.links)": '{"a":"TRAM","b":"BUS"}',
    "msg.notes['n'].number_value + len(msg.notes)": 4.0,
    "(msg.notes['deep']['l'][0].string_value, msg.notes['no']['l'], msg.notes['n'])": (
        '["x",null,2]'
    ),
    "('n' in msg.notes, [key for key, _ in msg.notes.items()])": (True, ["deep", "n"]),
    # Times.
    "a.at": AT,
    "[str(a.at + 2e-9), str(timestamp(1711846799.123456))]": [
        *("2024-03-31 00:59:59.123456791", "2024-03-31 00:59:59.123456")
    ],
    "timestamp(a.nanos, 'ns') - a.at": 5e-7,
    "(timestamp(a.nanos, 'ns') > a.at, timestamp(a.nanos - 500, 'ns') == a.at)": (True, True),
    "len({t for t in [a.at, timestamp(a.nanos - 501, 'ns')]}) + (a.at + 1 - a.at)": 3.0,
    "[timestamp(1711846799123, 'ms'), timestamp(1711846799123456, 'us')]": [
        *(CUT.replace(microsecond=123000), CUT)
    ],
    "(timestamp(1.5, 'ms').microsecond, timestamp(a.serial, 'ms'))": (1500, None),
    "datetime('2024-03-31T02:59:59.123456789+02:00') == a.at": True,
    "[datetime(text) for text in ['20240331', '2024-03-31 01:00-0130', '2024-13-01', '']]": [
        *(datetime(2024, 3, 31, tzinfo=UTC), datetime(2024, 3, 31, 2, 30, tzinfo=UTC), None, None)
    ],
    PARIS: AT,
    f"({PARIS}.hour, ({PARIS} + 1).hour, ({PARIS} + 1) - {PARIS})": (1, 3, 1.0),
    "f'{local}|{local:%H:%M %Z}'": "2024-03-31 01:59:59.123456789|01:59 CET",
    "(a.at.astimezone('America/Lima').date(), a.at.weekday())": (date(2024, 3, 30), 6),
    "(str(a.at.date()), a.at.date().month, a.at.date() < timestamp(0).date())": (
        *("2024-03-31", 3, False),
    ),
    "a.at.astimezone(a.name)": None,
    # The clock shows the second of these before the first.
    "in_paris('2024-10-27T00:50Z') < in_paris('2024-10-27T01:10Z')": True,
    "(eastern(a.at), eastern(a.at).hour, naive(a.at) - a.at < 1)": (CUT, 20, True),
    # Nested cells.
    "a.weights": [0.1, 0.7],
    "a.links": {"a": "TRAM", "b": "BUS"},
    "msg.stops[9].weights": None,
    "msg.plan.children[1]": '{"name":"b"}',
    "{'k': [(a.at, a.load)]}": {"k": [(AT, 0.95)]},
}
HELPERS = """
from datetime import datetime
from zoneinfo import ZoneInfo

def eastern(time: datetime) -> datetime:
    return time.astimezone(ZoneInfo("America/New_York"))

def naive(time: datetime) -> datetime:
    return time.replace(tzinfo=None)
"""


@pytest.fixture(scope="module")
def probed(sample):
    spec = transit.a_table_each(CASES)
    spec["let"]["local"] = PARIS
    in_paris = {"args": {"text": "str"}, "value": "datetime(text).astimezone('Europe/Paris')"}
    spec["functions"] = {"in_paris": in_paris}
    files = {"helpers.py": HELPERS}
    return transit.generated(sample, spec, config='helpers = "helpers.py"', files=files)


@pytest.fixture(scope="module")
def values(probed):
    return transit.values(probed, CASES)


@pytest.mark.parametrize("text", CASES)
def test_value(values, text):
    assert repr(values[text]) == repr(CASES[text])


@pytest.mark.slow
def test_the_code_passes_strict_mypy(probed):
    result = probed.mypy()
    assert result.returncode == 0, result.stdout


def test_each_value_reaches_each_output(probed):
    for text, table in zip(CASES, transit.tables(probed).values(), strict=True):
        assert table.to_arrow().num_rows == len(table.to_pandas()) == 1, text
        assert table.to_json().count('"c"') >= 1 and table.to_csv().startswith("v\r\n"), text


def test_a_tree_as_deep_as_protobuf_allows(sample):
    columns = {"deepest": "max(d for d, _ in descendants(msg, Node))", "plan": "msg.plan"}
    project = transit.generated(sample, {"tables": {"t": {"columns": columns}}})
    feed = transit.feed(project, "")
    node = feed.plan
    for _ in range(98):
        node = node.children.add()
    (row,) = project.load("tools.probe").tables(feed.SerializeToString())["t"].rows
    assert (row.deepest, row.plan.count("children")) == (98, 98)


def test_an_extension_is_parsed_though_the_spec_does_not_name_it(sample):
    spec = {"tables": {"t": {"columns": {"n": "len(descendants(msg, Node))"}}}}
    project = transit.generated(sample, spec)
    plan_with_detour = b"\x12\x03\xa2\x06\x00"
    rows = f"probe.tables({plan_with_detour!r})['t'].rows"
    script = f"from {project.package}.tools import probe; print({rows})"
    assert project.python("-c", script).stdout == "[TRow(n=2)]\n"
