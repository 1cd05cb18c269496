"""Times `prototab diff` at two sizes, ten times apart. Run it with the development Python."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from generator import SCRIPTS, Folder, spread, synthetic_protos

SPEC = """\
tool: tool{n}
input: p{n}.M0
tables:
  values:
    columns:
"""


def changed_project(root: Path, count: int) -> Path:
    """A release of `count` protos and a tenth as many specs, and since then an edit to each."""
    protos = synthetic_protos(count)
    Folder(root, protos)
    (root / "specs").mkdir()
    specs = {
        root / f"specs/tool{n}.yaml": SPEC.format(n=n)
        + "".join(f"      c{i}: msg.field_{i} / 2\n" for i in range(1, 10))
        for n in range(count // 10)
    }
    for path, text in specs.items():
        path.write_text(text)
    variables = os.environ | {"PROTOTAB_CACHE_DIR": str(root / "cache")}
    for command in ("generate", "release"):
        arguments = [SCRIPTS / "prototab", "-C", root, command]
        subprocess.run(arguments, env=variables, check=True, capture_output=True)
    for path, text in specs.items():
        path.write_text(text + "      added: msg.field_1\n")
    for name, data in protos.items():
        (root / "protos" / name).write_bytes(data.replace(b"= 10;", b"= 10; bool added = 11;", 1))
    return root


def measure(root: Path, count: int) -> tuple[float, float]:
    """CPU seconds and peak megabytes of one run, with protoc's."""
    command = [SCRIPTS / "prototab", "-C", root, "diff", "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        report = json.load(process.stdout)
        _, _, usage = os.wait4(process.pid, 0)
    if len(report["changes"]) != count + count // 10:
        sys.exit(f"found {len(report['changes'])} changes, and not one for each file")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as scratch:
        sizes = {count: changed_project(Path(scratch, str(count)), count) for count in (100, 1000)}
        runs = [[measure(root, count) for count, root in sizes.items()] for _ in range(rounds)]
    print("prototab diff, from 100 protos and 10 specs to 1,000 and 100; median (range)")
    for column, (what, unit) in enumerate([("CPU time", "s"), ("peak memory", "MB")]):
        small, large = (statistics.median(run[size][column] for run in runs) for size in (0, 1))
        growth = spread([run[1][column] / run[0][column] for run in runs], "x")
        print(f"  {what:<12} {small:.1f} to {large:.1f} {unit}  {growth}")


if __name__ == "__main__":
    main()
