"""Finding a backend and using it from the command line, with a stand-in for the native code."""

import gzip
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import profile_tables
from profile_tables.tools import framework_op_stats, input_pipeline_analyzer, kernel_stats
from profiler.inputs import parse
from support.manual import examples

pytestmark = pytest.mark.slow

PLUGIN = "tensorboard_plugin_profile.convert._pywrap_profiler_plugin"
XPROF = "xprof.convert._pywrap_profiler_plugin"
TENSORFLOW = "tensorflow.python.profiler.internal._pywrap_profiler"

# Like the real ones, it logs to the descriptor and writes beside its input.
BACKEND = """
import json, os, pathlib

def xspace_to_tools_data(paths, tool, options={}):
    os.write(2, b"serving tool\\n")
    files = [pathlib.Path(path) for path in paths]
    data = b"".join(file.read_bytes() for file in files)
    files[0].with_name("cache.SSTABLE").touch()
    if data == b"bad":
        return f"cannot parse {paths[0]}".encode(), False
    if tool == "tool_names":
        for module in data.decode().split() or ["NO_MODULE"]:
            files[0].with_name(module + ".hlo_proto.pb").touch()
        return b"overview_page,tensorflow_stats", True
    if tool in ("kernel_stats", "overview_page", "input_pipeline_analyzer", "framework_op_stats"):
        return data, True
    seen = sorted(file.name for file in files[0].parent.glob("*.pb"))
    return json.dumps({"backend": __name__, "files": seen, **options}).encode(), True
"""


class Machine:
    """A Python that sees only the backends that were put on it, and a folder of profiles."""

    def __init__(self, root):
        self.site, self.run = root / "site", root / "run"
        self.run.mkdir()
        for module in PLUGIN, XPROF, TENSORFLOW:
            self.install(f"{module.partition('.')[0]}.__init__", "")

    def install(self, module, code=BACKEND):
        path = self.site / f"{module.replace('.', '/')}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code)

    def python(self, *arguments):
        path = os.pathsep.join(map(str, [self.site, Path(profile_tables.__file__).parents[1]]))
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=self.run,
            env={**os.environ, "PYTHONPATH": path},
            capture_output=True,
            text=True,
        )

    def convert(self, files, *arguments):
        for name, data in files.items():
            (self.run / name).write_bytes(data)
        result = self.python("-m", "profile_tables", "convert", *files, *arguments)
        assert {path.name: path.read_bytes() for path in self.run.iterdir()} == files
        return result

    def call(self, expression):
        code = f"from profile_tables.raw_to_tool_data import *; print({expression})"
        return self.python("-c", code).stdout.strip()


@pytest.fixture
def bare(tmp_path):
    return Machine(tmp_path)


@pytest.fixture
def machine(bare):
    bare.install(XPROF)
    return bare


def kernels(name):
    return parse("kernel_stats", f'reports {{ name: "{name}" }}').SerializeToString()


def test_without_a_backend_the_error_says_what_to_install(bare):
    bare.install(PLUGIN, "import missing_library")
    result = bare.convert({"a.xplane.pb": b""}, "--tool", "overview_page")
    assert result.returncode == 1
    assert "overview_page: " in result.stderr and "`pip install xprof`" in result.stderr
    assert f"{PLUGIN} does not load: No module named 'missing_library'" in result.stderr
    assert result.stderr.count("does not load") == 1


def test_the_first_backend_that_loads_is_used(bare):
    for module in TENSORFLOW, XPROF, PLUGIN:
        bare.install(module)
        result = bare.convert({"a.xplane.pb": b""}, "--tool", "op_profile")
        assert json.loads(result.stdout)["backend"] == module


def test_several_xspaces_are_all_hosts(machine):
    files = {"a.b.xplane.pb": kernels("one"), "C.XPLANE.PB.gz": gzip.compress(kernels("two"))}
    result = machine.convert(files, "--tool", "kernel_stats", "--format", "json")
    assert (result.stdout, result.stderr) == (
        kernel_stats.to_json(kernels("one") + kernels("two")),
        "",
    )
    result = machine.convert(files, "--tool", "dcn_collective_stats")
    assert json.loads(result.stdout)["files"] == ["C.xplane.pb", "a.b.xplane.pb"]
    assert json.loads(result.stdout)["host_name"] == "ALL_HOSTS"


def test_options_take_the_type_of_their_default(machine):
    options = ["--option=graph_width=5", "--option=show_metadata=true", "--option=node_name=7"]
    result = machine.convert({"a.xplane.pb": b"only"}, "--tool", "graph_viewer", *options)
    expected = {"module_name": "only", "graph_width": 5, "show_metadata": 1, "node_name": "7"}
    assert json.loads(result.stdout).items() >= {**expected, "format": "html"}.items()


@pytest.mark.parametrize(
    ("data", "arguments", "message"),
    [
        (b"bad", "--tool kernel_stats", "the backend failed: cannot parse a.xplane.pb"),
        (b"version https://git-lfs.github.com/spec/v1", "--tool op_profile", "Git LFS pointer"),
        (b"", "--tool memory_viewer", "no HLO module"),
        (b"f g", "--tool memory_viewer", "give --option module_name= one of: f, g"),
        (b"f", "--tool memory_viewer --option module_name=g", "one of: f"),
        (b"f", "--tool graph_viewer --option width=1", "no option 'width'; it has: module_name"),
        (b"f", "--tool graph_viewer --option graph_width=wide", "must be a whole number"),
    ],
)
def test_faults(machine, data, arguments, message):
    result = machine.convert({"a.xplane.pb": data}, *arguments.split())
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr and len(result.stderr.splitlines()) == 1


