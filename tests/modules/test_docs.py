"""The examples in docs/configuration.md and docs/messages.md."""

import os
import subprocess
import sys

from support.manual import examples
from support.projects import Project, prototab
from support.trees import proto


def test_settings(project):
    (settings,) = examples("docs/configuration.md", "toml")
    protos = {"protos/a.proto": proto(""), "protos/a_test.proto": "broken"}
    project({"pyproject.toml": settings, **protos}).generate()


def test_first_steps_and_a_fault(tmp_path):
    (commands,) = examples("docs/configuration.md", "sh")
    path = {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}
    shown = subprocess.check_output(["sh", "-ec", commands], cwd=tmp_path, env=os.environ | path)
    assert b"north" in shown

    ledger = tmp_path / "shop/protos/shop/ledger.proto"
    ledger.write_text(ledger.read_text().replace("repeated Order", "repeated Ordr"))
    assert [prototab("generate", "-C", tmp_path / "shop").err] == examples(
        "docs/configuration.md", "text"
    )


def test_messages(tmp_path):
    prototab("init", tmp_path)
    (post,) = examples("docs/messages.md", "proto")
    made = Project(tmp_path, {"protos/shop/post.proto": post}, "shop_tables").generate()
    # The proxy settings of the environment must not apply to loopback.
    variables = os.environ | {"PYTHONPATH": "generated", "no_grpc_proxy": "127.0.0.1"}
    done = made.python("-c", "\n".join(examples("docs/messages.md", "python")), env=variables)
    assert done.returncode == 0, done.stderr
