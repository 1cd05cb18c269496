"""Both distributions install outside the checkout, from a wheel and from a git URL."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from conformance.environments import find_python, uv
from support.projects import REPOSITORY
from support.recordings import LAT, Kind, recording
from support.trees import snapshot

OUTSIDE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=OUTSIDE, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository with the working tree's files, committed or not."""
    folder = tmp_path_factory.mktemp("clone")
    for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=REPOSITORY).split("\0"):
        if (REPOSITORY / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, folder / name)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com")
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=copy"]):
        run(*git, *arguments, cwd=folder)
    return folder


def install(tmp_path, clone, way, python, subdirectory=""):
    """The `bin` folder of a new environment that has the distribution."""
    if way == "wheel":
        # This builds the wheel from the sdist, so both must be complete.
        uv("build", "--python", sys.executable, "--out-dir", tmp_path, clone / subdirectory)
        (source,) = tmp_path.glob("*.whl")
    else:
        source = f"git+{clone.as_uri()}" + (subdirectory and f"#subdirectory={subdirectory}")
    uv("venv", "--python", find_python(python), tmp_path / "env")
    uv("pip", "install", "--python", tmp_path / "env", source)
    return tmp_path / "env" / "bin"


@pytest.mark.parametrize(("way", "python"), [("wheel", "3.13"), ("git", "3.12")])
def test_prototab(tmp_path, clone, way, python):
    programs = install(tmp_path, clone, way, python)
    run(programs / "prototab", "init", "x", cwd=tmp_path)
    run(programs / "prototab", "generate", cwd=tmp_path / "x")
    uv("pip", "install", "--python", tmp_path / "env", tmp_path / "x" / "generated")
    convert = ("convert", "x/samples/example.ledger.pb", "--table", "regions", "--format", "csv")
    table = run(programs / "x-tables", *convert, cwd=tmp_path)
    assert table.replace('"', "").split() == ["Region,Orders", "north,2", "south,1"]
    assert "Package x_tables:\nsales" in run(programs / "prototab", "list", cwd=tmp_path)
    assert run(programs / "prototab", *convert, cwd=tmp_path) == table
    _converts_known_formats(programs, clone, tmp_path)
    _inspects_and_reads_mcap(programs, tmp_path)
    # With the pinned protoc, another Python in another place gives the committed output byte for byte.
    pinned = "--constraint", clone / "requirements/dev.txt", "grpcio-tools", "protobuf"
    uv("pip", "install", "--python", tmp_path / "env", *pinned)
    run(programs / "prototab", "generate", "--check", cwd=clone)


def _inspects_and_reads_mcap(programs, folder):
    fix, prototab = Kind("Fix", LAT), programs / "prototab"
    (folder / "fix").write_bytes(fix(lat=1.5))
    (folder / "run.mcap").write_bytes(recording([("/gps", fix, fix(lat=1.5))]))
    assert "double?" in run(prototab, "inspect", "fix", cwd=folder)
    command = prototab, "convert", "run.mcap", "--columns=lat", "--format=csv"
    done = subprocess.run(command, env=OUTSIDE, capture_output=True, cwd=folder)
    assert done.returncode == 1 and b"run `pip install mcap`" in done.stderr
    uv("pip", "install", "--python", programs.parent, "mcap")
    assert run(*command, cwd=folder).split() == ["lat", "1.5"]


def _converts_known_formats(programs, clone, folder):
    samples = sorted(clone.glob("formats/*/samples/*"))
    assert len(samples) >= 8
    for sample in samples:
        command = programs / "prototab", "convert", shutil.copy(sample, folder / "data")
        assert len(run(*command, "--format=csv", cwd=folder).splitlines()) > 2
    done = subprocess.run(
        [*command, "-o", folder / "a.parquet"], env=OUTSIDE, capture_output=True, cwd=folder
    )
    assert done.returncode == 1 and b"run `pip install pyarrow`" in done.stderr


@pytest.mark.parametrize(("way", "python"), [("wheel", "3.10"), ("git", "3.13")])
def test_profile_tables(tmp_path, clone, way, python):
    programs = install(tmp_path, clone, way, python, "generated")
    listed = json.loads(uv("pip", "list", "--format=json", "--python", tmp_path / "env"))
    assert {one["name"] for one in listed} == {
        "google-crc32c",
        "orjson",
        "profile-tables",
        "protobuf",
    }
    (installed,) = (tmp_path / "env").glob("lib/*/site-packages/profile_tables")
    assert snapshot(installed) == snapshot(clone / "generated" / "profile_tables")

    (tmp_path / "host.kernel_stats.pb").write_bytes(b"\n\x06\n\x04gemm")
    convert = ("convert", "host.kernel_stats.pb", "--format", "csv")
    assert "gemm" in run(programs / "profile-tables", *convert, cwd=tmp_path)
