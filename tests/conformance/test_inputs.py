"""Files that other programs wrote are read, and give what plain Python finds in them."""

import base64
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from conformance.environments import TENSORFLOW
from conformance.native_engine import engine_folder
from conformance.schema_packages import FIELD_FILES, installed_schemas

SCRIPTS = Path(__file__).parent / "scripts"
EXAMPLE = """
    syntax = "proto3";
    message Example { Features features = 1; }
    message Features { repeated Entry feature = 1; }
    message Entry { string key = 1; Feature value = 2; }
    message Feature { BytesList bytes_list = 1; }
    message BytesList { bytes value = 1; }
"""


def convert(folder, *arguments, path=""):
    """Each table's rows."""
    command = [
        sys.executable,
        "-m",
        "prototab",
        "convert",
        *arguments,
        "-o",
        "out/",
        "--format=jsonl",
    ]
    variables = os.environ | {"PYTHONPATH": str(path)}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == 0 and "warning" not in done.stderr, done.stderr
    files = (folder / "out").iterdir()
    return {file.stem: list(map(json.loads, file.read_bytes().splitlines())) for file in files}


def test_records_that_tensorflow_wrote(tmp_path):
    sizes = json.loads(TENSORFLOW.run(SCRIPTS / "tensorflow_records.py", tmp_path))
    (tmp_path / "example.proto").write_text(EXAMPLE)
    for name in "plain", "gzip", "zlib":
        tables = convert(tmp_path, f"{name}.tfrecord", "--schema=example.proto")
        assert len(tables["example"]) == len(sizes)
        found = [
            (row["example_index"], row["key"], len(base64.b64decode(row["value_bytes_list_value"])))
            for row in tables["feature"]
        ]
        assert found == [(n, f"key {size}", size) for n, size in enumerate(sizes) if size]


@pytest.fixture(scope="module")
def site():
    return installed_schemas()


def confirm(site, tables, file, module, message):
    """Runs in a process of its own, which imports the schema's real classes."""
    done = subprocess.run(
        [sys.executable, SCRIPTS / "confirm_tables.py", file, module, message],
        input=json.dumps(tables),
        env=os.environ | {"PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", FIELD_FILES)
def test_one_command_on_a_file_from_another_field(shared_data, site, tmp_path, name):
    file, (options, module, message) = shared_data / "fields" / name, FIELD_FILES[name]
    checked = confirm(site, convert(tmp_path, file, *options, path=site), file, module, message)
    print(checked)
    assert checked["cells"] > checked["rows"] > 3


_READ = """
import json, sys, prototab
tables = prototab.read(sys.argv[1], schema=sys.argv[2])
print(json.dumps({name: [table.to_csv(), table.to_arrow().num_rows] for name, table in tables.items()}))
"""


@pytest.mark.parametrize("name", FIELD_FILES)
def test_one_call_gives_the_same_with_the_engine_and_without(shared_data, site, tmp_path, name):
    file, schema = shared_data / "fields" / name, FIELD_FILES[name][0][0]

    def read(**variables):
        command = [sys.executable, "-Werror", "-c", _READ, file, schema.partition("=")[2]]
        return json.loads(subprocess.check_output(command, env=os.environ | variables))

    found = read(PYTHONPATH=f"{engine_folder()}{os.pathsep}{site}", PROTOTAB_NATIVE="1")
    assert found == read(PYTHONPATH=str(site), PROTOTAB_NATIVE="0")
    counts = {name: len(rows) for name, rows in convert(tmp_path, file, schema, path=site).items()}
    assert {name: count for name, (_, count) in found.items()} == counts


def test_no_file_is_left_out(shared_data):
    files = (
        file for name in ("gtfs", "otlp") for file in (shared_data / "fields" / name).iterdir()
    )
    assert {f"{file.parent.name}/{file.name}" for file in files} == set(FIELD_FILES)


def test_an_onnx_model(site, tmp_path):
    (model,) = site.glob("onnx/**/light_squeezenet.onnx")
    tables = convert(tmp_path, model, "--schema=onnx", path=site)
    assert [row["op_type"] for row in tables["graph_node"]].count("Conv") == 26
