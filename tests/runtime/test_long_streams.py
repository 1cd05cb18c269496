"""Streams that are too long to hold."""

import json
import os
import subprocess
import sys

import duckdb
import pyarrow
import pytest

from support.depot import wide_records

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(depot, tmp_path_factory):
    made = tmp_path_factory.mktemp("streams")
    (made / "whole.moves").write_bytes(wide_records(depot, 200))
    (made / "cut.moves").write_bytes(wide_records(depot, 300)[:-1])
    return made


def test_late_damage_leaves_no_file_and_adds_no_rows(cli, save, folder):
    for name in "out.csv", "out.parquet", "out/":
        result = cli("convert", str(folder / "cut.moves"), "-o", name)
        assert result.status == 1 and "record 300" in result.err and not os.listdir()
    files = [str(folder / name) for name in ("cut.moves", "whole.moves")]
    result = cli("convert", *files, "-j1", "--format=csv", "--columns=count")
    assert (result.status, len(result.out.splitlines())) == (1, 1 + 200)


def test_bad_records_can_be_skipped(cli, save):
    file = save("a.moves", b"\x02\0\0\0\x10\x01\x01\0\0\0\xff\x02\0\0\0\x10\x03")
    options = ("--framing=LE32", "--skip-bad", "--format=csv", "--columns=count")
    result = cli("convert", file, *options)
    assert (result.status, result.out.split()) == (0, ["count", "1", "3"])
    assert result.err.startswith("a.moves: warning: ") and "record 2" in result.err
    assert cli("convert", file, save("b.moves", b""), "-j1", *options).err == result.err


def test_a_limit_stops_reading(cli, folder):
    options = ("--format=jsonl", "--columns=count", "--limit=2")
    result = cli("convert", str(folder / "cut.moves"), *options)
    assert result == (0, '{"count":0}\n{"count":1}\n', "")


def test_the_largest_rows_of_more_than_are_sorted_at_once(cli, save, pb):
    counts = [n * 7919 % 1500 for n in range(3000)]
    items = [pb.Item(name=str(at), count=count) for at, count in enumerate(counts)]
    file = save("a.moves", pb.Stock(items=items))
    result = cli("convert", file, "--format=jsonl", "--sort=count:desc", "--limit=5")
    expected = sorted(range(3000), key=lambda at: -counts[at])[:5]
    assert [int(json.loads(line)["name"]) for line in result.out.splitlines()] == expected


def test_a_terminal_is_shown_progress(cli, save, folder):
    file = str(folder / "whole.moves")
    result = cli("convert", file, "--columns=count", width=80)
    assert "% of 12.5 MiB" in result.err and result.err.endswith("\r\x1b[K")
    assert "… 180 more rows" in result.out
    assert cli("convert", file, "-o", "out.csv").err == ""


def test_rows_flow_before_the_input_ends(depot, folder):
    command = [sys.executable, "-m", depot.package, "convert", "-", "--tool=moves", "--format=csv"]
    with (
        subprocess.Popen(["cat", folder / "whole.moves"], stdout=subprocess.PIPE) as feeder,
        subprocess.Popen(
            command, cwd=depot.output, stdin=feeder.stdout, stdout=subprocess.PIPE
        ) as process,
    ):
        assert process.stdout.readline() == b"name,count\r\n" and feeder.poll() is None
        process.stdout.close()
    assert process.returncode == 0


def test_the_arrow_stream_comes_in_pieces(package, folder):
    moves = package.tool("moves").tables(folder / "whole.moves")["items"]
    sizes = [len(batch) for batch in pyarrow.RecordBatchReader.from_stream(moves)]
    assert sum(sizes) == 200 and len(sizes) > 1
    assert duckdb.from_arrow(moves).sum("count").fetchall() == [(sum(range(200)),)]
    with pytest.raises(ValueError, match="moves: .*record 300"):
        pyarrow.table(package.tool("moves").tables(folder / "cut.moves")["items"])
