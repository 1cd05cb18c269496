"""Wall time of `prototab convert`, with an empty cache and again, on real files and a large schema."""

import itertools
import os
import subprocess
import sys
import time
from pathlib import Path

from timing import spread

from conformance.schema_packages import FIELD_FILES, installed_schemas

_RUNS = "first", "again"
_MESSAGES = 300
_NUMBERS = itertools.count()


def measure(scratch: Path, rounds: int) -> None:
    print("Wall seconds of `prototab convert` to text, from the schema alone")
    commands = {f"{_MESSAGES} messages and tables": _large_schema(scratch)}
    if data := os.environ.get("PROTOTAB_CONFORMANCE_DATA"):
        folder = Path(data, "fields").absolute()
        commands |= {name: [folder / name, *entry[0]] for name, entry in FIELD_FILES.items()}
    else:
        print("  (set PROTOTAB_CONFORMANCE_DATA for the real files)")
    # prototab gets to keep its bytecode, as it would after `pip install`.
    variables = os.environ | {
        "PYTHONPATH": str(installed_schemas()),
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(scratch / "bytecode"),
    }
    for name, arguments in commands.items():
        runs = [_first_and_again(scratch, arguments, variables) for _ in range(rounds + 1)][1:]
        for run, seconds in zip(_RUNS, zip(*runs, strict=True), strict=True):
            print(f"  {name + ', ' + run:<36} {spread(seconds, ' s')}")


def _first_and_again(scratch: Path, arguments: list, variables: dict[str, str]) -> list[float]:
    cache = {"PROTOTAB_CACHE_DIR": str(scratch / f"cache{next(_NUMBERS)}")}
    command = [sys.executable, "-m", "prototab", "convert", *arguments, "--format=text"]
    seconds = []
    for _ in _RUNS:
        start = time.perf_counter()
        subprocess.run(command, cwd=scratch, env=variables | cache, capture_output=True, check=True)
        seconds.append(time.perf_counter() - start)
    return seconds


def _large_schema(scratch: Path) -> list:
    """Each message has ten fields, and a list in the first."""
    numbers = range(1, _MESSAGES)
    fields = " ".join(f"{('int64', 'string')[n % 2]} field{n} = {n};" for n in range(1, 11))
    lines = ['syntax = "proto3";', *(f"message Part{n} {{ {fields} }}" for n in numbers)]
    lines += ["message Whole {", *(f"repeated Part{n} parts{n} = {n};" for n in numbers), "}"]
    (scratch / "large.proto").write_text("\n".join(lines))
    (scratch / "large.pb").write_bytes(b"\x0a\x05\x0a\x01a\x10\x07" * 100)
    return ["large.pb", "--schema=large.proto"]
