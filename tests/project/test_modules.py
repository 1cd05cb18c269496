"""Message modules, their distribution, and where imports come from."""

import codecs
import pickle
import re
import textwrap
from importlib.metadata import version
from unittest import mock

import grpc
import pytest
import tomllib
from hypothesis import given
from hypothesis import strategies as st

from prototab import __version__
from prototab.schemas.names import proto_module
from support.trees import proto, snapshot

LEDGER = """\
// The shop's records.
syntax = "proto3";
package shop;
import "google/protobuf/timestamp.proto";

// One sale, perhaps of crème brûlée.
// It has a second line.
message Order {
  enum State { OPEN = 0; PAID = 1; }
  State state = 1;  // Where it stands.
  google.protobuf.Timestamp placed_at = 2;
  /** By product. */
  map<string, int32> counts = 3;
  /// In cents.
  int64 total = 4;  //
}
service Till { rpc Pay(Order) returns (stream Order); }
"""
BILL = proto(
    """
    import "google/longrunning/operations.proto";
    import "google/type/money.proto";
    message Bill { google.type.Money total = 1; google.longrunning.Operation job = 2; }
    service Billing { rpc Send(Bill) returns (google.longrunning.Operation); }
    """
)
GOOGLEAPIS = f"googleapis-common-protos>={version('googleapis-common-protos')}"


def metadata(made):
    return tomllib.loads((made.output / "pyproject.toml").read_text("utf-8"))["project"]


def run(made, code):
    done = made.python("-c", textwrap.dedent(code))
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_golden_source(project, golden):
    made = project({"protos/shop/ledger.proto": LEDGER}, package="shop_tables").generate()
    for name, data in snapshot(made.output / "shop_tables/protos/shop").items():
        golden(f"project/{name}.txt", data.decode())


def test_output_names_no_machine_and_the_version_once(project):
    first, second = (
        project({"protos/ledger.proto": LEDGER}, "same", 'version = "7.7"').generate()
        for _ in range(2)
    )
    files = snapshot(first.output)
    assert files == snapshot(second.output)
    assert [name for name in files if __version__.encode() in files[name]] == ["pyproject.toml"]


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + LEDGER.replace("\n", "\r\n").encode(),
        LEDGER.replace("\n", "\r").encode(),
        LEDGER.encode("utf-16"),
        LEDGER.encode("cp1252"),
    ],
    ids=["bom-crlf", "cr", "utf-16", "cp1252"],
)
def test_files_as_people_save_them(project, saved):
    clean = project({"protos/ledger.proto": LEDGER}, "same").generate()
    litter = {"protos/._ledger.proto": b"\0\5", "protos/ledger.proto~": "x", "protos/README": "x"}
    other = project({"protos/ledger.proto": saved, **litter}, "same").generate()
    assert snapshot(other.output) == snapshot(clean.output)


def test_odd_file_names(project):
    names = {"-dash.proto": "_dash_pb2", "@at.proto": "_at_pb2", "LOUD.PROTO": "LOUD_pb2"}
    names |= {
        "a-b/one.proto": "a_b.one_pb2",
        "a_b/two.proto": "a_b.two_pb2",
        "os/re.proto": "os.re_pb2",
    }
    files = {f"protos/{name}": proto(f"message M{n} {{}}") for n, name in enumerate(names)}
    made = project(files).generate()
    for name, module in names.items():
        assert made.load(f"protos.{module}").DESCRIPTOR.name == name


@given(st.lists(st.text(st.characters(exclude_characters="/"), min_size=1), min_size=1))
@pytest.mark.slow
def test_any_path_gives_an_importable_name(parts):
    module = proto_module("demo", "/".join(parts) + ".proto")
    assert compile(f"import {module}", "", "exec").co_names[0] == module


def test_protos_at_the_project_root(project):
    files = {"ledger.proto": LEDGER, "env/pyvenv.cfg": "", "env/lib/other.proto": "broken"}
    made = project(files, config='protos = "."\npool = "private"').generate()
    assert made.load("protos.ledger_pb2").Order(state="PAID").state == 1


