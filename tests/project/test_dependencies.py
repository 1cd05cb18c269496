"""Protos that import another's: vendored in the repository, or missing."""

import pytest
import tomllib

from support.projects import prototab
from support.trees import proto, snapshot, write_files

USE = proto('import "buf/validate/validate.proto"; message %s { buf.validate.Rule r = 1; }')
DEPS = "deps: [buf.build/bufbuild/protovalidate]\n"
EXPORT = "buf export buf.build/bufbuild/protovalidate -o third_party"


def vendored(folder):
    return {
        f"{folder}/buf/validate/validate.proto": proto(
            'import "buf/validate/more.proto"; message Rule {}', "buf.validate"
        ),
        f"{folder}/buf/validate/more.proto": proto("", "buf.validate"),
    }


@pytest.mark.parametrize(
    ("place", "config", "folder"),
    [
        ("buf.yaml", "version: v2\nmodules: [{path: proto}]", "third_party/protovalidate"),
        ("buf.yaml", "version: v2\nmodules: [{path: proto, excludes: [proto/x]}]", "proto/x"),
        ("proto/buf.yaml", "version: v1\nbuild: {excludes: [buf]}", "proto"),
        ("proto/buf.yaml", "version: v1", "libs/pv"),
    ],
)
def test_init_uses_a_vendored_dependency(tmp_path, place, config, folder):
    files = {place: DEPS + config, "proto/shop/a.proto": USE % "A", **vendored(folder)}
    started = prototab("init", write_files(tmp_path, files))
    assert started.status == 0 and "buf export" not in started.out
    settings = tomllib.loads((tmp_path / "pyproject.toml").read_text())["tool"]["prototab"]
    assert (settings["protos"], settings["include"]) == ("proto", [folder])
    assert prototab("generate", "-C", tmp_path).status == 0
    assert any(name.endswith("/validate_pb2.py") for name in snapshot(tmp_path))


def test_one_missing_dependency_is_one_error_with_its_command(tmp_path):
    files = {f"proto/shop/{name}.proto": USE % name.upper() for name in "abc"} | {
        "proto/shop/d.proto": proto('import "shop/a.proto"; import "buf/validate/more.proto";'),
        "proto/shop/validate.proto": proto('import "shop/d.proto"; import "pay/v1/card.proto";'),
        "proto/shop/wrong.proto": proto("message W { Nothing n = 1; }"),
        "proto/buf.yaml": "version: v1\ndeps: [buf.build/bufbuild/protovalidate,"
        " buf.build/acme/pay:v1, buf.build/acme/unused]",
    }
    advice = prototab("init", write_files(tmp_path, files)).out
    assert EXPORT in advice and "acme/pay " in advice and "unused" not in advice
    lines = prototab("generate", "-C", tmp_path).err.splitlines()
    assert [line.strip() for line in lines if "error:" in line or "hint: run" in line] == [
        'proto/shop/a.proto:3:1: error: cannot find the import "buf/validate/validate.proto",'
        " and 1 more of the same dependency (4 files need it)",
        f'hint: run `{EXPORT}` and add "third_party" to `include`',
        'proto/shop/validate.proto:3:24: error: cannot find the import "pay/v1/card.proto"',
        'hint: run `buf export buf.build/acme/pay -o third_party` and add "third_party" to `include`',
        'proto/shop/wrong.proto:3:13: error: "Nothing" is not defined.',
    ]
