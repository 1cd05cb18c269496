"""The setting `modules`, and the imports in other plugins' Python output."""

import sys
import zipfile

import pytest

from support.projects import Project
from support.trees import proto, snapshot, write_files
from support.versions import diff, protoc, summary

PROTOS = {
    "protos/acme/shop/v1/till.proto": proto(
        'import "acme/base/money.proto"; import "lib/unit.proto";'
        "message Sale { acme.base.Money paid = 1; lib.Unit unit = 2; message Note {} }"
        "service Till { rpc Pay(Sale) returns (Sale); }",
        "acme.shop.v1",
    ),
    "protos/acme/base/money.proto": proto("message Money { int64 cents = 1; }", "acme.base"),
    "vendor/lib/unit.proto": proto("message Unit {}", "lib"),
}
INCLUDE = 'include = ["vendor"]\n'
PROTOC = INCLUDE + 'modules = "protoc"\n'


def run(made, code):
    done = made.python("-c", code)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def modules(folder):
    return sorted(
        name.removesuffix("_pb2.py") for name in snapshot(folder) if name.endswith("_pb2.py")
    )


def test_modules_lie_where_protoc_puts_them_in_open_namespaces(project, tmp_path):
    made = project(PROTOS, "acme_api", PROTOC).generate()
    assert modules(made.output) == [
        "acme/base/money",
        "acme/shop/v1/till",
        "acme_api/protos/lib/unit",
    ]
    write_files(tmp_path / "site", {"acme/shop/sdk.py": "NAME = 'another distribution'"})
    code = f"""if True:
        import pickle, sys; sys.path.append({str(tmp_path / "site")!r})
        from acme.shop import sdk
        from acme.shop.v1 import till_pb2, till_pb2_grpc
        print(pickle.dumps([till_pb2.Sale(paid={{"cents": 5}}), till_pb2.Sale.Note()]))
    """
    assert run(made, f"import pickle; print(pickle.loads({run(made, code)})[0].paid)") == "cents: 5"

    made.write({"generated/acme/base/mine.py": ""})
    assert "acme/base/mine.py: error" in made.run("generate", "--check").err
    (made.output / "acme/base/mine.py").unlink()
    Project(made.root, package="acme_api", config=INCLUDE).generate()
    assert not (made.output / "acme").exists()


def test_a_table_places_each_folder(project):
    table = 'modules = { acme = "acme_api.v", "acme/shop/v1/" = "shop", lib = "acme_api.lib" }'
    made = project(PROTOS, "acme_api", INCLUDE + table).generate()
    assert modules(made.output) == ["acme_api/lib/unit", "acme_api/v/base/money", "shop/till"]
    code = "from shop.till_pb2 import Sale; print(type(Sale().paid).__module__)"
    assert run(made, code) == "acme_api.v.base.money_pb2"


def test_a_tool_finds_a_moved_type_in_an_any(project):
    files = {
        "protos/a/box.proto": proto(
            'import "google/protobuf/any.proto"; message Box { google.protobuf.Any it = 1; }'
        ),
        "protos/b/toy.proto": proto("message Toy { string name = 1; }"),
        "specs/box.yaml": "tool: box\ninput: shop.Box\ntables: {t: {columns: {it: msg.it}}}",
    }
    code = """if True:
        import demo; from a.box_pb2 import Box
        box = Box(it={"type_url": "x/shop.Toy", "value": b"\\n\\x03top"})
        print(demo.tool("box").tables(box)["t"].to_csv())
    """
    assert "name" in run(project(files, "demo", 'modules = "protoc"').generate(), code)


def test_without_a_distribution_they_lie_among_the_host_s_files(project):
    mine = {"acme/__init__.py": b"", "acme/base/__init__.py": b"# mine"}
    files = PROTOS | {f"src/{name}": data for name, data in mine.items()}
    made = project(files, "acme._gen", PROTOC + 'output = "src"\ndistribution = false').generate()
    assert "acme/base/money" in modules(made.root / "src")
    assert made.run("generate", "--check").status == 0
    Project(
        made.root, package="acme._gen", config=INCLUDE + 'output = "src"\ndistribution = false'
    ).generate()
    left = snapshot(made.root / "src")
    assert {name: data for name, data in left.items() if "/_gen/" not in name} == mine


