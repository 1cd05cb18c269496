"""`prototab.read`."""

import gzip
import io
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow
import pytest
from google.protobuf import descriptor_pb2, type_pb2

import prototab
from support.framings import framed
from support.manual import examples
from support.projects import Project
from support.shop import LEDGER, SHOP, SIZES, TABLES


@pytest.fixture(autouse=True)
def _shop(here):
    here({"shop.proto": SHOP, "data": LEDGER, "sizes.yaml": SIZES})


def plain(tables):
    return {name: [row._asdict() for row in table.rows] for name, table in tables.items()}


@pytest.mark.parametrize(
    "source",
    [str, Path, lambda _: LEDGER, lambda _: io.BytesIO(gzip.compress(LEDGER))],
    ids=["name", "path", "bytes", "file"],
)
def test_one_input(source):
    assert plain(prototab.read(source("data"), schema="shop.proto")) == TABLES


@pytest.mark.parametrize(
    "many", [list, iter, pyarrow.array, lambda records: framed("varint", records)]
)
def test_records_are_numbered(many):
    orders = prototab.read(many([LEDGER] * 70), schema="shop.proto")["orders"]
    assert orders.rows == [(n, 0, 7) for n in range(70)]


@pytest.mark.parametrize("held", [0, 2**20])
@pytest.mark.parametrize(
    "source", ["logs", "logs/*", "**/[ab].*", ["logs/a.pb", Path("logs/b.gz")]]
)
def test_many_files_are_joined(here, monkeypatch, source, held):
    monkeypatch.setattr("prototab.api.reading._HELD_BYTES", held)
    here({"logs/a.pb": LEDGER, "logs/b.gz": gzip.compress(LEDGER + LEDGER[5:])})
    orders = prototab.read(source, schema="shop.proto")["orders"]
    expected = [("logs/a.pb", 0, 7), ("logs/b.gz", 0, 7), ("logs/b.gz", 1, 7)]
    assert list(orders.to_pandas().itertuples(index=False)) == orders.rows == expected
    assert orders.rows[0].source == orders.to_arrow()["source"][0].as_py() == "logs/a.pb"


def test_a_glob_gives_the_same_columns_however_many_files_match():
    assert prototab.read("dat?", schema="shop.proto")["orders"].rows == [("data", 0, 7)]


def test_schemas_that_are_objects():
    message = type_pb2.Enum(name="Size", enumvalue=[{"name": "S", "number": 4}])
    data, files = message.SerializeToString(), descriptor_pb2.FileDescriptorSet()
    for file in *type_pb2.DESCRIPTOR.dependencies, type_pb2.DESCRIPTOR:
        file.CopyToProto(files.file.add())
    found = [
        prototab.read(message),
        prototab.read(data, schema=type_pb2.Enum),
        prototab.read(data, schema=type_pb2.Enum.DESCRIPTOR),
        *(
            prototab.read(data, schema=schema, message="Enum")
            for schema in (type_pb2, type_pb2.DESCRIPTOR, files, [descriptor_pb2, type_pb2])
        ),
    ]
    assert [tables["enumvalue"].rows for tables in found] == [[(0, "S", 4)]] * 7


def test_a_spec_runs_as_it_is_now(here):
    def rows():
        return prototab.read("data", spec="sizes.yaml", schema="shop.proto")["sizes"].rows

    assert rows() == [(7, 2)]
    here({"sizes.yaml": SIZES.replace("order.id", "-order.id")})
    assert rows() == [(-7, 2)]


def test_a_project_lends_its_helpers_functions_and_templates():
    files = {
        "protos/shop.proto": SHOP,
        "specs/sizes.yaml": SIZES.replace("len(order.lines)", "twice(weight(order))"),
        "specs/shared.yaml": "functions:\n  twice:\n    args: {x: int}\n    value: 2 * x",
        "specs/other.yaml": "tool: other\ninput: shop.Nothing",
        "own/units.py": "GRAMS = 50",
        "helpers.py": """
            import acme.tables.units
            from acme.tables.protos.shop_pb2 import Order

            def weight(order: Order) -> int:
                return isinstance(order, Order) * len(order.lines) * acme.tables.units.GRAMS
        """,
    }
    settings = 'helpers = "helpers.py"\ntemplates = "own"\npool = "private"'
    made = Project("shop", files, "acme.tables", settings)
    with pytest.raises(prototab.SpecError, match="(?m)^shop/specs/other.yaml:2:8: unknown message"):
        prototab.read("data", tool="other", schema="shop")
    os.remove("shop/specs/other.yaml")
    assert prototab.read("data", tool="sizes", schema="shop")["sizes"].rows == [(7, 200)]
    made.write({"own/units.py": "GRAMS = 1"})
    assert prototab.read("data", spec="shop/specs/sizes.yaml")["sizes"].rows == [(7, 4)]
    assert "acme" not in sys.modules and not made.output.exists()


