"""One tree that holds every awkward name, path and feature that should simply work."""

import ast
import os

import pytest

from support.projects import Project
from support.trees import AWKWARD, snapshot

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["default", "private"])
def awkward(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("awkward") / "a folder=é"
    return Project(root, snapshot(AWKWARD), "awkward", f'pool = "{request.param}"').generate()


@pytest.mark.parametrize("implementation", ["upb", "python"])
def test_messages_work(awkward, implementation):
    variables = {
        "PYTHONPATH": "generated",
        "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION": implementation,
    }
    done = awkward.python("check.py", "awkward", env=os.environ | variables)
    assert (done.stdout, done.stderr) == ("fine\n", "")


def test_clients_and_servers_talk(awkward):
    done = awkward.python("calls.py", env=os.environ | {"PYTHONPATH": "generated"})
    assert done.stdout == "6 [-1, -2, -3]\nUNIMPLEMENTED True\n2 [-2]\n", done.stderr


MISUSE = """\
import datetime
import grpc
from awkward.protos.api import counter_pb2, counter_pb2_grpc
from awkward.protos.façade.fenêtre_pb2 import Window
from awkward.protos.lambda_.class_pb2 import Bolt

Window(bolt=Bolt(size_mm=1)).fitted.ToDatetime().year
Window(bolt={"size_mm": 1}, fitted=datetime.datetime(2024, 1, 1), panes={"a": {}})
Window(fitted=datetime.timedelta(1))  # wrong
Window().bolt.size_cm  # wrong
Window(bolt=Window())  # wrong
Window().HasField("panes")  # wrong
Window().panes["a"].glass.layers = "two"  # wrong
def call(channel: grpc.Channel) -> None:
    counter_pb2_grpc.CounterStub(channel).Double(counter_pb2.Number()).value.bit_length()
    counter_pb2_grpc.CounterStub(channel).Double(Bolt())  # wrong
"""


def test_stubs_pass_strict_mypy_and_catch_misuse(awkward):
    awkward.write({"misuse.py": MISUSE})
    done = awkward.mypy("generated/awkward/protos", "calls.py", "misuse.py")
    errors = [line.split(":")[:2] for line in done.stdout.splitlines() if ": error:" in line]
    wrong = [n for n, line in enumerate(MISUSE.splitlines(), 1) if line.endswith("# wrong")]
    assert errors == [["misuse.py", str(number)] for number in wrong], done.stdout + done.stderr


ABSENT = """
import ast, importlib, pathlib, sys

def absent(holder, body):
    for node in body:
        name = getattr(node, "name", None) or getattr(getattr(node, "target", None), "id", "_")
        # Fields and a client's methods are attributes of instances.
        is_field = name in getattr(getattr(holder, "DESCRIPTOR", None), "fields_by_name", ())
        if name.startswith("_") or is_field:
            continue
        if not hasattr(holder, name):
            yield name
        elif isinstance(node, ast.ClassDef) and not name.endswith("Stub"):
            yield from absent(getattr(holder, name), node.body)

stubs = list(pathlib.Path("awkward").rglob("*.pyi"))
for stub in stubs:
    module = importlib.import_module(".".join(stub.with_suffix("").parts))
    for name in absent(module, ast.parse(stub.read_bytes()).body):
        print(stub, name)
print(len(stubs) > 5)
"""


def test_stubs_name_nothing_that_the_modules_lack(awkward):
    done = awkward.python("-c", ABSENT, cwd=awkward.output)
    assert done.stdout == "True\n", done.stderr


def test_comments_stay_text(awkward):
    stub = (awkward.output / "awkward/protos/names/members_pb2.pyi").read_text("utf-8")
    module = ast.parse(stub)
    comment = (AWKWARD / "protos/names/members.proto").read_text("utf-8").split("\n")[0]
    assert ast.get_docstring(module).endswith(comment.removeprefix("// "))
    fields = next(node for node in module.body if getattr(node, "name", "") == "Fields")
    assert ast.get_docstring(fields) == "Ends in a backslash \\"
