import json
import shlex
import subprocess
import sys
from importlib.metadata import requires

import pytest
import tomllib
import yaml
from packaging.requirements import Requirement

from prototab import __version__
from prototab.compiler.spec import json_schema
from support.projects import REPOSITORY, prototab
from support.trees import proto, snapshot, write_files


def init(*arguments):
    result = prototab("init", *arguments)
    assert result.status == 0, result.err
    return result


def settings(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text("utf-8-sig"))


@pytest.mark.parametrize(
    ("folder", "package"),
    [
        ("x", "x_tables"),
        ("deep/My Café-2", "my_cafe_2_tables"),
        ("shop_tables", "shop_tables"),
        ("2024", "my_2024_tables"),
        ("窓", "my_tables"),
    ],
)
def test_package_is_named_after_the_folder(tmp_path, folder, package):
    init(tmp_path / folder)
    assert settings(tmp_path / folder)["tool"]["prototab"]["package"] == package


def test_a_second_run_changes_nothing(tmp_path):
    init(tmp_path)
    (tmp_path / "specs/sales.yaml").write_text("mine")
    before = snapshot(tmp_path)
    assert "added" not in init("-C", tmp_path).out
    assert snapshot(tmp_path) == before


def test_an_existing_project_is_only_added_to(tmp_path):
    mine = {"pyproject.toml": b'\xef\xbb\xbf[project]\r\nname = "mine"', "Makefile": b"all:\n"}
    for name, data in mine.items():
        (tmp_path / name).write_bytes(data)
    assert f"changed {tmp_path / 'pyproject.toml'}" in init(tmp_path, "--package", "own").out
    found = snapshot(tmp_path)
    assert found["Makefile"] == mine["Makefile"]
    assert found["pyproject.toml"] == mine["pyproject.toml"] + (
        b'\r\n\r\n[tool.prototab]\r\npackage = "own"\r\nversion = "0.1.0"\r\nformat = 2\r\n'
    )
    assert prototab("generate", "-C", tmp_path).status == 0


def test_a_project_with_protos_gets_no_example(project):
    made = project({"api/a.proto": proto("message Ledger {}")}, config='protos = "api"')
    init(made.root)
    assert {*snapshot(made.root)} == {".gitignore", "Makefile", "api/a.proto", "pyproject.toml"}


@pytest.mark.parametrize(
    ("text", "arguments", "cause"),
    [
        ("[broken", [], "not valid TOML"),
        ("tool = {}", [], "cannot add a table"),
        ("", ["--package", "a-b"], "try `a_b`"),
    ],
)
def test_faults_leave_the_folder_as_it_was(tmp_path, text, arguments, cause):
    (tmp_path / "pyproject.toml").write_text(text)
    result = prototab("init", tmp_path, *arguments)
    assert result.status == 1 and cause in result.err and text in result.err
    assert snapshot(tmp_path) == {"pyproject.toml": text.encode()}


def test_version():
    assert prototab("--version") == (0, f"prototab {__version__}\n", "")


def test_pre_commit_hooks_run(project):
    made = project({"protos/a.proto": proto("")})
    hooks = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    commands = {hook["id"]: shlex.split(hook["entry"])[1:] for hook in hooks}
    order = ["prototab-check", "prototab-generate", "prototab-check"]
    assert [made.run(*commands[hook]).status for hook in order] == [1, 0, 0]