@pytest.mark.parametrize("glob", ["old", "old/", "old/*", "old/**", "**/b*.proto", "bad.proto"])
def test_exclude(project, glob):
    files = {"protos/older/a.proto": proto(""), "protos/old/deep/bad.proto": "broken"}
    made = project(files, config=f'exclude = ["{glob}"]').generate()
    assert [path.name for path in made.output.rglob("*_pb2.py")] == ["a_pb2.py"]


def test_installed_imports_stay_stock_and_are_required(project):
    made = project({"protos/bill.proto": BILL}, "demo", "").generate()
    code = """
        from demo.protos.bill_pb2 import Bill
        from google.longrunning.operations_pb2 import Operation
        from google.type.money_pb2 import Money
        print(type(Bill().total) is Money, type(Bill().job) is Operation)
    """
    assert run(made, code) == "True True"
    assert metadata(made)["dependencies"] == [
        GOOGLEAPIS,
        "grpcio>=1.49",
        "protobuf>=4.21",
    ]
    assert not (made.output / "demo/protos/google").exists()
    made.write({"use.py": "from demo.protos.bill_pb2 import Bill\nBill().total.cents\n"})
    errors = re.findall(r".*error:.*", made.mypy("generated/demo/protos", "use.py").stdout)
    assert len(errors) == 1 and '"Money" has no attribute "cents"' in errors[0]


def test_installed_imports_in_a_private_pool(project):
    made = project({"protos/bill.proto": BILL}).generate()
    money = made.load("protos.google.type.money_pb2").Money(units=3)
    bill = made.load("protos.bill_pb2").Bill(total=money)
    assert type(bill.total) is type(money)
    assert pickle.loads(pickle.dumps(bill)).total.units == 3
    assert GOOGLEAPIS in metadata(made)["dependencies"]


USES_A_LIBRARY = {
    "protos/a.proto": proto('import "lib/lib.proto"; message A { lib.Lib lib = 1; }'),
    "site/some_lib-1.0.dist-info/METADATA": "Name: some-lib\nVersion: 1.0\n",
    "site/some_lib-1.0.dist-info/RECORD": "lib/lib_pb2.py,,\n",
}


def install(made, **bodies):
    """Puts protoc's own modules into `site/lib`."""
    made.write({f"site/lib/{name}.proto": proto(body, "lib") for name, body in bodies.items()})
    protoc = ("-m", "grpc_tools.protoc", "-Isite", "--python_out=site", "--pyi_out=site")
    made.python(*protoc, *(f"lib/{name}.proto" for name in bodies), check=True)


def test_a_typed_library_keeps_its_own_types(project):
    made = project({**USES_A_LIBRARY, "site/lib/py.typed": ""}, "demo", 'include = ["site"]')
    install(made, lib="message Lib {}")
    stub = (made.generate().output / "demo/protos/a_pb2.pyi").read_text()
    assert "\nfrom lib import lib_pb2 as _lib_pb2\n" in stub
    assert not (made.output / "demo/_installed").exists()


def test_a_library_of_another_environment_need_not_run_here(project):
    files = {**USES_A_LIBRARY, "site/lib/__init__.py": "import built_for_another_python"}
    made = project(files, "demo", 'include = ["site"]')
    install(made, lib="message Lib {}")
    assert "some-lib>=1.0" in metadata(made.generate())["dependencies"]


def test_a_library_s_module_of_another_file_name_gives_way_to_the_source(project):
    files = {**USES_A_LIBRARY, "site/lib/lib.proto": proto("message Lib { int32 n = 1; }", "lib")}
    made = project(files, "demo", 'include = ["site"]')
    protoc = ("-m", "grpc_tools.protoc", "-Isite/lib", "--python_out=site/lib", "lib.proto")
    made.python(*protoc, check=True)
    assert "some-lib>=1.0" not in metadata(made.generate())["dependencies"]
    assert run(made, "from demo.protos.a_pb2 import A; print(A().lib.n)") == "0"


