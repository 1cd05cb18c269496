"""The two projects of the 2.15.0 to 2.15.2 golden test are true to those releases."""

import json

import pytest

from conformance import plugin
from conformance.environments import wheel
from profiler.inputs import INPUTS, SAMPLES, read_sample
from support.versions import diff, plugin_project, summary

TOOLS = {
    "dcn_collective_stats": "*dcn_collective_stats.pb",
    "framework_op_stats": "*tensorflow_stats.pb",
    "input_pipeline_analyzer": "*input_pipeline.pb",
    "overview_page": "*overview_page.pb",
}
CONVERT = """
import sys, plugin_tables
for path in sys.argv[2:]:
    print(plugin_tables.tool(sys.argv[1]).to_json(open(path, "rb").read()))
"""


@pytest.fixture(scope="module", params=["2.15.0", "2.15.2"])
def side(request, tmp_path_factory):
    return request.param, plugin_project(tmp_path_factory.mktemp("side"), request.param).generate()


def compare(side, tool, paths):
    version, made = side
    name = "tensorflow_stats" if (version, tool) == ("2.15.0", "framework_op_stats") else tool
    done = made.python("-c", CONVERT, name, *paths, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    for path, ours in zip(paths, done.stdout.split("\n")[:-1], strict=True):
        theirs = plugin.convert(version, tool, INPUTS[tool].FromString(path.read_bytes()))
        assert json.loads(ours) == json.loads(theirs), path


def test_the_protos_are_those_of_the_wheel(side):
    version, made = side
    changes = diff(wheel("tensorboard-plugin-profile", version), made.root)["changes"]
    # Tools that did not change are left out.
    rules = {line.split()[0] for line in summary({"changes": changes})}
    assert rules == {"file-removed", "message-removed", "module-renamed"}
    assert [c["subject"].rpartition("/")[2] for c in changes if c["rule"] == "file-removed"] == [
        "kernel_stats.proto",
        "tf_data_stats.proto",
        "trace_events.proto",
    ]


@pytest.mark.parametrize("tool", TOOLS)
def test_samples(side, tool, tmp_path):
    (sample,) = (path for path in SAMPLES if path.stem == tool)
    (tmp_path / "input").write_bytes(read_sample(sample)[1].SerializeToString())
    compare(side, tool, [tmp_path / "input"])


@pytest.mark.parametrize("tool", list(TOOLS)[1:])
def test_real_profiles(side, tool, shared_data):
    # The plugin's answer for a TPU's steps is one of its faults.
    found = sorted((shared_data / "profiles").rglob(TOOLS[tool]))
    paths = [path for path in found if not path.parent.name.startswith("tpu")]
    assert paths
    compare(side, tool, paths)
