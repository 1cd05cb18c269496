"""The tests of inputs and commands again, on the oldest protobuf and Python that are supported."""

from conformance.environments import Environment
from conformance.test_runtimes import RUNTIMES, each_implementation
from support.projects import REPOSITORY
from support.zoo import zoo_project

OLDEST_EXTRAS = Environment(
    "oldest-extras",
    (
        *("protobuf==4.23.0", "orjson==3.9.0", "pyarrow==14.0.2", "pandas==2.0.3", "duckdb==1.2.0"),
        *(
            "google-crc32c==1.6.0",
            "numpy==1.24.4",
            "gviz-api==1.10.0",
            "pytest==8.4.2",
            "hypothesis==6.140.0",
        ),
    ),
    "3.10",
)


@each_implementation
def test_inputs_and_commands(depot, implementation):
    oldest = RUNTIMES[0]
    files = [f"runtime/test_{name}" for name in ("reading", "bad_input", "framing")]
    files += [f"app/test_{name}" for name in ("terminal", "extension", "report")]
    said = oldest.run(
        *("-m", "pytest", "-q", "-p", "no:cacheprovider"),
        *("-k", "not another_library and not memory_cap"),
        *(f"tests/{name}.py" for name in files),
        cwd=REPOSITORY,
        env={
            **oldest.variables(),
            "PROTOTAB_GENERATED_DEPOT": str(depot.root),
            "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION": implementation,
        },
    )
    assert " passed" in said


@each_implementation
def test_cells_and_queries_with_the_oldest_extras(depot, tmp_path, implementation):
    said = OLDEST_EXTRAS.run(
        *("-m", "pytest", "-q", "-p", "no:cacheprovider"),
        *(
            "tests/runtime/test_json_text.py",
            "tests/runtime/test_cells.py",
            "tests/app/test_sql.py",
        ),
        cwd=REPOSITORY,
        env={
            **OLDEST_EXTRAS.variables(),
            "PROTOTAB_GENERATED_DEPOT": str(depot.root),
            "PROTOTAB_GENERATED_ZOO": str(zoo_project(tmp_path).root),
            "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION": implementation,
        },
    )
    assert " passed" in said
