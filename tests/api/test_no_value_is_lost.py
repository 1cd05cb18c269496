"""What the input holds reaches the table, in every format, with the engine and without."""

import json

import pytest

import prototab

IMPORTS = "".join(f'import "google/protobuf/{name}.proto";' for name in ("any", "timestamp"))


@pytest.fixture
def read(here):
    """The tables of a message `R`."""

    def run(messages, data, syntax="proto2", **options):
        data = data.encode() if isinstance(data, str) else data
        here({"s.proto": f'syntax = "{syntax}"; {IMPORTS} {messages}', "data": data})
        return prototab.read("data", schema="s.proto", message="R", **options)

    return run


def dicts(table):
    return table.to_arrow().to_pylist()


def test_a_oneof_names_its_member_and_the_others_are_null(read):
    messages = """
        message R { repeated E e = 1; }
        message E {
          oneof what { int32 retries = 1 [default = 3]; Added added = 2; }
          optional int32 size = 3 [default = 4];
        }
        message Added { oneof how { bool late = 1; } }
    """
    table = read(messages, "e { retries: 0 } e { added {} } e { added { late: false } } e {}")["e"]
    assert table.rows[0]._fields == (
        "e_index",
        "retries",
        "added_late",
        "size",
        "what",
        "added_how",
    )
    assert [row[1:] for row in table.rows] == [
        (0, None, 4, "retries", None),
        (None, None, 4, "added", None),
        (None, False, 4, "added", "late"),
        (None, None, 4, None, None),
    ]


def test_optional_is_no_oneof(read):
    messages = "message R { optional int32 a = 1; optional int32 _b = 2; oneof o { int32 c = 3; } }"
    assert dicts(read(messages, "a: 1", "proto3")["r"]) == [
        {"a": 1, "_b": None, "c": None, "o": None}
    ]


def test_ids_differ_in_more_than_case_and_leave_others_their_names(read):
    messages = "message R { optional int32 t = 1; optional int32 T = 2; optional int32 t_2 = 3; }"
    found = dicts(read(messages, "t: 1 T: 2 t_2: 3")["r"])
    assert found == [{"t": 1, "T_2_2": 2, "t_2": 3}]


def test_a_position_takes_no_field_s_column(read):
    messages = """
        message R { repeated Row page = 1; }
        message Row { Page page = 1; int32 page_index_ = 2; }
        message Page { int32 index = 1; }
    """
    table = read(messages, "page { page_index_: 7 } page { page { index: 5 } }", "proto3")["page"]
    assert dicts(table) == [
        {"page_index": 0, "page_index__": None, "page_index_": 7},
        {"page_index": 1, "page_index__": 5, "page_index_": 0},
    ]


@pytest.mark.parametrize(("depth", "is_json"), [(4, False), (40, True)])
def test_flattening_stops(read, monkeypatch, depth, is_json):
    monkeypatch.setattr("prototab.compiler.check.schema_columns.MOST_COLUMNS", 5)
    levels = [f"message D{n} {{ D{n + 1} a = 1; D{n + 1} b = 2; }}" for n in range(depth)]
    messages = "".join([*levels, f"message D{depth} {{ int32 v = 1; }}"]).replace("D0", "R")
    (row,) = dicts(read(messages, "b {" * depth + "v: 5" + "}" * depth, "proto3")["r"])
    assert list(row) == ["a_a_a", "a_a_b", "a_b", "b_a", "b_b"]
    cell = json.loads(row["b_b"]) if is_json else row["b_b"]
    for _ in range(depth - 2):
        cell = cell["b"]
    assert cell == {"v": 5}


def test_text_that_is_not_utf_8_is_escaped(read):
    messages = "message R { optional string s = 1; map<string, int32> m = 3; }"
    data = b"\x0a\x04caf\xe9\x1a\x05\x0a\x01\xf8\x10\x07\x1a\x05\x0a\x01\xf9\x10\x08"
    assert read(messages, data)["r"].rows == [(r"caf\xe9", {r"\xf8": 7, r"\xf9": 8})]
