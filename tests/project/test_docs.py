"""The examples in the pages on settings, message modules and existing repositories."""

import os

import pytest
import yaml

from support.manual import examples, run_shell
from support.projects import REPOSITORY, Project, prototab
from support.trees import proto
from support.workspace import PAGE, call_the_till, write_workspace

pytestmark = pytest.mark.slow


def test_settings(project):
    (settings,) = examples("docs/configuration.md", "toml")
    protos = {"protos/a.proto": proto(""), "protos/a_test.proto": "broken"}
    made = project({"pyproject.toml": settings, **protos}).generate()
    assert [path.name for path in made.output.rglob("*_pb2.py")] == ["a_pb2.py"]
    assert 'version = "1.4.0"' in (made.output / "pyproject.toml").read_text()


def test_the_lines_for_editors_and_for_pre_commit(tmp_path):
    first_line, settings = examples("docs/configuration.md", "yaml")
    prototab("init", tmp_path)
    assert (tmp_path / "specs/sales.yaml").read_text().startswith(first_line)
    (hook,) = yaml.safe_load(settings)["repos"][0]["hooks"]
    defined = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    assert hook["id"] in [one["id"] for one in defined]


def test_first_steps_and_a_fault(tmp_path):
    (commands,) = examples("docs/configuration.md", "sh")
    assert "north" in run_shell(commands, tmp_path)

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


def test_installed_schemas(project):
    made = project({"pyproject.toml": examples("docs/messages.md", "toml")[0]}).generate()
    done = made.python("-c", "from money_tables.protos.google.type.money_pb2 import Money")
    assert done.returncode == 0, done.stderr


def test_an_existing_repository(tmp_path):
    write_workspace(tmp_path)
    settings, rules, _ = examples(PAGE, "toml")
    run_shell(examples(PAGE, "sh")[0], tmp_path)
    assert (tmp_path / "pyproject.toml").read_text().endswith(settings)
    assert call_the_till(tmp_path) == "paid 250\n"

    steps = yaml.safe_load(examples(PAGE, "yaml")[1])["jobs"]["protos"]["steps"]
    job = "\n".join(step["run"] for step in steps if step.get("run", "").startswith("prototab"))
    run_shell(
        f"git update-ref refs/remotes/origin/main main; GITHUB_BASE_REF=main\n{job}", tmp_path
    )

    till = tmp_path / "proto/api/shop/v1/till.proto"
    till.write_text(till.read_text().replace("/v1/pay", "/v2/pay"))
    gate = examples(PAGE, "sh")[1].splitlines()[1].split()[1:]
    assert prototab("-C", tmp_path, *gate).status == 0
    (tmp_path / "pyproject.toml").write_text(settings + rules)
    assert prototab("-C", tmp_path, *gate).status == 1
