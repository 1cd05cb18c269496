"""Generated TypeScript, and the typed functions of a tool with parameters, under their checkers."""

import json
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from conformance.environments import npm_program
from prototab.project.package.typescript import emit_typescript
from prototab.project.pipeline import load_project
from prototab.project.settings import load_config
from support.manual import examples
from support.projects import REPOSITORY, Project, prototab

SETTINGS = 'pool = "private"\ntypescript = "web/tables.ts"'
AWKWARD = {
    "tool": "odd tool",
    "doc": "Ends */ early\u2028?",
    "input": "till.Day",
    "tables": {
        'a"b': {"columns": {"__proto__": "1", "new": "msg.shop", "é \\": "1.5"}},
        "gap": {"placeholder": True},
        "maybe": {"when": "not msg.shop", "placeholder": True, "columns": {"n": "1"}},
        "wide": {"columns": {"n": {"each": "for s in msg.sales", "id": "{s.item}", "value": "1"}}},
        "g": {
            "each": "for s in msg.sales",
            "key": "s.item",
            "tables": {"t": {"columns": {"n": "1"}}},
        },
    },
}
READER = """
import { COLUMNS, rowsOf, type Json, type Params, type Row, type Table } from "./tables";
import { salesJson, oddJson } from "./output";

// The real output is written out as literals, so the checker holds it to the types.
const [sales, first, changes]: Json<"sales"> = salesJson;
const [odd, , maybe, wide]: Json<"odd tool"> = oddJson;
const [dearest] = rowsOf(sales);
const item: string = dearest.item;
const price: number | null | undefined = sales.rows[0].c[COLUMNS.sales.sales.price]?.v;
const shop: string | undefined = sales.p?.shop;
const params: Params<"sales"> = { top: null, items: ["tea"], payment: "CARD" };
const later: Table<"sales", "changes"> = changes;
console.log(JSON.stringify([
  item, price, shop, dearest.at, dearest.note, dearest.payment, rowsOf(first).length,
  rowsOf(later).map((row) => row.cents), rowsOf(odd)[0].__proto__, COLUMNS["odd tool"]['a"b'].__proto__,
  maybe.cols ? rowsOf(maybe)[0].n : "dropped", rowsOf(wide)[0].tea,
]));
"""
MISUSES = [
    "dearest.itme;",
    "COLUMNS.sales.sales.itme;",
    "COLUMNS.sales.sales.payment;",
    "const a: number = dearest.price;",
    "const b: number = dearest.item;",
    "const c: string | null = dearest.note;",
    "const d: number = sales.rows[0].c[COLUMNS.sales.sales.item].v;",
    "sales.p?.shpo;",
    "const e: number = sales.p!.top;",
    "const f: Params<'sales'> = { top: '5' };",
    "const g: Params<'sales'> = { payment: 'CHEQUE' };",
    "const h: Params<'shops'> = {};",
    "const i: Params<'odd tool'> = { top: 1 };",
    "type J = Row<'sales', 'sale'>;",
    "rowsOf(maybe);",
]
CALLS = """
from datetime import date
from pathlib import Path
from {0} import Tool, tool
from {0}.tools import sales, shops

rows = sales.tables(b"", top=None, rate=2, items=["a"], payment="CARD", day=date.today())["sales"].rows
text: str = sales.to_csv(b"", "sales", baseline=Path("a"), raw=True) + rows[0].item
named: Tool = sales
tool("shops").tables(b"", least=1)
"""
WRONG_CALLS = [
    'sales.tables(b"", top="5")',
    'sales.to_json(b"", tpo=5)',
    'sales.to_csv(b"", payment="CHEQUE")',
    'sales.to_trace(b"", baseline=5)',
    'shops.tables(b"")',
]


def tsc(folder, *arguments):
    command = [npm_program("typescript@5.9.3", "tsc"), "--strict", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def node(folder, *arguments):
    return subprocess.check_output(["node", *arguments], cwd=folder, text=True)


def lines_with_errors(report):
    return sorted({int(line) for line in re.findall(r"(?m)^\S+[(:](\d+)\S*: error", report)})


@pytest.fixture(scope="module")
def till(tmp_path_factory):
    root = shutil.copytree(REPOSITORY / "tests/projects/till", tmp_path_factory.mktemp("t") / "t")
    project = Project(root, {"specs/odd.yaml": json.dumps(AWKWARD)}, config=SETTINGS).generate()
    tools, (monday, tuesday) = project.load().TOOLS, sorted((root / "samples").iterdir())
    sales = tools["sales"].to_json(monday, noted=True, baseline=tuesday)
    output = f"""
        import type {{ Json }} from "./tables";
        export const salesJson: Json<"sales"> = {sales};
        export const oddJson: Json<"odd tool"> = {tools["odd tool"].to_json(monday)};
        """
    project.write({"web/output.ts": output, "web/reader.ts": READER})
    return project


def test_real_json_is_read_through_the_types(till):
    assert tsc(till.root / "web", "--target", "es2020", "--module", "commonjs", "reader.ts") == ""
    assert json.loads(node(till.root / "web", "reader.js")) == [
        *("kettle", 24.5, "north", "Date(2024,0,31,14,0,0)", None, "CARD", 3),
        *([None, None, 50], 1, 0, "dropped", 1),
    ]


def test_misuse_does_not_compile(till):
    till.write({"web/misuse.ts": READER + "\n".join(MISUSES)})
    report, first = tsc(till.root / "web", "--noEmit", "misuse.ts"), READER.count("\n") + 1
    assert lines_with_errors(report) == [*range(first, first + len(MISUSES))], report


def test_the_manual_s_example(tmp_path):
    prototab("init", tmp_path)
    (code,) = examples("docs/google-charts.md", "ts")
    project = Project(tmp_path, {"web/app.ts": code}, config=SETTINGS).generate()
    text = project.load().TOOLS["sales"].to_json(tmp_path / "samples/example.ledger.pb")
    assert tsc(tmp_path / "web", "app.ts") == ""
    script = (
        "const app = require('./app'); console.log(app.revenue(process.argv[1]), app.totalColumn)"
    )
    assert node(tmp_path / "web", "-e", script, text) == "70 3\n"


def test_the_bundled_tools_under_stricter_settings(tmp_path):
    project = load_project(replace(load_config(REPOSITORY), typescript="tables.ts"))
    (tmp_path / "tables.ts").write_text(emit_typescript(project))
    flags = "noUncheckedIndexedAccess exactOptionalPropertyTypes noUnusedLocals erasableSyntaxOnly"
    more = [f"--{flag}" for flag in (*flags.split(), "declaration", "isolatedModules")]
    assert tsc(tmp_path, *more, "tables.ts") == ""


def test_mypy_refuses_a_wrong_parameter(till):
    good = CALLS.format(till.package)
    till.write({"calls.py": good + "\n".join(WRONG_CALLS)})
    report, first = till.mypy("calls.py").stdout, good.count("\n") + 1
    assert lines_with_errors(report) == [*range(first, first + len(WRONG_CALLS))], report
    assert till.ruff().returncode == 0, till.ruff().stdout
