"""docs/versions.md and the changelog's upgrade steps say what the code does."""

import re
import shutil

import pytest

from prototab.project.rules import RULES
from prototab.schemas.packages import archives
from support.manual import examples, read_page, run_shell
from support.projects import REPOSITORY, Project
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


STOP = """\
syntax = "proto3";
message Stop {
  string name = 1;
  optional int32 delay = 2;
  float load = 3;
  bytes ticket = 4;
  int64 riders = 5;
}
"""
STOPS = """\
tool: stops
input: Stop
tables:
  stop:
    columns:
      name: msg.name
      delay: msg.delay
      late: coalesce(msg.delay, -1)
      load: msg.load
      ticket: msg.ticket
      riders: msg.riders
      twice: msg.riders * 2
"""


def test_upgrading_from_0_2(project):
    """`stops_0_2.json` is the contract that prototab 0.2 made of this schema and spec."""
    spec = STOPS
    record = {"releases/1.0.0/contract.json": (EXAMPLE.parent / "stops_0_2.json").read_bytes()}
    made = project({"protos/stop.proto": STOP, "specs/stops.yaml": spec, **record}, "demo", "")
    changes = re.findall(r"stops\.stop\.(\w+): (.*) \[", made.run("diff").out)
    assert dict(changes) == {
        "delay": "can now be null",
        "load": "changed from float64 to float32",
        "ticket": "changed from str to bytes",
        "late": "written as before, but can give other results",
        "twice": "always int64 in Arrow, where a value that does not fit is now an error",
    }

    made.write({"generated/demo/contract.json": record["releases/1.0.0/contract.json"]})
    git = "git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false"
    run_shell(f"git init -q; git add -A; {git} commit -qm Start", made.root)
    assert diff("-C", made.root, "HEAD")["changes"] == diff("-C", made.root)["changes"]

    Project(made.root, package="demo", config='unset = "default"')
    for kept in re.findall(r"`(\w+\((msg\.\w+).*?\))`", read_page("CHANGELOG.md")):
        spec = spec.replace(f": {kept[1]}\n", f": {kept[0]}\n")
    made.write({"specs/stops.yaml": spec})
    assert diff("-C", made.root)["bump"] == "patch"
