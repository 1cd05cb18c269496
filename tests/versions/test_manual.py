"""docs/versions.md and docs/upgrading.md say what the code does."""

import re
import shutil

import pytest

from prototab.project.rules import RULES
from prototab.schemas.packages import archives
from support.manual import examples, read_page, run_shell
from support.projects import REPOSITORY, Project, prototab
from support.versions import diff

pytestmark = pytest.mark.slow

PAGE = "docs/versions.md"
EXAMPLE = REPOSITORY / "tests/versions/format_1"


def test_the_rules():
    assert re.findall(r"^\| `.*` \| (?:major|minor|patch) .*", read_page(PAGE), re.MULTILINE) == [
        f"| `{rule.id}` | {rule.bump} | {', '.join(rule.breaks)} | {rule.reason} |"
        for rule in RULES.values()
    ]


def test_the_limits():
    sizes = (archives.MAX_FILE_BYTES, archives.MAX_TOTAL_BYTES, archives.MAX_TAR_BYTES)
    assert re.findall(r"\| ([\d,]+(?: MiB)?) \|$", read_page(PAGE), re.MULTILINE) == [
        *(f"{size // archives.MIB} MiB" for size in sizes),
        f"{archives.MAX_ENTRIES:,}",
    ]


def test_the_transcript(tmp_path):
    root = shutil.copytree(EXAMPLE, tmp_path / "notes", ignore=shutil.ignore_patterns("releases"))
    edited = {path: path.read_text() for path in root.glob("*s/note*")}
    for path, text in edited.items():
        path.write_text(re.sub(r".*stars.*\n", "", text))
    prototab("-C", root, "generate")
    transcript = f"$ prototab release\n{prototab('-C', root, 'release').out}"
    for path, text in edited.items():
        path.write_text(text)
    transcript += (
        f"$ # Add a field and a column.\n$ prototab diff\n{prototab('-C', root, 'diff').out}"
    )
    assert [transcript] == examples(PAGE, "console")


def test_unstable_packages(tmp_path):
    text = 'syntax = "proto3"; package a.v1development; %s'
    settings = {"pyproject.toml": examples(PAGE, "toml")[0] + 'package = "a"'}
    old = Project(tmp_path / "old", settings | {"protos/a.proto": text % "message M {}"})
    new = Project(tmp_path / "new", settings | {"protos/a.proto": text % ""})
    assert diff(old.root, new.root)["bump"] == "minor"


def test_the_waiver(tmp_path):
    root = shutil.copytree(EXAMPLE, tmp_path / "notes")
    spec, settings = root / "specs/notes.yaml", root / "pyproject.toml"
    spec.write_text(re.sub(r".*class:.*\n", "", spec.read_text()))
    assert diff("-C", root)["bump"] == "major"
    settings.write_text(settings.read_text() + examples(PAGE, "toml")[1])
    assert diff("-C", root)["bump"] == "minor"


def test_upgrading_from_0_2(project):
    """`stops_0_2.json` is the contract that prototab 0.2 made of the page's schema and spec."""
    page = "docs/upgrading.md"
    (schema,), (spec,), (transcript,) = (
        examples(page, kind)[:1] for kind in ("proto", "yaml", "console")
    )
    record = {"releases/1.0.0/contract.json": (EXAMPLE.parent / "stops_0_2.json").read_bytes()}
    made = project({"protos/stop.proto": schema, "specs/stops.yaml": spec, **record}, "demo", "")
    assert transcript == f"$ prototab diff\n{made.run('diff').out}"

    made.write({"generated/demo/contract.json": record["releases/1.0.0/contract.json"]})
    git = "git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false"
    run_shell(f"git init -q; git add -A; {git} commit -qm Start", made.root)
    assert diff("-C", made.root, "HEAD")["changes"] == diff("-C", made.root)["changes"]

    Project(made.root, package="demo", config='unset = "default"')
    for kept in re.findall(r"`(\w+\((msg\.\w+).*?\))`", read_page(page)):
        spec = spec.replace(f": {kept[1]}\n", f": {kept[0]}\n")
    made.write({"specs/stops.yaml": spec})
    assert diff("-C", made.root)["bump"] == "patch"
