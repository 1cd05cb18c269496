"""`inspect` and MCAP, on files as their real writers leave them."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from mcap.reader import make_reader

import prototab
from prototab.runtime.values.times import epoch_nanoseconds
from support.convert_fixtures import *  # noqa: F403
from support.recordings import POINTS, Kind, recording

FIELDS = Path(os.environ.get("PROTOTAB_CONFORMANCE_DATA", "missing"), "fields").absolute()
NOT_RECORDS = ".md", ".json", ".jsonl", ".proto", ".mcap"
BINARY = sorted(p for p in FIELDS.rglob("*") if p.is_file() and p.suffix not in NOT_RECORDS)


@pytest.mark.parametrize("path", BINARY, ids=lambda path: path.name)
def test_the_draft_reads_a_real_file_with_no_unknown_field(convert, path):
    def inspect(*options):
        return json.loads(convert(path, "--format=json", *options, command="inspect").out)

    first, second = inspect("-o", "draft.proto"), inspect("--schema=draft.proto")
    assert first["records"] == second["records"] > 0 == second["bad_records"]
    assert not any(each["guessed"] or each["unknown_bytes"] for each in second["messages"])
    column = [f"--from-column={first['column']}"] if first["column"] else []
    result = convert(path, "--schema=draft.proto", *column, "-o", "tables/", "--format=csv")
    assert result.status == 0 and "unknown" not in result.err, result.err


@pytest.mark.skipif(not FIELDS.is_dir(), reason="PROTOTAB_CONFORMANCE_DATA is not set")
def test_a_real_recording_has_the_rows_and_times_that_its_own_reader_gives():
    tables = prototab.read(FIELDS / "mcap/run.mcap")
    assert [tables[name].count() for name in ("gps", "log")] == [500, 50]
    with open(FIELDS / "mcap/run.mcap", "rb") as file:
        theirs = [each.log_time for *_, each in make_reader(file).iter_messages(["/gps"])]
    assert [epoch_nanoseconds(row.log_time) for row in tables["gps"].rows] == theirs


def test_workers_and_sql_read_recordings(here, convert):
    path = Kind("Path", POINTS)
    here({f"{x}.mcap": recording([("/path", path, path(points=[{"x": x}]))]) for x in (5, 6)})
    query = 'SELECT sum(x) FROM "path.points"'
    result = convert("5.mcap", "6.mcap", "--jobs=2", "--format=csv", "--sql", query)
    assert result.out.split()[1:] == ["11"], result.err


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak from /proc")
def test_memory_does_not_grow_with_a_recording(tmp_path):
    image = Kind("Image", 'field { name: "data" number: 1 label: LABEL_OPTIONAL type: TYPE_BYTES }')
    frame = "/camera", image, image(data=random.Random(1).randbytes(2**15))
    script = (
        "import sys, prototab.cli; assert not prototab.cli.main(sys.argv[1:]);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )

    def peak(megabytes):
        with open(tmp_path / "run.mcap", "wb") as file:
            recording([frame] * 32 * megabytes, file=file)
        command = "convert", "run.mcap", "--columns=log_time", "-o", "out.csv"
        kilobytes = subprocess.check_output([sys.executable, "-c", script, *command], cwd=tmp_path)
        assert len((tmp_path / "out.csv").read_text().splitlines()) == 32 * megabytes + 1
        return int(kilobytes) / 1024

    assert peak(300) - peak(50) < 50
