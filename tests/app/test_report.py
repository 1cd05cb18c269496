"""The report's page. The conformance tests open it in a browser."""

import json
import re
import sys

import pytest

from support.depot import HOSTILE


@pytest.fixture
def report(cli, save, monkeypatch):
    monkeypatch.setitem(sys.modules, "plotly", None)

    def make(message, *options):
        result = cli("convert", save("<i>$a.stock.pb", message), "--format=html", *options)
        data = re.search(r'id="data">(.*?)</script>', result.out)[1]
        return result, json.loads(data)

    return make


@pytest.fixture
def content(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "plotly", None)

    def make(*arguments):
        result = cli("convert", *arguments, "--format=html", "--jobs=1")
        head, tables = map(json.loads, re.findall(r'json" id="\w+">(.*?)</script>', result.out))
        return result, {**head, "tables": tables}

    return make


def cells(table, id_):
    values = column(table, id_)["values"]
    return values if isinstance(values, list) else [values["distinct"][n] for n in values["places"]]


def column(table, id_):
    return next(column for column in table["columns"] if column["id"] == id_)


def test_without_the_library_there_are_tables_and_a_note(report, sample):
    result, (items, volumes) = report(sample)
    assert result.status == 0
    assert "pip install plotly" in result.out and "pip install plotly" in result.err
    assert items["properties"] == [["site", "Zürich"], ["unit", "kg"]]
    assert column(items, "serial")["values"] == [str(2**64 - 1), 7, 8]
    assert column(volumes, "half")["texts"] == ["120/2", "3/2", "45/2"]
    assert "plotly" not in report(sample, "--table=volumes")[0].err


def test_data_is_never_markup(report, pb):
    result, (items, volumes) = report(pb.Stock(site=HOSTILE, items=[pb.Item(name=HOSTILE)]))
    assert "<img" not in result.out and "<i>" not in result.out
    assert column(items, "name")["values"] == [HOSTILE]
    assert column(volumes, "label")["texts"] == [f"{HOSTILE}\nTOOL"]


def test_charts_follow_the_columns(report, sample):
    _, (items,) = report(sample, "--columns=serial,weight")
    assert [(chart["kind"], chart["y"]) for chart in items["charts"]] == [
        ("stacked_bar", ["weight"])
    ]


@pytest.mark.parametrize(
    "names",
    [
        {"logs/base/h.stock.pb": "base", "logs/new/h.stock.pb": "new"},
        {"logs/w.0.stock.pb": "w.0", "logs/w.1.stock.pb": "w.1"},
        {"a/out/day/1/h.stock.pb": "a/…/1", "b/out/day/2/h.stock.pb": "b/…/2"},
        {"logs/h.stock.pb": "logs", "logs/old/h.stock.pb": "logs/old"},
        {"stock.pb": "stock.pb", "old/stock.pb": "old/stock.pb"},
    ],
)
def test_runs_are_named_by_what_differs(content, save, sample, names):
    _, page = content(*(save(path, sample) for path in names))
    assert {path: name for name, path in page["files"]} == names


def test_the_files_that_failed_are_named(content, save, sample):
    result, page = content(
        save("a.stock.pb", sample), save("b.stock.pb", b"\x12\x7f\x0a"), "c.stock.pb"
    )
    assert result.status == 1
    errors = [(place, cause) for level, place, cause in page["notes"] if level == "error"]
    assert sorted(place for place, _ in errors) == ["b.stock.pb", "c.stock.pb"]
    assert all(cause in result.err for _, cause in errors)


def test_a_page_repeats_what_the_terminal_was_told_in_its_own_run(content, save, pb):
    good = pb.Item(name="a").SerializeToString()
    records = b"".join(len(own).to_bytes(4, "big") + own for own in (good, b"\x0a\x7f", good))
    result, page = content(save("a.moves", records), "--framing=be32", "--skip-bad")
    assert "skipped" in result.err
    assert [f"{place}: {level}: {text}\n" for level, place, text in page["notes"]] == [result.err]
    assert content(save("b.moves", good))[1]["notes"] == []


def test_a_page_names_its_input_and_message(report, sample):
    result, _ = report(sample)
    assert "<code>depot.Stock</code>" in result.out and "What is on the shelves." in result.out


@pytest.mark.parametrize("count, passed", [(10, True), (12, False)])
def test_a_comparison_has_the_verdict_of_its_gate(cli, save, pb, count, passed):
    old = save("a.stock.pb", pb.Stock(items=[{"count": 10}]))
    new = save("b.stock.pb", pb.Stock(items=[{"count": count}]))
    result = cli("compare", old, new, "--values=count", "--fail-above=5", "--format=html")
    verdict = json.loads(re.search(r'id="head">(.*?)</script>', result.out)[1])["verdict"]
    assert (verdict["passed"], result.status) == (passed, int(not passed))
    assert passed or result.err == f"error: {verdict['reasons'][0]}\n"


def test_numbers_that_json_lacks_are_kept(report, pb):
    weights = [float(text) for text in ("nan", "inf", "-inf", "1e300")]
    _, (items, _) = report(pb.Stock(items=[pb.Item(weight=weight) for weight in weights]))
    assert cells(items, "weight") == ["NaN", "Infinity", "-Infinity", 1e300]


def test_a_column_is_empty_only_if_the_rows_left_out_are_too(report, pb, depot, monkeypatch):
    monkeypatch.setattr(depot.load("_runtime.app.report.budget"), "ROW_BUDGET", 2)
    stock = pb.Stock(items=[{"count": 1}] * 5 + [{"name": "late"}])
    _, (items,) = report(stock, "--table=items")
    assert [own["id"] for own in items["columns"] if own["blank"]] == ["seen", "shelf"]
    assert cells(items, "name") == ["", ""]


def test_the_budget_is_shared_by_tables_and_files(content, save, pb, depot, monkeypatch):
    monkeypatch.setattr(depot.load("_runtime.app.report.budget"), "ROW_BUDGET", 24)
    sizes = {"a.stock.pb": 50, "b.stock.pb": 2, "c.stock.pb": 30}
    for name, size in sizes.items():
        save(name, pb.Stock(items=[pb.Item(count=n) for n in range(size)]))
    result, page = content(*sizes)
    assert [(table["size"], table["overBudget"]) for table in page["tables"]] == [(12, 70)] * 2
    assert cells(page["tables"][0], "count") == [0, 1, 2, 3, 4, 0, 1, 0, 1, 2, 3, 4]
    assert cells(page["tables"][0], "source")[4:8] == [
        "a.stock.pb",
        *["b.stock.pb"] * 2,
        "c.stock.pb",
    ]
    assert "70 of items, 70 of volumes" in result.err
    assert "70 of items, 70 of volumes" in page["notes"][-1][2]


def test_a_row_of_long_text_takes_more_of_the_budget(content, save, pb, depot, monkeypatch):
    monkeypatch.setattr(depot.load("_runtime.app.report.budget"), "ROW_BUDGET", 30)

    def rows_kept(names):
        path = save("a.stock.pb", pb.Stock(items=[pb.Item(name=name) for name in names]))
        return content(path, "--table=items")[1]["tables"][0]["size"]

    assert rows_kept(["x" * 700] * 30) == 30
    assert rows_kept([f"{n:0700}" for n in range(30)]) == 10
