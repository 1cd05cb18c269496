"""MCAP files, which bring their own schemas."""

import gzip
import io
import json
import sys
import warnings
from datetime import UTC, datetime

import pytest

import prototab
from support.recordings import LAT, POINTS, SPEED, Kind, recording

FIX, PATH = Kind("Fix", LAT), Kind("Path", POINTS)
FIXES = [("/robot/gps", FIX, FIX(lat=at)) for at in range(40)]
RUN = [
    *FIXES[:2],
    ("/camera", "cdr", b"\0\1"),
    ("/path", PATH, PATH()),
    ("/path", PATH, PATH(points=[{"x": 5}, {"x": 6}])),
]


def column(table, name):
    return [getattr(row, name) for row in table.rows]


def test_each_topic_gives_its_tables_with_its_times(here, tables, convert):
    here({"run.mcap": recording(RUN)})
    found = tables("run.mcap")
    assert found.keys() == {"robot_gps", "path", "path.points"}
    assert [row["lat"] for row in found["robot_gps"]] == [0, 1]
    assert found["path.points"][1] == {
        "log_time": "2023-11-14T22:13:24Z",
        "publish_time": "2023-11-14T22:13:23.999999999Z",
        "path_index": 1,
        "points_index": 1,
        "x": 6,
    }
    result = convert("run.mcap", "--format=csv", "--table=path.points", "--columns=x")
    assert result.out.split() == ["x", "5", "6"]
    assert "note: topics that are not protobuf are left out: /camera (cdr, 1 " in result.err
    assert "it has: robot_gps (robot.Fix), path" in convert("run.mcap", "--table=gps").err
    assert tables("run.mcap", "--message=Fix").keys() == {"robot_gps"}


@pytest.mark.parametrize(
    ("options", "pack"),
    [
        ({"compression": "zstd", "chunk_size": 100}, bytes),
        ({"compression": "lz4"}, io.BytesIO),
        ({"compression": "none", "use_chunking": False}, gzip.compress),
    ],
)
def test_chunks_of_any_compression_or_none(options, pack):
    table = prototab.read(pack(recording(FIXES, **options)))["robot_gps"]
    assert column(table, "lat") == list(range(40))
    assert table.rows[1].log_time == datetime(2023, 11, 14, 22, 13, 21, tzinfo=UTC)


@pytest.mark.parametrize("options", [{"chunk_size": 200}, {"use_chunking": False}])
def test_a_file_cut_anywhere_gives_only_whole_messages_and_says_so(options):
    raw, counts = recording(FIXES, **options), []
    for size in range(400, len(raw), len(raw) // 23):
        with warnings.catch_warnings(record=True) as told:
            warnings.simplefilter("always")
            lats = column(prototab.read(raw[:size])["robot_gps"], "lat")
        assert lats == list(range(len(lats)))
        assert len(lats) == 40 or "cut short" in str(told[0].message)
        counts.append(len(lats))
    assert counts == sorted(counts) and len(set(counts)) > 5 and counts[-1] >= 38


def test_damage_is_no_crash_and_costs_only_its_chunk_or_message(here, convert, tables):
    raw = recording(FIXES, "none", chunk_size=200)
    bad = [FIXES[1], ("/robot/gps", FIX, b"\x09\x01"), FIXES[2]]
    here({"chunk.mcap": raw.replace(FIX(lat=20), FIX(lat=99)), "one.mcap": recording(bad)})
    assert "the MCAP file is damaged: the chunk at byte" in convert("chunk.mcap").err
    lats = [row["lat"] for row in tables("chunk.mcap", "--skip-bad")["robot_gps"]]
    assert 99 not in lats and 39 in lats
    assert "/robot/gps: in record 2" in convert("one.mcap").err
    rows = tables("one.mcap", "--skip-bad")["robot_gps"]
    assert [(row["fix_index"], row["log_time"][-3:]) for row in rows] == [(0, "20Z"), (2, "22Z")]


def test_a_topic_whose_schema_changes(here, tables):
    newer, retyped = Kind("Fix", LAT, SPEED), Kind("Fix", LAT.replace("DOUBLE", "STRING"))
    later = [(newer, newer(lat=2, speed=7)), (retyped, retyped(lat="north")), (PATH, PATH())]
    here({"run.mcap": recording([FIXES[1], *(("/robot/gps", *each) for each in later)])})
    found = tables("run.mcap")
    cells = [[r[id_] for id_ in ("fix_index", "lat", "speed", "lat_2")] for r in found["robot_gps"]]
    assert cells == [[0, 1, None, None], [1, 2, 7, None], [2, None, None, "north"]]
    assert len(found["robot_gps_2"]) == 1


@pytest.mark.parametrize("shape", ["flat", "nested"])
def test_shapes(shape):
    found = prototab.read(recording(RUN[3:]), shape=shape)
    seconds = [[row.log_time.second for row in table.rows] for table in found.values()]
    assert seconds == ([[20, 21], [21, 21]] if shape == "flat" else [[20, 21]])


def test_a_folder_joins_its_recordings(here, tables):
    here(
        {"bag/a.mcap": recording(FIXES[:2]), "bag/b.mcap": recording(RUN), "bag/info.yaml": "a: 1"}
    )
    assert len(tables("bag", "--jobs=1")["robot_gps"]) == 4
    with pytest.warns(UserWarning, match="/camera"):
        sources = column(prototab.read("bag")["robot_gps"], "source")
    assert [name[-6:] for name in sources] == ["a.mcap", "a.mcap", "b.mcap", "b.mcap"]


def test_two_recordings_are_compared(here, convert):
    here({"old.mcap": recording(FIXES[:3]), "new.mcap": recording(FIXES[3:6])})
    options = "--table=robot_gps", "--by=fix_index", "--values=lat", "--format=csv"
    result = convert("old.mcap", "new.mcap", *options, command="compare")
    assert result.out.splitlines()[-1] == "robot_gps,lat,changed,2,2.0,5.0,3.0,150.0"


def test_a_topic_is_a_column_for_a_spec(here, tables):
    spec = "tool: t\ninput: list[robot.Fix]\ntables:\n  t:\n    rows: for f in msg\n    columns:\n"
    files = {"t.yaml": f"{spec}      twice: f.lat * 2\n", "robot.binpb": FIX.schema}
    here({"run.mcap": recording(RUN), **files})
    options = "--spec=t.yaml", "--schema=robot.binpb", "--from-column=robot_gps.data"
    assert [row["twice"] for row in tables("run.mcap", *options)["t"]] == [0, 2]


def test_inspect_lists_the_topics(here, convert):
    here({"run.mcap": recording(RUN)})
    found = json.loads(convert("run.mcap", "--format=json", command="inspect").out)
    assert found["layers"] == ["MCAP", "zstd chunks"] and "/camera" in found["notes"][0]
    told = [(each["topic"], each["name"], each["records"]) for each in found["messages"]]
    assert told == [("/robot/gps", "robot.Fix", 2), ("/path", "robot.Path", 2)]


@pytest.mark.parametrize("command", ["convert", "inspect"])
def test_without_the_library_the_error_says_how_to_install_it(here, convert, monkeypatch, command):
    here({"run.mcap": recording(RUN)})
    for name in [name for name in sys.modules if name.partition(".")[0] == "mcap"]:
        monkeypatch.setitem(sys.modules, name, None)
    result = convert("run.mcap", command=command)
    assert result.status == 1 and "run `pip install mcap`" in result.err