def finished(*tables):
    """JSON as XProf gives it, from each table's column ids. Each has a row of those ids."""
    made = [
        {
            "cols": [{"id": id_, "type": "string"} for id_ in ids],
            "rows": [{"c": [{"v": id_} for id_ in ids]}],
        }
        for ids in tables
    ]
    return {"a.xplane.pb": json.dumps(made).encode()}


def column_ids(tool, table):
    return [column[0] for column in tool.DESCRIPTIONS[table]]


@pytest.mark.parametrize("first", [[], ["index", "0", "1"]], ids=["cpu", "tpu"])
def test_finished_tables_take_the_names_and_the_order_of_the_spec(machine, first):
    steps = [*column_ids(input_pipeline_analyzer, "steps")[:-1], "newer"]
    files = finished(first, steps, ["link"], ["unheard_of"])

    def convert(*options):
        return machine.convert(files, "--tool=input_pipeline_analyzer", *options)

    assert convert("--format=csv").stdout.splitlines() == [",".join(steps)] * 2
    for table in "recommendations", "3":
        assert convert("--format=csv", "--table", table).stdout.split() == ["link", "link"]
    names = ["max_infeed_cores"] * bool(first) + ["steps", "recommendations", "4"]
    assert convert("--table=none").stderr.endswith(f"it has: {', '.join(names)}\n")


def test_finished_tables_with_the_same_columns_are_named_in_turn(machine):
    files = finished(*[column_ids(framework_op_stats, "with_idle")] * 2)
    result = machine.convert(files, "--tool=framework_op_stats", "--table=none")
    assert result.stderr.endswith("it has: with_idle, without_idle\n")


def test_finished_columns_take_a_unit_only_where_it_is_sure(machine):
    labels = dict.fromkeys(column_ids(framework_op_stats, "with_idle"), "")
    labels |= {"total_time": "Total (\u03bcs)", "avg_time": "Mean (ms)"}
    table = {
        "cols": [{"id": id_, "label": label, "type": "number"} for id_, label in labels.items()],
        "rows": [{"c": [{"v": 21}] * len(labels)}],
    }
    options = ("--format=text", "--columns=total_time,avg_time,host_total_self_time_percent")
    files = {"a.xplane.pb": json.dumps(table).encode()}
    result = machine.convert(files, "--tool=framework_op_stats", *options)
    assert result.stdout.splitlines()[-1].split() == ["21", "\u00b5s", "21", "21"]


def test_no_conversion_is_empty_without_a_word(machine):
    for data in b'[{"cols": [], "rows": []}]', b'[{"cols": [{"id": "link"}], "rows": []}]':
        result = machine.convert(
            {"a.xplane.pb": data}, "--tool=input_pipeline_analyzer", "--format=csv"
        )
        assert "no tables" in result.stderr or "recommendations has no rows" in result.stderr


@pytest.mark.parametrize(
    ("module", "offered"),
    [
        (None, set()),
        (XPROF, {"op_profile", "hlo_stats"}),
        (TENSORFLOW, {"op_profile", "dcn_collective_stats"}),
        (PLUGIN, {"op_profile", "hlo_stats", "dcn_collective_stats"}),
    ],
)
def test_list_shows_only_what_can_run(bare, module, offered):
    if module:
        bare.install(module, "raise SystemExit('listing must not load a backend')")
    (bare.run / "a.xplane.pb").touch()
    words = set(re.findall(r"\w+", bare.python("-m", "profile_tables", "list", ".").stdout))
    assert words & {"xplane", "op_profile", "hlo_stats", "dcn_collective_stats"} == {
        "xplane",
        *offered,
    }
    assert ("op_profile" in bare.python("-m", "profile_tables", "list").stdout) == bool(module)


def test_tool_names(machine):
    (machine.run / "good.xplane.pb").write_bytes(b"")
    (machine.run / "bad.xplane.pb").write_bytes(b"bad")
    names = machine.call("[xspace_to_tool_names([f'{n}.xplane.pb']) for n in ('good', 'bad')]")
    assert names == "[['overview_page^', 'tensorflow_stats^'], []]"


def test_xspaces_in_memory_with_one_name_stay_apart_and_give_their_modules(machine):
    arguments = "[b'f', b''], ['x/a.xplane.pb', 'y/a.xplane.pb'], 'memory_viewer^', {'host': 'f'}"
    answer = machine.call(f"xspace_to_tools_data_from_byte_string({arguments})[0].decode()")
    assert json.loads(answer)["files"] == ["a-1.xplane.pb", "a.xplane.pb", "f.hlo_proto.pb"]
    assert not list(machine.run.iterdir())


def test_the_manuals_commands(machine):
    commands = "".join(examples("docs/profiler-dispatcher.md", "sh")).splitlines()
    assert commands
    for command in commands:
        for name in "a.xplane.pb", "b.xplane.pb":
            (machine.run / name).write_bytes(b"jit_f" if "jit_f" in command else b"")
        result = machine.python("-m", "profile_tables", *shlex.split(command)[1:])
        assert result.returncode == 0, result.stderr
