"""The bundled package on real profiles, as they are saved and as they get damaged."""

import csv
import fnmatch
import gzip
import io
import json
import os
import pty
from contextlib import suppress

import pytest
from google.protobuf import json_format, text_format
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from pyarrow import parquet

import profile_tables
from profile_tables.protos.profiler import input_pipeline_pb2

MOST_ACCEPTED_BY_ANOTHER_TOOL = 0.03


def owners(path):
    entries = profile_tables.TOOLS._entries.values()
    return [e.name for e in entries if any(fnmatch.fnmatch(path.name, glob) for glob in e.files)]


def test_each_tool_takes_its_own_files_and_refuses_most_others(profiles):
    refused, accepted = [], []
    for path in sorted(profiles.glob("*/*")):
        for name, tool in profile_tables.TOOLS.items():
            if name in owners(path):
                json.loads(tool.to_json(path))
            elif path.stat().st_size:
                try:
                    tool.to_json(path)
                    accepted.append((name, path.name))
                except profile_tables.ConversionError:
                    refused.append((name, path.name))
    pairs = len(refused) + len(accepted)
    print(f"{len(refused)} of {pairs} refused")
    assert len(accepted) <= MOST_ACCEPTED_BY_ANOTHER_TOOL * pairs, accepted


def test_damaged_copies_of_every_file(profiles):
    files = [path for path in profiles.glob("*/*") if path.suffix in (".pb", ".trace")]
    assert files
    for path in files:
        raw, tool = path.read_bytes(), profile_tables.tool(owners(path)[0])
        if raw:
            with pytest.raises(profile_tables.ConversionError, match="truncated"):
                tool.to_json(raw[:-1])
            for size in range(1, 9):
                with suppress(DecodeError):  # It may end between two fields.
                    Empty.FromString(raw[:size])
                    continue
                with pytest.raises(profile_tables.ConversionError, match="truncated"):
                    tool.to_json(raw[:size])
            with pytest.raises(profile_tables.ConversionError, match=r"U\+FFFD"):
                tool.to_json(raw.decode(errors="replace").encode())


def test_every_format_holds_the_same_rows(installed, profiles, tmp_path):
    file = profiles / "nvidia_gpu/worker.0.example.kernel_stats.pb"
    (table,) = json.loads(installed.convert(file).stdout)
    names = [row["c"][1]["v"] for row in table["rows"]]
    assert len(names) > 10
    in_csv = list(csv.reader(io.StringIO(installed.convert(file, "--format=csv").stdout)))
    assert [row[1] for row in in_csv[1:]] == names
    installed.convert(file, "-o", tmp_path / "out.parquet")
    assert parquet.read_table(tmp_path / "out.parquet")[1].to_pylist() == names
    text = installed.convert(file, "--format=text").stdout
    assert all(name in text for name in names)


def test_encodings(installed, profiles, tmp_path):
    original = profiles / "gpu_input_bound/localhost.input_pipeline.pb"
    message = input_pipeline_pb2.InputPipelineAnalysisResult.FromString(original.read_bytes())
    pool = message.DESCRIPTOR.file.pool
    text = text_format.MessageToString(message, descriptor_pool=pool).replace("\n", "\r\n")
    as_json = json_format.MessageToJson(message, descriptor_pool=pool)
    expected = installed.convert(original).stdout
    assert json.loads(expected)[0]["rows"]
    for name, content in {
        "Hôte 1.INPUT_PIPELINE.PB.GZ": gzip.compress(original.read_bytes()),
        "a.input_pipeline.pbtxt": text.encode("utf-16"),
        "a.input_pipeline.json": as_json.encode("utf-8-sig"),
    }.items():
        (tmp_path / name).write_bytes(content)
        assert installed.convert(tmp_path / name).stdout == expected, name


def test_a_whole_log_directory(installed, profiles):
    result = installed.convert(profiles, "--format=text", "--limit=1")
    assert result.returncode == 0
    assert {line.partition(" all ")[0] for line in result.stderr.splitlines()} == {
        "note: --limit 1 hides"
    }
    assert "kernel_stats." in result.stdout and "xplane.events: " in result.stdout


def test_a_real_terminal(installed, profiles):
    ours, theirs = pty.openpty()
    result = installed.convert(
        profiles / "keras_cpu/host.tensorflow_stats.pb",
        "--table=with_idle",
        capture_output=False,
        stdout=theirs,
        env={**installed.variables, "COLUMNS": "80"},
    )
    os.close(theirs)
    lines = os.read(ours, 2**16).decode().splitlines()
    os.close(ours)
    assert result.returncode == 0 and max(map(len, lines)) <= 80
    assert "… 327 more rows (--limit 347 shows all)" in lines
