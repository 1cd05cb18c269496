"""`diff` and `recover` on published wheels."""

import json
import subprocess
import zipfile

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from conformance.environments import PLUGIN_2_15, PLUGIN_2_19, TENSORFLOW, find_python, wheel
from prototab.schemas.declarations import fields
from support.trees import write_files
from support.versions import compiled, diff, recover, summary

PLUGIN = "tensorboard-plugin-profile"
STEP_STATS = "tensorboard/compat/proto/step_stats_pb2.py"

# What the modules themselves say, once imported.
DUMP = """
import importlib, json, sys
files = [importlib.import_module(name).DESCRIPTOR for name in sys.argv[1:]]
print(json.dumps([file.serialized_pb.hex() for file in files]))
"""


def imported_descriptors(environment, members):
    modules = [name.removesuffix(".py").replace("/", ".") for name in members]
    dumped = json.loads(environment.run("-c", DUMP, *modules).splitlines()[-1])
    files = [FileDescriptorProto.FromString(bytes.fromhex(data)) for data in dumped]
    return {file.name: file for file in files}


def modules_of(path):
    with zipfile.ZipFile(path) as archive:
        return [name for name in archive.namelist() if name.endswith("_pb2.py")]


def assert_compiles_to(folder, expected):
    found = compiled(folder)
    for name, original in expected.items():
        for (_, field), (_, stock) in zip(fields(found[name]), fields(original), strict=True):
            if not stock.HasField("json_name"):  # `protoc -o` adds the default ones
                field.ClearField("json_name")
        assert found[name] == original


def test_twelve_fields_in_a_patch_release():
    report = diff(wheel(PLUGIN, "2.15.0"), wheel(PLUGIN, "2.15.2"))
    prefix = "field-added tensorflow.profiler.OverviewPageAnalysis."
    assert [line.startswith(prefix) for line in summary(report)] == [True] * 12
    assert report["bump"] == "minor"


def test_a_removed_field():
    report = diff(wheel(PLUGIN, "2.8.0"), wheel(PLUGIN, "2.11.2"))
    breaking = [change for change in report["changes"] if change["breaks"]]
    assert summary({"changes": breaking}) == [
        "field-removed tensorflow.profiler.OverviewPageRunEnvironment.per_core_batch_size json python"
    ]
    assert report["bump"] == "major"


@pytest.mark.parametrize(
    ("environment", "name", "version"),
    [
        (PLUGIN_2_15, PLUGIN, "2.15.2"),
        (PLUGIN_2_19, PLUGIN, "2.19.0"),
        (TENSORFLOW, "tensorflow-cpu", "2.15.1"),
    ],
    ids=["plugin-2.15", "plugin-2.19", "tensorflow"],
)
def test_a_whole_wheel_is_recovered(tmp_path, environment, name, version):
    path = wheel(name, version)
    expected = imported_descriptors(environment, modules_of(path))
    folder = tmp_path / "protos"
    recover(path, folder)
    assert len(list(folder.rglob("*.proto"))) == len(expected)
    assert_compiles_to(folder, expected)


def test_the_oldest_generated_code_is_recovered(tmp_path):
    path = wheel(PLUGIN, "2.8.0")
    folder = tmp_path / "protos"
    recover(path, folder)
    assert len(compiled(folder)) == len(modules_of(path))
    assert diff(path, folder) == {"bump": "none", "changes": []}


@pytest.mark.parametrize("python", ["3.10", "3.13"])
def test_one_module_as_bytecode(tmp_path, python):
    path = wheel("tensorboard", "2.15.2")
    with zipfile.ZipFile(path) as archive:
        source = write_files(tmp_path, {"source.py": archive.read(STEP_STATS)}) / "source.py"
    script = "import py_compile, sys; py_compile.compile(*sys.argv[1:], doraise=True)"
    subprocess.run([find_python(python), "-c", script, source, tmp_path / "m.pyc"], check=True)
    folder = tmp_path / "protos"
    recover(path, folder)
    (folder / STEP_STATS.replace("_pb2.py", ".proto")).unlink()
    recover(tmp_path / "m.pyc", folder)
    assert_compiles_to(folder, imported_descriptors(TENSORFLOW, [STEP_STATS]))


def test_one_module_of_tensorflow_and_a_renamed_field(tmp_path):
    path, member = wheel("tensorflow-cpu", "2.15.1"), "tensorflow/core/framework/log_memory_pb2.py"
    with zipfile.ZipFile(path) as archive:
        write_files(tmp_path, {"log_memory_pb2.py": archive.read(member)})
    folder = tmp_path / "protos"
    recover(path, folder)
    (folder / member.replace("_pb2.py", ".proto")).unlink()
    recover(tmp_path / "log_memory_pb2.py", folder)
    assert_compiles_to(folder, imported_descriptors(TENSORFLOW, [member]))

    costs = folder / "tensorflow/core/grappler/costs/op_performance_data.proto"
    costs.write_text(costs.read_text().replace(" temp_memory =", " host_temp_memory ="))
    assert summary(diff(folder, path)) == [
        "field-renamed tensorflow.OpPerformance.OpMemory.host_temp_memory json python"
    ]
