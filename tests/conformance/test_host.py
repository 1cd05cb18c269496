"""With `distribution = false`: the host's version, its dependencies, and its build."""

import pytest
import tomllib

from support.trees import proto

SETTINGS = '[tool.prototab]\npackage = "acme.gen"\noutput = "src"\ndistribution = false\n'
ENOUGH = 'dependencies = ["protobuf>=5"]'


def hosted(project, table):
    text = f'[project]\nname = "acme"\n{table}\n\n{SETTINGS}'
    return project({"protos/a.proto": proto("message M {}"), "pyproject.toml": text}).generate()


def test_a_release_raises_the_host_s_version(project):
    made = hosted(project, f'version = "3.2.0"  # ours\n{ENOUGH}')
    before = (made.root / "pyproject.toml").read_text()
    assert made.run("release").out == "Released acme 3.2.0\n"
    made.write({"protos/a.proto": proto("")})
    assert made.generate().run("release").out.endswith("Released acme 4.0.0\n")
    assert (made.root / "pyproject.toml").read_text() == before.replace("3.2.0", "4.0.0")
    assert made.run("generate", "--check").status == 0


def test_a_dynamic_version_is_left_to_the_host(project):
    made = hosted(project, f'dynamic = ["version"]\n{ENOUGH}')
    assert "was not changed" in made.run("release", "--version", "3.3.0").out
    assert "version" not in tomllib.loads((made.root / "pyproject.toml").read_text())["project"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("", "needs protobuf, which `dependencies` lacks"),
        ('dependencies = ["protobuf"]', "`protobuf` allows a release that is too old"),
        ('dependencies = ["protobuf>=3.20,<8"]', 'raise it to "protobuf>=4.2'),
        ('dependencies = ["protobuf==4.*"]', "too old"),
        (
            "dependencies = [\"protobuf>=6; os_name=='nt'\", \"protobuf>3; os_name!='nt'\"]",
            "too old",
        ),
        ('optional-dependencies.rpc = ["protobuf>=3"]', "too old"),
        ('dependencies = ["Protobuf ~= 5.29"]', ""),
        ('dependencies = ["protobuf<8", "protobuf==6.*"]', ""),
        ('optional-dependencies.rpc = ["protobuf>=5"]', ""),
        ('dynamic = ["dependencies"]', ""),
    ],
)
def test_the_host_s_dependencies_must_be_enough(project, table, cause):
    made = hosted(project, table)
    checked = made.run("generate", "--check")
    assert checked.status == bool(cause) and cause in checked.err
    if cause:
        assert cause in made.run("generate").err and cause in made.run("release").err
