"""What each part of the expression language gives, on one station."""

import math
from datetime import datetime, timezone

import pytest
from google.protobuf import text_format

STATION = r"""
name: "Ben Nevis" altitude: 1345 serial: 18446744073709551615 latitude: 56.8 active: true
key: "\xff\x00a" from: "1883" tags: ["peak", "wet"] counts: [3, 0, -2]
offsets {key: "b" value: nan} offsets {key: "c" value: inf} offsets {key: "a" value: 0.5}
sensors {key: 2 value {model: "<T&2>"}} sensors {key: -1 value {model: "old" drift: 4}}
forecast {key: "mon" value: RAIN}
visits {seconds: 1706702400} visits {seconds: 999999999999}
readings {at {seconds: 86400 nanos: 500000000} span {seconds: 1 nanos: 250000000} celsius {} sky: OVERCAST snow_cm: 0}
readings {sky: 9}
parts {[type.googleapis.com/weather.Mast] {metres: 2}}
parts {[type.googleapis.com/weather.Sensor] {model: "new"}} parts {}
"""
NOON = datetime(2024, 1, 31, 12, tzinfo=timezone.utc)
CASES = {
    # Fields.
    "msg.from_": "1883",
    "msg.key": b"\xff\x00a",
    "msg.key.hex() + msg.key.decode()": "ff0061\\xff\0a",
    "msg.spare.model": "",
    "msg.readings[0].sky": "CLOUDY",
    "msg.readings[0].sky == 'OVERCAST' and msg.readings[0].sky in ('RAIN', 'CLOUDY')": True,
    "msg.readings[1].sky": "9",
    "sum(int(sky) for sky in [r.sky for r in msg.readings])": 10,
    "int(msg.readings[0].sky)": 1,
    "msg.forecast['mon'] + join(msg.forecast.values(), '')": "RAINRAIN",
    "msg.readings[0].span": 1.25,
    "msg.readings[0].span.nanos": 250000000,
    "msg.readings[0].celsius": 0.0,
    "msg.readings[1].celsius": None,
    "msg.readings[1].span": None,
    "msg.readings[1].at": None,
    "msg.visits[0]": NOON,
    "msg.visits[1]": None,
    "max(msg.visits).year + len(msg.visits)": 2026,
    "f'{msg.visits[0]}|{msg.visits[0]:%H:%M}|{msg.visits[1]}'": "2024-01-31 12:00:00|12:00|",
    "str(msg.readings[0].at)": "1970-01-02 00:00:00.500000",
    "msg.visits[0] - timestamp(1706702340)": 60.0,
    "timestamp(1706702340) + 60": NOON,
    "timestamp(1e30)": None,
    "timestamp(msg.offsets['b'])": None,
    # Presence and Any.
    "has(msg.floor) or has(msg.spare) or has(msg.readings[1].fall)": False,
    "has(msg.readings[0].snow_cm) and has(msg.tags) and has(msg.name)": True,
    "which(msg.readings[0].fall)": "snow_cm",
    "which(msg.readings[1].fall)": None,
    "unpack(msg.mast, Mast).metres": 0.0,
    "unpack(msg.parts[0], weather.Mast).metres": 2.0,
    "unpack(msg.parts[0], Sensor).model": None,
    "join([part.model for part in unpack(msg.parts, Sensor)], '|')": "new",
    "coalesce(msg.sensors[5], default(Sensor)).drift": 0,
    # Where null comes from.
    "1 / msg.counts[1]": None,
    "1 // 0": None,
    "1.5 % 0": None,
    "msg.counts[3]": None,
    "msg.counts[-4]": None,
    "msg.counts[msg.serial]": None,
    "msg.sensors[msg.serial].drift": None,
    "msg.offsets['z']": None,
    "int(msg.offsets['b'])": None,
    "round(msg.offsets['c'])": None,
    "int(msg.name)": None,
    "int(msg.from_) + float(msg.from_)": 3766.0,
    "min(msg.counts[:0])": None,
    "max(msg.counts[:0], default=7)": 7,
    "mean(msg.counts[:0])": None,
    "msg.name.index('z')": None,
    "msg.name.split('')[0]": None,
    "msg.name[::msg.counts[1]]": None,
    "'-' * msg.serial": None,
    "len(range(msg.serial))": None,
    "len(range(msg.altitude * 100_000))": None,
    "2 ** msg.serial": None,
    "(-8) ** 0.5": None,
    "0 ** -1": None,
    "int(1e308) * 10": None,
    "1 << -1": None,
    # What it does.
    "msg.counts[9] + 1": None,
    "msg.counts[9] < 1": None,
    "str(msg.counts[9])": None,
    "msg.counts[9] == 0": False,
    "msg.counts[9] != 0": True,
    "msg.counts[9] == None and msg.counts[0] is not None": True,
    "msg.tags[9] in msg.name": False,
    "msg.counts[9] not in msg.counts": True,
    "msg.serial in msg.sensors": False,
    "not msg.counts[9] > 0": True,
    "'yes' if msg.counts[9] > 0 else 'no'": "no",
    "len([c for c in msg.tags[9]])": 0,
    "sum(6 / n for n in msg.counts)": -1.0,
    "mean(6 / n for n in msg.counts)": -0.5,
    "min(msg.counts[9], 4, 5)": 4,
    "join([6 // n for n in msg.counts], ',')": "2,-3",
    "join([coalesce(n, 0) for n in sorted([1, None, 2], reverse=True)], '')": "210",
    "join([f'{k}:{len(g)}' for k, g in groups((6 // n, n) for n in msg.counts)], ' ')": (
        "-3:1 2:1 :1"
    ),
    "len(groups((v * 0, v) for v in msg.offsets.values()))": 2,
    "f'[{msg.counts[9]:>5,}]'": "[]",
    "0 < msg.counts[9] < 9": None,
    "9 < 1 < msg.counts[9]": False,
    "f'{55296:{msg.tags[0][:0]}c}{65:{msg.tags[0][:0]}c}'": "A",
    # Specs that contradict themselves, of which mypy must not complain.
    "len([w for r in msg.readings for w in [which(r.fall)] if w == 'rain_mm' if w == 'snow_cm'])": 0,
    "len([n for n in msg.counts if not n and n == 1])": 0,
    "len(groups((sum(n + 100 for _ in msg.tags), n) for n in msg.counts))": 3,
    # Python's own.
    "join(msg.offsets, '') + join(msg.sensors.keys(), '')": "abc-12",
    "msg.serial * msg.serial": (2**64 - 1) ** 2,
    "1 if msg.latitude > 0 and msg.tags[0] and [n for n in msg.counts] else 2": 1,
    "len([n for n in (msg.counts if 1 // 0 else None)])": 0,
    "10 ** msg.counts[0]": 1000.0,
    "10 ** msg.counts[2]": 0.01,
    "join({n * n > 0 for n in msg.counts}, ' ')": "False True",
    "len({v * 0 for v in msg.offsets.values()})": 2,
    "(msg.sensors[9] or msg.spare).drift": 0,
    "'\\ud83d\\ude00'": "\N{GRINNING FACE}",
    "msg.serial + sum(n for n in [1] if 'a' != '')": 2**64,
    "len([n for n in (msg.counts if msg.name is None else None)])": 0,
    "sum([0.1] * 10) == 1": True,
    "sum([1e308, 1e308, -1e308])": 1e308,
    "sum([1e999, -1e999])": math.nan,
    "sum(n > 0 for n in msg.counts)": 1,
    "-2 ** 2 + (-2) ** 2 + 2 ** -1": 0.5,
    "1 - (2 - 3) - 10 // (7 % 4) * 2": -4,
    "(msg.altitude >> 2 & 7 | 8) ^ ~0": -9,
    "0 < msg.counts[0] <= 3 < 4": True,
    "round(2.5) + round(1234, -2) + round(2.675, 2)": 1204.67,
    "msg.spare.model or 'none'": "none",
    "msg.name and msg.altitude > 0": True,
    "{'RAIN': 'wet'}.get(msg.forecast['mon'], 'dry')": "wet",
    "{tag: len(tag) for tag in msg.tags}['wet']": 3,
    "max((s.drift, s) for s in msg.sensors.values())[1].model": "old",
    "'-'.join(msg.name.lower().split()).center(11, '*')": "*ben-nevis*",
    "msg.name.rpartition(' ')[2][::-1]": "siveN",
    "msg.name.startswith(('x', 'Ben')) and msg.tags == ['peak', 'wet']": True,
    "f'{msg.latitude:.{len(msg.tags)}f} {msg.name!r} {{}} {1 if msg.active else 0.5:.3}'": (
        "56.80 'Ben Nevis' {} 1.0"
    ),
    "f'{1:.1f}% {msg.offsets[\"b\"]:.1f} {True:.0f} {msg.latitude:.2e} {msg.name} {None} %s'": (
        "1.0% nan 1 5.68e+01 Ben Nevis  %s"
    ),
    "join(msg.counts, ', ') + join(msg.counts[1:], ',') + join(msg.counts[:0], '')": "3, 0, -20,-2",
    "[len for len, l in zip(msg.counts, msg.tags) if l][0] + len(msg.tags)": 5,
    "'\\'\"\\\\\\n' + f'{msg.name.replace(\" \", \"#\")}'": "'\"\\\nBen#Nevis",
}


@pytest.fixture(scope="module")
def probed(compile_expressions):
    return compile_expressions(CASES)


@pytest.fixture(scope="module")
def values(probed):
    station = text_format.Parse(
        STATION,
        probed.load("protos.weather.station_pb2").Station(),
        descriptor_pool=probed.load("protos").POOL,
    )
    before = station.SerializeToString(deterministic=True)
    tables = probed.load("tools.probe").tables(station)
    assert station.SerializeToString(deterministic=True) == before
    return {text: table.rows[0].v for text, table in zip(CASES, tables.values(), strict=True)}


@pytest.mark.parametrize("text", CASES)
def test_value(values, text):
    assert repr(values[text]) == repr(CASES[text])


@pytest.mark.slow
def test_the_code_passes_strict_mypy(probed):
    result = probed.mypy()
    assert result.returncode == 0, result.stdout
