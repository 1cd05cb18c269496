"""The generator owns its output, and nothing else."""

import itertools
import os
import shutil
import signal
import subprocess
import sys

import pytest

from support.projects import Project
from support.trees import proto, snapshot

FILES = {"protos/a.proto": proto("message A {}"), "protos/sub/b.proto": proto("message B {}")}
MODULE = "generated/demo/protos/a_pb2.py"
COMMAND = [sys.executable, "-m", "prototab", "generate"]


@pytest.fixture
def made(project):
    return project(FILES, "demo").generate()


def change(made):
    """Adds a module, changes one and removes one."""
    made.write({"protos/a.proto": proto("message A2 {}"), "protos/new/c.proto": proto("")})
    (made.root / "protos/sub/b.proto").unlink()


def is_as_if_fresh(made):
    fresh = Project(made.root.with_name("fresh"), package="demo")
    shutil.copytree(made.root / "protos", fresh.root / "protos")
    expected = snapshot(fresh.generate().output)
    shutil.rmtree(fresh.root)
    return snapshot(made.output) == expected


def test_unchanged_files_are_not_touched(made):
    def stamps():
        return {path: path.stat().st_mtime_ns for path in made.output.rglob("*.*")}

    before = stamps()
    made.write({"protos/a.proto": proto("message A { int32 n = 1; }")})
    made.generate()
    after = stamps()
    assert {path.name for path in before if before[path] != after[path]} == {
        "a_pb2.py",
        "a_pb2.pyi",
        "contract.json",
    }


def test_orphans_go_with_their_folders_and_bytecode(made):
    made.python("-m", "compileall", "generated/demo/protos", check=True)
    change(made)
    assert is_as_if_fresh(made.generate())
    assert not (made.output / "demo/protos/sub").exists()


def test_a_renamed_package_leaves_nothing_behind(made):
    Project(made.root, package="renamed").generate()
    assert not (made.output / "demo").exists()


def test_hand_written_files_stay(made):
    mine = {"generated/notes.txt": b"a", "generated/demo/protos/sub/mine.py": b"b"}
    made.write(mine)
    change(made)
    result = made.run("generate")
    assert result.status == 0 and "sub/mine.py: warning: this file was not generated" in result.err
    assert snapshot(made.root).items() >= mine.items()


@pytest.mark.parametrize("name", ["README.md", "pyproject.toml", "demo/__init__.py", "demo"])
def test_a_file_in_the_way_is_refused(project, name):
    made = project({**FILES, f"generated/{name}": "mine"}, "demo")
    result = made.run("generate")
    assert result.status == 1 and f"generated/{name}" in result.err
    assert snapshot(made.output) == {name: b"mine"}


def test_the_manifest_cannot_name_files_elsewhere(made):
    (made.output / "link").symlink_to(made.root / "protos")
    with open(made.output / ".prototab-files", "a") as manifest:
        manifest.write(f"../protos/a.proto\nlink/a.proto\n{made.root / 'pyproject.toml'}\n")
    made.generate()
    assert (made.root / "protos/a.proto").exists() and (made.root / "pyproject.toml").exists()


def test_a_lost_manifest_is_recovered(made):
    (made.output / ".prototab-files").unlink()
    made.write({"protos/a.proto": proto("message A2 {}")})
    assert is_as_if_fresh(made.generate())


def edit_in_place(path, old, new):
    """Keeps size and time, as a careless tool might."""
    status = path.stat()
    path.write_bytes(path.read_bytes().replace(old, new))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


