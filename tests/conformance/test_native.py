"""The native engine on real files, and from one wheel on every supported Python and protobuf."""

import fnmatch
import importlib
import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings

import profile_tables
from conformance.environments import LOWEST_FOR_PACKAGES
from conformance.native_engine import engine_folder
from conformance.schema_packages import FIELD_FILES, installed_schemas
from conformance.test_runtimes import RUNTIMES, each_implementation
from support import port
from support.messages import messages
from support.native import WAYS, compare
from support.projects import REPOSITORY, Project
from support.random_specs import inputs
from support.random_specs.tools import as_text, random_tool

SCRIPT = Path(__file__).parent / "scripts" / "compare_native.py"
GENERATED = REPOSITORY / "generated"
_OTLP = "opentelemetry/proto/{0}/v1/{0}.proto"
SCHEMAS = {
    "TracesData": _OTLP.format("trace"),
    "LogsData": _OTLP.format("logs"),
    "MetricsData": _OTLP.format("metrics"),
    "transit_realtime.FeedMessage": "nyct-subway.proto",
    "onnx.ModelProto": "onnx/onnx-ml.proto",
}


def compared(tool, files, path, ways=WAYS, mutants=0, python=sys.executable, **variables):
    folders = map(str, [engine_folder(), REPOSITORY / "tests", *path])
    done = subprocess.run(
        [python, SCRIPT, tool, ",".join(ways), str(mutants), *files],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(folders), **variables},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-4000:]
    return json.loads(done.stdout)


def test_there_is_one_wheel_for_every_python():
    (wheel,) = engine_folder().glob("*.whl")
    assert fnmatch.fnmatch(wheel.name, "prototab_native-*-cp310-abi3-*.whl")


def test_clangs_build_passes_the_quick_tests():
    variables = os.environ | {"PYTHONPATH": str(engine_folder()), "PROTOTAB_NATIVE": "1"}
    tests = "tests/runtime/engine", "tests/api/test_encode.py"
    command = sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-m", "not slow"
    subprocess.run([*command, *tests], cwd=REPOSITORY, env=variables, check=True)


@pytest.mark.parametrize(
    "name",
    [
        n
        for n in profile_tables.TOOLS
        if importlib.import_module(f"profile_tables._plans.{n}").PLANS.tables
    ],
)
def test_real_profiles(shared_data, name):
    patterns = profile_tables.TOOLS._entries[name].files
    files = [path for glob in patterns for path in sorted(shared_data.glob(f"profiles/*/{glob}"))]
    if not files:
        pytest.skip("there is no real file for this tool")
    found = compared(f"profile_tables.tools.{name}", files, [GENERATED], ["json", "csv", "arrow"])
    assert found["starts"] >= len(files) and not found["declines"]
    smallest = min(files, key=lambda path: path.stat().st_size or 2**31)
    compared(f"profile_tables.tools.{name}", [smallest], [GENERATED], ["rows"], mutants=12)


@pytest.mark.parametrize("message", SCHEMAS)
def test_every_table_that_spec_writes(shared_data, project, message):
    site = installed_schemas()
    config = f'imports = ["{SCHEMAS[message]}"]\ninclude = ["{site}"]\npool = "private"'
    ids = ["trace_id", "span_id", *["parent_span_id"] * (message == "TracesData")]
    made = project({}, "demo", f"{config}\nhex_fields = {ids if 'Data' in message else []}")
    assert made.run("spec", message).status == 0
    assert "native     no" not in made.run("explain").out
    files = [shared_data / "fields" / name for name, of in FIELD_FILES.items() if of[2] == message]
    files = files or sorted(site.glob("onnx/backend/test/data/light/*.onnx"))[:2]
    (spec,) = made.generate().root.glob("specs/*.yaml")
    found = compared(f"demo.tools.{spec.stem}", files, [made.output, site], ["jsonl", "arrow"], 2)
    assert found["starts"] > 2 * len(files) and not found["declines"]


@pytest.mark.parametrize("unset", ["default", "null"])
def test_random_specs_of_the_whole_language(project, monkeypatch, unset):
    """Here tables with a plan stand beside others, and share their values."""
    monkeypatch.syspath_prepend(engine_folder())
    chance = random.Random(f"{os.environ.get('PROTOTAB_SEED', 0)} native {unset}")
    spec = as_text(random_tool(chance, "probe", unset).spec)
    made = project(inputs.files() | {"specs/probe.yaml": spec}, config=inputs.CONFIG).generate()
    tool, planned = made.load("tools.probe"), made.load("_plans.probe").PLANS.tables
    checker = made.load("_runtime.runtime.engine.checker").Checker
    accepted = 0
    for world in inputs.worlds(made, chance, 24):
        data = world.SerializeToString()
        # Some have something that makes the engine decline them whole.
        if (
            checker(importlib.import_module("prototab_native"), world.DESCRIPTOR).inspect([data])
            is not None
        ):
            accepted += 1
            assert compare(tool, data, ["csv", "rows"], planned).starts
    compare(tool, data, ())
    print(len(planned), "tables,", accepted, "inputs")
    assert accepted > 2 and len(planned) > 10


@pytest.fixture(scope="module")
def ports(tmp_path_factory):
    made = Project(tmp_path_factory.mktemp("port"), port.written_specs()).generate()
    files = []

    @settings(max_examples=6)
    @given(messages(made.load("protos.port_pb2").Port))
    def write(message):
        files.append(made.root / f"{len(files)}.pb")
        files[-1].write_bytes(message.SerializeToString())

    write()
    return made, files


@each_implementation
@pytest.mark.parametrize(
    "environment, ways",
    [(LOWEST_FOR_PACKAGES, WAYS), (RUNTIMES[-1], ["json", "csv", "rows"])],
    ids=["oldest", "newest"],
)
def test_other_runtimes(ports, environment, ways, implementation):
    made, files = ports
    found = compared(
        *(f"{made.package}.tools.port2", files, [made.output], ways, 4, environment.python),
        PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION=implementation,
    )
    causes = {cause for _, cause in found["declines"]}
    assert found["starts"] and causes <= {"a time is out of range"}
