"""The engine on mutated inputs, plans and schemas, under AddressSanitizer and UBSan."""

import os
import random
import subprocess

from hypothesis import given, settings

from conformance.native_engine import fuzzer
from support import port
from support.messages import messages
from support.projects import Project

COUNT = int(os.environ.get("PROTOTAB_FUZZ_COUNT", 10_000))
SEED = int(os.environ.get("PROTOTAB_SEED", 0))


def seeds(root):
    """Each is a schema, a plan and an input."""
    chance = random.Random(SEED)
    tables = {f"t{number}": port.random_table(chance) for number in range(150)}
    files = port.written_specs() | port.spec("probe", tables | port.USED_TABLES)
    project = Project(root, files).generate()
    pb, ports = project.load("protos.port_pb2"), []

    @settings(max_examples=60)
    @given(messages(pb.Port))
    def keep(message):
        del message.ships[3:]
        if message.ships:
            ports.append(message)

    keep()
    schema_text = project.load("_runtime.runtime.engine.schema").schema_text
    for name, copies in ("port1", 5), ("port2", 10), ("log", 10), ("probe", 1):
        for plan in [*project.load(f"_plans.{name}").PLANS.tables.values()] * copies:
            message = chance.choice(ports).ships[0] if name == "log" else chance.choice(ports)
            schema = schema_text(message.DESCRIPTOR)
            yield schema.encode(), plan.text.encode(), message.SerializeToString()


def test_no_input_or_plan_is_unsafe(tmp_path):
    parts = [part for seed in seeds(tmp_path / "project") for part in seed]
    (tmp_path / "seeds").write_bytes(b"".join(b"%d\n%s" % (len(part), part) for part in parts))
    command = [fuzzer(), tmp_path / "seeds", str(COUNT), str(SEED)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stderr
    print(result.stdout)
    counts = {name: int(count) for name, count in map(str.split, result.stdout.splitlines())}
    # Enough mutants got past the first checks for the rest to be tried.
    assert min(counts["checked"], counts["planned"], counts["rows"]) > COUNT / 8, counts
