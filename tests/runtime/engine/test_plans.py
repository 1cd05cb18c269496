"""Which tables get a plan. None of this needs the engine."""

import re

import pytest

from support import port, zoo
from support.projects import REPOSITORY, prototab

_SHIPS = "for ship in msg.ships"
STAYING = {
    "uses `title`, in the column `v`": {"rows": _SHIPS, "columns": {"v": "ship.name.title()"}},
    "calls the helper `double`, in the column `v`": {"columns": {"v": "double(len(msg.ships))"}},
    "uses `split` without a separator": {
        "rows": "for word in msg.name.split()",
        "columns": {"v": "word"},
    },
    "uses the format `>9`, in the column `v`": {"columns": {"v": {"text": "{msg.name:>9}"}}},
    "has an integer beyond 64 bits, in the column `v`": {
        "columns": {"v": "msg.spare.kind < 2**70"}
    },
    "has the column `v`, which is `formatted`": {
        "columns": {"v": {"value": "1", "formatted": {"text": "one"}}}
    },
    "repeats with `each`": {
        "each": _SHIPS,
        "key": "ship.name",
        "tables": {"inner": {"columns": {"v": "ship.i32"}}},
    },
}


def verdicts(explained):
    assert explained.status == 0, explained.err
    return dict(re.findall(r"^(\S+)\n(?:  .*\n)*?  native +(.*)", explained.out, re.MULTILINE))


def test_a_plan_reads_well(project, golden):
    made = project(port.PROTOS | port.spec("p", {"crates": port.TABLES["crates"]})).generate()
    golden("compiler/plans.py.txt", (made.output / made.package / "_plans/p.py").read_text())


def test_explain_says_what_keeps_a_table_in_python(project):
    tables = {f"t{number}": table for number, table in enumerate(STAYING.values())}
    helpers = {"specs/helpers.py": "def double(number: int) -> int:\n    return 2 * number\n"}
    config = 'pool = "private"\nhelpers = "specs/helpers.py"'
    made = project(port.PROTOS | port.spec("p", tables) | helpers, config=config).generate()
    assert list(verdicts(made.run("explain")).values()) == [f"no: it {why}" for why in STAYING]
    assert [*made.load("_plans.p").PLANS.reasons.values()] == [*STAYING]


@pytest.mark.parametrize("arguments", [["Port"], ["Ship", "--stream"], ["Zoo"], ["Oddities"]])
def test_every_table_that_spec_writes_has_one(project, arguments):
    made = project(port.PROTOS | zoo.FILES)
    assert made.run("spec", *arguments).status == 0
    assert set(verdicts(made.run("explain")).values()) == {"yes"}


def test_the_large_bundled_tables_have_one():
    found = verdicts(prototab("-C", REPOSITORY, "explain"))
    for table in "framework_op_stats.with_idle", "kernel_stats.kernels", "xplane.events":
        assert found[table] == "yes"


def test_users_text_stays_text(project):
    text = "''' \"\"\" \\ %41 ) ( \n \0 é"
    tables = {
        "t": {"let": {"null": "1", "input": "2"}, "columns": {"v": f"{text!a} + str(null + input)"}}
    }
    made = project(port.PROTOS | port.spec("p", tables)).generate()
    assert made.load("_plans.p").PLANS.tables["t"].text.isascii()
    assert made.load("tools.p").tables(b"\x30\x01")["t"].rows[0].v == f"{text}3"
