"""Fixed-width, bytes, date and nested cells, in every output."""

import csv
import io
import json
from datetime import date, datetime, timezone

import gviz_api
import pyarrow
import pytest
from pyarrow import parquet

from support.zoo import lion

NOON = datetime(2024, 1, 31, 12, tzinfo=timezone.utc)
LION = {
    "name": "lion",
    "born": -5,
    "serial": 2**64 - 1,
    "share": 0.95,
    "weight": 190.5,
    "diet": "MEAT",
    "tag": {"chip_id": b"\x01\xff", "year": None},
    "old_tags": [{"chip_id": b"", "year": 0}],
    "meals": {9: "early", 10: "late"},
    "friends": {"a": {"chip_id": b"", "year": None}, "b": {"chip_id": b"", "year": 2}},
    "fed_at": datetime(2023, 11, 14, 22, 13, 20, 5000, timezone.utc),
    "nap": 1.5,
    "visitors": 0,
    "notes": '{"age":3}',
    "extra": None,
    "family": '{"name":"cats","children":[{"name":"cubs"}]}',
    "nothing": "{}",
    "cage": "",
    "free": None,
    "teeth": [1, 2],
}


@pytest.fixture
def shape(zoo):
    return zoo.load("_runtime.runtime.tables.shape")


@pytest.fixture
def pb(zoo):
    return zoo.load("protos.zoo_pb2")


@pytest.fixture
def make(zoo, shape):
    """`make(type, cells)` is a table with the one column `x`."""

    def table(type_, cells, hex_fields=(), streams=False, **options):
        kind, nested = (type_, None) if isinstance(type_, str) else ("nested", type_)
        column = shape.Column("x", "X", kind, nullable=True, nested=nested, **options)
        records = [cell if column.formatted else (cell,) for cell in cells]
        made = zoo.load("_runtime.runtime.slots").new_table(
            shape.Shape("t", tuple, [column], streams=streams), records.__iter__
        )
        converter = zoo.load("_runtime.runtime.converter").Converter(__name__, "zoo", None, dict)
        return made.replace(hex_fields=hex_fields, guard=converter.naming_the_tool)

    return table


def csv_cells(table):
    return [row[0] for row in csv.reader(io.StringIO(table.to_csv()))][1:]


def jsonl_cells(zoo, table):
    lines = b"".join(zoo.load("_runtime.runtime.outputs.jsonl").encode(table)).splitlines()
    return [json.loads(line)["x"] for line in lines]


def through_parquet(zoo, table):
    data = b"".join(zoo.load("_runtime.runtime.outputs.parquet").encode(table))
    return parquet.read_table(pyarrow.BufferReader(data))


@pytest.mark.parametrize(
    "kind, cell, arrow, dtype, gviz, text",
    [
        ("int64", -(2**63), "int64", "Int64", -(2**63), str(-(2**63))),
        ("uint64", 2**64 - 1, "uint64", "UInt64", 2**64 - 1, str(2**64 - 1)),
        ("float32", 0.5, "float", "float32", 0.5, "0.5"),
        ("bytes", b"\x01\xff", "binary", "object", "Af8=", "Af8="),
        ("date", date(2024, 1, 31), "date32[day]", "object", "Date(2024,0,31)", "2024-01-31"),
    ],
)
def test_plain_kinds(zoo, make, kind, cell, arrow, dtype, gviz, text):
    table = make(kind, [cell, None])
    assert json.loads(table.to_json())["rows"] == [{"c": [{"v": gviz}]}, {"c": [None]}]
    assert csv_cells(table) == [text, ""]
    assert jsonl_cells(zoo, table) == [text if isinstance(gviz, str) else cell, None]
    for made in table.to_arrow(), through_parquet(zoo, table):
        assert (str(made["x"].type), made["x"].to_pylist()) == (arrow, [cell, None])
    series = table.to_pandas()["x"]
    assert (str(series.dtype), series[0], series.isna()[1]) == (dtype, cell, True)
    assert f"<td>{text}</td>" in table._repr_html_()
    theirs = gviz_api.DataTable(table.description, table.gviz_rows).ToJSon()
    assert json.loads(theirs) == json.loads(table.to_json())
    assert table.rows == [(cell,), (None,)]
    assert str(make(kind, []).to_arrow()["x"].type) == arrow


def test_lists_maps_and_tuples(zoo, make, shape):
    type_ = shape.MapOf("int64", shape.ListOf(shape.TupleOf(("bytes", "datetime"))))
    cell = {1: [(b"a", NOON), None, (None, None)], 2: None}
    text = '{"1":[["YQ==","2024-01-31T12:00:00Z"],null,[null,null]],"2":null}'
    table = make(type_, [cell, {}, None])
    assert csv_cells(table) == [text, "{}", ""]
    assert table.gviz_rows == [[text], ["{}"], [None]]
    assert jsonl_cells(zoo, table) == [json.loads(text), {}, None]
    pairs = [{"field_0": b"a", "field_1": NOON}, None, {"field_0": None, "field_1": None}]
    for made in table.to_arrow(), through_parquet(zoo, table):
        assert made["x"].to_pylist() == [[(1, pairs), (2, None)], [], None]
    assert table.to_pandas()["x"].tolist() == [cell, {}, None]