def test_a_module_that_cannot_load_is_refused_with_its_cause(project):
    module = r"raise TypeError('Made by too old a protoc.\n\nMore information elsewhere.')"
    made = project({**USES_A_LIBRARY, "site/lib/lib_pb2.py": module}, "demo", 'include = ["site"]')
    result = made.run("generate")
    assert result.status == 1
    assert "installed lib.lib_pb2: TypeError: Made by too old a protoc.\n" in result.err


def test_an_installed_release_may_gain_imports(project):
    made = project(USES_A_LIBRARY, "demo", 'pool = "private"\ninclude = ["site"]')
    install(made, lib="message Lib {}")
    assert "some-lib>=1.0" in metadata(made.generate())["dependencies"]
    install(
        made,
        more="message More { int32 n = 1; }",
        lib='import "lib/more.proto"; message Lib { More more = 1; }',
    )
    code = "import sys; sys.path.append('site'); from demo.protos.a_pb2 import A; print(A().lib.more.n)"
    assert run(made, code) == "0"


def test_include_root_without_python_modules_is_generated_as_far_as_imported(project):
    files = {
        "protos/a.proto": proto('import "lib/used.proto"; message A { lib.Used used = 1; }'),
        "third party/lib/used.proto": proto("message Used { int32 n = 1; }", "lib"),
        "third party/lib/unused.proto": "broken",
    }
    made = project(files, config='pool = "private"\ninclude = ["third party"]').generate()
    assert type(made.load("protos.a_pb2").A().used) is made.load("protos.lib.used_pb2").Used


def test_copies_of_well_known_types_give_way_to_the_stock_ones(project):
    copy = proto("message Timestamp { int64 seconds = 1; }", "google.protobuf")
    files = {"protos/ledger.proto": LEDGER, "protos/google/protobuf/timestamp.proto": copy}
    made = project(files, "demo", "").generate()
    code = """
        from demo.protos import ledger_pb2
        from demo.protos.google.protobuf.timestamp_pb2 import Timestamp
        print(type(ledger_pb2.Order().placed_at) is Timestamp, Timestamp.__module__)
    """
    assert run(made, code) == "True google.protobuf.timestamp_pb2"


@pytest.mark.parametrize("order", ["ours, stock", "stock, ours"])
def test_loads_beside_protoc_s_own_module_in_the_default_pool(project, order):
    body = 'message A { int32 a_b = 1 [json_name = "aB"]; int32 c_d = 2; optional int32 e = 3; }'
    made = project({"protos/a.proto": proto(body)}, "demo", "").generate()
    made.python("-m", "grpc_tools.protoc", "-Iprotos", "--python_out=.", "a.proto", check=True)
    modules = {"ours": "demo.protos.a_pb2 as ours", "stock": "a_pb2 as stock"}
    code = f"""
        import pickle, {", ".join(modules[name] for name in order.split(", "))}
        message = ours.A(a_b=1)
        message.MergeFrom(stock.A(c_d=2))
        print(pickle.loads(pickle.dumps(message)) == message, pickle.loads(pickle.dumps(stock.A())) == stock.A())
    """
    assert run(made, code) == "True True"


@pytest.mark.parametrize(
    ("text", "config", "floor"),
    [
        (proto(""), 'pool = "private"', "4.23"),
        ('edition = "2023";', "", "5.26"),
        ('edition = "2024";', "", "6.33"),
        (
            proto(
                'import "google/protobuf/descriptor.proto";'
                "message A { google.protobuf.FeatureSet features = 1; }"
            ),
            "",
            "5.26",
        ),
    ],
)
def test_protobuf_floor_is_declared_and_checked(project, text, config, floor):
    made = project({"protos/a.proto": text}, "demo", config).generate()
    assert f"protobuf>={floor}" in metadata(made)["dependencies"]
    pretend = "import google.protobuf as p; p.__version__ = '4.22.1'; import demo.protos.a_pb2"
    assert f"needs protobuf {floor} or later, but 4.22.1" in made.python("-c", pretend).stderr


