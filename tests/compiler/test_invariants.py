"""What a loop does not change is computed before it, where that is safe."""

import json

import pytest

SPEC = """
tool: shares
input: weather.Station
tables:
  shares:
    rows: for n in msg.counts if n < max(msg.counts)
    let:
      spread: sum((k - mean(msg.counts)) ** 2 for k in msg.counts)
    columns:
      share: n / sum(k for k in msg.counts)
      spread: spread
      above: above(msg.counts)
    properties:
      low: len([k for k in msg.counts if k < mean(msg.counts)])
  by_sign:
    rows: for _, group in groups((n > 0, n) for n in msg.counts) for n in group
    columns:
      share: n / sum(group)
  guarded:
    rows: for n in msg.counts if msg.altitude
    columns:
      scaled: sum(k // msg.altitude for k in msg.counts)
      masts: len(unpack(msg.parts, Mast))
functions:
  above:
    args: {values: "list[int]"}
    value: len([v for v in values if v > mean(values)])
"""


@pytest.fixture(scope="module")
def project(sample):
    return sample("weather", {"specs/shares.yaml": SPEC}, specs=False).generate()


@pytest.fixture(scope="module")
def station(project):
    return project.load("protos.weather.station_pb2").Station


def test_values(project, station):
    tables = project.load("tools.shares").tables(station(counts=[-2, 1, 3, 6], altitude=2))
    assert tables["shares"].rows == [(-0.25, 34, 2), (0.125, 34, 2), (0.375, 34, 2)]
    assert tables["shares"].properties == {"low": 2}
    assert tables["by_sign"].rows == [(1,), (0.1,), (0.3,), (0.6,)]
    assert tables["guarded"].rows == [(3, 0)] * 4


def test_the_work_does_not_grow_with_the_rows(project, station, monkeypatch):
    shares, calls = project.load("tools.shares"), []

    def counting(function):
        return lambda *values, **options: calls.append(1) or function(*values, **options)

    for name, function in {"sum": sum, "max": max, "mean": shares.mean}.items():
        monkeypatch.setattr(shares, name, counting(function), raising=False)

    def count(size):
        calls.clear()
        json.loads(shares.to_json(station(counts=range(size), altitude=1)))
        return len(calls)

    assert count(5) == count(50) > 0


def test_a_condition_still_protects_what_follows_it(project, station):
    corrupt = {"type_url": "type.googleapis.com/weather.Mast", "value": b"\xff"}
    tables = project.load("tools.shares").tables(station(counts=[1], parts=[corrupt]))
    assert tables["guarded"].rows == []


@pytest.mark.slow
def test_the_code_passes_strict_mypy(project):
    result = project.mypy()
    assert result.returncode == 0, result.stdout
