"""Tables as Arrow, as pandas and in a notebook."""

import sys
from datetime import datetime, timezone

import pandas
import pyarrow
import pytest

from support.depot import HOSTILE

TYPES = {
    "name": ("string", "string"),
    "count": ("int64", "int64"),
    "weight": ("double", "float64"),
    "serial": ("uint64", "uint64"),
    "seen": ("timestamp[us, tz=UTC]", "datetime64[us, UTC]"),
    "fragile": ("bool", "bool"),
    "kind": ("string", "string"),
    "shelf": ("int64", "Int64"),
}


def test_types_come_from_the_spec(stock, pb, sample):
    for data in sample, b"", pb.Stock(items=[pb.Item()]):
        table = stock.tables(data)["items"]
        dtypes = table.to_pandas().dtypes
        found = {f.name: (str(f.type), str(dtypes[f.name])) for f in table.to_arrow().schema}
        assert list(found.items()) == list(TYPES.items())


def test_arrow_holds_the_rows(stock, sample):
    sample.priced = True
    table = stock.tables(sample)["items"]
    arrow = table.to_arrow()
    assert [tuple(row.values()) for row in arrow.to_pylist()] == table.rows
    assert arrow.schema.metadata == {b"site": "Zürich".encode(), b"unit": b"kg"}
    assert arrow.field("count").metadata == {b"label": b"Units in stock"}
    assert pyarrow.table(table) == arrow


def test_pandas_keeps_nulls_and_large_integers(stock, sample):
    sample.items[2].seen_at.seconds = 253402300799
    frame = stock.tables(sample)["items"].to_pandas()
    assert frame["serial"].tolist() == [2**64 - 1, 7, 8]
    assert frame["shelf"].tolist() == [2**53 + 1, pandas.NA, pandas.NA]
    assert frame["seen"].isna().tolist() == [False, True, False]
    assert frame["seen"][2] == datetime(9999, 12, 31, 23, 59, 59, tzinfo=timezone.utc)


@pytest.mark.parametrize("count", [2**21, -(2**40), 2**62])
def test_integers_beyond_64_bits_stay_exact_or_are_refused(stock, pb, count):
    table = stock.tables(pb.Stock(items=[pb.Item(count=count)]))["volumes"]
    assert table.rows[0].cube == count**3 and str(count**3) in table.to_csv()
    for method in table.to_arrow, table.to_pandas:
        with pytest.raises(ValueError, match=f"'cube' holds {count**3}, which does not fit"):
            method()


@pytest.mark.parametrize("library, method", [("pyarrow", "to_arrow"), ("pandas", "to_pandas")])
def test_a_missing_extra_says_what_to_install(stock, monkeypatch, library, method):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ImportError, match=f"pip install {library}"):
        getattr(stock.tables(b"")["items"], method)()


def test_parquet_without_its_extra(cli, save, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    result = cli("convert", save("stock.pb", b""), "-o", "a.parquet")
    assert result.status == 1 and "pip install pyarrow" in result.err


def test_the_notebook_view_is_short_and_escaped(stock, pb):
    tables = stock.tables(pb.Stock(site=HOSTILE, items=[pb.Item(name=HOSTILE)] * 1000))
    view = tables["items"]._repr_html_()
    assert "1,000 rows, 8 columns" in view and "<th>Units in stock</th>" in view
    assert view.count("&lt;/script&gt;&lt;img src=x&gt;") == 1 + 20
    assert view in tables._repr_html_() and "<img" not in tables._repr_html_()


@pytest.mark.slow
def test_the_package_is_strictly_typed_for_the_oldest_python(depot):
    result = depot.mypy("--python-version=3.10", "-p", depot.package)
    assert result.returncode == 0, result.stdout
