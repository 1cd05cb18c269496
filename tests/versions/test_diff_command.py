"""What `diff` takes as a side, and what it prints."""

import shutil
import subprocess

import pytest

from support.projects import Project, prototab
from support.trees import read_files, write_files
from support.versions import compiled, diff, protoc, summary

NOTE = 'syntax = "proto3"; package demo; import "base.proto"; message Note { Base base = 1; %s }'
BASE = 'syntax = "proto3"; package demo; message Base { %s }'
STARS = "int32 stars = 2;"
ADDED = ["field-added demo.Note.stars"]


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    command = ["git", "-C", folder, *identity, "-c", "commit.gpgsign=false", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "A step")


@pytest.fixture
def nested(tmp_path):
    """A project deep in its repository, with an import root beside it and no committed output."""
    git(tmp_path, "init", "-q")
    ignored = {".gitignore": "generated/\n", ".gitattributes": "*.proto export-ignore\n"}
    write_files(tmp_path, {**ignored, "vendor/base.proto": BASE % ""})
    files = {"protos/note.proto": NOTE % ""}
    made = Project(tmp_path / "my tools/notes", files, config='include = ["../../vendor"]')
    commit(tmp_path)
    made.write({"protos/note.proto": NOTE % STARS})
    return made


def test_git_revisions(nested, tmp_path):
    commit(tmp_path)
    write_files(tmp_path, {"vendor/base.proto": BASE % "bool on = 1;"})
    status = git(tmp_path, "status", "--short", "--ignored")
    assert summary(diff("-C", nested.root, "HEAD~1", "HEAD")) == ADDED
    assert summary(diff("-C", nested.root, "HEAD")) == ["field-added demo.Base.on"]
    assert git(tmp_path, "status", "--short", "--ignored") == status


def test_an_unchanged_revision_is_equal_also_in_a_hook(nested, tmp_path, monkeypatch):
    commit(tmp_path)
    monkeypatch.setenv("GIT_DIR", str(tmp_path / ".git"))
    assert diff("-C", nested.root, "HEAD")["bump"] == "none"


def test_a_revision_with_links_and_an_import_root_that_git_lacks(nested, tmp_path):
    shutil.move(nested.root / "protos", tmp_path / "api")
    (nested.root / "protos").symlink_to("../../api")
    git(tmp_path, "rm", "-rq", "--cached", "vendor")
    write_files(tmp_path, {".gitignore": "vendor/\n"})
    commit(tmp_path)
    write_files(tmp_path, {"api/note.proto": NOTE % f"{STARS} bool seen = 3;"})
    assert summary(diff("-C", nested.root, "HEAD")) == ["field-added demo.Note.seen"]


def test_a_revision_from_before_the_project(tmp_path):
    git(tmp_path, "init", "-q")
    commit(write_files(tmp_path, {"protos/note.proto": NOTE % "", "protos/base.proto": BASE % ""}))
    write_files(tmp_path, {"protos/note.proto": NOTE % STARS})
    assert summary(diff("-C", tmp_path / "protos", "HEAD", ".")) == ADDED
    assert summary(diff("-C", Project(tmp_path).root, "HEAD")) == ADDED


def test_a_revision_whose_modules_protoc_wrote(tmp_path):
    git(tmp_path, "init", "-q")
    write_files(tmp_path, {"protos/acme/base.proto": BASE % "", "src/acme/__init__.py": ""})
    protoc(tmp_path / "protos", "--python_out=../src")
    commit(tmp_path)
    (tmp_path / "src/acme/base_pb2.py").unlink()
    moved = summary(diff("-C", Project(tmp_path).root, "HEAD"))
    assert moved == ["module-renamed acme/base.proto python"]
    assert diff("-C", Project(tmp_path, config='modules = "protoc"').root, "HEAD")["bump"] == "none"


def test_a_fault_names_the_side_that_has_it(nested, tmp_path):
    nested.write({"protos/note.proto": NOTE % "oops"})
    commit(tmp_path)
    assert prototab("diff", nested.root, nested.root).err.startswith(f"{nested.root}/protos/note")
    assert nested.run("diff", "HEAD~1", "HEAD").err.startswith("HEAD:protos/note.proto:1:")


def test_a_name_that_is_both_a_release_and_a_revision(nested, tmp_path):
    git(tmp_path, "tag", "v1.0.0")
    contract = nested.generate().output / nested.package / "contract.json"
    nested.write({"releases/1.0.0/contract.json": contract.read_bytes()})
    out = nested.run("diff", "v1.0.0").out
    assert "v1.0.0 was read as a release; it could also mean git:v1.0.0" in out
    assert out.endswith("Verdict: none\n")
    assert "Note" not in nested.run("diff", "release:1.0.0").out
    assert summary(diff("-C", nested.root, "git:v1.0.0")) == ADDED
    for name in ("2.0.0", "release:HEAD", "git:1.0.0", ""):
        result = nested.run("diff", name)
        assert result.status == 1 and "found no" in result.err


def test_before_the_first_release(nested):
    result = nested.run("diff", "--fail-on", "patch")
    assert result.status == 0 and "there is no release to compare with yet" in result.out


def test_a_descriptor_set_with_its_imports(tmp_path):
    note = NOTE.replace("import", 'import "google/protobuf/any.proto"; import') % ""
    whole = write_files(tmp_path / "whole", {"note.proto": note, "base.proto": BASE % ""})
    compiled(whole, "--include_imports")
    (whole / "base.proto").rename(tmp_path / "base.proto")
    made = Project(tmp_path / "made", config='include = [".."]')
    assert diff("-C", made.root, whole.with_suffix(".binpb"), whole)["bump"] == "none"


