"""`prototab test`."""

import json
import shutil

import pytest

from support.projects import REPOSITORY, prototab
from support.trees import snapshot


@pytest.fixture(scope="module")
def updated(tmp_path_factory):
    root = shutil.copytree(REPOSITORY / "tests/projects/till", tmp_path_factory.mktemp("t") / "t")
    (root / "pyproject.toml").write_text('[tool.prototab]\npackage = "till_tables"\n')
    missing = prototab("-C", root, "test")
    assert missing.status == 1 and "goldens/shops/both.json is missing" in missing.out
    assert prototab("-C", root, "test", "--update").out.endswith("3 updated\n")
    return root


@pytest.fixture
def edited(updated):
    """Edits a file for one test, and runs the command."""
    before = snapshot(updated)

    def run(name, old, new, *arguments):
        assert old in (text := (updated / name).read_text())
        (updated / name).write_text(text.replace(old, new))
        return prototab("-C", updated, "test", *arguments)

    yield run
    for name, data in snapshot(updated).items():
        if data != before[name]:
            (updated / name).write_bytes(before[name])


def test_a_golden_has_a_row_on_a_line(updated, golden):
    assert prototab("-C", updated, "test") == (
        *(0, "ok      sales/monday\nok      sales/dearest\nok      shops/both\n3 passed\n", ""),
    )
    assert not (updated / "generated").exists()
    golden("cli/dearest.json", (updated / "goldens/sales/dearest.json").read_text())
    both = json.loads((updated / "goldens/shops/both.json").read_text())
    assert {"item": "mug", "cents": 1150} in both["tables"]["items"]["rows"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("6.0", "6.0001", "table sales, row 2, column price: was 6.0001, is 6.0"),
        ('"top": 500', '"top": 5', "table sales, property top: was 5, is 500"),
        ('"label": "at"', '"label": "At"', "table sales, column at: was {"),
        ('"first"', '"last"', "table last: is gone\n  table first: is new"),
        ('"price"', '"cost"', "column cost: is gone\n  table sales, column price: is new\nok"),
        ('{"item": "tea"},', "", "rows: was 2, is 3\n  table first, row 1, column item: was"),
        ('"name": "mug"', '"name": "cup"', 'trace, event 3, field name: was "cup", is "mug"'),
        ('"tables": {', "<<<<<<< HEAD", "goldens/sales/monday.json is damaged"),
        ('"rows"', '"sowr"', "goldens/sales/monday.json is damaged"),
    ],
)
def test_a_difference_is_named(edited, old, new, said):
    result = edited("goldens/sales/monday.json", old, new, "sales")
    assert result.status == 1 and said in result.out and "1 passed, 1 failed" in result.out


def test_last_digits_and_line_ends_are_no_difference(updated, edited):
    edited("goldens/sales/monday.json", "\n", "\r\n")
    assert edited("goldens/sales/monday.json", "24.5", "24.500000000000004", "--update").status == 0
    assert "24.500000000000004" in (updated / "goldens/sales/monday.json").read_text()


def test_an_example_that_cannot_be_run_keeps_its_golden(updated, edited):
    before = snapshot(updated / "goldens")
    result = edited("samples/tuesday.day.txtpb", "550", "{", "--update")
    assert result.status == 1 and result.out.count("cannot be run") == 2
    assert snapshot(updated / "goldens") == before


def test_specs_are_run_as_they_are_now(edited):
    result = edited("specs/shops.yaml", "value: sum(cents)", "value: max(cents)", "shops")
    assert "table items, row 2, column cents: was 1150, is 600" in result.out
    result = edited("specs/shops.yaml", "both:", "all:")
    assert "goldens/shops/both.json: warning: no example has this golden" in result.err
    result = edited("specs/shops.yaml", "tool: shops", "tool: [")
    assert result.status == 1 and "specs/shops.yaml:" in result.err


def test_an_unknown_tool(updated):
    result = prototab("-C", updated, "test", "sale")
    assert result.status == 1 and "did you mean `sales`?" in result.err


def test_a_new_project_passes(tmp_path):
    prototab("init", tmp_path)
    assert prototab("-C", tmp_path, "test") == (0, "ok      sales/example\n1 passed\n", "")
