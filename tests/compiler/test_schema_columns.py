"""`fields`: columns from the schema."""

import json

import pytest

from prototab.runtime.values.times import parse_time
from support import transit

ROWS = "for s in msg.stops"
SPEC = {
    "tables": {
        "stops": {"rows": ROWS, "columns": {"n": "1", "delay": "s.delay / 60"}, "fields": "s"},
        "places": {
            "rows": ROWS,
            "fields": {"of": "s.place", "except": ["point.x"]},
            "order_by": "city desc",
        },
        "whole": {"rows": ROWS, "columns": {"place": "s.place", "exits": "s.exits"}},
    }
}
FIRST = {
    "n": 1,
    "delay": 0.0,
    "name": "Alpha",
    "mode": "TRAM",
    "load": 0.95,
    "ticket": b"\xff\x01",
    "serial": 2**64 - 1,
    "doors": 3,
    "place_city": "Oslo",
    "place_point_x": 1.5,
    "at": parse_time("2024-03-31T00:59:59.123456789Z"),
    "weights": [0.1, 0.7],
    "links": {"a": "TRAM", "b": "BUS"},
    "route": '{"name":"r"}',
    "place_city_14": "own",
    "dwell": 5e-7,
    "nanos": 1711846799123457289,
    "cents": 0,
    "pass_": None,
    "platform_track": "2",
    "gates": [4, 5],
    "replacement": "BUS",
    "fare": "cents",
}


@pytest.fixture(scope="module")
def project(sample):
    return transit.generated(sample, SPEC)


def test_fields_follow_the_written_columns_by_number(project):
    first, empty, _ = transit.tables(project)["stops"].rows
    assert list(first._asdict().items()) == list(FIRST.items())
    known = {name: value for name, value in empty._asdict().items() if value is not None}
    assert known == {"n": 1, "doors": 2, "weights": [], "links": {}, "gates": []}


def test_fields_can_be_left_out_and_sorted_by(project):
    assert transit.tables(project)["places"].rows == [("Oslo",), (None,), (None,)]


def test_an_unset_sub_message_is_null_with_unset_default_too(sample):
    rows = transit.tables(transit.generated(sample, SPEC, unset="default"))["stops"].rows
    assert [(row.name, row.place_city) for row in rows[1:]] == [("", None), ("Gamma", "")]


def test_a_message_is_a_struct_in_arrow_and_json_in_csv(project):
    whole = transit.tables(project)["whole"]
    assert whole.rows[0].place.point.x == 1.5
    assert whole.to_arrow().to_pylist()[0] == {
        "place": {"city": "Oslo", "point": {"x": 1.5}},
        "exits": [{"city": "Ås", "point": None}],
    }
    assert '"[{""city"":""Ås""}]"' in whole.to_csv()


def test_comments_become_docs(project):
    source = (project.output / project.package / "tools" / "probe.py").read_text()
    assert '    name: str | None\n    """The name on the sign."""' in source


@pytest.mark.slow
def test_the_code_passes_strict_mypy(project):
    result = project.mypy()
    assert result.returncode == 0, result.stdout


@pytest.mark.slow
def test_a_new_field_is_a_last_column_and_a_minor_change(sample):
    spec = {"tables": {"places": {"rows": ROWS, "fields": "s.place"}}}
    old, new = transit.generated(sample, spec), transit.generated(sample, spec)
    proto = new.root / "protos" / "transit" / "feed.proto"
    proto.write_text(proto.read_text().replace("point = 2;", "point = 2; optional int32 zip = 3;"))
    new.write({"pyproject.toml": (old.root / "pyproject.toml").read_text()})
    assert new.generate().run("generate", "--check").status == 0
    report = json.loads(new.run("diff", old.root, "--format", "json").out)
    assert report["bump"] == "minor"
    assert {change["rule"] for change in report["changes"]} == {"field-added", "column-added"}
    script = f"from {old.package}.tools.probe import PlacesRow; print(*PlacesRow._fields)"
    assert new.python("-c", script).stdout == "city point_x zip\n"
