"""Which tables a message gets, and `prototab spec`."""

import json
import shlex

import pytest

from support.manual import examples, run_shell
from support.projects import prototab

PAGE = "docs/convert.md"
AWKWARD = """
syntax = "proto2";
package odd;
import "google/protobuf/timestamp.proto";
message Items {
  repeated Item items = 1;
  optional Head head = 2;
  optional Node tree = 3;
  repeated google.protobuf.Timestamp times = 4;
  repeated Items more = 5;
  extensions 100 to 199;
}
message Head { repeated Tag tags = 1; }
message Item {
  optional int32 items_index = 1;
  repeated Tag tags = 2;
  repeated List from = 3;
  map<string, Tag> by_name = 4;
  repeated group Old = 5 { optional int32 n = 1; }
}
message List { optional string in = 1; }
message Tag { optional string name = 1; }
message Node { repeated Node children = 1; repeated Tag labels = 2; }
extend Items { repeated Tag extras = 100; }
"""
DATA = """
items { items_index: 9 tags { name: "a" } from { in: "b" } by_name { key: "k" value { name: "c" } }
        Old { n: 4 } }
head { tags { name: "d" } }
tree { children { labels { name: "deep" } } labels { name: "e" } }
times { seconds: 86400 }
more { head { tags { name: "f" } } }
[odd.extras] { name: "g" }
"""


def test_awkward_names_and_messages_that_hold_themselves(here, tables):
    here({"odd.proto": AWKWARD, "data": DATA})
    found = tables("data", "--schema=odd.proto", "--message=Items")
    (first,), (time,) = found.pop("items"), found.pop("times")
    assert "deep" in json.dumps(first["tree"]) and '"f"' in str(first["more"])
    assert time["value"].startswith("1970-01-02")
    item = {"items_items_index": 0}
    assert found == {
        "items_items": [item | {"items_index": 9, "by_name": {"k": {"name": "c"}}}],
        "items_tags": [item | {"items_tags_index": 0, "name": "a"}],
        "from": [item | {"from_index": 0, "in": "b"}],
        "old": [item | {"old_index": 0, "n": 4}],
        "head_tags": [{"head_tags_index": 0, "name": "d"}],
        "labels": [{"labels_index": 0, "name": "e"}],
        "extras": [{"extras_index": 0, "name": "g"}],
    }


def test_a_position_does_not_hide_a_field(here, tables):
    proto = "message A { repeated B b = 1; } message B { optional int32 b_index = 1; }"
    here({"a.proto": f'syntax = "proto2"; {proto}', "data": "b { b_index: 9 }"})
    assert tables("data", "--schema=a.proto")["b"] == [{"b_index": 0, "b_index_": 9}]


def test_tables_do_not_multiply_without_end(here, tables, monkeypatch):
    monkeypatch.setattr("prototab.infer.tables.MOST_TABLES", 7)
    levels = [
        f"message M{n} {{ repeated M{n + 1} a = 1; repeated M{n + 1} b = 2; }}" for n in range(4)
    ]
    here({"m.proto": "\n".join(['syntax = "proto3";', *levels, "message M4 { int32 n = 1; }"])})
    here({"data": "a { b { a { a { n: 5 } } } }"})
    found = tables("data", "--schema=m.proto", "--message=M0")
    assert len(found) <= 7 and found["a_b"][0]["a"] == [{"a": [{"n": 5}], "b": []}]


def test_lists_within_lists_to_any_depth(here, tables):
    levels = [f"message M{n} {{ repeated M{n + 1} m{n + 1} = 1; }}" for n in range(14)]
    here({"m.proto": "\n".join(['syntax = "proto3";', *levels, "message M14 { int32 n = 1; }"])})
    record = "".join(f'{{"m{n}": [' for n in range(1, 15)) + '{"n": 5}' + "]}" * 14
    here({"data": f"{record}\n" * 2})
    assert tables("data", "--schema=m.proto")["m11"][1]["m12"] == [{"m13": [{"m14": [{"n": 5}]}]}]


def test_the_manual_s_commands(here, convert, tmp_path):
    here({"shop.proto": examples(PAGE, "proto")[0]})
    echo, *commands = examples(PAGE, "sh")[0].splitlines()
    run_shell(echo, ".")
    results = [convert(*line.removeprefix("prototab convert ").split()) for line in commands]
    assert "Oslo" in results[0].out and not any(result.status for result in results)
    assert (tmp_path / "here/orders.csv").read_text() == "orders_index,id,address_city\n0,7,Oslo\n"
    assert json.loads((tmp_path / "here/tables/lines.jsonl").read_text())["cents"] == 350
    query = shlex.split(examples(PAGE, "sh")[1].replace("\\\n", ""))
    assert convert(*query[2:]).out.split()[1:] == ["Oslo,350"]


@pytest.fixture
def shop(project):
    return project({"protos/shop.proto": examples(PAGE, "proto")[0]})


def test_a_spec_to_keep(shop):
    assert "prototab spec" in shop.run("generate").out
    assert "specs/ledger.yaml" in shop.run("spec", "Ledger").out
    hint, text = (shop.root / "specs/ledger.yaml").read_text().split("\n", 1)
    assert hint.endswith("spec.schema.json")
    assert "    parent:\n      table: orders\n      by: [orders_index]\n" in text
    assert shop.run("spec", "shop.Order", "--stream").status == 0
    lines = shop.generate().load("tools.order").tables(b'{}\n{"lines": [{"item": "tea"}]}')["lines"]
    assert lines.rows == [(1, 0, "tea", 0)]


def test_a_message_of_lists_alone_has_no_table_and_no_warning(project):
    made = project(
        {"protos/a.proto": 'syntax = "proto3"; message A { repeated B b = 1; } message B {}'}
    )
    assert made.run("spec", "A").status == 0
    assert made.run("generate").err == ""
    assert list(made.load("tools.a").tables(b"b {}")) == ["b"]


def test_a_spec_overwrites_nothing(shop, tmp_path):
    shop.write({"specs/ledger.yaml": "# mine", "specs/other.yml": "tool: Order\nmeta: {a: 1}"})
    for message, cause in [
        ("Ledger", "specs/ledger.yaml exists"),
        ("Order", "specs/other.yml has a tool named `order`"),
        ("Lien", "did you mean `Line`?"),
    ]:
        result = shop.run("spec", message)
        assert result.status == 1 and cause in result.err
    assert (shop.root / "specs/ledger.yaml").read_text() == "# mine"
    assert len(list((shop.root / "specs").iterdir())) == 2


def test_init_points_to_spec(here):
    here({"protos/shop.proto": examples(PAGE, "proto")[0]})
    assert "prototab spec MESSAGE" in prototab("init").out
