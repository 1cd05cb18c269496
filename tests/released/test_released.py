"""A project as a released prototab left it keeps working.

Each folder here is such a project, with the list of its generated files and, in `observed.json`,
what `observe.py` saw of its package. Nothing in them is ever updated.
"""

import json
import shutil
from pathlib import Path

import pytest

from support.projects import Project
from support.trees import write_files

HERE = Path(__file__).parent
PACKAGE = "fleet_tables"


def reopened(frozen, root):
    project = Project(root, package=PACKAGE)
    shutil.copytree(frozen, root, dirs_exist_ok=True)
    listed = (frozen / "files.txt").read_text()
    stale = {name: "stale" for name in listed.splitlines() if not name.startswith("#")}
    write_files(project.output, {**stale, ".prototab-files": listed})
    return project.generate()


def corrected(result):
    """Its one tooltip is HTML, which Google Charts showed as text for want of this mark."""
    result = result.replace('{"role":"tooltip"}', '{"role":"tooltip","html":true}')
    return result.replace("{'role': 'tooltip'}", "{'role': 'tooltip', 'html': True}")


@pytest.fixture(scope="module", params=["format_1"])
def frozen(request):
    return HERE / request.param


@pytest.fixture(scope="module")
def regenerated(frozen, tmp_path_factory):
    return reopened(frozen, tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def then_and_now(frozen, regenerated):
    run = regenerated.python(HERE / "observe.py", PACKAGE, "inputs")
    assert run.returncode == 0, run.stderr
    return json.loads((frozen / "observed.json").read_text()), json.loads(run.stdout)


def test_its_old_files_are_all_replaced_or_removed(regenerated):
    files = [path for path in regenerated.output.rglob("*") if path.is_file()]
    assert files and not [path for path in files if path.read_bytes() == b"stale"]
    assert regenerated.run("generate", "--check").status == 0


def test_its_public_names_keep_their_parameters_and_fields(then_and_now):
    then, now = (seen["names"] for seen in then_and_now)
    assert {name: now[name][: len(parts)] for name, parts in then.items()} == then


def test_its_results_are_the_same(then_and_now):
    then, now = then_and_now
    assert now["results"] == {name: corrected(text) for name, text in then["results"].items()}


@pytest.mark.parametrize("old", ["1.0.0", "built"])
def test_its_release_and_its_built_package_differ_only_in_code(regenerated, old):
    side = old if old == "1.0.0" else regenerated.root / old
    result = regenerated.run("diff", side, "--format", "json")
    assert result.status == 0, result.err
    assert {change["rule"] for change in json.loads(result.out)["changes"]} <= {"code-changed"}


def test_it_releases_an_added_table_as_minor(frozen, tmp_path):
    project = reopened(frozen, tmp_path)
    with (tmp_path / "specs" / "routes.yaml").open("a") as spec:
        spec.write("  total:\n    columns: {trips: len(msg)}\n")
    result = project.generate().run("release", "--dry-run")
    assert result.status == 0, result.err
    assert "1.1.0" in result.out
