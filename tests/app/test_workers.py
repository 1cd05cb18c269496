"""The processes that convert many files."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support.projects import Project

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /proc"),
]

FILES = {
    "protos/a.proto": 'syntax = "proto3"; message Order { string what = 1; }',
    "specs/orders.yaml": """
        tool: orders
        input: Order
        files: ["*.txtpb"]
        tables:
          done: {columns: {what: obey(msg.what)}}
    """,
    "specs/helpers.py": """
        import os
        import time


        def obey(what: str) -> str:
            if what == "die":
                os.kill(os.getpid(), 9)
            if what == "wait":
                os.mkdir(f"waiting/{os.getpid()}")
                time.sleep(60)
            return what
    """,
}


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    config = 'pool = "private"\nhelpers = "specs/helpers.py"'
    return Project(tmp_path_factory.mktemp("orders"), FILES, config=config).generate()


@pytest.fixture
def start(orders, save):
    def started(*whats):
        files = [save(f"{n}.txtpb", f'what: "{what}"'.encode()) for n, what in enumerate(whats)]
        os.mkdir("scratch")
        os.mkdir("waiting")
        return subprocess.Popen(
            [sys.executable, "-m", orders.package, "convert", *files, "-j2", "-o", "out.csv"],
            env={
                **os.environ,
                "PYTHONPATH": str(orders.output),
                "TMPDIR": os.path.abspath("scratch"),
            },
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    return started


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def test_a_worker_that_dies_costs_only_its_file(start):
    with start("a", "die", "b", "die", "c") as process:
        errors = process.stderr.read().splitlines()
    assert process.returncode == 1
    assert [line.partition(";")[0] for line in errors] == [
        f"{number}.txtpb: error: a worker was killed" for number in (1, 3)
    ]
    assert Path("out.csv").read_text().split() == [
        "source,what",
        "0.txtpb,a",
        "2.txtpb,b",
        "4.txtpb,c",
    ]
    assert not os.listdir("scratch")


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_workers_end_with_their_parent(start, stop):
    with start("wait", "wait", "a") as process:
        until(lambda: len(os.listdir("waiting")) == 2)
        process.send_signal(getattr(signal, stop))
        until(lambda: not any(map(is_running, os.listdir("waiting"))))
        assert process.stderr.read() == ""
    assert not os.listdir("scratch") and not os.path.exists("out.csv")
