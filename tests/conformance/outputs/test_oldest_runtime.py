"""The tests of inputs and commands again, on the oldest protobuf and Python that are supported."""

from conformance.test_runtimes import RUNTIMES, each_implementation
from support.projects import REPOSITORY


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
