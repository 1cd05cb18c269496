"""A project as a released prototab left it keeps working.

Each folder here is such a project, with the list of its generated files and, in `observed.json`,
what `observe.py` saw of its package. Nothing in them is ever updated.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

from support.projects import Project
from support.trees import read_files, write_files
from support.versions import diff, summary, write_wheel

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
PACKAGE = "fleet_tables"
SQUARE = (2**64 - 1) ** 2
CHANGES = {
    "format_1": [
        "column-retyped days.trips.load tables",
        "column-retyped days.trips.square tables",
        "column-retyped days.trips.ticket python tables",
        "expression-changed days",
        "expression-changed routes",
        "expression-changed stream",
    ],
    "format_2": ["code-changed fleet_tables"],
}
"""What `diff` finds in a project that is only generated again."""


def reopened(frozen, root):
    project = Project(root, package=PACKAGE)
    shutil.copytree(frozen, root, dirs_exist_ok=True)
    listed = (frozen / "files.txt").read_text()
    stale = {name: "stale" for name in listed.splitlines() if not name.startswith("#")}
    write_files(project.output, {**stale, ".prototab-files": listed})
    return project


def upgraded(frozen, root):
    """After the steps of docs/upgrading.md, which only a project of format 1 needs."""
    project = reopened(frozen, root)
    if frozen.name == "format_1":
        with (root / "pyproject.toml").open("a") as settings:
            settings.write('unset = "default"\n')
        spec = (root / "specs/days.yaml").read_text().replace("trip.load", "float(trip.load)")
        project.write({"specs/days.yaml": spec.replace("trip.ticket", "str(trip.ticket)")})
    return project.generate()


def corrected(frozen, results):
    """The results with the changes that docs/upgrading.md lists."""
    if frozen.name != "format_1":
        return results
    corrections = {
        # Its one tooltip is HTML, which Google Charts showed as text for want of this mark.
        '{"role":"tooltip"}': '{"role":"tooltip","html":true}',
        "{'role': 'tooltip'}": "{'role': 'tooltip', 'html': True}",
        # `mixed`, the column before `square`, is a float in every row.
        # Its one time has nine digits, of which three were cut.
        r":20\.123456\b": ":20.123456789",
        r"datetime\.datetime(\(2023, 11, 14, 22, 13, 20, 123456, [^)]*)": r"FineTime\1, nanosecond=789",
        rf"90(?=\D+{SQUARE})": "90.0",
    }
    for old, new in corrections.items():
        results = {name: re.sub(old, new, text) for name, text in results.items()}
    del results["days trips arrow values"], results["days trips pandas"]
    results["days trips arrow"] = (
        f"days: the column 'square' holds {SQUARE}, which does not fit in int64;"
        " make it a float or text, or write JSON or CSV"
    )
    return results


@pytest.fixture(scope="module", params=["format_1", "format_2"])
def frozen(request):
    return HERE / request.param


@pytest.fixture(scope="module")
def regenerated(frozen, tmp_path_factory):
    return reopened(frozen, tmp_path_factory.mktemp("released")).generate()


@pytest.fixture(scope="module")
def then_and_now(frozen, tmp_path_factory):
    project = upgraded(frozen, tmp_path_factory.mktemp("upgraded"))
    run = project.python(HERE / "observe.py", PACKAGE, "inputs")
    assert run.returncode == 0, run.stderr
    return json.loads((frozen / "observed.json").read_text()), json.loads(run.stdout)


def test_its_old_files_are_all_replaced_or_removed(regenerated):
    files = [path for path in regenerated.output.rglob("*") if path.is_file()]
    assert files and not [path for path in files if path.read_bytes() == b"stale"]
    assert regenerated.run("generate", "--check").status == 0


def test_its_public_names_keep_their_parameters_and_fields(then_and_now):
    then, now = (seen["names"] for seen in then_and_now)
    assert {name: now[name][: len(parts)] for name, parts in then.items()} == then


def test_its_results_are_the_same(frozen, then_and_now):
    then, now = then_and_now
    assert now["results"] == corrected(frozen, then["results"])


@pytest.mark.parametrize("old", ["record", "folder", "wheel"])
def test_its_release_and_its_built_package_open_in_diff(frozen, regenerated, tmp_path, old):
    wheel = write_wheel(
        tmp_path / "fleet_tables-1.0.0-py3-none-any.whl", read_files(frozen / "built")
    )
    side = {"record": "1.0.0", "folder": frozen / "built", "wheel": wheel}[old]
    assert summary(diff("-C", regenerated.root, side)) == CHANGES[frozen.name]


def test_it_releases_an_added_table(frozen, tmp_path):
    project = reopened(frozen, tmp_path)
    with (tmp_path / "specs" / "routes.yaml").open("a") as spec:
        spec.write("  total:\n    columns: {trips: len(msg)}\n")
    result = project.generate().run("release", "--dry-run")
    assert result.status == 0, result.err
    assert {"format_1": "2.0.0", "format_2": "1.1.0"}[frozen.name] in result.out
