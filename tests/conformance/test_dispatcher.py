"""The dispatcher stands in for the plugin's, on each kind of real backend."""

import json
import re
import shutil
from pathlib import Path

import pytest

from conformance.environments import PLUGIN_2_19, TENSORFLOW, XPROF
from conformance.plugin_corrections import expected_json
from profile_tables import raw_to_tool_data
from profiler.inputs import INPUTS
from support.manual import examples
from support.outputs import read_csv
from support.projects import REPOSITORY

SCRIPTS = Path(__file__).parent / "scripts"
GENERATED = [REPOSITORY / "generated"]

RUNS = {
    "cpu": {"host.xplane.pb": "keras_cpu"},
    "hosts": {"a.example.xplane.pb": "keras_cpu", "b.example.xplane.pb": "amd_gpu_jax"},
    "tpu": {"host.xplane.pb": "tpu_inference"},
    "refused": {"host.xplane.pb": "keras_cpu"},
    "protos": {
        "host.input_pipeline.pb": "cpu_2020",
        "host.kernel_stats.pb": "amd_gpu_jax",
        "host.overview_page.pb": "cpu_2020",
        "host.tensorflow_stats.pb": "cpu_2020",
        "host.trace": "keras_cpu",
    },
}
UNLISTED = ["framework_op_stats^", "kernel_stats^", "dcn_collective_stats^", "trace_viewer^"]
EXPORTS = ["framework_op_stats^", "tensorflow_stats^", "kernel_stats^", "overview_page^"]
QUERIES = {
    **{
        f"csv {tag}": {"run": "hosts", "host": "ALL_HOSTS", "tag": tag, "tqx": "out:csv;"}
        for tag in EXPORTS
    },
    "csv file": {"run": "protos", "host": "host", "tag": "framework_op_stats", "tqx": "out:csv;"},
    "failure": {"run": "refused", "host": "host", "tag": "overview_page^"},
    "window": {"run": "cpu", "host": "host", "tag": "trace_viewer@^", "end_time_ms": "5"},
}


