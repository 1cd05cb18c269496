"""A tool's parameters, from Python: with the generated loops, and with the engine if it is there."""

import inspect
import io
import json
import logging
import pickle
from datetime import UTC, date, datetime

import numpy
import pytest
from google.protobuf import text_format

ALL = ["kettle", "mug", "tea"]
ODD = '%22" (param "top") \\ é'
CASES = [
    ({}, ALL),
    ({"top": 2}, ALL[:2]),
    ({"top": numpy.int8(0)}, []),
    ({"top": None}, ALL),
    ({"top": 2**63 - 1}, ALL),
    ({"rate": -1}, ALL[::-1]),
    ({"suffix": ODD, "top": 1}, ["kettle" + ODD]),
    ({"items": ("tea", "mug")}, ALL[1:]),
    ({"payment": "CASH"}, ["tea"]),
    ({"since": "2024-01-31T13:00:00.000000005+01:00"}, ALL),
    ({"since": "2024-01-31T12:00:00.000000006Z"}, ALL[:2]),
    ({"since": datetime(2024, 2, 1, tzinfo=UTC)}, ["mug"]),
    ({"day": date(2024, 1, 31)}, ["kettle", "tea"]),
    ({"day": "2024-02-01"}, ["mug"]),
]
BAD = [
    ({"top": "2"}, "top takes a whole number of 64 bits, not '2'"),
    ({"top": True}, "top takes a whole number"),
    ({"top": 1.5}, "top takes a whole number"),
    ({"top": 2**63}, "top takes a whole number"),
    ({"top": -1}, "the table sales cannot be limited to -1 rows"),
    ({"rate": None}, "rate takes a number, not None"),
    ({"rate": float("nan")}, "rate takes a number"),
    ({"noted": 1}, "noted takes true or false"),
    ({"suffix": "\ud800"}, "suffix takes text"),
    ({"items": "tea"}, "items takes a list"),
    ({"payment": "card"}, "payment takes one of CASH, CARD, not 'card'"),
    ({"since": "soon"}, "since takes a time"),
    ({"day": datetime(2024, 1, 1)}, "day takes a date"),
    ({"baseline": b"\xff\xff"}, "the parameter baseline: "),
]
FAULTS = {
    "params: {class: int}": "`class` cannot name a parameter",
    "params: {framing: str}": "have an argument `framing` already",
    "params: {a: {default: 1}}": "needs a `type`",
    "params: {a: 'dict[str, int]'}": "a parameter cannot be `dict[str, int]`",
    "params: {a: {type: int, default: many}}": "takes a whole number of 64 bits, not 'many'",
    "params: {a: {type: int, default: None}}": "takes a whole number of 64 bits, not None",
    "params: {a: {type: int, default: [1]}}": "takes a whole number",
    "params: {a: {type: Day, default: a.pb}}": "can only be `None`",
    "params: {top: int}\nlet: {a: params.tpo}": "did you mean `top`?",
    "params: {top: int}\nlet: {a: top}": "write `params.top`",
    "params: {top: int}\nfunctions: {f: params.top}": "sees only its arguments",
    "params: {top: int}\nexamples: {a: {input: a, params: {tpo: 1}}}": "unknown parameter `tpo`",
    "params: {top: int}\nexamples: {a: {input: a, params: {top: x}}}": "not 'x'",
    "examples: {../a: a}": "cannot name an example",
    "examples: {a: a, A: a}": "more than letter case",
    "examples: {a: {params: {}}}": "needs an `input`",
    "layouts: {l: {columns: {a: 1}, limit: 1.5}}": "expected a whole number",
    "layouts: {m: {rows: 'for a in [1]', columns: {a: a}, limit: a}}": "`a` ",
}


@pytest.fixture(scope="module")
def till(sample):
    return sample("till").generate()


@pytest.fixture(scope="module")
def sales(till):
    return till.load("tools.sales")


@pytest.fixture(scope="module")
def monday(till):
    text = (till.root / "samples/monday.day.txtpb").read_text()
    return text_format.Parse(text, till.load("protos.till_pb2").Day()).SerializeToString()


@pytest.fixture(params=["0", "1"])
def either_way(request, monkeypatch, caplog):
    monkeypatch.setenv("PROTOTAB_NATIVE", request.param)
    with caplog.at_level(logging.DEBUG, "prototab.native"):
        yield
    assert not caplog.get_records("call")


@pytest.mark.parametrize(("params", "items"), CASES)
def test_rows(sales, monday, either_way, params, items):
    tables = sales.tables(monday, **params)
    assert [row.item for row in tables["sales"].rows] == items
    assert len(tables["first"].rows) == len(ALL[: params.get("top")])
    assert [
        row["c"][0]["v"] for row in json.loads(sales.to_json(monday, **params))[0]["rows"]
    ] == items


def test_columns_and_properties(sales, monday, either_way):
    table = sales.tables(monday, noted=True, top=None)["sales"]
    assert "note" in [column.id for column in table.columns]
    assert table.properties == {"shop": "north"}
    table = sales.tables(monday)["sales"]
    assert "note" not in [column.id for column in table.columns]
    assert table.properties == {"shop": "north", "top": 500}


@pytest.mark.parametrize(("params", "message"), BAD)
def test_a_bad_value(till, sales, monday, either_way, params, message):
    with pytest.raises(till.load().ConversionError, match=f"^sales: .*{message}"):
        sales.tables(monday, **params)


def test_every_function_takes_them(sales, monday):
    assert sales.to_csv(monday, "first", top=1, suffix="!") == "item\r\ntea\r\n"
    for name in ("json", "csv", "trace"):
        text = getattr(sales, f"to_{name}")(monday, suffix="!")
        getattr(sales, f"write_{name}")(monday, file := io.BytesIO(), suffix="!")
        assert "tea!" in text and file.getvalue().decode() == text
    assert inspect.signature(sales.tables).parameters["top"].default == 500
    assert "How many sales to keep." in sales.to_json.__doc__


def test_a_second_input(till, sales, monday):
    path = till.root / "samples/tuesday.day.txtpb"
    message = text_format.Parse(path.read_text(), till.load("protos.till_pb2").Day())
    results = [
        sales.tables(monday, baseline=each) for each in (path, message.SerializeToString(), message)
    ]
    message.Clear()
    for tables in results:
        rows = pickle.loads(pickle.dumps(tables["changes"])).rows
        assert rows == [("tea", None), ("kettle", None), ("mug", 50)]
    assert "changes" not in sales.tables(monday)


def test_explain(till):
    text = till.run("explain").out
    assert "  top        int | None = 500; How many sales to keep.\n" in text
    assert "  least      int, required\n" in text and "  limit      params.top\n" in text
    assert text.count("native     yes") == 4


def test_faults(sample):
    rest = "input: till.Day\ntables: {t: {columns: {a: 1}}}\n"
    specs = {f"specs/{n:02}.yaml": f"tool: t{n}\n{rest}{text}" for n, text in enumerate(FAULTS)}
    reported = sample("till", specs, specs=False).run("generate").err.split("specs/")[1:]
    for text, report in zip(FAULTS, reported, strict=True):
        assert FAULTS[text] in report, text
