"""Exploring a report in headless Chromium. Its numbers are held to the CSV of the same input."""

import random
import subprocess
import sys

import pytest

from conformance.environments import EXTRAS
from support.projects import Project

_FILES = {
    "protos/shop.proto": """
        syntax = "proto3";
        package shop;
        import "google/protobuf/timestamp.proto";
        message Ledger { string shop = 1; repeated Order orders = 2; repeated Line returns = 3; }
        message Order {
          string id = 1;
          string region = 2;
          int32 zip = 3;
          int64 cents = 4;
          optional double packing_ms = 5;
          google.protobuf.Timestamp at = 6;
          string channel = 7;
          string gift_note = 8;
          repeated Line lines = 9;
          string follows = 10;
        }
        // What was bought. One for each product.
        message Line { string sku = 1; int32 count = 2; }
    """,
    "specs/sales.yaml": """
        tool: sales
        doc: What a shop sold.
        input: shop.Ledger
        files: ["*.ledger"]
        tables:
          orders:
            rows: for order in msg.orders
            columns:
              id: order.id
              region: order.region
              zip: order.zip
              cents: {value: order.cents, total: sum}
              packing_ms: {value: order.packing_ms, unit: ms, total: mean}
              largest: {value: order.cents, total: max}
              at: order.at
              channel: order.channel
              gift_note: order.gift_note
              follows: order.follows
            parent: {table: orders, by: follows, to: id}
            chart:
              - {kind: bar, x: region, y: [cents], by: channel, top: 3}
              - {kind: bar, x: region, y: [zip], by: channel, top: 3}
              - {kind: bar, x: region, y: [packing_ms], top: 3}
          costs:
            rows: for region, orders in groups((o.region, o) for o in msg.orders)
            columns:
              region: region
              packing_ms: {value: sum(o.packing_ms for o in orders), unit: ms, total: sum}
            compare: {by: region, values: packing_ms}
    """,
}
_WITH_LITTLE_ROOM = """
import runpy, sys
from shop_tables._runtime.app.report import budget
budget.ROW_BUDGET = int(sys.argv.pop(1))
runpy.run_module("shop_tables", run_name="__main__")
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop")
    return Project(root, _FILES, "shop_tables", 'pool = "private"').generate()


@pytest.fixture
def ledgers(shop, tmp_path):
    def make(runs, orders):
        paths = []
        for run in range(runs):
            chance, ledger = random.Random(run), shop.load("protos.shop_pb2").Ledger(shop="Ada's")
            for n in range(orders):
                ledger.orders.add(
                    id=f"o{n}",
                    region=chance.choice(["north", "south", "east", "west", '=far, "away"']),
                    zip=chance.choice([5, 15, 150, 94_110]),
                    cents=chance.randrange(1, 9000),
                    packing_ms=chance.uniform(1, 4000) if n % 7 else None,
                    at={"seconds": 1_709_251_200 + 9000 * n},
                    channel=chance.choice(["web", "till", "phone"]),
                    lines=[{"sku": f"s{run}-{n}-{k}", "count": k + 1} for k in range(n % 4)],
                    follows="o0" if n in (1, 2) else "",
                )
            paths.append(tmp_path / f"day{run}.ledger")
            paths[-1].write_bytes(ledger.SerializeToString())
        return paths

    return make


@pytest.fixture
def sales(shop, tmp_path):
    def run(*arguments, room=200_000):
        command = [EXTRAS.python, "-c", _WITH_LITTLE_ROOM, str(room), *arguments]
        return subprocess.run(command, env=EXTRAS.variables([shop.output]), cwd=tmp_path).returncode

    return run


@pytest.fixture
def report(sales, tmp_path):
    def make(files, **options):
        assert sales("convert", *files, "-o", "page.html", **options) == 0
        assert sales("convert", *files, "-o", "page/", "--format=csv") == 0
        return tmp_path / "page.html"

    return make


def test_one_file(in_browser, report, ledgers):
    checks = "totals,spread,paging,whole_bars,focus,legible"
    in_browser(f"exploring_checks.{checks}", report(ledgers(1, 130)))


def test_filters_combine_and_their_rows_are_saved(in_browser, report, ledgers):
    in_browser("exploring_checks.filters", report(ledgers(10, 60)))


def test_a_page_without_room_for_all_rows(in_browser, report, ledgers):
    in_browser("exploring_checks.cut_for_room", report(ledgers(1, 300), room=45))


def test_a_page_with_no_spec(in_browser, shop, ledgers, tmp_path):
    command = [sys.executable, "-m", "prototab", "convert", *ledgers(2, 40)]
    command += ["--schema", shop.root / "protos/shop.proto", "--message=shop.Ledger"]
    for output in ["page.html"], ["page/", "--format=csv"]:
        subprocess.run([*command, "-o", *output], cwd=tmp_path, check=True)
    in_browser("exploring_checks.links", tmp_path / "page.html")


def test_a_comparison(in_browser, sales, ledgers, tmp_path):
    old, new = ledgers(2, 30)
    (tmp_path / "page").mkdir()
    assert sales("compare", old, new, "-o", "page/changes.csv") == 0
    assert sales("compare", old, new, "-o", "page.html", "--fail-above=1") == 1
    in_browser("exploring_checks.comparison", tmp_path / "page.html")
