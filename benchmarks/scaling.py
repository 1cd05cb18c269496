"""How `prototab generate` and `diff` grow, from 100 protos and 10 specs to ten times as many."""

import json
import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from generator import SCRIPTS, Folder
from timing import ratios, spread

_SPEC = "tool: tool{n}\ninput: p{n}.M0\ntables:\n  values:\n    columns:\n"
# A child's peak memory starts at its parent's size, so a small process launches it.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


def _protos(count: int) -> dict[str, bytes]:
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


class _Project:
    """A release of `count` protos and a tenth as many specs, and since then an edit to each."""

    def __init__(self, root: Path, count: int) -> None:
        self._root, self._edits = root, count + count // 10
        protos = _protos(count)
        Folder(root, protos)
        (root / "specs").mkdir()
        columns = "".join(f"      c{i}: msg.field_{i} / 2\n" for i in range(1, 10))
        specs = {root / f"specs/{n}.yaml": _SPEC.format(n=n) + columns for n in range(count // 10)}
        for path, text in specs.items():
            path.write_text(text)
        self._run("generate")
        self._run("release")
        for path, text in specs.items():
            path.write_text(text + "      added: msg.field_1\n")
        for name, data in protos.items():
            (root / "protos" / name).write_bytes(data.replace(b"= 10;", b"= 10; bool new = 11;", 1))

    def generate(self) -> tuple[float, float]:
        shutil.rmtree(self._root / "generated")
        return self._run("generate")[1]

    def diff(self) -> tuple[float, float]:
        report, cost = self._run("diff", "--format=json")
        if len(json.loads(report)["changes"]) != self._edits:
            sys.exit("diff: not one change for each edit")
        return cost

    def _run(self, *arguments: str) -> tuple[bytes, tuple[float, float]]:
        """The output; and the CPU seconds and peak MiB, with protoc's."""
        command = [SCRIPTS / "prototab", "-C", self._root, *arguments]
        variables = os.environ | {"PROTOTAB_CACHE_DIR": str(self._root / "cache")}
        launched = [sys.executable, "-c", _LAUNCHER, *command]
        output = subprocess.check_output(launched, env=variables)
        output, _, cost = output.rstrip().rpartition(b"\n")
        seconds, mebibytes = map(float, cost.split())
        return output, (seconds, mebibytes)


def measure(scratch: Path, rounds: int) -> None:
    print("From 100 protos and 10 specs to 1,000 and 100")
    projects = [_Project(scratch / f"{count}-protos", count) for count in (100, 1000)]
    for command in (_Project.generate, _Project.diff):
        runs = [[command(project) for project in projects] for _ in range(rounds)]
        for column, unit in enumerate(["CPU s", "MiB"]):
            small, large = ([run[size][column] for run in runs] for size in (0, 1))
            medians = f"{statistics.median(small):.1f} to {statistics.median(large):.1f} {unit}"
            print(f"  {command.__name__:<34} {medians:<28} {spread(ratios(large, small), 'x')}")