def copy_run(shared_data, run, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, profile in RUNS[run].items():
        ending = name.split(".", 2 if "example" in name else 1)[-1]
        shutil.copyfile(shared_data / "profiles" / profile / f"host.{ending}", folder / name)
    return sorted(folder.iterdir())


def parsed(answer):
    """The answer with its JSON parsed, where NaN is null as in ours."""
    if answer["type"] != "application/json" or not answer["body"]:
        return answer
    body = json.loads(
        answer["body"],
        parse_constant=lambda _: None,
        object_hook=lambda cell: None if cell == {"v": None} else cell,
    )
    return {**answer, "body": body}


@pytest.fixture(scope="module")
def served(shared_data, tmp_path_factory):
    logdir = tmp_path_factory.mktemp("logs")
    for run in RUNS:
        copy_run(shared_data, run, logdir / "plugins" / "profile" / run)
    tags = {"cpu": UNLISTED, "hosts": UNLISTED}
    # This backend can draw only the TPU profile's HLO, whose tables differ on purpose.
    only = {"tpu": ["graph_viewer^", "memory_viewer^"], "refused": []}
    (switch,) = examples("docs/profiler-dispatcher.md", "python")
    further = json.dumps({"tags": tags, "only": only, "queries": QUERIES, "switch": switch})
    return json.loads(TENSORFLOW.run(SCRIPTS / "plugin_routes.py", logdir, further, path=GENERATED))


def test_the_plugin_serves_the_same_data(served, shared_data):
    theirs, ours = dict(served["theirs"]["answers"]), served["ours"]["answers"]
    assert ours.keys() == theirs.keys()
    # This run's one step has no name, which the plugin leaves blank.
    for tool, file in ("overview_page",) * 2, ("input_pipeline_analyzer", "input_pipeline"):
        data = (shared_data / "profiles" / "cpu_2020" / f"host.{file}.pb").read_bytes()
        name, corrected = f"protos {tool}@ host", expected_json(tool, INPUTS[tool].FromString(data))
        theirs[name] = {**theirs[name], "body": json.dumps(corrected)}
    compared = set()
    for name in theirs.keys() - {"failure", *(name for name in QUERIES if "csv" in name)}:
        # The plugin lists this name, and then has no data for it.
        expected = theirs[name.replace("tensorflow_stats^", "framework_op_stats^", 1)]
        if expected["status"] == 200:
            assert parsed(ours[name]) == parsed(expected), name
            compared.update(name.split()[1:2])
        else:
            assert ours[name]["status"] == 500 and "the backend failed" in ours[name]["body"], name
    assert compared >= {
        *("overview_page^", "input_pipeline_analyzer^", "tf_data_bottleneck_analysis^"),
        *("tensorflow_stats^", "memory_profile^", "pod_viewer^", "op_profile^", "trace_viewer@^"),
        *("graph_viewer^", "memory_viewer^", *UNLISTED),
        *("overview_page@", "input_pipeline_analyzer@", "framework_op_stats", "kernel_stats"),
        "trace_viewer",
    }


def test_the_pages_export_gives_csv(served):
    theirs, ours = served["theirs"]["answers"], served["ours"]["answers"]
    for tag in EXPORTS:
        answer = ours[f"csv {tag}"]
        json_answer = parsed(ours[f"hosts {tag.replace('tensorflow', 'framework_op')} ALL_HOSTS"])
        assert (answer["status"], answer["type"]) == (200, "text/csv")
        header, *rows = read_csv(answer["body"])
        assert header == [column["label"] for column in json_answer["body"][0]["cols"]]
        assert len(rows) == len(json_answer["body"][0]["rows"]) > 0
    # Here the plugin itself sets the content type.
    texts = [[row[1:4] for row in read_csv(side["csv file"]["body"])] for side in (ours, theirs)]
    assert texts[0] == texts[1]


def test_a_backends_message_reaches_the_response(served):
    assert served["theirs"]["answers"]["failure"]["body"] == "No Data"
    answer = served["ours"]["answers"]["failure"]
    assert answer["status"] == 500
    assert answer["body"] == "overview_page: the backend failed: the backend's own words"


def test_the_specs_offer_the_plugins_hosts(served):
    for name, hosts in served["theirs"]["hosts"].items():
        run, tag = name.split()
        if run == "hosts" and tag not in ("graph_viewer^", "memory_viewer^", "tensorflow_stats^"):
            assert raw_to_tool_data.tool_hosts(tag, ["a.example", "b.example"]) == hosts, tag


TABLE_TOOLS = [
    *("overview_page", "input_pipeline_analyzer", "framework_op_stats", "kernel_stats"),
    *("hlo_stats", "roofline_model", "inference_profile"),
]
OTHER_TOOLS = [
    *("trace_viewer", "trace_viewer@", "memory_profile", "pod_viewer", "op_profile"),
    *("memory_viewer", "graph_viewer"),
]


@pytest.mark.parametrize(
    ("environment", "package", "table_tools"),
    [
        (
            PLUGIN_2_19,
            "tensorboard_plugin_profile",
            [*TABLE_TOOLS, "tf_data_bottleneck_analysis", "dcn_collective_stats"],
        ),
        (XPROF, "xprof", TABLE_TOOLS),
    ],
    ids=["plugin-2.19", "xprof"],
)
def test_later_backends(environment, package, table_tools, shared_data, tmp_path):
    report = {}
    # The 2.19.0 backend cannot draw the newer profile's HLO, and TPU tables differ on purpose.
    for profile, tools in ("amd_gpu_jax", table_tools), ("tpu_inference", OTHER_TOOLS):
        (tmp_path / profile).mkdir()
        path = tmp_path / profile / "host.xplane.pb"
        shutil.copyfile(shared_data / "profiles" / profile / path.name, path)
        arguments = (SCRIPTS / "both_dispatchers.py", package, path, *tools)
        report |= json.loads(environment.run(*arguments, path=GENERATED))
    theirs, ours = report["names"]
    assert ours == [name.removesuffix("^") + "^" for name in theirs]
    assert "framework_op_stats^" in ours
    for tool in [*table_tools, *OTHER_TOOLS]:
        answers = report[tool]
        if tool == "graph_viewer" and environment is XPROF:  # It gives each format its own type.
            answers["theirs"]["type"] = "text/html"
        if environment is PLUGIN_2_19 and tool in table_tools:
            # Where the two releases differ, or have a fault, this says which holds.
            message = INPUTS[tool].FromString(bytes.fromhex(answers["raw"]))
            answers["theirs"]["body"] = json.dumps(expected_json(tool, message))
        assert parsed(answers["ours"]) == parsed(answers["theirs"]), tool
        assert answers["from_bytes"].get("body"), (tool, answers["from_bytes"])
        assert answers["csv"]["type"] == (
            "text/csv" if tool in table_tools else answers["ours"]["type"]
        )
    assert "No such file" in report["failure"]["error"]


@pytest.mark.parametrize("environment", [TENSORFLOW, PLUGIN_2_19, XPROF], ids=lambda e: e.name)
def test_the_command_combines_hosts_and_leaves_their_folder_alone(
    environment, shared_data, tmp_path
):
    paths = copy_run(shared_data, "hosts", tmp_path)
    before = [path.read_bytes() for path in paths]

    command = ("-m", "profile_tables", "convert", *paths, "--tool", "overview_page")
    page = json.loads(environment.run(*command, path=GENERATED))
    properties = {name: value for table in page for name, value in table.get("p", {}).items()}
    assert str(properties["host_count"]) == "2"
    assert sorted(tmp_path.iterdir()) == paths
    assert [path.read_bytes() for path in paths] == before


@pytest.mark.parametrize(("profile", "steps"), [("keras_cpu", 9), ("tpu_inference", 0)])
def test_xprofs_tables_have_their_names(shared_data, profile, steps):
    path = shared_data / "profiles" / profile / "host.xplane.pb"
    command = ("-m", "profile_tables", "convert", path, "--tool=input_pipeline_analyzer")
    header, *rows = read_csv(XPROF.run(*command, "--format=csv", path=GENERATED))
    assert len(header) > 10 and len(rows) == steps
    text = XPROF.run(*command, "--format=text", path=GENERATED)
    names = set(re.findall(r"(?m)^(\w+): \d+ rows?$", text))
    assert names >= {
        "steps" if steps else "tpu_steps",
        "input_ops",
        "recommendations",
        "diagnostics",
    }
