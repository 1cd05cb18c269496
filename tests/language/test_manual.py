"""The examples of docs/specs.md, run as they stand."""

import json

from support.manual import examples

LEDGER = """
currency: "EUR" notes {lines: "closed on Monday"}
orders {id: 1 region: "north" placed_at {seconds: 60} packing_ms: 2 lines {cents: 150 count: 2}}
orders {id: 2 region: "north" state: CANCELLED}
orders {id: 3 region: "east" state: PAID}
"""


def test_the_examples_work(project):
    (proto,), specs = examples("docs/specs.md", "proto"), examples("docs/specs.md", "yaml")
    files = {f"specs/{n}.yaml": spec for n, spec in enumerate(specs)}
    tools = project({"protos/ledger.proto": proto, **files}).generate().load().TOOLS
    assert list(tools) == ["packing", "regions", "sales"]

    sales = tools["sales"].tables(LEDGER)
    assert [(row.n, row.total, row.tip) for row in sales["orders"].rows] == [
        (1, 3.0, "Order 1: 3.00"),
        (3, 0.0, "Order 3: 0.00"),
    ]
    assert sales["regions"].rows == [("north", 2), ("east", 1)]
    assert sales["notes"].rows == [("closed on Monday",)]

    regions = tools["regions"].tables(LEDGER)
    assert list(regions) == ["orders:east", "orders:north", "by_state"]
    assert regions["by_state"].rows == [("OPEN", (0, 1)), ("PAID", (1, 0))]

    events = json.loads(tools["packing"].to_trace(LEDGER))["traceEvents"]
    spans = [(event["name"], event["ts"], event["dur"]) for event in events if event["ph"] == "X"]
    assert spans == [("Order 1", 60_000_000, 2000)]