DAMAGE = {
    "proto": lambda made: edit_in_place(made.root / "protos/a.proto", b"A {", b"Z {"),
    "edited": lambda made: edit_in_place(made.root / MODULE, b"define", b"DEFINE"),
    "deleted": lambda made: (made.root / MODULE).unlink(),
    "orphan": lambda made: (made.root / "protos/sub/b.proto").unlink(),
    "added": lambda made: made.write({"protos/c.proto": proto("")}),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.slow
def test_check_finds_and_generate_mends(made, damage):
    DAMAGE[damage](made)
    before = snapshot(made.root)
    result = made.run("generate", "--check")
    assert result.status == 1 and "_pb2.py: error: this file" in result.err
    assert snapshot(made.root) == before
    assert is_as_if_fresh(made.generate())


def test_check_passes_until_a_stray_module_would_ship(made):
    made.write({"generated/notes.txt": "", "generated/demo/__pycache__/x.pyc": ""})
    assert made.run("generate", "--check").status == 0
    made.write({"generated/demo/old.py": ""})
    assert made.run("generate", "--check").status == 1
    assert "old.py: warning" in made.run("generate").err


def test_a_change_in_an_include_root_is_seen(project):
    files = {"protos/a.proto": proto('import "x.proto";'), "lib/x.proto": proto("")}
    made = project(files, "demo", 'include = ["lib"]').generate()
    made.write({"lib/x.proto": proto("message Fresh {}")})
    assert "Fresh" in (made.generate().output / "demo/protos/x_pb2.pyi").read_text()


def test_with_nothing_to_do_nothing_slow_is_imported(project):
    made = project(FILES, "demo")
    code = (
        "import sys; from prototab.cli import main; main(['generate']);"
        "print(sorted({'google.protobuf', 'jinja2', 'pydantic', 'yaml'} & set(sys.modules)))"
    )
    assert "jinja2" in made.python("-c", code).stdout
    assert made.python("-c", code).stdout == "generated is up to date\n[]\n"


def test_without_specs_the_compiler_is_not_imported(project):
    code = "import sys; from prototab.cli import main; main(['generate']); print(*sys.modules)"
    loaded = set(project(FILES, "demo").python("-c", code).stdout.split())
    assert "jinja2" in loaded and not {"pydantic", "prototab.compiler.model.expressions"} & loaded


def test_a_full_disk_leaves_the_output_as_it_was(made, monkeypatch):
    before = snapshot(made.output)
    change(made)
    drafts = []

    def filling_up(path, mode):
        drafts.append(path)
        return open("/dev/full" if len(drafts) > 2 else path, mode)

    with monkeypatch.context() as patch:
        patch.setattr("prototab.app.draft_file.open", filling_up, raising=False)
        result = made.run("generate")
    assert result.status == 1 and "No space left" in result.err
    assert snapshot(made.output) == before
    assert is_as_if_fresh(made.generate())


@pytest.mark.parametrize("moves", [0, 1, 4, 6])
@pytest.mark.slow
def test_an_interruption_leaves_the_output_as_it_was(made, monkeypatch, request, moves):
    # A shell starts its background jobs with Ctrl-C ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, handler))
    change(made)
    before, replace, done = snapshot(made.output), os.replace, []

    def move(source, target):
        if len(done) == moves:
            signal.raise_signal(signal.SIGINT)
        done.append(replace(source, target))

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", move)
        assert made.run("generate").status == 130
    assert snapshot(made.output) == before
    made.write({"generated/.prototab-staging/0": "left by a killed run"})
    shutil.rmtree(made.root / "protos/new")
    assert is_as_if_fresh(made.generate())


@pytest.mark.slow
def test_runs_at_once_take_turns(project):
    made = project(FILES, "demo")
    runs = [subprocess.Popen(COMMAND, cwd=made.root, stdout=subprocess.PIPE) for _ in range(3)]
    said = [run.communicate()[0] for run in runs]
    assert said.count(b"generated is up to date\n") == 2
    assert is_as_if_fresh(made)


@pytest.mark.slow
def test_watch_outlives_faults(made):
    watcher = subprocess.Popen(
        [*COMMAND, "--watch"],
        cwd=made.root,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # A runner in the background may have been told to ignore Ctrl-C.
        preexec_fn=lambda: (signal.signal(signal.SIGINT, signal.SIG_DFL), signal.alarm(120)),
    )

    def after_saving(name, text):
        made.write({"saving": text})
        (made.root / "saving").replace(made.root / name)
        return until_idle()

    def until_idle():
        return "".join(itertools.takewhile(lambda line: "watching" not in line, watcher.stdout))

    with watcher:
        try:
            until_idle()
            settings = (made.root / "pyproject.toml").read_text()
            assert "pyproject.toml:1:" in after_saving("pyproject.toml", "[broken\n")
            assert "up to date" in after_saving("pyproject.toml", settings)
            assert "protos/c.proto:1:1: error" in after_saving("protos/c.proto", "broken")
            assert "written" in after_saving("protos/c.proto", proto(""))
        finally:
            watcher.send_signal(signal.SIGINT)
    assert watcher.returncode == 130
    assert is_as_if_fresh(made)
