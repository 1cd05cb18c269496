import codecs
import json
import os
import tarfile
import zipfile

import pytest
from packaging.version import Version

from prototab.versions.release import plan
from prototab.versions.release.versions import with_version
from support.trees import read_files
from support.versions import diff, summary

pytestmark = pytest.mark.slow

NOTE = 'syntax = "proto3"; package demo; message Note { %s }'
FIRST = "string text = 1;"
EDITS = {
    "patch": "\n// Its words.\nstring text = 1;",
    "minor": "string text = 1; int32 stars = 2;",
    "major": "string words = 1;",
}
WAIVER = '[[tool.prototab.waivers]]\nrule = "%s"\nsubject = "%s"\nreason = "Nobody reads it."\n'


def edit(made, body):
    made.write({"protos/note.proto": NOTE % body})
    return made.generate()


def release(made, *arguments):
    """The version that was released."""
    result = made.run("release", *arguments)
    assert result.status == 0, result.err
    return next(line for line in result.out.splitlines() if "elease" in line).split()[-1]


def refusal(made, *arguments):
    before = read_files(made.root), sorted(made.root.rglob("*"))
    result = made.run("release", *arguments)
    assert result.status == 1
    assert (read_files(made.root), sorted(made.root.rglob("*"))) == before
    return result.err


@pytest.fixture
def released(project, monkeypatch):
    """A project after its first release. Building is slow, and has tests of its own."""
    monkeypatch.setattr(plan, "build", lambda files: {"demo.whl": files["pyproject.toml"]})

    def make(version, config=""):
        made = edit(project(config=f'version = "{version}"\n{config}'), FIRST)
        assert release(made) == version
        return made

    return make


def test_two_releases_with_real_builds_and_no_index(project, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    made = edit(project(package="notes", config="# Kept.\n[tool.other]\nversion = 7"), FIRST)
    assert release(made) == "0.1.0"
    assert release(edit(made, EDITS["minor"])) == "0.2.0"

    settings = (made.root / "pyproject.toml").read_text()
    assert 'version = "0.2.0"' in settings and "# Kept." in settings and "version = 7" in settings
    assert made.run("generate", "--check").status == 0
    changelog = (made.output / "CHANGELOG.md").read_text()
    assert changelog.endswith(
        "# Changelog\n\n## 0.2.0\n\n### Additions and deprecations\n\n"
        "- `demo.Note.stars`: field 2 added (int32)\n\n## 0.1.0\n\nFirst release.\n"
    )
    sdist, wheel = (
        made.root / f"dist/notes-0.2.0{end}" for end in (".tar.gz", "-py3-none-any.whl")
    )
    with zipfile.ZipFile(wheel) as archive:
        assert (
            archive.read("notes/contract.json")
            == read_files(made.root)["releases/0.2.0/contract.json"]
        )
    with tarfile.open(sdist) as archive:
        assert archive.extractfile("notes-0.2.0/CHANGELOG.md").read().decode() == changelog
    for same in (wheel, sdist, made.output, "0.2.0", "releases/0.2.0/contract.json"):
        assert diff("-C", made.root, same)["bump"] == "none"
    first = "dist/notes-0.1.0-py3-none-any.whl"
    assert summary(diff("-C", made.root, first, sdist)) == ["field-added demo.Note.stars"]


def test_a_failed_build_leaves_all_as_it_was(project, tmp_path, monkeypatch):
    made = edit(project(), FIRST)
    backend = tmp_path / "broken" / "hatchling"
    backend.mkdir(parents=True)
    (backend / "__init__.py").touch()
    (backend / "build.py").write_text("raise RuntimeError('out of ink')")
    monkeypatch.setenv("PYTHONPATH", str(backend.parent))
    error = refusal(made)
    assert "the build failed" in error and "out of ink" in error and "Traceback" not in error


def test_a_failure_to_write_leaves_all_as_it_was(released, monkeypatch):
    made = edit(released("1.0.0"), EDITS["minor"])
    made.write({"releases/1.1.0": "in the way"})
    assert "releases/1.1.0" in refusal(made)
    (made.root / "releases/1.1.0").unlink()

    replace = os.replace

    def failing_last(source, target):
        if str(target).endswith("1.1.0/contract.json"):
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing_last)
    assert "1.1.0/contract.json: No space left" in refusal(made)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interruption_leaves_all_as_it_was(released, name):
    made = edit(released("1.0.0"), EDITS["minor"])
    before = read_files(made.root), sorted(made.root.rglob("*"))
    code = f"""if True:
        import os, signal, sys
        from prototab.cli import main
        from prototab.versions.release import plan
        def replace(source, target, replace=os.replace):
            replace(source, target)
            if str(target).endswith("CHANGELOG.md"):
                signal.raise_signal(signal.{name})
        os.replace, plan.build = replace, lambda files: {{"notes.whl": b""}}
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.exit(main(["release"]))
    """
    assert made.python("-c", code).returncode == {"SIGINT": 130, "SIGTERM": -15}[name]
    assert (read_files(made.root), sorted(made.root.rglob("*"))) == before


@pytest.mark.parametrize(
    ("first", "expected"),
    [
        ("1.9.3", {"patch": "1.9.4", "minor": "1.10.0", "major": "2.0.0"}),
        ("0.4.2", {"patch": "0.4.3", "minor": "0.5.0", "major": "0.5.0"}),
    ],
)
def test_the_next_version(released, first, expected):
    made = released(first)
    for bump, body in EDITS.items():
        before = read_files(edit(made, body).root)
        assert release(made, "--dry-run") == expected[bump]
        assert read_files(made.root) == before


