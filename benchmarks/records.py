"""Three streams of nested records, against the peers and on two cores against one.

The script that makes them lies in the folder that PROTOTAB_CONFORMANCE_DATA names.
"""

import hashlib
import os
import shutil
import statistics
import subprocess
import sys
import time
import zipfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import tomllib
from record_peers import STREAMS
from timing import in_turn, ratios, report, spread

from conformance.environments import Environment, wheel
from conformance.native_engine import engine_folder
from support.projects import REPOSITORY

HERE = Path(__file__).parent
_PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
_PEERS = "ptars==0.0.25", "pybufarrow==0.6.3", "pyarrow==27.0.0", "numpy==2.4.6", "absl-py==2.5.1"
_ENVIRONMENT = Environment(
    "record-peers", (*_PEERS, "opentelemetry-proto==1.46.2", *_PROJECT["dependencies"])
)
_WITHOUT_DEPENDENCIES = "tfx-bsl", "tensorflow-metadata"
"""Their decoder needs neither TensorFlow nor Beam."""
_LONG_BYTES, _FILES = 10**9, 8
# A child's `ru_maxrss` starts at its parent's size, and this does not.
_COMMAND = """
import atexit, sys
from prototab.cli import main
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
sys.exit(main())
"""
_CHECK = """
import sys, pyarrow.parquet as parquet, records_to_arrow
records_to_arrow.check(sys.argv[1], *map(parquet.read_table, sys.argv[2:]))
"""


class _Cost(NamedTuple):
    cpu: float
    wall: float
    printed: str


class Records:
    def __init__(self, scratch: Path, rounds: int) -> None:
        if not (data := os.environ.get("PROTOTAB_CONFORMANCE_DATA")):
            sys.exit("records: PROTOTAB_CONFORMANCE_DATA is not set")
        self._folder, self._rounds = scratch / "records", rounds
        for name in _WITHOUT_DEPENDENCIES:
            with zipfile.ZipFile(wheel(name, "1.21.0")) as archive:
                archive.extractall(scratch / "peers")
        path = [REPOSITORY / "codegen", engine_folder(by_clang=False), scratch / "peers", HERE]
        # Both sides get to keep their bytecode, as they would after `pip install`.
        self._variables = _ENVIRONMENT.variables(path) | {
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(scratch / "bytecode"),
            "PROTOTAB_CACHE_DIR": str(scratch / "cache"),
        }
        self._run(Path(data, "bench/make_records.py"), self._folder)
        shutil.copytree(REPOSITORY / "formats/otlp/protos", self._folder / "otlp")

    def to_arrow(self) -> None:
        print("CPU seconds from bytes to Arrow")
        print(
            self._run(HERE / "records_to_arrow.py", self._folder, 3 * self._rounds).printed, end=""
        )

    def encode(self) -> None:
        print(self._run(HERE / "encode.py", self._folder, self._rounds).printed, end="")

    def to_parquet(self) -> None:
        print("CPU seconds of a whole process to Parquet")
        ours, theirs = self._folder / "ours.parquet", self._folder / "theirs.parquet"
        for name, stream in STREAMS.items():
            convert = partial(self._convert, name, stream.file)
            works = [
                partial(convert, stream.shape, "--table", stream.table, "-o", ours),
                partial(self._run, HERE / "record_peers.py", self._folder, name, theirs),
                partial(
                    convert, stream.shape, "--format", "parquet", "-o", f"{self._folder}/{name}/"
                ),
                partial(
                    convert, "tables", "--format", "parquet", "-o", f"{self._folder}/{name}.all/"
                ),
            ]
            for work in works:
                work()
            self._run("-c", _CHECK, name, ours, theirs)
            our, their, every, joined = in_turn([lambda w=w: w().cpu for w in works], self._rounds)
            report(f"{name}, `{stream.shape}`, {stream.peer}", our, their)
            report("  with its other tables", every, their)
            print(f"    `tables` over `{stream.shape}`: {spread(ratios(joined, every), 'x')}")

    def cores(self) -> None:
        print("Wall seconds on two cores against one, for a gigabyte of copies of a stream")
        for name, stream in STREAMS.items():
            long, data = (
                self._folder / f"long.{stream.file}",
                (self._folder / stream.file).read_bytes(),
            )
            long.write_bytes(data * round(_LONG_BYTES / len(data)))
            os.sync()  # Writing it to the disk would take a core from the first runs.
            for ending in "parquet", "csv":
                self._on_cores(name, long, self._folder / f"long.{ending}")
            long.unlink()

    def many_files(self) -> None:
        print(
            f"CPU seconds to Parquet: {_FILES} copies of a stream as files, against one of them all"
        )
        for name, stream in STREAMS.items():
            data, folder = (self._folder / stream.file).read_bytes(), self._folder / "copies"
            folder.mkdir()
            for number in range(_FILES):
                (folder / f"{number}.{stream.file}").write_bytes(data)
            (long := self._folder / f"long.{stream.file}").write_bytes(data * _FILES)
            more = stream.shape, "--table", stream.table, "-o", "out.parquet"
            works = [partial(self._convert, name, source, *more) for source in (folder, long)]
            works[0]()
            report(name, *in_turn([lambda w=w: w().cpu for w in works], self._rounds))
            shutil.rmtree(folder)
            long.unlink()

    def _on_cores(self, name: str, source: Path, output: Path) -> None:
        stream, digests, peaks = STREAMS[name], set(), []

        def seconds(count: int) -> float:
            output.unlink(missing_ok=True)
            os.sched_setaffinity(0, sorted(allowed)[:count])
            cost = self._convert(name, source, stream.shape, "--table", stream.table, "-o", output)
            os.sched_setaffinity(0, allowed)
            with output.open("rb") as file:
                digests.add(hashlib.file_digest(file, "sha1").digest())
            peaks.append(int(cost.printed) / 1024)
            return cost.wall

        allowed = os.sched_getaffinity(0)
        seconds(2)  # The first run compiles the schema, and touches the memory that the others use.
        peaks.clear()
        two, one = in_turn([partial(seconds, 2), partial(seconds, 1)], self._rounds)
        output.unlink()
        if len(digests) > 1:
            sys.exit(f"{name}: the outputs differ")
        report(f"{name} to {output.suffix[1:]}, {source.stat().st_size / 1e6:.0f} MB", two, one)
        print(f"    {statistics.median(peaks[::2]):.0f} MiB on two, at most {max(peaks):.0f}")

    def _convert(self, name: str, source: object, shape: str, *more: object) -> _Cost:
        stream = STREAMS[name]
        named = "--schema", stream.schema, "--message", stream.message, "--shape", shape
        return self._run("-c", _COMMAND, "convert", source, *named, *more)

    def _run(self, *arguments: object) -> _Cost:
        self._folder.mkdir(exist_ok=True)
        command = [_ENVIRONMENT.python, *map(str, arguments)]
        start, before = time.monotonic(), sum(os.times()[2:4])
        done = subprocess.run(command, env=self._variables, cwd=self._folder, capture_output=True)
        if done.returncode:
            sys.exit(done.stderr.decode())
        return _Cost(sum(os.times()[2:4]) - before, time.monotonic() - start, done.stdout.decode())