@pytest.mark.parametrize(
    "source, options, error, cause",
    [
        ("data", {"schema": None}, prototab.ConversionError, "name its schema with schema="),
        ("data", {"schema": 3}, prototab.SpecError, "int is no schema"),
        ("data", {"schema": "none.proto"}, prototab.SpecError, "none.proto: No such file"),
        ("data", {"spec": "none.yaml"}, prototab.SpecError, "none.yaml: No such file"),
        ("data", {"spec": "bad.yaml"}, prototab.SpecError, r"bad.yaml:8:\d+: .*did you mean `id`"),
        ("data", {"message": "Leger"}, prototab.SpecError, "did you mean `Ledger`"),
        ("data", {"tool": "sizes"}, prototab.SpecError, "is no project"),
        ("data", {"message": "Ledger", "spec": "sizes.yaml"}, prototab.SpecError, "only one of"),
        ("missing", {}, FileNotFoundError, "missing: No such file"),
        ("*.pb", {"message": "Ledger"}, prototab.ConversionError, r"\*.pb: No such file"),
        (["data", "cut"], {}, prototab.ConversionError, "^cut: .*truncated"),
        (b"", {}, prototab.ConversionError, "name it with message="),
        (3, {"message": "Ledger"}, prototab.ConversionError, "and got int"),
    ],
)
def test_faults(here, source, options, error, cause):
    here({"bad.yaml": SIZES.replace("order.id", "order.idd"), "cut": LEDGER[:-2]})
    with pytest.raises(error, match=cause):
        prototab.read(source, **{"schema": "shop.proto"} | options)


@pytest.mark.parametrize("raw", [b"\x8b\x00\x10\x07\x0c", b"\x0b\x10\x07\x8c\x80\x00"])
def test_the_tags_of_a_group_may_differ_in_length(here, monkeypatch, raw):
    monkeypatch.setenv("PROTOTAB_NATIVE", "0")
    here({"old.proto": "message Old { optional group Part = 1 { optional int32 n = 2; } }"})
    (table,) = prototab.read([raw], schema="old.proto", shape="flat").values()
    assert table.to_arrow()["part_n"].to_pylist() == [7]


def test_unknown_fields_are_told_by_number_and_with_their_bytes(here):
    here({"tree.proto": "message Tree { optional string s = 1; optional Tree next = 2; }"})
    padded_inside, outside = b"\x12\x04\x48\x81\x80\x00", b"\x40\x01"
    record = b"\x0a\x0a0123456789" + padded_inside + outside
    with pytest.warns(UserWarning, match=r"30% of the bytes: Tree.8 \(1 time\), Tree.9"):
        plain(prototab.read(record, schema="tree.proto", framing="single"))


@pytest.mark.parametrize("form", [list, iter, pyarrow.array])
@pytest.mark.parametrize("blank", [None, b""])
def test_records_are_recognised_after_many_blank_ones(here, form, blank):
    here({"one.proto": "message One { optional int32 n = 1; }"})
    records = form([blank] * 3000 + [b"\xa0\x01\x05"] * 50)
    with pytest.raises(prototab.ConversionError, match="none of its fields"):
        plain(prototab.read(records, schema="one.proto"))


def test_a_long_tag_that_is_cut_short_is_told_as_damage(here):
    here({"old.proto": "message Old { optional int32 n = 1; extensions 9 to 99; }"})
    with pytest.raises(prototab.ConversionError, match="truncated|no field"):
        plain(prototab.read(b"\x08\x01" + b"\xf8" * 7, schema="old.proto", framing="single"))


def test_a_warning_names_its_file_and_the_caller_s_line(here):
    here({"a": framed("varint", [LEDGER] * 5 + [b"\xff"])})
    with pytest.warns(UserWarning, match="^a: skipped 1 bad record") as warned:
        tables = prototab.read(["a"], schema="shop.proto", message="Ledger", skip_bad=True)
    assert (len(tables["orders"].rows), warned[0].filename) == (5, __file__)


def test_threads_share_a_first_call(here):
    here({"shop.proto": f"{SHOP} message Unseen {{ double x = 9; }}"})
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda _: plain(prototab.read("data", schema="shop.proto")), range(16))
    assert list(found) == [TABLES] * 16


def test_a_notebook_shows_the_tables_that_have_rows():
    tables = prototab.read(b"\x0a\x03<b>", schema="shop.proto", message="Ledger")
    view = tables._repr_html_()
    assert "<td>&lt;b&gt;</td>" in view and "With no rows: orders, lines" in view
    assert "<Table ledger: 1 rows, 1 columns>" in repr(tables)


def test_importing_is_instant_and_tables_reach_another_process():
    code = (
        "import sys, prototab; print([m for m in sys.modules if 'proto' in m]); import pickle;"
        "print(pickle.load(sys.stdin.buffer)['orders'].rows[0].id)"
    )
    data = pickle.dumps(prototab.read("data", schema="shop.proto"))
    done = subprocess.run([sys.executable, "-c", code], input=data, capture_output=True)
    assert done.stdout == b"['prototab']\n7\n", done.stderr


def test_the_manual(here):
    (proto,), (spec,) = examples("docs/convert.md", "proto"), examples("docs/python.md", "yaml")
    ledger = b'currency: "EUR" orders { id: 7 lines { item: "tea" cents: 350 } }'
    here({"shop.proto": proto, "totals.yaml": spec, "march.pb": ledger})
    here({f"logs/{name}.pb.gz": gzip.compress(ledger) for name in "ab"})
    here({"host.kernel_stats.pb": b'reports { name: "gemm" }'})
    names = {}
    for code in examples("docs/python.md", "python"):
        exec(code, names)
    assert list(names["frame"]["source"]) == ["logs/a.pb.gz", "logs/b.pb.gz"]
    assert names["totals"].rows == [(7, 3.5)] and names["slowest"] == "gemm"
