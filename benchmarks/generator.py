"""Times `prototab generate` against bare protoc with mypy-protobuf."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from timing import spread

from conformance.real_trees import tensorflow

SCRIPTS = Path(sys.executable).parent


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
    wanted = ("tensorflow/core/framework/", "tsl/protobuf/histogram.proto")
    return {name: data for name, data in tensorflow().items() if name.startswith(wanted)}


def measure(scratch: Path, rounds: int) -> None:
    folder = Folder(scratch / "tensorflow", framework_protos())
    folder.check_agreement()
    runs = [(folder.bare(), folder.cold(), folder.unchanged()) for _ in range(rounds)]
    print(f"TensorFlow's core/framework, {len(folder.names)} files; wall time, median (range)")
    print(f"  protoc with mypy-protobuf  {spread([run[0] for run in runs], ' s')}")
    for column, kind in enumerate(("cold", "unchanged"), 1):
        seconds = spread([run[column] for run in runs], " s")
        ratio = spread([run[column] / run[0] for run in runs], "x")
        print(f"  prototab, {kind:<16} {seconds}  {ratio}")