def test_metadata_comes_from_the_configuration(project):
    config = r"""
        version = "2.1.0"
        description = 'Tables of "sales" \ refunds'
        license = "mit"
        license_files = ["legal/LICENSE.txt"]
        authors = ["Shop Team <shop@example.com>", {name = "Till Team"}]
        urls = {"Bug tracker" = "https://example.com/bugs"}
        dependencies = ["numpy >= 2"]
    """
    files = {"protos/ledger.proto": LEDGER, "legal/LICENSE.txt": "Terms.\n"}
    files["specs/t.yaml"] = "tool: t\nmeta: {a: 1}"
    made = project(files, "shop_tables", config).generate()
    assert (
        metadata(made).items()
        >= {
            "name": "shop-tables",
            "version": "2.1.0",
            "description": 'Tables of "sales" \\ refunds',
            "license": "MIT",
            "license-files": ["LICENSE.txt"],
            "authors": [{"name": "Shop Team", "email": "shop@example.com"}, {"name": "Till Team"}],
            "urls": {"Bug tracker": "https://example.com/bugs"},
            "dependencies": [
                "google-crc32c>=1.6",
                "grpcio>=1.49",
                "orjson>=3.9",
                "protobuf>=4.21",
                "numpy>=2",
            ],
            "scripts": {"shop-tables": "shop_tables.__main__:main"},
        }.items()
    )
    assert (made.output / "LICENSE.txt").read_text() == "Terms.\n"
    assert (made.output / "shop_tables/py.typed").exists()


@pytest.mark.parametrize("implementation", ["upb", "python"])
@pytest.mark.parametrize("other", ["a.proto", "copy.proto"])
@pytest.mark.slow
def test_a_clash_with_another_copy_points_to_a_private_pool(project, implementation, other):
    files = {"protos/a.proto": proto("message A {}"), other: proto("message A { int32 n = 1; }")}
    made = project(files, "demo", "").generate()
    made.python("-m", "grpc_tools.protoc", "-I.", "--python_out=.", other, check=True)
    code = (
        f"import os; os.environ['PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION'] = '{implementation}';"
        f"import {other.replace('.proto', '_pb2')}, demo.protos.a_pb2"
    )
    assert 'pool = "private"' in made.python("-c", code).stderr.splitlines()[-1]


@pytest.mark.parametrize("default", ["EXPLICIT", "IMPLICIT"])
def test_in_editions_has_field_is_typed_for_just_the_fields_that_allow_it(project, default):
    text = f"""edition = "2023"; option features.field_presence = {default};
        message M {{
          int32 plain = 1; repeated int32 many = 2; map<string, M> by = 3; M inner = 4;
          int32 implicit = 5 [features.field_presence = IMPLICIT];
          int32 explicit = 6 [features.field_presence = EXPLICIT];
          M group = 7 [features.message_encoding = DELIMITED]; oneof pick {{ int32 one = 8; }}
        }}"""
    made = project({"protos/a.proto": text}).generate()
    stub = (made.output / made.package / "protos/a_pb2.pyi").read_text()
    typed = re.findall(r'b"(\w+)"', re.findall(r"^    _HasFieldArgType.*", stub, re.MULTILINE)[0])
    fields = made.load("protos.a_pb2").M.DESCRIPTOR.fields
    assert set(typed) == {"pick", *(field.name for field in fields if field.has_presence)}


def test_grpc_methods_are_registered_where_grpcio_can(project):
    services = project({"protos/ledger.proto": LEDGER}).generate().load("protos.ledger_pb2_grpc")

    class OldChannel:
        def unary_unary(self, method, request_serializer, response_deserializer):
            return "not registered"

        unary_stream = unary_unary

    assert services.TillStub(OldChannel()).Pay == "not registered"
    channel = mock.create_autospec(grpc.Channel, instance=True)
    services.TillStub(channel)
    assert channel.unary_stream.call_args.kwargs["_registered_method"] is True

    old, new = (
        mock.Mock(["add_generic_rpc_handlers"]),
        mock.create_autospec(grpc.Server, instance=True),
    )
    for server in (old, new):
        services.add_TillServicer_to_server(services.TillServicer(), server)
        server.add_generic_rpc_handlers.assert_called_once()
    new.add_registered_method_handlers.assert_called_once_with("shop.Till", {"Pay": mock.ANY})
