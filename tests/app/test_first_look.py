"""A first look at tables that were made from a schema, and units in the terminal."""

import pytest


def test_empty_columns_are_left_out_and_named(cli, save, pb):
    # What fills a column only beyond the rows that are shown keeps it.
    items = [pb.Item()] * 30 + [pb.Item(shelf={"value": 0})]
    file = save("stock.pb", pb.Stock(items=items))
    out = cli("convert", file, "--table=items", width=200, inferred=True).out
    assert "shelf" in out and "Name" not in out and "items: 31 rows" in out
    assert out.endswith("… 2 empty columns left out: name, seen\n")
    assert "left out" not in cli("convert", file, width=200).out
    assert "Name" in cli("convert", file, "--columns=name", width=200, inferred=True).out


def test_empty_tables_are_left_out_and_named(cli, save):
    file = save("stock.pb", b"")
    out = cli("convert", file, "--format=text", inferred=True).out
    assert out == "… 2 empty tables left out: items, volumes\n"
    assert "items: 0 rows" in cli("convert", file, "--format=text").out
    assert (
        "items: 0 rows" in cli("convert", file, "--format=text", "--table=items", inferred=True).out
    )


@pytest.mark.parametrize(
    "value, unit, text",
    [
        (2_940_000, "ns", "2.94 ms"),
        (0.00294, "s", "2.94 ms"),
        (1500, "ns", "1.5 µs"),
        (999.6, "us", "1 ms"),
        (0.9999, "ms", "1 ms"),
        (-0.5, "ps", "-0.5 ps"),
        (0, "ms", "0 ms"),
        (92_477_083, "ms", "92,477 s"),
        (218_112, "bytes", "213 KiB"),
        (1020, "bytes", "1,020 B"),
        (2**70, "bytes", "1,048,576 PiB"),
        (0.2468, "fraction", "24.7%"),
        (100, "percent", "100%"),
        (float("nan"), "ms", "nan"),
    ],
)
def test_units(depot, value, unit, text):
    assert depot.load("_runtime.app.units").with_unit(value, unit) == text


def test_a_long_id_is_folded_at_its_underscores(depot, monkeypatch):
    id_ = "trip_update_trip_descriptor_train_id"
    column = depot.load("_runtime.runtime.tables.shape").Column(id_, id_, "str")
    frame = depot.load("_runtime.runtime.table").table_of("t", [column], [("A1",)])
    options = depot.load("_runtime.app.options").Options([], inferred=True)
    render = depot.load("_runtime.app.terminal").render
    monkeypatch.setenv("COLUMNS", "80")
    lines = render([frame], options, terminal=True).decode().splitlines()
    assert lines[1:4] == ["trip_update_", "trip_descriptor_", "train_id"]
    assert id_ in render([frame], options, terminal=False).decode()