@pytest.mark.slow
def test_the_new_project_converts_its_sample(tmp_path):
    init(tmp_path / "x")
    programs = [f"PROTOTAB={sys.executable} -m prototab", f"PYTHON={sys.executable}"]
    done = subprocess.run(
        ["make", "sample", "check", *programs], cwd=tmp_path / "x", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "48.5" in done.stdout and "1002" not in done.stdout

    spec = (tmp_path / "x/specs/sales.yaml").read_text()
    link = spec.partition("\n")[0].removeprefix("# yaml-language-server: $schema=")
    assert "tables" in json.loads((tmp_path / "x/specs" / link).read_text())["properties"]


def test_the_stored_json_schema_is_current(golden):
    text = json.dumps(json_schema(), indent=2, sort_keys=True) + "\n"
    golden(REPOSITORY / "templates/package/spec.schema.json", text)


A = proto('import "base/v1/b.proto"; message A { base.v1.B b = 1; }', "shop.v1")
B = proto("message B {}", "base.v1")
TWO = {"proto/api/shop/v1/a.proto": A, "proto/common/base/v1/b.proto": B}
BOTH = ["proto/api", "proto/common"]
LAYOUTS = {
    "buf v2": (
        TWO
        | {
            "buf.yaml": "\ufeffversion: v2\r\nmodules:\r\n- path: ./proto/api/\r\n"
            "  excludes: [proto/api/old]\r\n- path: proto/common\r\n  includes: [proto/common/base]",
            "proto/api/old/x.proto": "broken",
            "proto/common/drafts/deep/x.proto": "broken",
            "elsewhere/x.proto": "broken",
        },
        {"protos": BOTH, "exclude": ["proto/api/old", "proto/common/drafts"]},
    ),
    "buf v2 without modules": ({"buf.yaml": "version: v2", "base/v1/b.proto": B}, {"protos": "."}),
    "buf workspace": (
        TWO
        | {
            "buf.work.yaml": "version: v1\ndirectories: [proto/api, proto/common]",
            "proto/api/buf.yaml": "version: v1\nbuild: {excludes: ['old[1]']}",
            "proto/api/old[1]/x.proto": "broken",
        },
        {"protos": BOTH, "exclude": ["proto/api/old[[]1]"]},
    ),
    "buf v1 in a folder": (
        {"api/buf.yaml": "version: v1\nbuild:\n  excludes: [old]", "api/x/b.proto": B},
        {"protos": "api", "exclude": ["old"]},
    ),
    "imports and packages": (TWO | {"build/lib/b.proto": B}, {"protos": BOTH}),
    "from the top": (
        {"shop/a.proto": A, "base/v1/b.proto": B, "shop/testdata/x.proto": "broken"},
        {"protos": ".", "exclude": ["shop/testdata"]},
    ),
    "vendored": (
        {"src/acme/a.proto": A, "third_party/lib/base/v1/b.proto": B},
        {"protos": "src/acme", "include": ["third_party/lib"]},
    ),
    "a usual name": ({"svc/proto/v1/b.proto": B}, {"protos": "svc/proto"}),
    "the default": ({"protos/x/base/v1/b.proto": B}, {}),
}


@pytest.mark.parametrize("case", LAYOUTS)
def test_a_repository_s_protos_are_found(tmp_path, case):
    files, expected = LAYOUTS[case]
    init(write_files(tmp_path, files))
    found = settings(tmp_path)["tool"]["prototab"]
    assert {key: found[key] for key in ("protos", "include", "exclude") if key in found} == expected
    assert {*snapshot(tmp_path)} == {*files, ".gitignore", "Makefile", "pyproject.toml"}
    assert prototab("generate", "-C", tmp_path).status == 0


def test_a_package_inside_the_repository_s_own_is_put_there(tmp_path):
    init(write_files(tmp_path, TWO | {"src/acme/__init__.py": ""}), "--package", "acme.gen")
    assert prototab("generate", "-C", tmp_path).status == 0
    assert [path.name for path in (tmp_path / "src").iterdir()] == ["acme"]
    assert (tmp_path / "src/acme/gen/protos/shop/v1/a_pb2.py").exists()


@pytest.mark.parametrize("text", ["version: [", "- a", "version: v3", "version: v2\nmodules: a"])
def test_a_faulty_buf_file_is_named(tmp_path, text):
    result = prototab("init", write_files(tmp_path, TWO | {"buf.yaml": text}))
    assert result.status == 1 and result.err.startswith("buf.yaml:")
    assert not (tmp_path / "pyproject.toml").exists()


def test_prototab_allows_the_protobuf_that_its_protoc_needs():
    project = settings(REPOSITORY)["project"]
    (ours,) = (each for each in project["dependencies"] if each.startswith("protobuf"))
    (theirs,) = (each for each in requires("grpcio-tools") if each.startswith("protobuf"))
    (floor,) = (each.version for each in Requirement(theirs).specifier if each.operator == ">=")
    assert floor in Requirement(ours).specifier
