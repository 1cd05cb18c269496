"""The projects in `examples/`, and one of `formats/`, against plain Python on real files."""

import json

import pytest

from conformance.example_projects import SCRIPTS, generated_example

# The package, and the fewest inputs and rows that must have been compared.
EXAMPLES = {
    "formats/otlp": ("otlp_tables", 4, 1000),
    "examples/subway": ("subway_tables", 2, 5000),
    "examples/onnx": ("onnx_tables", 10, 1000),
}


@pytest.fixture(scope="module", params=EXAMPLES)
def example(request, tmp_path_factory):
    return request.param, generated_example(request.param, tmp_path_factory.mktemp("example"))


def test_its_tables_agree_with_plain_python(example, shared_data):
    name, python = example
    rows = json.loads(python(SCRIPTS / "check_examples.py", name, shared_data / "fields").stdout)
    _, inputs, total = EXAMPLES[name]
    assert len(rows) >= inputs and sum(rows) >= total


def test_its_example_gives_its_golden(example):
    done = example[1]("-m", "prototab", "test")
    assert done.stdout.endswith(" passed\n") and not done.stderr


def test_nothing_in_it_is_quadratic(example):
    plans = example[1]("-m", "prototab", "explain").stdout
    # The spans of one trace are compared in pairs, of which the spec limits the number.
    assert "scan" in plans and plans.count("quadratic") == (example[0] == "formats/otlp")


def test_its_code_passes_strict_mypy(example):
    name, python = example
    python("-m", "mypy", "--strict", "--follow-imports=silent", f"generated/{EXAMPLES[name][0]}")