def test_a_project_equals_its_folder_of_protos(nested):
    assert diff("-C", nested.root, "protos")["bump"] == "none"


def test_the_package_and_its_pool(project):
    files = {"protos/base.proto": BASE % ""}
    old = project(files, package="old")
    assert summary(diff(old.root, project(files, package="new").root)) == [
        "python-package-renamed old python"
    ]
    assert summary(diff(old.root, project(files, package="old", config="").root)) == [
        "pool-changed old python"
    ]
    commented = project({"protos/base.proto": "// Why.\n" + BASE % ""}, package="old")
    assert summary(diff(old.root, commented.root)) == ["code-changed old"]


@pytest.fixture
def folders(tmp_path):
    waiver = '{rule = "field-renamed", subject = "demo.Base.c", reason = "Only <we> read it."}'
    write_files(tmp_path / "old", {"a.proto": BASE % "int32 a = 1; int32 b = 2; bool c = 3;"})
    write_files(
        tmp_path / "new", {"a.proto": BASE % "int64 a = 1; bool d = 3; Base e = 4; reserved 9;"}
    )
    return Project(tmp_path, config=f"waivers = [{waiver}]")


@pytest.mark.parametrize(
    ("format_", "suffix"), [("text", "txt"), ("markdown", "md"), ("json", "json")]
)
def test_reports(folders, golden, format_, suffix):
    before = read_files(folders.root)
    result = folders.run("diff", "old", "new", "--format", format_)
    assert (result.status, result.err, read_files(folders.root)) == (0, "", before)
    golden(f"versions/diff/report.{suffix}", result.out)


def test_fail_on(tmp_path):
    old = write_files(tmp_path / "old", {"a.proto": BASE % ""})
    new = write_files(tmp_path / "new", {"a.proto": BASE % STARS})
    bumps = ("patch", "minor", "major", "huge")
    assert [prototab("diff", old, new, "--fail-on", bump).status for bump in bumps] == [1, 1, 0, 2]


def test_a_project_raises_and_lowers_the_bumps_of_rules(project):
    old = 'syntax = "proto3"; option go_package = "a"; message M {} message Gone {}'
    new = 'syntax = "proto3"; option go_package = "b"; message M {}'
    rules = '[tool.prototab.rules]\noption-changed = "major"\nmessage-removed = "minor"'
    made = project({"old/a.proto": old, "protos/a.proto": new}, config=rules)
    found = [(change["rule"], change["bump"]) for change in diff("-C", made.root, "old")["changes"]]
    assert found == [("option-changed", "major"), ("message-removed", "minor")]


def test_shared_compares_only_what_both_sides_have(tmp_path):
    theirs = {"a/base.proto": BASE % "int32 n = 1;" + "message Theirs {} enum E { Z = 0; }"}
    ours = {"copy.proto": BASE % "string n = 1;" + "message Ours {}"}
    sides = [write_files(tmp_path / name, files) for name, files in (("a", theirs), ("b", ours))]
    assert summary(diff(*sides, "--shared")) == ["field-type-changed demo.Base.n wire json python"]
    assert "messages that both sides have: 1" in prototab("diff", *sides, "--shared").out
    other = write_files(tmp_path / "c", {"x.proto": 'syntax = "proto3"; message X {}'})
    assert "no message in common" in prototab("diff", sides[0], other, "--shared").err


@pytest.mark.parametrize("settings", ["[tool.prototab\n", "[tool.prototab]\npackage = 3\n"])
def test_broken_settings_here_do_not_stop_a_diff_of_two_others(tmp_path, settings):
    files = {"a/base.proto": BASE % "", "b/base.proto": BASE % STARS, "pyproject.toml": settings}
    result = prototab("-C", write_files(tmp_path, files), "diff", "a", "b")
    assert result.status == 0 and "field-added" in result.out and "were not used" in result.err


@pytest.mark.parametrize("old", ["HEAD", "0.1.0"])
@pytest.mark.slow
def test_a_change_in_an_include_root_that_is_not_compared_is_warned_of(nested, tmp_path, old):
    unused = 'syntax = "proto3"; message Unused { %s n = 1; }'
    write_files(tmp_path, {"vendor/unused.proto": unused % "int32"})
    with (nested.root / "pyproject.toml").open("a") as settings:
        settings.write("distribution = false\n")
    assert nested.generate().run("release").status == 0
    commit(tmp_path)
    write_files(tmp_path, {"vendor/base.proto": BASE % STARS})
    assert nested.run("diff", old).err == ""
    write_files(tmp_path, {"vendor/unused.proto": unused % "string"})
    assert "not compared: unused.proto;" in nested.run("diff", old).err
    assert "not compared: unused.proto;" in nested.generate().run("release", "--dry-run").err


def test_a_revision_from_before_init_is_read_with_today_s_roots_and_excludes(tmp_path):
    git(tmp_path, "init", "-q")
    modules = "version: v2\nmodules: [{path: api, excludes: [api/old]}, {path: lib}]"
    files = {"api/note.proto": NOTE % "", "api/old/x.proto": "broken", "lib/base.proto": BASE % ""}
    commit(write_files(tmp_path, files | {"buf.yaml": modules}))
    assert prototab("init", tmp_path).status == 0
    write_files(tmp_path, {"api/note.proto": NOTE % STARS})
    assert summary(diff("-C", tmp_path, "HEAD")) == ADDED
