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