def test_the_wheel_has_them_and_diff_sees_them_move(project):
    made = project(PROTOS | {"protos/top.proto": proto("")}, "acme_api", PROTOC).generate()
    assert made.run("release").status == 0
    (wheel,) = made.root.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        code = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert code == {name for name in snapshot(made.output) if "/" in name or "_pb2" in name}
    assert {"acme/base/py.typed", "acme/shop/v1/py.typed", "top_pb2.pyi"} <= code
    assert diff(wheel, made.root)["bump"] == "none"

    Project(made.root, package="acme_api", config=PROTOC + 'pool = "private"')
    assert summary(diff(wheel, made.root)) == ["pool-changed acme_api python"]
    Project(
        made.root, package="acme_api", config=INCLUDE + 'modules = { "acme/base" = "acme.base" }'
    )
    assert summary(diff("-C", made.root)) == [
        "module-renamed acme/shop/v1/till.proto python",
        "module-renamed top.proto python",
    ]


@pytest.mark.parametrize(
    ("place", "given", "setting"),
    [
        ("", "", '"protoc"'),
        ("src", "", '"protoc"'),
        ("", "acme", '"protoc"'),
        ("sdk", "", '{ "." = "sdk" }'),
    ],
)
def test_diff_knows_where_protoc_s_modules_were(project, tmp_path, place, given, setting):
    files = {"protos/acme/a.proto": proto("message M {}")}
    made = project(files, "api", "")
    write_files(
        tmp_path / "old", {f"{place or '.'}/{'__init__.py' if place == 'sdk' else 'x'}": ""}
    )
    protoc(made.root / "protos", f"--python_out={tmp_path / 'old' / place}")
    assert summary(diff(tmp_path / "old" / given, made.root)) == [
        "module-renamed acme/a.proto python"
    ]
    Project(made.root, package="api", config=f"modules = {setting}")
    assert diff(tmp_path / "old" / given, made.root)["bump"] == "none"


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('"buf"', 'must be "protoc", or a table'),
        ('{ acme = "a-b" }', "try `a_b`"),
        ('{ "acme/shp" = "shop" }', "did you mean `acme/shop`?"),
        ('"protoc"', "cannot lie in the module `email`"),
        ('{ "acme/base" = "x", email = "x" }', "both need the Python name `x.money_pb2`"),
    ],
)
def test_faults(project, setting, cause):
    files = PROTOS | {"protos/email/money.proto": proto("")}
    result = project(files, config=f"{INCLUDE}modules = {setting}").run("generate")
    assert result.status == 1 and cause in result.err


STYLES = """
from __future__ import annotations
import os, acme.base.money_pb2  # café
import acme.shop.v1.till_pb2 as till
from acme.base import (
    money_pb2 as money,
)
from . import till_pb2
from ...base.money_pb2 import Money
import google.protobuf.empty_pb2
def pay(money: "list[acme.base.money_pb2.Money]"): ...
CLASSES = {acme.base.money_pb2.Money, money.Money, Money, type(till.Sale().paid), type(till_pb2.Sale().paid)}
EMPTY = google.protobuf.empty_pb2.Empty
"""


def test_the_imports_of_plugins_lead_to_the_package_s_modules(project):
    plugin = f"""#!{sys.executable}
import sys
from google.protobuf.compiler.plugin_pb2 import CodeGeneratorResponse
files = [{{"name": "acme/shop/v1/till_rpc.py", "content": {STYLES!r}}}]
sys.stdout.buffer.write(CodeGeneratorResponse(file=files).SerializeToString())
"""
    config = (
        'plugins.rpc = {path = "bin/rpc", out = "generated"}\nplugins.grpc_python.out = "generated"'
    )
    made = project(PROTOS | {"bin/rpc": plugin}, "demo", INCLUDE + config)
    (made.root / "bin/rpc").chmod(0o755)
    code = """if True:
        import typing; from acme.shop.v1 import till_pb2_grpc, till_rpc
        print(*till_rpc.CLASSES, typing.get_type_hints(till_rpc.pay)["money"])
    """
    money = "demo.protos.acme.base.money_pb2.Money"
    assert run(made.generate(), code) == f"<class '{money}'> list[{money}]"


def test_a_plugin_that_writes_message_modules_keeps_its_own_imports(project):
    made = project(PROTOS, "demo", INCLUDE + "plugins.python = {}").generate()
    text = (made.output / "python/acme/shop/v1/till_pb2.py").read_text()
    assert "from acme.base import money_pb2" in text
