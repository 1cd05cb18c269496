"""A table's `parent`, and a chart's `zeros`, from the spec to the report's data."""

import json
import re
import sys

import pytest

from support.projects import Project

PROTO = """
    syntax = "proto3";
    message Ledger { repeated Order orders = 1; string verdict = 2; }
    message Order { int64 id = 1; string region = 2; repeated string skus = 3; }
"""
SPEC = """
    tool: sales
    input: Ledger
    files: ["*.ledger"]
    tables:
      lines:
        parent: {table: orders, by: order_id, to: id}
        rows: for order in msg.orders for sku in order.skus
        columns: {order_id: order.id, sku: sku}
      orders:
        rows: for order in msg.orders
        columns: {id: order.id, region: order.region, size: len(order.skus)}
        chart: {kind: scatter, x: id, y: size, log_y: true, zeros: {note: Gifts., share_of: size}}
      advice:
        when: msg.verdict
        columns: {lines: len(tables.lines)}
        properties:
          verdict: {value: msg.verdict, show: first}
      secret: {hidden: true, columns: {id: "1"}}
      regions:
        each: for region, own in groups((order.region, order) for order in msg.orders)
        key: region
        tables:
          about: {columns: {region: region}}
          sold:
            parent: about
            rows: for order in own
            columns: {id: order.id}
"""


def project(root, spec):
    return Project(root, {"protos/shop.proto": PROTO, "specs/sales.yaml": spec})


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return project(tmp_path_factory.mktemp("shop"), SPEC).generate()


@pytest.fixture
def page(shop, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "plotly", None)
    orders = 'orders { id: 1 region: "N" skus: "a" } orders { id: 2 region: "S" }'
    (tmp_path / "a.ledger").write_text(orders)
    (tmp_path / "b.ledger").write_text(f'{orders} verdict: "Sell more."')

    def make(*arguments):
        monkeypatch.setattr(sys, "argv", ["shop", "convert", *arguments, "--format=html", "-j1"])
        assert shop.load("__main__").main() == 0
        return map(json.loads, re.findall(r'json" id="\w+">(.*?)</script>', capfd.readouterr().out))

    return make


def test_the_page_has_the_links(page):
    _, tables = page("a.ledger")
    links = {
        table["name"]: (tables[link["table"]]["name"], link["by"], link["to"])
        for table in tables
        if (link := table["parent"])
    }
    assert links == {
        "lines": ("orders", ["order_id"], ["id"]),
        "sold:N": ("about:N", [], []),
        "sold:S": ("about:S", [], []),
    }
    assert tables[1]["charts"][0]["zeros"] == {"note": "Gifts.", "share_of": "size"}
    _, (alone,) = page("a.ledger", "--table=lines")
    assert alone["parent"] is None


def test_what_one_run_gives_is_named_after_it(page):
    head, tables = page("a.ledger", "b.ledger")
    assert head["conclusions"] == [["b", "Sell more."]]
    assert {table["name"]: table["only"] for table in tables if table["only"]} == {"advice": "b"}


@pytest.mark.parametrize(
    "right, wrong, message",
    [
        ("table: orders,", "table: order,", "`order` is no table of the output"),
        ("table: orders,", "table: secret,", "`secret` is no table of the output"),
        ("table: orders,", "", "`parent` needs a `table`"),
        (", to: id", "", "`orders` has no column `order_id`"),
        ("to: id", "to: [id, size]", "`to` needs a column for each one of `by`"),
        ("to: id", "to: region", "`order_id` is a number, and `region` of `orders` is a string"),
        ("parent: about", "parent: sold", "its own parent needs `by` and `to`"),
        ("log_y: true, ", "", "`zeros` goes with `log_y`"),
        ("share_of: size", "share_of: region", "`share_of` takes numbers"),
    ],
)
def test_faults(tmp_path, right, wrong, message):
    result = project(tmp_path, SPEC.replace(right, wrong)).run("generate")
    assert result.status == 1 and message in result.err
