"""What a newer schema wrote never silently reads as something else; nor does hex."""

import base64
import json
import warnings

import pytest

from support.framings import framed
from support.projects import Project

FILES = {
    "protos/old.proto": """
        syntax = "proto2";
        package old;
        enum Mode { BUS = 0; RAIL = 1; }
        message Leg {
          optional string name = 1; optional Mode mode = 2; repeated Mode modes = 3;
          map<string, Mode> by_day = 4; map<string, int32> seats = 5;
          extensions 100 to 199;
        }
        message Trip { repeated Leg legs = 1; }
        extend Leg { repeated Mode spare = 100; }
    """,
    "protos/new.proto": """
        syntax = "proto3";
        package new;
        import "google/protobuf/any.proto";
        message Span {
          enum Kind { INTERNAL = 0; SERVER = 1; }
          bytes trace_id = 1; Kind kind = 2; repeated Link links = 3; bytes body = 4;
          google.protobuf.Any extra = 5;
        }
        message Link { bytes trace_id = 1; repeated bytes ids = 2; }
    """,
    "specs/trip.yaml": """
        tool: trip
        input: old.Trip
        tables:
          t:
            rows: for leg in msg.legs
            columns:
              modes: '" ".join(leg.modes)'
              days: '" ".join(sorted(leg.by_day))'
              seats: sum(leg.seats.values())
    """,
    "specs/spans.yaml": """
        tool: spans
        input: list[new.Span]
        tables:
          t:
            rows: for span in msg
            columns:
              trace: span.trace_id.hex()
              kind: span.kind
              links: '" ".join(id.hex() for link in span.links for id in link.ids)'
              packed: unpack(span.extra, Link).trace_id.hex()
    """,
}
ID = "0123456789ABCDEF0123456789abcdef"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("newer"), FILES, "newer", 'pool = "private"').generate()


def read(made, tool, data, **options):
    """The rows, and the warnings."""
    feed = made.load("_runtime.runtime.inputs").Feed(
        data.encode() if isinstance(data, str) else data, **options
    )
    converter = made.load(f"tools.{tool}")._CONVERTER
    with warnings.catch_warnings(record=True) as said, converter.naming_the_tool():
        warnings.simplefilter("always")
        rows = list(converter.stream(feed)[0].records())
    return rows, [str(warning.message) for warning in said]


def trip(leg):
    return b"\x0a" + bytes([len(leg)]) + leg


@pytest.mark.parametrize(
    "data, value",
    [
        (trip(b"\x1a\x02\x01\x07\x22\x05\x0a\x01a\x10\x07\x22\x05\x0a\x01b\x10\x01"), "7"),
        ('legs { modes: [RAIL, TRAM] by_day {key: "a" value: TRAM} by_day {key: "b"} }', "'TRAM'"),
        ('legs { modes: [RAIL, 7] by_day {key: "a" value: 7} by_day {key: "b"} }', "7"),
        ('{"legs": [{"modes": ["RAIL", "TRAM"], "byDay": {"a": "TRAM", "b": 1}}]}', "'TRAM'"),
        ('{"legs": [{"modes": [1, 7], "by_day": {"a": 7, "b": "BUS"}}]}', "7"),
    ],
)
def test_values_that_are_left_out_are_named(made, data, value):
    rows, said = read(made, "trip", data)
    assert rows == [("RAIL", "b", 0)]
    assert sorted(said) == [
        f"old.Leg.{field} has the value {value} that old.Mode lacks; it is left out"
        for field in ("by_day", "modes")
    ]


def test_wherever_they_are_and_only_a_few_times(made):
    known, newer = trip(b"\x18\x01"), [trip(b"\xa0\x06" + bytes([n])) for n in range(2, 60)]
    for data in known * 500 + b"".join(newer), framed("be32", [known] * 500 + newer):
        said = read(made, "trip", data)[1]
        assert "old.spare has the value 2 " in said[0] and "further values" in said[-1]
        assert len(said) == 6


@pytest.mark.parametrize("data", ['{"kind": "CLIENT"}\n' * 3, "kind: CLIENT\n"])
def test_a_name_that_the_enum_lacks(made, data):
    (warning,) = read(made, "spans", data)[1]
    assert "new.Span.kind has the value 'CLIENT'" in warning and "INTERNAL" in warning


def test_a_number_that_an_open_enum_lacks_is_kept(made):
    rows, said = read(made, "spans", '{"kind": 7}\n{"kind": "SERVER"}')
    assert ([row[1] for row in rows], said) == (["7", "SERVER"], [])


def test_a_map_entry_with_a_newer_field_is_kept(made):
    leg = trip(b"\x2a\x07\x0a\x01k\x10\x05\x18\x01" + b"\x2a\x05\x0a\x01j\x10\x02")
    assert read(made, "trip", leg * 9) == ([("", "", 7)] * 9, [])
    with pytest.raises(ValueError, match="old.Leg.SeatsEntry.key holds another type"):
        read(made, "trip", trip(b"\x2a\x02\x08\x01"))


SPAN = {
    "traceId": ID,
    "links": [{"ids": ["0a", "0b"]}],
    "extra": {"@type": "type.googleapis.com/new.Link", "trace_id": "ff"},
}


@pytest.mark.parametrize(
    "names", [["trace_id", "ids"], ["new.Span.trace_id", "new.Link.trace_id", "ids"]]
)
def test_hex_fields(made, names):
    rows = [(ID.lower(), "INTERNAL", "0a 0b", "ff")]
    assert read(made, "spans", json.dumps(SPAN), hex_fields=names) == (rows, [])


def test_hex_that_is_not_declared_is_refused(made):
    hex_ = json.dumps({"traceId": ID, "body": "A" * 16}) + "\n"
    with pytest.raises(ValueError, match="--hex-fields trace_id or --base64-fields trace_id"):
        read(made, "spans", hex_ * 2, skip_bad=True)
    rows, said = read(made, "spans", hex_, base64_fields=["trace_id"])
    assert (rows[0][0], said) == (base64.b64decode(ID).hex(), [])
    other = json.dumps({"traceId": base64.b64encode(bytes.fromhex(ID)).decode()})
    assert read(made, "spans", hex_ + other)[1] == []
    with pytest.raises(ValueError, match="in record 2, new.Span.trace_id .* is not hex"):
        read(made, "spans", hex_ + other, hex_fields=["trace_id"])


def test_a_hex_field_that_does_not_exist(made):
    (warning,) = read(made, "spans", b"", hex_fields=["traceid", "kind"])[1]
    assert "no bytes field 'traceid'" in warning


def test_a_package_knows_hex_and_base64_from_its_schema_and_settings(project):
    files = {
        "protos/trace.proto": """
            syntax = "proto3";
            package opentelemetry.proto.trace.v1;
            message Span { bytes span_id = 2; bytes body = 99; }
        """,
        "specs/span.yaml": "tool: span\ninput: opentelemetry.proto.trace.v1.Span\ntables:\n  span:\n    fields: msg\n",
    }
    made = project(files, config='pool = "private"\nbase64_fields = ["body"]').generate()
    data = json.dumps({"spanId": ID, "body": ID}).encode()
    assert made.load().tool("span").tables(data)["span"].rows == [
        (bytes.fromhex(ID), base64.b64decode(ID))
    ]
