"""The known formats against their published schemas, and their own writers and readers."""

import json
import os
import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import pyarrow
import pytest

import prototab
from conformance.environments import Environment, wheel
from support import projects

HERE, FORMATS = Path(__file__).parent, projects.REPOSITORY / "formats"
TENSORBOARD = Environment("tensorboard", ("tensorboard==2.21.0",))
OPENTELEMETRY = Environment(
    "opentelemetry",
    ("opentelemetry-sdk==1.45.2", "opentelemetry-exporter-otlp-proto-common==1.45.2"),
)
WHEELS = {
    "otlp": ("opentelemetry-proto", "1.46.2"),
    "prometheus": ("prometheus-remote-writer", "1.1.3"),
    "tensorboard": ("tensorboard", "2.21.0"),
}
PPROF = Path("/usr/share/gocode/src/github.com/google/pprof/proto")


@pytest.fixture(autouse=True)
def _outside_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows_of(table):
    """With times as nanoseconds."""
    arrow = table.to_arrow()
    for at, field in enumerate(arrow.schema):
        if pyarrow.types.is_timestamp(field.type):
            exact = arrow[at].cast(pyarrow.timestamp("ns", "UTC")).cast(pyarrow.int64())
            arrow = arrow.set_column(at, field.name, exact)
    return arrow.to_pylist()


@pytest.mark.parametrize("name", sorted(path.name for path in FORMATS.iterdir()))
def test_our_protos_agree_with_the_published(name, request, tmp_path):
    if name == "tf_example":
        theirs = request.getfixturevalue("by_tensorflow")[0] / "example.binpb"
    elif not (theirs := wheel(*WHEELS[name]) if name in WHEELS else PPROF).exists():
        pytest.skip("Debian's golang-github-google-pprof-dev is not installed")
    ours = shutil.copytree(FORMATS / name / "protos", tmp_path / "protos")
    diff = "diff", "--shared", "--fail-on=wire,json", theirs, ours
    assert (result := projects.prototab(*diff)).status == 0, result.out + result.err
    # Each file is really compared.
    for path in ours.rglob("*.proto"):
        text = path.read_text()
        path.write_text(re.sub(r"(?m)^(  \w+ .* = )\d+;", r"\g<1>900;", text, count=1))
        assert "wire" in projects.prototab(*diff).out, path
        path.write_text(text)


def test_examples_are_as_tensorflow_parses_them(by_tensorflow):
    folder, expected = by_tensorflow
    shards = rows_of(prototab.read(folder / "shards")["examples"])
    assert len({row.pop("source") for row in shards}) == 3
    assert shards == expected["examples"]
    assert rows_of(prototab.read(folder / "sequences")["examples"]) == expected["sequences"]


def test_tensors_of_each_float_type(by_tensorflow):
    folder, expected = by_tensorflow
    found = defaultdict(lambda: defaultdict(list))
    for row in rows_of(prototab.read(folder / "runs")["scalars"]):
        found[Path(row["source"]).name][row["tag"]].append(row["value"])
    assert list(found) == ["eager", "graph"]
    for run in found.values():
        assert repr({tag: run[tag] for tag in expected["floats"]}) == repr(expected["floats"])


@pytest.mark.parametrize("run", ["eager", "graph", "tf2", "torch_style"])
def test_runs_are_as_tensorboard_reads_them(run, request):
    if run in ("eager", "graph"):
        folder = request.getfixturevalue("by_tensorflow")[0] / "runs" / run
    else:
        folder = request.getfixturevalue("shared_data") / "fields/tensorboard" / run
    expected = json.loads(TENSORBOARD.run(HERE / "read_tensorboard.py", folder))
    assert expected["scalars"]
    tables = prototab.read(folder)
    columns = {
        "scalars": ["step", "wall_time", "value"],
        "texts": ["step", "text"],
        "histograms": ["step", "count", "min", "max", "limits", "counts"],
    }
    for rows in expected["scalars"].values():
        for row in rows:
            row[1:] = pytest.approx(row[1] * 1e9, abs=1000), pytest.approx(row[2], 0, 0, True)
    for name, ids in columns.items():
        found = defaultdict(list)
        for row in rows_of(tables[name]):
            if not row["tag"].startswith(("bfloat", "float8")):
                found[row["tag"]].append([row[id_] for id_ in ids])
        assert found == expected[name]


