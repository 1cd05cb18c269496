"""One and the same generated package on every supported protobuf and Python, and beside others."""

import pytest

from conformance.environments import TENSORFLOW, XPROF, Environment
from support.projects import REPOSITORY, Project
from support.trees import AWKWARD, snapshot

GENERATED = REPOSITORY / "generated"
TOOLS = ("google-crc32c==1.7.1", "orjson==3.10.18", "pytest==8.4.2", "hypothesis==6.140.0")


def runtime(protobuf, python):
    return Environment(f"protobuf-{protobuf}", (f"protobuf=={protobuf}", *TOOLS), python)


OLDEST = Environment(
    "oldest",
    ("protobuf==4.21.12", "grpcio==1.49.1", "orjson==3.9.0", "google-crc32c==1.6.0"),
    "3.10",
)
RUNTIMES = [
    runtime("4.23.0", "3.10"),
    runtime("4.25.8", "3.13"),
    runtime("5.26.0", "3.10"),
    runtime("6.33.0", "3.10"),
    runtime("7.37.1", "3.13"),
]
each_implementation = pytest.mark.parametrize("implementation", ["upb", "python"])


def each(environments):
    return pytest.mark.parametrize("environment", environments, ids=lambda one: one.name)


@pytest.fixture(scope="module", autouse=True)
def _keep_bytecode(tmp_path_factory):
    """The same modules are imported many times, and must not litter the environments."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.mktemp("bytecode")))
        yield


def run(environment, implementation, *arguments, path, **options):
    variables = environment.variables(path)
    variables["PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"] = implementation
    return environment.run(*arguments, env=variables, **options)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    return {
        pool: Project(
            tmp_path_factory.mktemp(pool), snapshot(AWKWARD), "awkward", f'pool = "{pool}"'
        ).generate()
        for pool in ("default", "private")
    }


@each(RUNTIMES)
@each_implementation
def test_the_bundled_package_passes_its_tests(environment, implementation):
    arguments = ("-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/profiler")
    said = run(environment, implementation, *arguments, path=[GENERATED], cwd=REPOSITORY)
    assert " passed" in said


@each([OLDEST, *RUNTIMES])
@each_implementation
def test_awkward_tree(awkward, environment, implementation):
    for pool in ["default"] if environment is OLDEST else awkward:
        arguments = (AWKWARD / "check.py", "awkward")
        assert run(environment, implementation, *arguments, path=[awkward[pool].output]) == "fine\n"


def test_services_on_the_oldest_grpc(awkward):
    said = OLDEST.run(AWKWARD / "calls.py", path=[awkward["default"].output])
    assert said == "6 [-1, -2, -3]\nUNIMPLEMENTED True\n2 [-2]\n"


@each_implementation
@pytest.mark.parametrize(("edition", "floor"), [(2023, RUNTIMES[2]), (2024, RUNTIMES[3])])
def test_editions_work_at_their_floor_and_are_refused_below(
    project, edition, floor, implementation
):
    text = f"""
        edition = "{edition}";
        message Tally {{
          int32 seen = 1;
          int32 quiet = 2 [features.field_presence = IMPLICIT];
          repeated int32 tight = 3;
          Tally inner = 4 [features.message_encoding = DELIMITED];
        }}
    """
    path = [project({"protos/tally.proto": text}, "demo", "").generate().output]
    code = (
        "from demo.protos.tally_pb2 import Tally\n"
        "print(Tally(seen=0, quiet=0, tight=[1, 2], inner=Tally(seen=1)).SerializeToString().hex())"
    )
    assert run(floor, implementation, "-c", code, path=path) == "08001a02010223080124\n"
    with pytest.raises(RuntimeError, match="ImportError: demo needs protobuf"):
        run(RUNTIMES[RUNTIMES.index(floor) - 1], implementation, "-c", code, path=path)


OURS = """
import importlib, pickle, pkgutil, profile_tables.protos
for found in pkgutil.walk_packages(profile_tables.protos.__path__, "profile_tables.protos."):
    importlib.import_module(found.name)
from profile_tables.protos.profiler import tf_stats_pb2 as ours
"""
THEIRS = {
    TENSORFLOW: """
import tensorflow
from tensorflow.core.framework import log_memory_pb2, step_stats_pb2
from tensorflow.core.grappler.costs import op_performance_data_pb2
from tensorboard_plugin_profile.convert import raw_to_tool_data
from tensorboard_plugin_profile.protobuf import tf_stats_pb2 as theirs
""",
    XPROF: """
from xprof.convert import raw_to_tool_data
from xprof.protobuf import tf_stats_pb2 as theirs
""",
}
EXCHANGE = """
from google.protobuf import any_pb2
assert ours.TfStatsDatabase is not theirs.TfStatsDatabase
box, received = any_pb2.Any(), ours.TfStatsDatabase()
box.Pack(theirs.TfStatsDatabase(device_type="GPU"))
assert box.Unpack(received)
print(pickle.loads(pickle.dumps(received)).device_type)
"""


@each(THEIRS)
@pytest.mark.parametrize("ours_first", [True, False])
def test_beside_the_packages_that_ship_the_same_schemas(environment, ours_first):
    imports = OURS + THEIRS[environment] if ours_first else THEIRS[environment] + OURS
    assert environment.run("-c", imports + EXCHANGE, path=[GENERATED]) == "GPU\n"
