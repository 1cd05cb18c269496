"""Peak memory of the command line on a long stream, read from a pipe."""

import os
import random
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO

from support.projects import Project

_FILES = {
    "protos/event.proto": """
        syntax = "proto3";
        message Event {
          int64 id = 1;
          uint64 time_ms = 2;
          string user = 3;
          double amount = 4;
          bool refunded = 5;
          string note = 6;
        }
    """,
    "specs/events.yaml": """
        tool: events
        input: list[Event]
        tables:
          paid:
            rows: for event in msg if not event.refunded
            columns:
              id: event.id
              time: timestamp(event.time_ms / 1000)
              user: event.user
              cents: event.amount * 100
              note: event.note
    """,
}
_RECORDS_IN_A_BLOCK = 100_000
# A child's `ru_maxrss` starts at its parent's size, and this does not.
_MEASURED = """
import sys, time
from stream_tables.__main__ import main
status = main()
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(int(peak.split()[1]) / 1024, time.process_time(), file=sys.stderr)
sys.exit(status)
"""


def measure(scratch: Path, gibibytes: float) -> None:
    project = Project(scratch / "streams", _FILES, "stream_tables", "format = 2").generate()
    block, kept = _block(project)
    repeats = max(1, round(gibibytes * 2**30 / len(block)))
    records = repeats * _RECORDS_IN_A_BLOCK
    print(f"A stream of {repeats * len(block) / 2**30:.2f} GiB, {records:,} records, from a pipe")
    for format_ in "csv", "parquet":
        rows, mebibytes, seconds = _convert(project, block, repeats, format_)
        if rows != kept * repeats:
            sys.exit(f"streams: {format_} has {rows} rows, and should have {kept * repeats}")
        print(f"  to {format_:<10} {mebibytes:.0f} MiB, {seconds:.1f} s of CPU")


def _block(project: Project) -> tuple[bytes, int]:
    """Records of about 250 bytes, and how many of them give a row."""
    event, chance = project.load("protos.event_pb2").Event, random.Random(1)
    block, kept = bytearray(), 0
    for number in range(_RECORDS_IN_A_BLOCK):
        refunded = chance.random() < 0.1
        record = event(
            id=chance.getrandbits(50),
            time_ms=1_700_000_000_000 + 37 * number,
            user=f"user{chance.randrange(5000)}",
            amount=chance.uniform(1, 500),
            refunded=refunded,
            note=chance.randbytes(chance.randrange(60, 150)).hex(),
        ).SerializeToString()
        block += bytes([len(record) & 127 | 128, len(record) >> 7]) + record
        kept += not refunded
    return bytes(block), kept


def _convert(
    project: Project, block: bytes, repeats: int, format_: str
) -> tuple[int, float, float]:
    """The rows written, the peak memory in MiB and the CPU seconds."""
    parquet = project.root / "out.parquet"
    output = ["-o", str(parquet)] if format_ == "parquet" else ["--format", format_]
    with subprocess.Popen(
        [sys.executable, "-c", _MEASURED, "convert", "-", "--tool", "events", *output],
        env={**os.environ, "PYTHONPATH": str(project.output)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        threading.Thread(target=_feed, args=(process.stdin, block, repeats), daemon=True).start()
        lines = sum(chunk.count(b"\n") for chunk in iter(lambda: process.stdout.read(2**20), b""))
        said = process.stderr.read().decode()
    if process.returncode:
        sys.exit(f"streams: {said}")
    mebibytes, seconds = map(float, said.split())
    if format_ != "parquet":
        return lines - 1, mebibytes, seconds
    from pyarrow.parquet import read_metadata

    rows = read_metadata(parquet).num_rows
    parquet.unlink()
    return rows, mebibytes, seconds


def _feed(pipe: IO[bytes], block: bytes, repeats: int) -> None:
    with pipe:
        for _ in range(repeats):
            pipe.write(block)