def test_signals_are_as_the_sdk_holds_them(tmp_path):
    signals = json.loads(OPENTELEMETRY.run(HERE / "write_opentelemetry.py", cwd=tmp_path))
    for name, expected in signals.items():
        pairs = zip(rows_of(prototab.read(name)[name]), expected, strict=True)
        assert [{key: row[key] for key in theirs} for row, theirs in pairs] == expected
    kinds = {row.kind for row in prototab.read("points")["points"].rows}
    assert kinds == {"gauge", "sum", "histogram", "exponential_histogram", "summary"}


@pytest.mark.skipif(not shutil.which("go"), reason="Go is not installed")
def test_functions_are_as_pprof_counts_them():
    def go(*arguments):
        variables = os.environ | {"GO111MODULE": "off"}
        return subprocess.check_output(["go", *arguments], text=True, env=variables)

    go("run", HERE / "busy.go")
    for file, unit, sample_type in (
        ("cpu", "ns", None),
        ("heap", "B", None),
        ("allocs", "B", None),
        ("heap", "", "alloc_objects"),
    ):
        options = [f"-unit={unit}"] if unit else [f"-sample_index={sample_type}"]
        top = go("tool", "pprof", "-top", "-nodefraction=0", "-symbolize=none", *options, file)
        lines = re.findall(r"(?m)^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(\S+)", top)
        expected = {name: (int(flat), int(cum)) for flat, cum, name in lines}
        rows = prototab.read(file, params={"sample_type": sample_type})["functions"].rows
        assert {row.name: (row.flat, row.cum) for row in rows} == expected
    assert "main.inlined (inline)" in top
    stacks = [row.stack for row in prototab.read("heap")["samples"].rows]
    assert any(stack.count("main.recursive") > 1 for stack in stacks)
    assert "ann" in {row["labels.user"] for row in rows_of(prototab.read("cpu")["samples"])}


KNOWN = {
    "fields/otlp/logs.*": "otlp_logs",
    "fields/otlp/metrics.*": "otlp_metrics",
    "fields/otlp/*": "otlp_traces",
    "fields/prometheus/*": "prometheus",
    "fields/tensorboard/*/*": "tensorboard",
}


def test_each_real_file_is_taken_for_what_it_is_and_no_other(shared_data):
    folders = (shared_data / name for name in ("fields", "profiles", "runs", "cases"))
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    files = [path for path in files if path.stat().st_size]
    assert len(files) > 100
    for path in files:
        if path.suffix == ".mcap":  # It brings its own schemas.
            continue
        tool = next((tool for pattern, tool in KNOWN.items() if path.match(pattern)), None)
        # The name of a known format must not mislead.
        name = "a.tfevents" if path.stat().st_size > 128 else "a.tfrecord.pprof"
        result = projects.prototab("convert", shutil.copy(path, name), "-o", "out.txt")
        if tool:
            assert (result.status, result.err) == (0, f"note: read as {tool}\n"), path
        else:
            assert result.status == 1, path
            assert "--schema" in result.err and "prototab inspect" in result.err, path


def test_the_figures_of_the_real_files(shared_data):
    otlp = shared_data / "fields/otlp"
    errors = [row.errors for row in prototab.read(otlp / "logs.be32")["services"].rows]
    assert errors == [104, 103, 99]
    spans = [rows_of(prototab.read(path)["spans"]) for path in otlp.glob("spans.*")]
    by_id = [{row["span_id"]: row for row in rows} for rows in spans]
    assert len(spans[0]) == 333 and by_id == [by_id[0]] * 3
    samples = prototab.read(shared_data / "fields/prometheus/write.snappy")["samples"]
    assert len(samples.rows) == 20
