"""What a conversion does before it reads the data: no more than it needs."""

import json
import os
import subprocess
import sys

import pytest
from google.protobuf.timestamp_pb2 import Timestamp

from prototab.runtime.engine import engine
from prototab.runtime.inputs.wire import with_length
from support.framings import framed


def field(number, payload):
    return with_length(number << 3 | 2, payload)


COMPILER = {"jinja2", "yaml", "pydantic", "grpc_tools", "prototab.api.compiling"}
HEAVY = {"duckdb", "fsspec", "pyarrow.dataset"}
if engine():  # To make an array of Python's values, pyarrow itself imports pandas.
    HEAVY |= {"pandas", "pyarrow.compute", "importlib.metadata"}
PROTO = """syntax = "proto3";
import "google/protobuf/timestamp.proto";
message Visit { google.protobuf.Timestamp at = 1; map<string, string> tags = 2; }"""
VISIT = field(1, Timestamp(seconds=9).SerializeToString()) + field(2, field(1, b"lang"))
EXAMPLE = field(1, field(1, field(1, b"city") + field(2, field(1, field(1, b"Oslo")))))
SETTINGS = "OPENBLAS_NUM_THREADS", "ARROW_DEFAULT_MEMORY_POOL"
COMMAND = "from prototab.cli import main; assert main() == 0"


def seen_after(code, *arguments, **variables):
    """The modules of a new process, and the number of threads that it allows BLAS."""
    code += "; import json, os, sys"
    code += "; print(json.dumps([[*sys.modules], os.getenv('OPENBLAS_NUM_THREADS')]))"
    env = {k: v for k, v in os.environ.items() if k not in SETTINGS} | variables
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, env=env)
    assert done.returncode == 0, done.stderr
    modules, threads = json.loads(done.stdout)
    return set(modules), threads


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "options"),
    [
        (framed("varint", [VISIT]), {"schema": "visit.proto", "shape": "nested"}),
        (framed("tfrecord", [EXAMPLE]), {"shape": "flat"}),
    ],
    ids=["schema", "known format"],
)
def test_a_later_conversion_imports_only_what_it_needs(here, tmp_path, data, options):
    here({"visit.proto": PROTO, "data": data * 50_000})
    cache = {"PROTOTAB_CACHE_DIR": str(tmp_path / "cache")}
    words = ["convert", "data", "-o", "out.parquet", *(f"--{k}={v}" for k, v in options.items())]
    assert seen_after(COMMAND, *words, **cache)[0] >= COMPILER
    modules, threads = seen_after(COMMAND, *words, **cache)
    assert "pyarrow.parquet" in modules and not modules & (COMPILER | HEAVY)
    assert threads == "1"
    assert seen_after(COMMAND, *words, **cache, OPENBLAS_NUM_THREADS="3")[1] == "3"

    pool = "import pyarrow; assert pyarrow.default_memory_pool().backend_name == 'system'"
    seen_after(f"{COMMAND}; {pool}", *words, **cache)

    read = f"import prototab; [t.to_arrow() for t in prototab.read('data', **{options}).values()]"
    modules, threads = seen_after(read, **cache)
    assert "pyarrow" in modules and not modules & (COMPILER | HEAVY | {"pyarrow.parquet"})
    assert threads is None
