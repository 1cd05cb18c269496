"""`prototab convert`: from a schema and a file to tables."""

import gzip
import json
import os
import shutil
import subprocess
import sys
import threading

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from prototab.schemas.protos.load import compile_folders
from support.framings import FRAMES, framed, varint
from support.projects import Project
from support.shop import LEDGER, SHOP, TABLES

AS_JSON = json.dumps(
    {"currency": "EUR", "orders": [{"id": 7, "lines": [{"item": "tea"}, {"item": "jam"}]}]}
)
AS_TEXT = '# a {note}\ncurrency: "EUR" orders { id: 7 lines { item: "tea" } lines < item: "jam" > }'


@pytest.fixture(autouse=True)
def _shop(here):
    here({"shop.proto": SHOP, "data": LEDGER})


@pytest.mark.parametrize(
    "data",
    [
        LEDGER,
        gzip.compress(LEDGER),
        AS_JSON,
        AS_JSON.encode("utf-16"),
        AS_TEXT,
    ],
    ids=range(5),
)
def test_the_message_is_told_from_the_file(here, tables, data):
    here({"data": data})
    assert tables("data", "--schema=shop.proto") == TABLES


@pytest.mark.parametrize("framing", [*FRAMES, "jsonl"])
def test_a_stream_numbers_its_records(here, tables, framing):
    data = framed(framing, [LEDGER] * 2) if framing in FRAMES else f"{AS_JSON}\n".encode() * 2
    found = tables("-", "--schema=shop.proto", stdin=data)
    assert found["orders"] == [{"ledger_index": n, "orders_index": 0, "id": 7} for n in (0, 1)]


def test_one_stream_among_the_files_makes_all_of_them_streams(here, tables):
    here({"logs/a": LEDGER, "logs/b": framed("varint", [LEDGER] * 2)})
    found = tables("logs", "--schema=shop.proto", "--jobs=2")["ledger"]
    assert [(row["source"], row["ledger_index"]) for row in found] == [
        ("logs/a", 0),
        ("logs/b", 0),
        ("logs/b", 1),
    ]


@pytest.mark.parametrize("frame", [bytes, FRAMES["varint"]])
def test_more_than_is_looked_at(convert, frame):
    order = b"\x08\x07\x1a\xff\x01\x0a\xfc\x01" + b"x" * 252
    data = frame((b"\x12" + varint(len(order)) + order) * 10_000)
    result = convert("-", "--schema=shop.proto", "--table=orders", "--format=csv", stdin=data)
    assert (result.err, result.out.count(",7\r\n")) == ("note: read as shop.Ledger\n", 10_000)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_is_not_used_up(tables):
    os.mkfifo("pipe")

    def feed():
        with open("pipe", "wb") as pipe:
            pipe.write(LEDGER)

    threading.Thread(target=feed, daemon=True).start()
    assert tables("pipe", "--schema=shop.proto") == TABLES


def test_one_table_is_the_one_with_most_rows(convert):
    result = convert("data", "--schema=shop.proto", "--message=Ledger", "--format=csv")
    assert result.out.startswith("orders_index,lines_index,item,price") and "lines" in result.err
    wrong = convert("data", "--schema=shop.proto", "--table=order")
    assert wrong.status == 1 and "it has: ledger, orders, lines" in wrong.err


