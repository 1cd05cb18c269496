"""The examples of docs/specs.md, run as they stand."""

import json

import yaml

from support.manual import examples
from support.projects import REPOSITORY, prototab

LEDGER = b"""
currency: "EUR" notes {lines: "closed on Monday"}
orders {id: 1 region: "north" placed_at {seconds: 60} packing_ms: 2 lines {cents: 150 count: 2}}
orders {id: 2 region: "north" state: CANCELLED}
orders {id: 3 region: "east" state: PAID}
"""


def test_the_examples_work(project):
    (proto,), specs = examples("docs/specs.md", "proto"), examples("docs/specs.md", "yaml")
    files = {f"specs/{n}.yaml": spec for n, spec in enumerate(specs)}
    made = project({"protos/ledger.proto": proto, **files}).generate()
    tools = made.load().TOOLS
    assert list(tools) == ["labels", "largest", "orders", "packing", "regions", "sales"]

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

    orders = tools["orders"].tables(LEDGER)
    assert orders["orders"].rows[1] == (0, 2, "CANCELLED", "north", None, 0)
    assert orders["shares"].rows == [(1, 1), (2, 0), (3, 0)]
    assert orders["repeats"].rows == [(2, 1)]
    assert examples("docs/expressions.md", "text")[0] in made.run("explain", "orders").out

    largest = tools["largest"].tables(LEDGER, top=2, baseline=b"orders {id: 2}")
    assert largest["orders"].rows == [(1, 300, True), (2, 0, False)]

    assert tools["labels"].tables(LEDGER)["orders"].rows[0] == (2, "small", "Order #1: north")

    events = json.loads(tools["packing"].to_trace(LEDGER))["traceEvents"]
    spans = [(event["name"], event["ts"], event["dur"]) for event in events if event["ph"] == "X"]
    assert spans == [("Order 1", 60_000_000, 2000)]


def test_no_spec_that_people_copy_has_braces(tmp_path):
    """Inside them, YAML takes an expression's commas and colons for its own."""
    prototab("init", tmp_path)
    for message, shape in ("Ledger", "tables"), ("Order", "flat"), ("Line", "nested"):
        assert prototab("-C", tmp_path, "spec", message, "--shape", shape).status == 0
    files = [*tmp_path.glob("specs/*"), *REPOSITORY.glob("examples/*/specs/*")]
    pages = ["README.md", *(f"docs/{page.name}" for page in REPOSITORY.glob("docs/*.md"))]
    specs = [text for page in pages for text in examples(page, "yaml") if "runs-on" not in text]
    for text in [*specs, *(file.read_text() for file in files)]:
        braces = [t for t in yaml.scan(text) if isinstance(t, yaml.FlowMappingStartToken)]
        assert not braces, braces[0].start_mark.get_snippet()


def test_the_operation_that_the_architecture_shows_is_the_real_one():
    shown = examples("docs/architecture.md", "python")
    for path, code in (example.removeprefix("# ").split("\n", 1) for example in shown):
        assert code in (REPOSITORY / "codegen" / "prototab" / "compiler" / path).read_text()
    assert len(shown) == 2
