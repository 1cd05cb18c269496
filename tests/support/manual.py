"""The code blocks of the README and of docs/."""

import os
import re
import subprocess
import sys

from support.projects import REPOSITORY


def read_page(page):
    """`page` is relative to the repository."""
    return (REPOSITORY / page).read_text("utf-8")


def blocks(page):
    """The language and the text of each block."""
    return re.findall(r"^```(\w+)\n(.*?)^```", read_page(page), re.MULTILINE | re.DOTALL)


def examples(page, language):
    return [text for found, text in blocks(page) if found == language]


def run_shell(script, folder):
    """Runs commands as in an activated environment. They must succeed; gives what they print."""
    path = {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}
    done = subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=os.environ | path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