def test_refusals(released):
    made = released("1.9.0")
    assert "nothing has changed since 1.9.0" in refusal(made)
    assert "nothing has changed" in refusal(made, "--version", "3.0.0")
    made.write({"protos/note.proto": NOTE % EDITS["major"]})
    assert "generated is stale" in refusal(made)
    made.generate()
    (stray := made.output / made.package / "mine.py").touch()
    assert f"not generated: generated/{made.package}/mine.py" in refusal(made)
    stray.unlink()
    assert "needs at least 2.0.0" in refusal(made, "--version", "1.10.0")
    assert "the last release is 1.9.0" in refusal(made, "--version", "1.9")
    assert made.run("release", "--version", "next").status == 2
    assert release(made, "--version", "v10.0.0") == "10.0.0"
    assert release(edit(made, FIRST)) == "11.0.0"


def test_a_version_raised_by_hand_stands_if_it_is_enough(released):
    made = released("1.0.0")
    settings = made.root / "pyproject.toml"
    settings.write_text(settings.read_text().replace("1.0.0", "1.5.0"))
    assert "nothing has changed" in refusal(made.generate())
    assert release(edit(made, EDITS["minor"]), "--dry-run") == "1.5.0"
    assert release(edit(made, EDITS["major"]), "--dry-run") == "2.0.0"


def test_prereleases(released):
    made = edit(released("1.0.0"), EDITS["minor"])
    assert "too low" in refusal(made, "--version", "1.0.1rc1")
    assert release(made, "--version", "1.1.0rc1") == "1.1.0rc1"
    assert "nothing has changed" in refusal(made, "--version", "1.1.0rc2")
    assert release(made, "--dry-run") == "1.1.0"
    # A field that only a prerelease had is not a promise.
    assert release(edit(made, "string text = 1; int32 likes = 2;")) == "1.1.0"
    assert "likes`: field 2 added" in (made.root / "releases/1.1.0/changes.md").read_text()


def test_a_first_release_that_is_a_prerelease(released):
    assert release(edit(released("1.0.0a1"), EDITS["major"])) == "1.0.0"


def test_waivers(released):
    waivers = WAIVER % ("field-renamed", "demo.Note.text") + WAIVER % (
        "field-removed",
        "demo.Gone.a",
    )
    made = edit(released("1.0.0", waivers), EDITS["major"])
    result = made.run("diff", "--format", "json", "--fail-on", "minor")
    (change,) = json.loads(result.out)["changes"]
    assert (result.status, change["bump"], change["waived"]) == (0, "patch", "Nobody reads it.")
    assert result.err.count("warning") == 1 and "demo.Gone.a matches no change" in result.err
    assert release(edit(made, "bytes words = 1;"), "--dry-run") == "2.0.0"
    assert release(edit(made, EDITS["major"])) == "1.0.1"
    assert "(waived: Nobody reads it.)" in (made.output / "CHANGELOG.md").read_text()


@pytest.mark.parametrize(
    ("waiver", "cause"),
    [
        (WAIVER % ("field-remove", "a.B.c"), "did you mean `field-removed`?"),
        (WAIVER.replace("Nobody reads it.", " ") % ("field-removed", "a.B.c"), "has no `reason`"),
        (WAIVER.replace("subject", "subjet") % ("field-removed", "a"), "did you mean `subject`?"),
    ],
)
def test_a_faulty_waiver(project, waiver, cause):
    result = project(config=waiver).run("diff")
    assert result.status == 1 and "pyproject.toml:3:" in result.err and cause in result.err


def test_edited_notes_reach_the_changelog(released):
    made = released("1.0.0")
    made.write({"releases/1.0.0/changes.md": b"\xef\xbb\xbfHello.\r\n", "releases/plans/a.txt": ""})
    assert (made.generate().output / "CHANGELOG.md").read_text().endswith("## 1.0.0\n\nHello.\n")
    assert "nothing has changed" in refusal(made)


def test_a_record_that_cannot_be_read(released):
    made = released("1.0.0")
    record = made.root / "releases/1.0.0/contract.json"
    text = record.read_text()
    record.write_bytes(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode())
    assert diff("-C", made.root)["bump"] == "none"
    record.write_text(text.replace('"format": 2', '"format": 3'))
    assert "has format 3, and this prototab reads formats up to 2: upgrade" in refusal(made)
    for damaged in (text[:99], "[]", text.replace('"tools": []', '"tools": [7]')):
        record.write_text(damaged)
        assert "cannot read release 1.0.0: the contract is damaged" in made.run("diff").err


@pytest.mark.parametrize(
    "before",
    [
        '[project]\nversion = "9"\n\n[tool.prototab]  # ours\nversion   = "1.0.0"  # why\nx = 1\n',
        '[tool]\nprototab = { package = "p", version = "1.0.0" }',
        'tool.prototab.package = "p"\ntool.prototab."version" = "1.0.0"\n',
        '[tool.prototab.urls]\nversion = "x"\n[tool.a]\n[tool.prototab]\nversion = "1.0.0" # é\n',
        'doc = """\n[tool.prototab]\nversion = "1"\n"""\n[tool.prototab]\nversion = "1.0.0"\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_only_the_version_is_rewritten(before, encoding):
    for text in (before, before.replace("\n", "\r\n")):
        expected = text.replace("1.0.0", "1.1.0").encode(encoding)
        assert with_version(text.encode(encoding), Version("1.1.0")) == expected


def test_a_missing_version_is_added_with_the_files_line_ends():
    before = b'[tool.prototab]\r\npackage = "p"\r\n\r\n[tool.prototab.urls]\r\na = "b"\r\n'
    expected = before.replace(b'"p"\r\n', b'"p"\r\nversion = "0.1.0"\r\n')
    assert with_version(before, Version("0.1.0")) == expected