def test_messages_that_fit_alike(here, convert):
    here({"twins.proto": SHOP + "message Book { string title = 1; repeated Order pages = 2; }"})
    result = convert("data", "--schema=twins.proto")
    assert result.status == 1 and "several messages: shop.Book, shop.Ledger" in result.err
    assert "--message" in result.err and not result.out

    envelopes = "message Request { Ledger ledger = 1; } message Reply { Ledger ledger = 1; }"
    opaque = "message Blob { bytes data = 1; } message Note { string text = 1; }"
    here({"twins.proto": SHOP + envelopes + opaque, "data": b"\x0a" + varint(len(LEDGER)) + LEDGER})
    result = convert("data", "--schema=twins.proto")
    assert result.err == "note: read as shop.Reply; shop.Request would give the same\n"


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["data"], "name its schema with --schema"),
        (["data", "--schema=nothing"], "installed package with protos"),
        (["data", "--schema=nothing"], "beside prototab: run `pip install nothing`"),
        (["data", "--schema=nothing.proto"], "nothing.proto: No such file"),
        (["data", "--schema=bad.proto"], "bad.proto:1:"),
        (["data", "--schema=shop.proto", "--message=Leger"], "did you mean `Ledger`?"),
        (["data", "--schema=shop.proto", "--message=Line"], "shop.Line.price holds another type"),
        (["missing", "--schema=shop.proto"], "missing: No such file"),
        (["missing", "--schema=shop.proto", "--message=Line"], "missing: error: No such file"),
        (["empty", "--schema=shop.proto"], "name it with --message: shop.Ledger, shop.Order"),
        (["noise", "--schema=shop.proto"], "noise fits none of the schema's messages"),
        (["cut", "--schema=shop.proto"], "truncated"),
        (["zip", "--schema=shop.proto"], "a zip archive"),
    ],
)
def test_faults(here, convert, arguments, cause):
    here({"bad.proto": "message {", "empty": b"", "noise": b"\xff" * 99, "cut": LEDGER[:-2]})
    here({"zip": b"PK\x03\x04\x14\x00\x00\x00"})
    result = convert(*arguments, "-o", "out.json")
    assert (result.status, result.out) == (1, "") and cause in result.err
    assert not os.path.exists("out.json")


@pytest.mark.parametrize(
    "mark, advice",
    [
        ("pyvenv.cfg", "run `pip install pyarrow`"),
        ("uv-receipt.toml", "run your `uv tool install` again, adding `--with pyarrow`"),
        ("pipx_metadata.json", "run `pipx inject prototab pyarrow`"),
    ],
)
def test_advice_on_a_missing_library_suits_the_installation(
    here, convert, monkeypatch, mark, advice
):
    here({"shop.proto": SHOP, "data": LEDGER, f"prototab/{mark}": ""})
    monkeypatch.setattr(sys, "prefix", os.path.abspath("prototab"))
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    result = convert("data", "--schema=shop.proto", "-o", "tables/")
    assert result.status == 1 and result.err.endswith(f"pyarrow is not installed: {advice}\n")


def test_a_file_that_cannot_be_read_is_not_blamed_on_the_message(here, convert):
    here({"shop.proto": SHOP})
    result = convert("missing", "--schema=shop.proto")
    assert "No such file" in result.err and "--message" not in result.err


def test_each_kind_of_schema(here, tables, tmp_path, monkeypatch):
    head, line = SHOP.split("message Line")
    here(
        {
            "api/shop/v1/ledger.proto": f'{head}import "shop/line.proto";',
            "api/shop/line.proto": f'syntax = "proto3"; package shop; message Line{line}',
        }
    )
    files = [file for file, _ in compile_folders([tmp_path / "here/api"])]
    module = "DESCRIPTOR = _descriptor_pool.Default().AddSerializedFile({!r})\n"
    names = ["acme/odd/line_pb2.py", "acme/ledger_pb2.py"]
    here(
        {
            "shop.binpb": FileDescriptorSet(file=files).SerializeToString(),
            **{
                f"site/{n}": module.format(f.SerializeToString())
                for n, f in zip(names, files, strict=True)
            },
            "site/acme_api-1.dist-info/METADATA": "Name: acme-api\nVersion: 1\n",
            "site/acme_api-1.dist-info/RECORD": "".join(f"{name},,\n" for name in names),
        }
    )
    shutil.copytree("api", "repository/src/proto")
    monkeypatch.syspath_prepend("site")
    project = Project("project", {"protos/shop.proto": SHOP, "specs/broken.yaml": "tool: ["})
    sources = ["api/shop/v1/ledger.proto", "api", "repository", "shop.binpb", "project"]
    for source in *sources, "Acme_API", "acme", "acme.ledger_pb2":
        assert tables("data", f"--schema={source}") == TABLES
    assert tables("-C", project.root, "../data") == TABLES


