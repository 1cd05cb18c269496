"""pyright's standard mode reports nothing in a generated package."""

import json
import shutil
import subprocess
import sys

import pytest

from conformance.environments import Environment
from support.projects import REPOSITORY

PYRIGHT = Environment("pyright", ("pyright[nodejs]==1.1.414",))
SERVICES = {
    "protos/api.proto": """
        edition = "2023";
        import "google/type/money.proto";
        import "google/protobuf/empty.proto";
        message Bill { google.type.Money total = 1; map<string, Bill> parts = 2; enum E { Z = 0; } }
        message Old { option deprecated = true; int32 self = 1 [deprecated = true]; }
        service Till {
          rpc Pay(Bill) returns (google.protobuf.Empty);
          rpc Follow(stream Bill) returns (stream Bill);
        }
    """
}


def findings(folder):
    settings = {"typeCheckingMode": "standard", "pythonVersion": "3.10"}
    (folder / "pyrightconfig.json").write_text(json.dumps(settings))
    command = [PYRIGHT.python, "-m", "pyright", "--outputjson", "--pythonpath", sys.executable]
    report = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)
    assert report["summary"]["filesAnalyzed"] > 5
    return [
        f"{each['file'].removeprefix(str(folder))}:{each['range']['start']['line'] + 1}"
        f" {each.get('rule')} {each['message'].splitlines()[0]}"
        for each in report["generalDiagnostics"]
    ]


def test_the_bundled_package(tmp_path):
    found = findings(shutil.copytree(REPOSITORY / "generated", tmp_path / "generated"))
    assert not found, "\n".join(found)


@pytest.mark.parametrize("name", ["awkward", "weather"])
def test_awkward_names_and_specs(project, name):
    made = project(package="demo")
    shutil.copytree(REPOSITORY / "tests/projects" / name, made.root, dirs_exist_ok=True)
    found = findings(made.generate().output)
    assert not found, "\n".join(found)


def test_services_and_installed_imports(project):
    found = findings(project(SERVICES, "acme.gen", "format = 2").generate().output)
    assert not found, "\n".join(found)
