"""Other protoc plugins are written, checked and pruned with the rest."""

import sys

import pytest

from support.manual import examples
from support.projects import Project
from support.trees import proto, snapshot

pytestmark = pytest.mark.slow

PLUGIN = f"""\
#!{sys.executable}
import sys
from google.protobuf.compiler import plugin_pb2

request = plugin_pb2.CodeGeneratorRequest.FromString(sys.stdin.buffer.read())
response = plugin_pb2.CodeGeneratorResponse()
if request.parameter == "fail":
    response.error = "told to fail"
for name in request.file_to_generate:
    response.file.add(name=name + ".txt", content=request.parameter + open("motto").read())
if request.parameter == "clash":
    response.file.add(name="README.md")
sys.stdout.buffer.write(response.SerializeToString())
"""


@pytest.fixture
def configure(project, monkeypatch):
    files = {"protos/a.proto": proto(""), "protos/b.proto": proto(""), "motto": "!"}
    made = project({**files, "bin/protoc-gen-note": PLUGIN})
    (made.root / "bin/protoc-gen-note").chmod(0o755)
    monkeypatch.setenv("PATH", str(made.root / "bin"), prepend=":")
    return lambda config: Project(made.root, package="demo", config=config)


@pytest.mark.parametrize("out", ["generated/notes", "notes", "../notes"])
def test_life_cycle(configure, out):
    made = configure(f'[tool.prototab.plugins.note]\nout = "{out}"\noptions = ["x=1", "y"]')
    made.write({f"{out}/go.mod": "mine"})
    folder = made.generate().root / out
    assert snapshot(folder) == {
        "a.proto.txt": b"x=1,y!",
        "b.proto.txt": b"x=1,y!",
        "go.mod": b"mine",
    }

    made.write({"motto": "?"})
    assert (
        f"{out}/a.proto.txt: error: this file is out of date" in made.run("generate", "--check").err
    )
    assert (made.generate().root / out / "a.proto.txt").read_text() == "x=1,y?"

    configure("").generate()
    assert snapshot(folder) == {"go.mod": b"mine"}


def test_an_edited_file_outside_the_output_is_not_removed(configure):
    made = configure('[tool.prototab.plugins.note]\nout = "notes"').generate()
    made.write({"notes/a.proto.txt": "mine now"})
    configure("").generate()
    assert snapshot(made.root / "notes") == {"a.proto.txt": b"mine now"}


def test_path_and_built_in_plugins(configure):
    made = configure("plugins.other.path = 'bin/protoc-gen-note'\nplugins.pyi = {}").generate()
    assert (made.output / "other/a.proto.txt").exists() and (made.output / "pyi/a_pb2.pyi").exists()


def test_the_manuals_settings(configure):
    settings = examples("docs/messages.md", "toml")[1]
    made = configure(settings + 'path = "bin/protoc-gen-note"').generate()
    assert (made.output / "go/a.proto.txt").read_text() == "paths=source_relative!"


def test_faults(configure, golden):
    reports = []
    for config in (
        "plugins.note.options = ['fail']\nplugins.absent = {}",
        "plugins.note = {out = 'generated', options = ['clash']}",
    ):
        made = configure(config)
        result = made.run("generate")
        assert result.status == 1 and not made.output.exists()
        reports.append(result.err)
    golden("project/faults/plugins.txt", "".join(reports))


def test_a_language_of_protoc_needs_a_full_protoc(project, monkeypatch):
    made = project({"protos/a.proto": proto("")}, config="plugins.java = {}")
    monkeypatch.setenv("PATH", str(made.root / "bin"))
    assert "`java` is built into protoc" in made.run("generate").err
    stand_in = f"""\
        #!{sys.executable}
        import sys
        descriptors, out, name = open(sys.argv[1][1:]).read().split("\\n")
        assert name.encode() in open(descriptors.partition("=")[2], "rb").read()
        open(out.removeprefix("--java_out=") + "/A.java", "w").write(name)
    """
    made.write({"bin/protoc": stand_in})
    (made.root / "bin/protoc").chmod(0o755)
    assert snapshot(made.generate().output / "java") == {"A.java": b"a.proto"}
