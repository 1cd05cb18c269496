"""Faults in protos and in the configuration: each has its message in a golden file."""

import pytest

from support.projects import prototab
from support.trees import proto

PROTOS = {
    "protoc": {
        "a.proto": proto("message A {\n\tint32 x = 1\n}"),
        "b.proto": proto('import "a.proto";\nmessage B { A a = 1; }'),
        "c.proto": proto("message Order {}\n/* é窓 */ message C { Ordr o = 1; strng s = 2; }"),
        "d.proto": proto("message D { google.protobuf.Timestamp at = 1; Fine fine = 2; }"),
        "e.proto": proto("message E { int32 x = 1; int32 y = 1; }"),
        "fine.proto": proto("message Fine {}"),
        "gone.proto": proto("message Fine {}"),
    },
    "imports": {
        "a.proto": proto('import "protos/shop/order.proto";'),
        "b.proto": proto('import "shop/ordr.proto";\nmessage B { Order order = 1; }'),
        "c.proto": proto('import "google/api/unheard_of.proto";'),
        "d.proto": proto('import "secret/key.proto";'),
        "e.proto": proto('import "elsewhere/thing.proto";'),
        "f.proto": proto('import "f.proto";'),
        "g.proto": proto('import "../g.proto";'),
        "secret/key.proto": proto(""),
        "shop/order.proto": proto("message Order {}"),
    },
    "paths": {
        "a-b.proto": proto(""),
        "a_b.proto": proto(""),
        "Case.proto": proto(""),
        "case.proto": proto(""),
        "Folder/x.proto": proto(""),
        "folder/y.proto": proto(""),
        "rpc.proto": proto("service S {}"),
        "rpc_pb2_grpc/x.proto": proto(""),
        "POOL/x.proto": proto(""),
    },
    "names": {
        "a.proto": proto(
            "message DESCRIPTOR {}\n"
            "message A { int32 SerializeToString = 1; int32 __class__ = 2; }\n"
            "service S { rpc in(A) returns (A); rpc in_(A) returns (A); }"
        ),
        "b.proto": proto(
            "message B { optional int32 a_b = 1; optional int32 aB = 2; }", syntax="proto2"
        ),
        "copy/empty.proto": proto("message Empty {}", "google.protobuf"),
        "c.proto": proto('import "google/api/annotations.proto";'),
        "google/api/http.proto": proto("message HttpRule {}", "google.api"),
    },
}

CONFIGS = {
    "values": """\
        [project]
        description = '''
        [tool.prototab]
        package = "in a string"
        '''
        [tool.prototab]
        package = "shop-tables"
        version = 1.0
          pool = "privat"
        "ouptut" = "out"
        include = "third_party"
        exclude = [1]
        license = "Apache 2"
        authors = ["a <b"]
        urls = ["https://example.com"]
        dependencies = ["two words"]
        [tool.prototab.plugins.go]
        option = []
    """,
    "spec-settings": """\
        [tool.prototab]
        package = "x"
        format = "2"
        imports = ["onnx"]
        hex_fields = ["trace-id"]
    """,
    "repository-settings": """\
        [tool.prototab]
        package = "acme.class"
        protos = 1
        distribution = "no"
        [tool.prototab.rules]
        option-change = "major"
        doc-changed = "none"
    """,
    "package-holds-protos": "[tool.prototab]\npackage = 'protos'\noutput = '.'\ndistribution = false\n",
    "newer-format": "[tool.prototab]\npackage = 'x'\nformat = 3\nnew_key = 1\n",
    "missing-package": "[tool.prototab]\nversion = 'one'\n",
    "stdlib-package": "[tool]\nprototab.package = 'json'\n",
    "no-table": "[project]\nname = 'x'\n",
    "syntax": '[tool.prototab]\npackage = "x"\nprotos = "my\\protos"\n',
    "no-break-space": "[tool.prototab]\npackage\xa0= 'x'\n",
    "cut-short": "[tool.prototab]\ninclude = [\n",
    "output-is-project": "[tool.prototab]\npackage = 'x'\noutput = '.'\n",
    "output-is-parent": "[tool.prototab]\npackage = 'x'\noutput = 'a/../..'\n",
    "output-in-protos": "[tool.prototab]\npackage = 'x'\noutput = 'protos/out'\n",
    "output-holds-specs": "[tool.prototab]\npackage = 'x'\noutput = 'src'\nspecs = 'src/specs'\n",
    "output-is-file": "[tool.prototab]\npackage = 'x'\noutput = 'pyproject.toml'\n",
    "no-folders": "[tool.prototab]\npackage = 'x'\nprotos = 'proto'\ninclude = ['lib']\n",
    "all-excluded": "[tool.prototab]\npackage = 'x'\nexclude = ['*']\n",
}


def refusal(made):
    result = made.run("generate")
    assert (result.status, result.out) == (1, "")
    assert not made.output.exists()
    return result.err


@pytest.mark.parametrize("case", PROTOS)
def test_proto_faults(project, golden, case):
    files = {f"protos/{name}": text for name, text in PROTOS[case].items()}
    made = project(files, "demo", 'exclude = ["secret"]')
    golden(f"project/faults/{case}.txt", refusal(made))


def test_configuration_faults(project, golden):
    reports = [
        f"== {case}\n" + refusal(project({"pyproject.toml": text, "protos/a.proto": proto("")}))
        for case, text in CONFIGS.items()
    ]
    golden("project/faults/configuration.txt", "".join(reports))


def test_configuration_as_windows_saves_it(project):
    text = "\ufeff[tool.prototab]\r\npackage = 'demo'\r\nprotos = 'my\\protos'\r\n"
    made = project({"pyproject.toml": text.encode(), "my/protos/a.proto": proto("")}).generate()
    assert (made.output / "demo/protos/a_pb2.py").exists()


def test_hex_fields_must_name_bytes_fields(project):
    files = {"protos/a.proto": proto("message Span { bytes trace_id = 1; string name = 2; }")}
    project(files, config='hex_fields = ["trace_id", "shop.Span.trace_id"]').generate()
    error = refusal(project(files, config='hex_fields = ["traceId", "name"]'))
    assert error.count("no bytes field") == 2 and "did you mean `trace_id`?" in error


def test_unreadable_proto(project):
    made = project({"protos/a.proto": proto("")})
    (made.root / "protos/link.proto").symlink_to("nowhere")
    assert refusal(made).startswith("protos/link.proto:1:1: error: cannot read this file")


def test_no_project(tmp_path):
    result = prototab("generate", "-C", tmp_path / "nowhere")
    assert result.status == 1
    assert "no pyproject.toml in" in result.err and "prototab init" in result.err


@pytest.mark.parametrize("arguments", [[], ["generat"], ["generate", "--chek"]])
def test_wrong_usage(arguments):
    assert prototab(*arguments).status == 2
