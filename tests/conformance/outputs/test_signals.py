"""A signal ends a running query, and leaves no file behind."""

import os
import signal
import subprocess
import sys
import time

import pytest

_ENDLESS = "select sum(a.id * b.id * c.id * d.id % 7) from r a, r b, r c, r d"
# It says when DuckDB has the tables, and is about to run the query.
_COMMAND = """
import sys
from prototab.app import sql
from prototab.cli import main
load = sql._load
sql._load = lambda *given: (load(*given), print("loaded", flush=True))
sys.exit(main())
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_query_ends(tmp_path, number):
    (tmp_path / "r.proto").write_text('syntax = "proto3"; message R { int64 id = 1; }')
    (tmp_path / "data").write_text("".join(f'{{"id": {n}}}\n' for n in range(3000)))
    (tmp_path / "scratch").mkdir()
    arguments = "convert", "data", "--schema=r.proto", "--sql", _ENDLESS, "-o", "out.csv"
    with subprocess.Popen(
        [sys.executable, "-c", _COMMAND, *arguments],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path / "scratch")},
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stdout.readline() == b"loaded\n"
            time.sleep(0.5)
            process.send_signal(number)
            assert process.wait(60) == 128 + number
        finally:
            process.kill()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["data", "r.proto", "scratch"]