def test_a_tuple_is_not_taken_for_a_value_and_its_text(zoo, make, shape):
    table = make(shape.TupleOf(("int64", "str")), [((1, "a"), "one")], formatted=True)
    assert table.gviz_rows == [[('[1,"a"]', "one")]]
    assert json.loads(table.to_json())["rows"] == [{"c": [{"v": '[1,"a"]', "f": "one"}]}]
    assert table.to_pandas()["x"].tolist() == [(1, "a")]


def test_a_message_is_a_struct(zoo, make, pb):
    table = make(pb.Animal, [lion(pb), pb.Animal(diet=9), None])
    full, bare, null = table.to_pandas()["x"]
    assert (full, list(full), null) == (LION, list(LION), None)
    assert {name for name, value in bare.items() if value is None} == {
        *("tag", "fed_at", "nap", "visitors", "notes", "extra", "family", "nothing", "cage", "free")
    }
    assert (bare["diet"], bare["name"], bare["born"]) == ("9", "", 0)
    for made in table.to_arrow(), through_parquet(zoo, table):
        cell = made["x"][0].as_py()
        cell.update(meals=dict(cell["meals"]), friends=dict(cell["friends"]))
        assert cell == {**LION, "share": pytest.approx(0.95)}
        types = {field.name: str(field.type) for field in made["x"].type}
        assert (types["share"], types["serial"], types["born"]) == ("float", "uint64", "int64")
    line = jsonl_cells(zoo, table)[0]
    assert (line["serial"], line["fed_at"]) == (2**64 - 1, "2023-11-14T22:13:20.005000Z")
    assert (line["tag"], line["meals"]["9"]) == ({"chip_id": "Af8=", "year": None}, "early")
    assert csv_cells(table)[1] == '{"diet":9}'


def test_proto2_defaults_groups_and_extensions(zoo, make):
    ledger = zoo.load("protos.ledger_pb2")
    entry = ledger.Entry(part={"size": 2})
    entry.Extensions[ledger.marks].append(3)
    assert make(ledger.Entry, [entry]).to_arrow()["x"].to_pylist() == [
        {"text": None, "count": 7, "totals": [], "part": {"size": 2}, "clerk": None, "marks": [3]}
    ]


def test_hex_fields_are_hex_in_text_alone(zoo, make, shape, pb):
    data, named = b"\x01\xff", {"hex_fields": ["chip_id"], "field": "zoo.Animal.Tag.chip_id"}
    for table, text in [
        (make("bytes", [data], **named), "01ff"),
        (make(shape.ListOf("bytes"), [[data]], **named), '["01ff"]'),
        (make(pb.Animal.Tag, [pb.Animal.Tag(chip_id=data)], ["chip_id"]), '{"chip_id":"01ff"}'),
    ]:
        assert csv_cells(table) == table.gviz_rows[0] == [text]
        assert "01ff" in table.to_json() and "01ff" in str(jsonl_cells(zoo, table))
        assert "01ff" not in str(table.to_arrow().to_pylist())
    assert csv_cells(make("bytes", [data], ["other"], field=named["field"])) == ["Af8="]


@pytest.mark.parametrize("kind, number", [("int64", 2**63), ("uint64", -1), ("int64", 10**40)])
def test_an_integer_that_does_not_fit(zoo, make, shape, kind, number):
    plain, nested = make(kind, [1, number]), make(shape.ListOf(kind), [[number]])
    for convert in plain.to_arrow, plain.to_pandas, nested.to_arrow:
        with pytest.raises(ValueError, match=f"^zoo: the column 'x' holds {number}, ") as raised:
            convert()
        assert raised.type.__name__ == "ConversionError"
    assert csv_cells(plain) == ["1", str(number)] and str(number) in plain.to_json()
    assert jsonl_cells(zoo, nested) == [[number]]


def test_an_integer_of_128_bits(make):
    table = make("int128", [-(2**100), None])
    assert table.to_arrow()["x"].to_pylist() == table.to_pandas()["x"].tolist() == [-(2**100), None]
    assert type(table.to_pandas()["x"][0]) is int


def test_a_large_integer_among_floats(make):
    assert make("float", [2**63 + 1, None]).to_arrow()["x"].to_pylist() == [2.0**63, None]


def test_text_that_no_format_can_hold(make):
    table = make("str", ["a\ud800"])
    for convert in table.to_json, table.to_csv, table.to_arrow:
        with pytest.raises(ValueError, match="^zoo: .*surrogates not allowed") as raised:
            convert()
        assert raised.type.__name__ == "ConversionError"
