"""prototab in other people's environments: beside each protobuf release, and beside TensorFlow."""

import json

import pytest
import tomllib

from conformance.environments import Environment
from support.projects import REPOSITORY, Project
from support.shop import LEDGER, SHOP, SIZES, TABLES

_NEEDS = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
# Each is resolved together with what prototab declares, as pip would.
HOSTS = {
    name: Environment(f"guest-{name}", (*_NEEDS, *own))
    for name, own in {
        "protobuf-5": ["protobuf==5.28.1"],
        "protobuf-6": ["protobuf==6.31.1"],
        "protobuf-7": ["protobuf==7.35.1"],
        "tensorflow": ["tensorflow-cpu==2.22.1"],
    }.items()
}
SOURCE = [REPOSITORY / "codegen"]
OLDER = ["protobuf-5", "protobuf-6"]

_READ = """
import json, prototab
def plain(tables):
    return {name: [row._asdict() for row in table.rows] for name, table in tables.items()}
print(json.dumps([
    plain(prototab.read("data", schema="protos/shop.proto")),
    plain(prototab.read("data", tool="sizes")),
]))
"""
_BESIDE_TENSORFLOW = """
import tensorflow as tf, prototab
example = tf.train.Example()
example.features.feature["n"].int64_list.value.append(7)
with tf.io.TFRecordWriter("examples") as writer:
    writer.write(example.SerializeToString())
    writer.write(example.SerializeToString())
print(prototab.read("examples", schema=tf.train.Example)["example"].to_csv())
"""


@pytest.fixture
def shop(tmp_path):
    return Project(tmp_path, {"protos/shop.proto": SHOP, "specs/s.yaml": SIZES, "data": LEDGER})


@pytest.mark.parametrize("host", HOSTS)
def test_reading(shop, host):
    found = HOSTS[host].run("-c", _READ, path=SOURCE, cwd=shop.root)
    assert json.loads(found) == [TABLES, {"sizes": [{"id": 7, "lines": 2}]}]


def test_tensorflow_s_own_classes_are_a_schema(shop):
    found = HOSTS["tensorflow"].run("-c", _BESIDE_TENSORFLOW, path=SOURCE, cwd=shop.root)
    assert [line.count('""7""') for line in found.split()] == [0, 1, 1]


@pytest.mark.parametrize("host", OLDER)
def test_the_other_commands(shop, host):
    def run(*arguments):
        return HOSTS[host].run("-m", "prototab", *arguments, path=SOURCE, cwd=shop.root)

    shop.generate()
    assert "up to date" in run("generate", "--check")
    run("release")
    shop.write({"protos/shop.proto": SHOP.replace("id = 1", "id = 2")})
    assert "major" in run("diff")
    run("recover", "0.1.0", "-o", "back")
    assert "int64 id = 1;" in (shop.root / "back/shop.proto").read_text()


def test_a_check_names_the_protoc_that_gives_other_bytes(shop):
    """Each protoc brings its own `descriptor.proto`, which a private pool's stubs describe."""
    options = 'import "google/protobuf/descriptor.proto";'
    shop.write({"protos/shop.proto": SHOP.replace("package shop;", f"package shop; {options}")})
    shop.generate()
    with pytest.raises(RuntimeError, match=r"generated with grpcio-tools 1\.\d+\.\d+, and this is"):
        check = "-m", "prototab", "generate", "--check"
        HOSTS["protobuf-5"].run(*check, path=SOURCE, cwd=shop.root)
