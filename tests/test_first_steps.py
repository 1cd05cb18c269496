"""The README and the tutorial, followed as they are written."""

import os
import pty
import re
import subprocess
import sys
import sysconfig
import termios
from contextlib import suppress

import pytest

from support.manual import examples, read_page, run_shell
from support.projects import REPOSITORY, prototab

pytestmark = pytest.mark.slow


def test_the_readme(tmp_path, monkeypatch):
    for path in REPOSITORY.iterdir():
        if path.name not in ("report.html", "tables"):
            (tmp_path / path.name).symlink_to(path)
    (script,), (code,) = examples("README.md", "sh"), examples("README.md", "python")
    _installing, commands = script.split("\n", 1)
    run_shell(commands, tmp_path)
    assert "charge card" in (tmp_path / "report.html").read_text("utf-8")
    assert (tmp_path / "tables/spans.parquet").exists()
    monkeypatch.chdir(tmp_path)
    exec(code, names := {})
    assert names["spans"]["name"].value_counts()["checkout"] == 60


def test_the_next_steps_install_the_package_before_they_run_it(tmp_path):
    for result in prototab("init", tmp_path / "a"), prototab("-C", tmp_path / "a", "spec", "Order"):
        install, convert = result.out.splitlines()[-2:]
        assert install.startswith("  pip install -e generated")
        assert convert.startswith("  a-tables convert ")


class Reader:
    """Does what each kind of block tells a reader to do. pip installs into a folder of its own."""

    def __init__(self, folder):
        self.folder, prefix = folder, str(folder / "installed")
        paths = sysconfig.get_paths("posix_prefix", {"base": prefix, "platbase": prefix})
        programs = [os.path.dirname(sys.executable), paths["scripts"], os.environ["PATH"]]
        self.variables = os.environ | {
            "PATH": os.pathsep.join(programs),
            "PYTHONPATH": paths["purelib"],
            "PIP_PREFIX": prefix,
            "PIP_NO_INDEX": "1",
            "COLUMNS": "100",
        }

    def type(self, command):
        """The exit status, and what a terminal shows in the end."""
        screen, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (40, 100))
        shown, streams = b"", {"stdout": terminal, "stderr": terminal}
        with subprocess.Popen(
            command, shell=True, cwd=self.folder, env=self.variables, **streams
        ) as shell:
            os.close(terminal)
            with open(screen, "rb", buffering=0) as file, suppress(OSError):  # EIO is its end.
                while chunk := file.read(4096):
                    shown += chunk
        lines = re.sub(r"\r+\n", "\n", shown.decode())
        return shell.returncode, re.sub(r".*\r(\x1b\[K)?", "", lines)  # Progress is written over.

    def sh(self, text):
        for command in text.splitlines():
            if command.startswith("cd "):
                self.folder /= command.removeprefix("cd ")
            else:
                status, shown = self.type(command)
                assert status == 0, f"$ {command}\n{shown}"

    def console(self, text):
        for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
            failing = re.search(r"error:|FAILED", expected) is not None
            assert self.type(command) == (int(failing), expected), command

    def pycon(self, text):
        (self.folder.parent / "session.txt").write_text(text)
        self.sh("python -m doctest ../session.txt")

    def diff(self, text):
        for name, hunk in re.findall(r"^--- (.*)\n((?:(?!--- ).*\n)*)", text, re.MULTILINE):
            lines, file = hunk.splitlines(keepends=True), self.folder / name
            old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
            assert file.read_text().count(old) == 1, hunk
            file.write_text(file.read_text().replace(old, new))


def test_the_tutorial(tmp_path):
    reader = Reader(tmp_path)
    block = r"(?:as\s`([^`]+)`:\n\n)?^```(\w+)\n(.*?)^```"
    for name, language, text in re.findall(block, read_page("docs/tutorial.md"), re.M | re.S):
        if name:
            (reader.folder / name).write_text(text)
        else:
            getattr(reader, language)(text)
    assert "usage.rides.electric" in (reader.folder / "generated/CHANGELOG.md").read_text()
