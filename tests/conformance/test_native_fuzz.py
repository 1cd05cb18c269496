"""The engine's module on mutated inputs, plans and schemas, under AddressSanitizer and UBSan."""

import json
import os
import random
import re
import subprocess
import sys

import pytest

from conformance.fuzzing.workloads import prepare
from conformance.native_engine import sanitized_engine
from support.projects import REPOSITORY

COUNT = int(os.environ.get("PROTOTAB_FUZZ_COUNT", 10_000))
SEED = int(os.environ.get("PROTOTAB_SEED", 0))


_ONCE_UNSAFE = """
import pytest, prototab_native as engine

for type_ in "message", "int32":
    with pytest.raises(engine.Declined):
        engine.schema(f"(message M (1 m optional {type_} (of {-(2**63)})))")
plan = engine.plan(f"(plan {engine.VERSION} 1)")
run = engine.start(plan, engine.schema("(message M)"), b"", 0, [0], [], -1, None)
assert engine.records(run, -(2**63)) == (0, [])
"""


def test_what_it_once_found():
    folder, variables = sanitized_engine()
    variables |= {"PYTHONPATH": str(folder)}
    subprocess.run([sys.executable, "-c", _ONCE_UNSAFE], env=os.environ | variables, check=True)


def test_no_argument_is_unsafe_and_no_input_gives_another_result(tmp_path):
    folder, variables = sanitized_engine()
    package = prepare(tmp_path / "project", random.Random(SEED))
    path = [folder, package, REPOSITORY / "tests", REPOSITORY / "generated"]
    variables |= {"PYTHONPATH": os.pathsep.join(map(str, path)), "PYTHONHASHSEED": "0"}
    result = subprocess.run(
        [sys.executable, "-m", "conformance.fuzzing", str(COUNT), str(SEED)],
        cwd=tmp_path,
        env=os.environ | variables | {"PROTOTAB_NATIVE": "1"},
        capture_output=True,
        text=True,
        errors="replace",
    )
    said = re.sub(r".*AddressSanitizer failed to allocate.*\n", "", result.stderr)
    if result.returncode:
        pytest.fail(said, pytrace=False)
    print(result.stdout, said)
    done = json.loads(result.stdout)
    # Each function of the module took some mutants. One that took none needs a workload.
    assert min(done["taken"].values()) > COUNT / 2000, done
