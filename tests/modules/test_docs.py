"""The examples in docs/configuration.md and docs/messages.md."""

import os
import re
import subprocess
import sys

from support.projects import REPOSITORY, Project, prototab
from support.trees import proto


def examples(page, language):
    text = (REPOSITORY / "docs" / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def test_settings(project):
    (settings,) = examples("configuration.md", "toml")
    protos = {"protos/a.proto": proto(""), "protos/a_test.proto": "broken"}
    project({"pyproject.toml": settings, **protos}).generate()


def test_first_steps_and_a_fault(tmp_path):
    (commands,) = examples("configuration.md", "sh")
    path = {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}
    shown = subprocess.check_output(["sh", "-ec", commands], cwd=tmp_path, env=os.environ | path)
    assert b"north" in shown

    ledger = tmp_path / "shop/protos/shop/ledger.proto"
    ledger.write_text(ledger.read_text().replace("repeated Order", "repeated Ordr"))
    assert [prototab("generate", "-C", tmp_path / "shop").err] == examples(
        "configuration.md", "text"
    )


def test_messages(tmp_path):
    prototab("init", tmp_path)
    (post,) = examples("messages.md", "proto")
    made = Project(tmp_path, {"protos/shop/post.proto": post}, "shop_tables").generate()
    # The proxy settings of the environment must not apply to loopback.
    variables = os.environ | {"PYTHONPATH": "generated", "no_grpc_proxy": "127.0.0.1"}
    done = made.python("-c", "\n".join(examples("messages.md", "python")), env=variables)
    assert done.returncode == 0, done.stderr