def test_a_project_s_hex_fields(here, tables):
    proto = 'syntax = "proto3"; message Span { bytes id = 1; }'
    Project(
        ".", {"protos/span.proto": proto, "data": '{"id": "0a0b0c"}'}, config='hex_fields = ["id"]'
    )
    assert tables("data") == {"span": [{"id": "0a0b0c"}]}


def test_a_project_s_base64_fields(here, tables, convert):
    proto = 'syntax = "proto3"; message Span { bytes id = 1; }'
    made = Project(".", {"protos/span.proto": proto, "data": '{"id": "0123456789abcdef"}'})
    assert "--base64-fields" in convert("data").err
    Project(made.root, config='base64_fields = ["id"]')
    assert tables("data") == {"span": [{"id": "0123456789abcdef"}]}


_LOADED = """
import sys
from prototab.cli import main
status = main(["convert", "data", "--schema=shop.proto", "--format=csv"])
print(status, [name for name in ("jinja2", "pydantic", "grpc_tools") if name in sys.modules])
"""


def test_a_repeat_needs_nothing_of_the_compiler(convert):
    first = convert("data", "--schema=shop.proto", "--format=csv").out
    runs = [subprocess.run([sys.executable, "-c", _LOADED], capture_output=True) for _ in range(2)]
    assert runs[1].stdout.decode() == f"{first}0 []\n"


def test_the_cache_notices_changes_and_damage(here, tables, tmp_path, monkeypatch):
    monkeypatch.setenv("PROTOTAB_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr("prototab.api.cache._MOST_RECENT", 0)  # As if each run were a process.

    def last_column():
        return [*tables("data", "--schema=protos/shop.proto")["lines"][0]][-1]

    head, line = SHOP.split("message Line")
    line = f'syntax = "proto3"; package shop; message Line{line}'
    here({"protos/shop.proto": f'{head}import "line.proto";', "line.proto": line})
    assert last_column() == "price"
    here({"line.proto": line.replace("price", "euros")})
    assert last_column() == "euros"
    here({"protos/line.proto": line.replace("price", "cents")})
    assert last_column() == "cents"
    for entry in (entries := list(tmp_path.glob("cache/*/*"))):
        entry.write_bytes(entry.read_bytes()[:-9])
    assert entries and last_column() == "cents"


def test_without_a_cache_to_write_to(tables, monkeypatch):
    monkeypatch.setenv("PROTOTAB_CACHE_DIR", "data")
    assert tables("data", "--schema=shop.proto") == TABLES


def test_bad_files_do_not_choose_the_message(here, convert):
    here({"in/a": "<html>503</html>", "in/b": '{"id": 1, "error": "late"}'})
    here({"in/c": LEDGER, "in/d": LEDGER})
    result = convert("in", "--schema=shop.proto", "--table=orders", "--format=csv", "-j1")
    assert result.status == 1 and result.out.count(",7\r\n") == 2
    assert "in/a: error" in result.err and "in/b: error" in result.err


def test_a_note_counts_the_records_of_other_messages(here, convert):
    here({"data": b"\0\0\0\0\1\0" + LEDGER + b"\0\0\0\0\2\0" + b"\x08\x07"})
    options = "--schema=shop.proto", "--message=Order", "--schema-id=2=Order", "--table=order"
    result = convert("data", *options, "--format=csv")
    assert result.out.split()[1:] == ["0,7"]
    assert result.err == "data: note: passed over 1 record of other messages: 1 of shop.Ledger\n"
