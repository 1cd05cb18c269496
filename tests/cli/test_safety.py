"""`prototab convert` harms no file and no terminal, and needs no more of a schema than it reads with."""

import os
import sys
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from prototab.cli import main
from prototab.schemas.protos.load import compile_folders
from support.projects import Project
from support.shop import LEDGER, SHOP, SIZES, TABLES


@pytest.fixture(autouse=True)
def _shop(here):
    here({"shop.proto": SHOP, "data": LEDGER, "sizes.yaml": SIZES, "protos/shop.proto": SHOP})


@pytest.mark.parametrize("name", ["shop.proto", "sizes.yaml", "protos/shop.proto"])
def test_no_source_is_replaced(convert, name):
    before, schema = Path(name).read_bytes(), name.partition("/")[0].replace("sizes.yaml", "protos")
    result = convert("data", f"--schema={schema}", "--spec=sizes.yaml", "--format=csv", "-o", name)
    assert result.err == f"error: cannot write {name}: it is an input\n"
    assert Path(name).read_bytes() == before


def test_the_file_behind_standard_input_is_not_replaced(monkeypatch):
    with open("data") as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert main(["convert", "-", "--schema=shop.proto", "--format=csv", "-o", "data"]) == 1
    assert Path("data").read_bytes() == LEDGER


@pytest.mark.parametrize("output", ["logs/a.jsonl", "logs/out/", "logs/"])
def test_output_in_an_input_folder_is_not_read_again(here, convert, tables, output):
    here({"logs/data": LEDGER})
    before = tables("logs", "--schema=shop.proto")
    for _ in range(2):
        assert convert("logs", "--schema=shop.proto", "--format=jsonl", "-o", output).status == 0
    assert tables("logs", "--schema=shop.proto") == before


def test_data_that_takes_the_name_of_output_is_read(here, convert, tables):
    here({"logs/data": LEDGER})
    convert("logs", "--schema=shop.proto", "-o", "logs/a.jsonl")
    here({"logs/a.jsonl": LEDGER})
    assert len(tables("logs", "--schema=shop.proto", "-j1")["orders"]) == 2


def test_a_file_s_name_cannot_steer_the_terminal(here, convert):
    here({"x\x1b]0;t\x07": b"\xff\xff", "y\x1b.proto": "message {"})
    for schema in "shop.proto", "y\x1b.proto":
        result = convert("x\x1b]0;t\x07", f"--schema={schema}")
        assert result.status == 1 and "\x1b" not in result.err and "\\x1b" in result.err


WITH_OPTIONS = (
    SHOP.replace("package shop;", 'package shop; import "gen/x.proto"; option (gen.go) = {a: [1]};')
    .replace("currency = 1", 'currency = 1 [(gen.tag) = "a,]", json_name = "cur", (gen.b).c = 1]')
    .replace("id = 1", "id = 1 [(gen.rule) = {in: [1, 2]}]")
    .replace("Line {", 'Line { /* " */ option (gen.table) = true;')
) + "service Till { rpc Pay(Order) returns (gen.Operation) { option (gen.http) = {}; } }"


@pytest.mark.parametrize("schema", [["--schema=shop.proto"], ["--schema=protos"], []])
def test_an_import_that_no_field_needs_may_be_missing(here, tables, convert, schema):
    Project(".", {"shop.proto": WITH_OPTIONS, "protos/shop.proto": WITH_OPTIONS})
    assert tables("data", *schema) == TABLES
    assert tables("-", *schema, stdin=b'{"cur": "EUR"}')["ledger"] == TABLES["ledger"]
    needing = WITH_OPTIONS.replace("double price", "gen.Money price")
    here({"shop.proto": needing, "protos/shop.proto": needing})
    result = convert("data", *schema)
    assert result.status == 1 and "gen/x.proto" in result.err


def test_a_descriptor_set_may_lack_such_an_import(here, tables):
    ((file, _),) = compile_folders([Path(os.path.abspath("protos"))])
    file.dependency.append("gen/x.proto")
    here({"shop.binpb": FileDescriptorSet(file=[file]).SerializeToString()})
    assert tables("data", "--schema=shop.binpb") == TABLES


def test_schemas_given_several_times_open_an_any(here, tables):
    box = 'syntax = "proto3"; import "google/protobuf/any.proto";'
    here({"box.proto": box + "message Box { google.protobuf.Any in = 1; }"})
    data = b'{"in": {"@type": "type.googleapis.com/shop.Line", "item": "tea"}}'
    found = tables("-", "--schema=box.proto", "--schema=shop.proto", "--message=Box", stdin=data)
    assert "tea" in str(found["box"])
