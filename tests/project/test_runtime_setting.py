"""The setting `runtime`, and output from another protoc."""

import tomllib
from packaging.requirements import Requirement

import prototab
from support import projects
from support.shop import SHOP

_BOX = 'syntax = "proto3"; import "google/protobuf/any.proto"; message Box { google.protobuf.Any a = 1; }'


def test_the_starter_that_imports_its_support_code_is_small_and_runs(tmp_path):
    assert projects.prototab("init", tmp_path / "shop").status == 0
    made = projects.Project(tmp_path / "shop", package="small", config='runtime = "import"')
    files = list(made.generate().output.rglob("*.py*"))
    assert sum(file.read_text().count("\n") for file in files if file.suffix != ".typed") < 700
    needs = tomllib.loads((made.output / "pyproject.toml").read_text())["project"]["dependencies"]
    (own,) = (each.specifier for each in map(Requirement, needs) if each.name == "prototab")
    assert prototab.__version__ in own and "99" not in own
    tables = made.load("tools.sales").tables(made.root / "samples/example.ledger.pb")
    assert isinstance(tables["regions"], prototab.Table) and tables["regions"].rows[0][0] == "north"
    other = made.python("-c", "import prototab; prototab.__version__ = '9.0.0'; import small")
    assert "and 9.0.0 is installed" in other.stderr


def test_an_any_opens_with_messages_that_were_not_imported_yet(project):
    spec = "tool: t\ninput: Box\ntables:\n  t:\n    columns:\n      a: json(msg.a)"
    files = {"protos/shop.proto": SHOP, "protos/box.proto": _BOX, "specs/t.yaml": spec}
    made = project(files, config='runtime = "import"\npool = "private"').generate()
    box = made.load("protos.box_pb2").Box(a={"type_url": "x/shop.Order", "value": b"\x08\x07"})
    assert '"id":"7"' in made.load("tools.t").tables(box)["t"].rows[0].a


def test_the_copy_is_marked_as_generated(project):
    made = project({"protos/shop.proto": SHOP}).generate()
    marks = (made.output / made.package / "_runtime/.gitattributes").read_text()
    assert "* linguist-generated" in marks.splitlines()


def test_another_protoc_is_named_only_if_the_output_differs(project, monkeypatch):
    made = project({"protos/shop.proto": SHOP})
    with monkeypatch.context() as patch:
        patch.setattr("grpc_tools.grpc_version.VERSION", "1.70.0")
        made.generate()
    assert made.run("generate", "--check").status == 0
    made.write({"protos/shop.proto": SHOP + "message More {}"})
    assert "generated with grpcio-tools 1.70.0, and this is" in made.run("generate", "--check").err
