"""The command line holds little of a long stream."""

import sys

import pytest
from pyarrow import parquet

from support.depot import wide_records

RECORDS = 1500
_PEAK = """
import sys
from depot_tables.__main__ import main

def peak():
    return next(int(l.split()[1]) for l in open("/proc/self/status") if "VmHWM" in l) // 1024

# What the libraries themselves take does not count.
short, long = (sys.argv[3:] + name.split() for name in sys.argv[1:3])
peaks = []
for sys.argv[1:] in short, long:
    assert main() == 0
    peaks.append(peak())
print(peaks[1] - peaks[0])
"""


@pytest.fixture(scope="module")
def folder(depot, tmp_path_factory):
    made = tmp_path_factory.mktemp("streams")
    (made / "long.moves").write_bytes(wide_records(depot, RECORDS))
    (made / "short.moves").write_bytes(wide_records(depot, 200))
    yield made
    (made / "long.moves").unlink()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
@pytest.mark.parametrize(
    "inputs, options",
    [
        ("-", "-o out.csv"),
        ("long.moves", "-o out.json"),
        ("long.moves", "-o out.parquet"),
        ("long.moves short.moves", "-o out.jsonl -j1"),
    ],
)
def test_memory_is_bounded(depot, folder, inputs, options):
    with open(folder / "long.moves", "rb") as file:
        arguments = ("short.moves", inputs, "convert", "--tool=moves", *options.split())
        result = depot.python("-c", _PEAK, *arguments, cwd=folder, stdin=file)
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) < 45
    written = folder / options.split()[1]
    if written.suffix == ".parquet":
        assert parquet.read_metadata(written).num_rows == RECORDS
    else:
        assert written.stat().st_size > RECORDS * 2**16
    written.unlink()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_report_holds_only_the_rows_that_it_keeps(depot, tmp_path):
    item = depot.load("protos.depot_pb2").Item
    records = (item(name=f"item {n}", count=n).SerializeToString() for n in range(250_000))
    stream = b"".join(len(record).to_bytes(4, "big") + record for record in records)
    (tmp_path / "short.moves").write_bytes(stream)
    (tmp_path / "long.moves").write_bytes(stream * 4)
    arguments = "short.moves", "long.moves", "convert", "-o", "out.html"
    result = depot.python("-c", _PEAK, *arguments, cwd=tmp_path)
    assert "leaves out 800,000 of items" in result.stderr
    assert int(result.stdout) < 25
