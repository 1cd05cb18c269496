"""Times `prototab generate` against bare protoc with mypy-protobuf, and at growing sizes.

Run it with the development environment's Python. The first run installs TensorFlow, for its protos.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

SCRIPTS = Path(sys.executable).parent
TESTS = Path(__file__).parents[1] / "tests"
TARGETS = {"cold": 2.0, "unchanged": 0.5}


class Folder:
    """A project with the given protos, and both ways of generating it."""

    def __init__(self, root: Path, protos: Mapping[str, bytes]) -> None:
        self.root, self.names = root, sorted(protos)
        for name, data in protos.items():
            (root / "protos" / name).parent.mkdir(parents=True, exist_ok=True)
            (root / "protos" / name).write_bytes(data)
        (root / "pyproject.toml").write_text('[tool.prototab]\npackage = "demo"\n')

    def bare(self) -> float:
        shutil.rmtree(self.root / "bare", ignore_errors=True)
        (self.root / "bare").mkdir()
        return self._seconds(
            *(sys.executable, "-m", "grpc_tools.protoc", "-Iprotos", "--python_out=bare"),
            *(f"--plugin={SCRIPTS / 'protoc-gen-mypy'}", "--mypy_out=quiet:bare", *self.names),
        )

    def cold(self) -> float:
        for name in ("generated", "cache"):
            shutil.rmtree(self.root / name, ignore_errors=True)
        return self.unchanged()

    def unchanged(self) -> float:
        return self._seconds(str(SCRIPTS / "prototab"), "generate")

    def check_agreement(self) -> None:
        """Both give a module and a stub for each proto."""
        self.bare()
        self.cold()
        ours, theirs = (
            {path.relative_to(folder) for path in folder.rglob("*_pb2.py*")}
            for folder in (self.root / "generated/demo/protos", self.root / "bare")
        )
        if ours != theirs or len(ours) != 2 * len(self.names):
            sys.exit(f"the outputs differ: {ours ^ theirs}")

    def _seconds(self, *command: str) -> float:
        # Both sides get to keep their bytecode, as they would after `pip install`.
        variables = os.environ | {
            "PROTOTAB_CACHE_DIR": str(self.root / "cache"),
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(self.root.parent / "bytecode"),
        }
        start = time.perf_counter()
        subprocess.run(command, cwd=self.root, env=variables, check=True, capture_output=True)
        return time.perf_counter() - start


def framework_protos() -> dict[str, bytes]:
    """TensorFlow's core/framework, and the one file elsewhere that it imports."""
    sys.path.insert(0, str(TESTS))
    from conformance.real_trees import tensorflow

    wanted = ("tensorflow/core/framework/", "tsl/protobuf/histogram.proto")
    return {name: data for name, data in tensorflow().items() if name.startswith(wanted)}


def synthetic_protos(count: int) -> dict[str, bytes]:
    """Files of five messages with ten commented fields; each file imports an earlier one."""

    def name(number: int) -> str:
        return f"part{number // 25}/file{number}.proto"

    def text(number: int) -> str:
        fields = "".join(f"  // Field {n}.\n  int64 field_{n} = {n};\n" for n in range(1, 10))
        fields += f"  p{number // 2}.M0 parent = 10;\n"
        messages = "".join(f"message M{n} {{\n{fields}}}\n" for n in range(5))
        imports = f'import "{name(number // 2)}";\n' if number else ""
        return f'syntax = "proto3";\npackage p{number};\n{imports}{messages}'

    return {name(number): text(number).encode() for number in range(count)}


def spread(values: list[float], unit: str) -> str:
    return f"{statistics.median(values):.2f}{unit} ({min(values):.2f} to {max(values):.2f})"


def compare(folder: Folder, rounds: int) -> None:
    folder.check_agreement()
    runs = [(folder.bare(), folder.cold(), folder.unchanged()) for _ in range(rounds)]
    print(f"TensorFlow's core/framework, {len(folder.names)} files; wall time, median (range)")
    print(f"  protoc with mypy-protobuf  {spread([run[0] for run in runs], ' s')}")
    for column, (kind, target) in enumerate(TARGETS.items(), 1):
        seconds = spread([run[column] for run in runs], " s")
        ratio = spread([run[column] / run[0] for run in runs], "x")
        print(f"  prototab, {kind:<16} {seconds}  {ratio}, target at most {target}x")


def scale(small: Folder, large: Folder, rounds: int) -> None:
    print(f"From {len(small.names)} to {len(large.names)} synthetic files")
    for kind in TARGETS:
        runs = [(getattr(small, kind)(), getattr(large, kind)()) for _ in range(rounds)]
        seconds = " to ".join(f"{statistics.median(one):.2f} s" for one in zip(*runs, strict=True))
        print(f"  prototab, {kind:<16} {seconds}  {spread([b / a for a, b in runs], 'x')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as scratch:
        compare(Folder(Path(scratch, "tensorflow"), framework_protos()), rounds)
        sizes = [Folder(Path(scratch, str(n)), synthetic_protos(n)) for n in (100, 1000)]
        scale(sizes[0], sizes[1], max(1, rounds // 3))


if __name__ == "__main__":
    main()
