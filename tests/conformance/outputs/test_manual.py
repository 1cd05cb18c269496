"""The examples of the pages on generated packages, run on real profiles."""

import json
import re
import shutil

import pytest
from pyarrow import parquet

from support.manual import examples


@pytest.fixture
def folder(profiles, tmp_path):
    for run, name in enumerate(["keras_cpu", "gpu_input_bound", "nvidia_gpu", "cpu_2020"], 1):
        shutil.copytree(profiles / name, tmp_path / f"logs/run{run}", copy_function=shutil.copyfile)
        (tmp_path / f"logs/run{run}").chmod(0o755)
    return tmp_path


def test_commands(installed, folder):
    commands = "".join(text for text in examples("docs/convert.md", "sh") if "logs" in text)
    result = installed.run("bash", "-e", "-c", commands, cwd=folder)
    assert (result.returncode, result.stderr) == (0, "")
    assert "worker.0.example: kernel_stats" in result.stdout
    assert (folder / "tables/with_idle.parquet").is_file()
    assert json.loads((folder / "trace.json").read_bytes())["traceEvents"]
    sources = parquet.read_table(folder / "ops.parquet")["source"].unique().to_pylist()
    assert sources == [
        "logs/run1/host.tensorflow_stats.pb",
        "logs/run2/localhost.tensorflow_stats.pb",
        "logs/run4/host.tensorflow_stats.pb",
    ]


def test_the_profilers_commands(installed, shared_data, tmp_path):
    for name in "base", "slower", "base/host.xplane.pb":
        source = shared_data / "runs" / name
        (tmp_path / source.name).symlink_to(source)
    (block,) = examples("docs/profiler.md", "sh")
    commands = re.sub(r"(?m)^pip install .*", "", block)  # The fixture has done that.
    *converting, comparing = commands.splitlines()
    result = installed.run("bash", "-e", "-c", "\n".join(converting), cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert "median_step_ms" in result.stdout and (tmp_path / "report.html").stat().st_size
    gate = installed.run("bash", "-c", comparing, cwd=tmp_path)
    assert gate.returncode == 1 and "sort" in gate.stdout


def test_the_data_source(installed, folder):
    request = 'print(application({"QUERY_STRING": "tqx=out%3Acsv%3B"}, print)[0][:16])'
    script = "\n".join([*examples("docs/google-charts.md", "python"), request])
    headers, body = installed.python("-c", script, cwd=folder / "logs/run1").splitlines()
    assert "text/csv" in headers and body == "b'Rank,Host/device'"


def test_pandas_polars_and_duckdb(installed, folder):
    check = """
rows = [row[: len(ops.description)] for row in ops.rows]
assert rows and rows == polars.DataFrame(ops).rows() == duckdb.sql("from ops").fetchall()
empty = framework_op_stats.tables(b"")["without_idle"]
assert polars.DataFrame(empty).schema == polars.DataFrame(ops).schema
assert duckdb.sql("from empty").types == duckdb.sql("from ops").types
"""
    installed.python("-c", examples("docs/dataframes.md", "python")[0] + check, cwd=folder)


def test_comparing_runs(installed, shared_data, tmp_path):
    for run in "base", "base_again", "slower":
        (tmp_path / run).symlink_to(shared_data / "runs" / run)
    (commands,) = examples("docs/compare.md", "sh")
    result = installed.run("bash", "-e", "-c", commands, cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert "ops,self_ps,new,sort" in result.stdout
    assert "### Totals" in (tmp_path / "comparison.md").read_text("utf-8")
    gate = installed.run(
        "profile-tables", "compare", "base", "slower", "--fail-above=15", cwd=tmp_path
    )
    assert gate.returncode == 1 and "sort" in gate.stderr
