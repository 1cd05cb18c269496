"""Other people's proto trees import, pickle and pass strict mypy."""

import os

import pytest

from conformance import real_trees
from conformance.environments import Environment
from support.projects import REPOSITORY
from support.trees import AWKWARD, snapshot

USE_EVERY_MESSAGE = """
import importlib, pickle, pkgutil, demo.protos
from google.protobuf.message import Message

def check(cls):
    assert type(pickle.loads(pickle.dumps(cls()))) is cls
    for nested in cls.DESCRIPTOR.nested_types:
        check(getattr(cls, nested.name))

for found in pkgutil.walk_packages(demo.protos.__path__, "demo.protos."):
    module = importlib.import_module(found.name)
    if found.name.endswith("_pb2") and not module.DESCRIPTOR.name.startswith("google/protobuf/"):
        print(module.DESCRIPTOR.name)
        for name in module.DESCRIPTOR.message_types_by_name:
            check(getattr(module, name))
"""


def assert_typed(made):
    done = made.mypy()
    assert done.returncode == 0, done.stdout + done.stderr


def test_reported_kinds(project, shared_data, subtests):
    trees = sorted((shared_data / "proto-trees").glob("*/check.py"))
    assert trees
    for check in trees:
        with subtests.test(check.parent.name):
            made = project(snapshot(check.parent), "demo", "").generate()
            done = made.python("check.py", "demo")
            assert done.returncode == 0, done.stderr
            assert_typed(made)


@pytest.mark.parametrize("pool", ["default", "private"])
@pytest.mark.parametrize("tree", [real_trees.tensorflow, real_trees.googleapis])
def test_large_trees(project, tree, pool):
    protos = tree()
    assert len(protos) > 50
    files = {f"protos/{name}": data for name, data in protos.items()}
    made = project(files, "demo", f'pool = "{pool}"').generate()
    done = made.python("-c", USE_EVERY_MESSAGE)
    assert sorted(done.stdout.split()) == sorted(protos), done.stderr
    assert done.returncode == 0, done.stderr
    assert_typed(made)


def test_stubs_pass_where_only_protobuf_has_types(project):
    pinned = (REPOSITORY / "requirements/dev.txt").read_text().split()
    wanted = [
        pin
        for pin in pinned
        if pin.split("==")[0] in ("mypy", "orjson", "protobuf", "types-protobuf")
    ]
    made = project(snapshot(AWKWARD), "awkward").generate()
    said = Environment("bare-mypy", tuple(wanted)).run(
        *("-m", "mypy", "--strict", "--python-version=3.10", "-p", "awkward"),
        cwd=made.root,
        env=os.environ | {"MYPYPATH": "generated"},
    )
    assert said.startswith("Success")
