import shutil
import sys
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet

from support.projects import prototab
from support.random_schemas import edited_pair
from support.schema_pairs import write_sides
from support.trees import read_files, write_files
from support.versions import compiled, protoc, recover

STUB_OPTIONS = [
    option
    for name in ("mypy", "mypy_grpc")
    for option in (
        f"--plugin={Path(sys.executable).with_name(f'protoc-gen-{name}')}",
        f"--{name}_out=quiet:.",
    )
]


@pytest.fixture(scope="module")
def protos(tmp_path_factory):
    """Every construct of the language, and names that shadow each other."""
    copy = tmp_path_factory.mktemp("recover") / "protos"
    return shutil.copytree(Path(__file__).parent / "protos", copy)


@pytest.fixture(scope="module")
def modules(protos):
    folder = protos.with_name("modules")
    folder.mkdir()
    protoc(protos, f"--python_out={folder}")
    return folder


def test_recovered_files_compile_to_the_same_descriptors(protos, modules, tmp_path):
    expected = compiled(protos)
    for number, source in enumerate([modules, protos.with_suffix(".binpb"), protos]):
        folder = tmp_path / str(number)
        assert recover(source, folder).err == ""
        assert compiled(folder) == expected


def test_the_same_modules_come_back(protos, modules, tmp_path):
    recover(modules, tmp_path / "protos")
    (tmp_path / "again").mkdir()
    protoc(tmp_path / "protos", f"--python_out={tmp_path / 'again'}")
    assert read_files(tmp_path / "again") == read_files(modules)


def test_random_schemas(tmp_path):
    _, edited = write_sides(tmp_path, map(edited_pair, range(100)))
    expected = compiled(edited)
    recover(edited.with_suffix(".binpb"), tmp_path / "out")
    assert compiled(tmp_path / "out") == expected


def test_layout_and_comments_from_stubs(protos, tmp_path, golden):
    source = tmp_path / "source"
    shutil.copytree(protos / "kinds", source / "kinds", ignore=shutil.ignore_patterns("y20*"))
    protoc(source, "--python_out=.", *STUB_OPTIONS)
    recover(source, tmp_path / "out")
    for name in ("legacy", "modern"):
        golden(
            f"versions/recover/{name}.proto",
            (tmp_path / f"out/kinds/{name}.proto").read_text("utf-8"),
        )


def test_comments_of_a_project_and_of_its_package(project, tmp_path):
    text = (
        'syntax = "proto3";\n\n// A note.\nmessage Note {\n  // Its words.\n  string text = 1;\n}\n'
    )
    made = project({"protos/note.proto": text}).generate()
    for number, source in enumerate([made.root, made.output]):
        recover(source, tmp_path / str(number))
        assert read_files(tmp_path / str(number)) == {"note.proto": text.encode()}


def test_a_lone_module_says_what_it_lacks(modules, tmp_path):
    lone = shutil.copy(modules / "kinds/modern_pb2.py", tmp_path)
    warnings = recover(lone, tmp_path / "lone").err
    assert "left out the options whose definitions are missing: 50000" in warnings
    assert f"imported, but not in {lone}: kinds/legacy.proto" in warnings
    assert ".google.protobuf.Timestamp placed" in (tmp_path / "lone/kinds/modern.proto").read_text()

    assert "left out" not in recover(modules / "kinds/modern_pb2.py", tmp_path / "in_place").err
    assert '(host) = "shop.example"' in (
        tmp_path / "in_place/kinds/modern.proto"
    ).read_text().replace("kinds.", "")


@pytest.mark.parametrize(
    "name",
    [
        "../up.proto",
        "a/../../up.proto",
        "{}/up.proto",
        "..\\up.proto",
        "C:up.proto",
        "link/up.proto",
    ],
)
def test_nothing_is_written_outside_the_folder(tmp_path, name):
    files = [FileDescriptorProto(name=each) for each in ("fine.proto", name.format(tmp_path))]
    write_files(tmp_path, {"set.pb": FileDescriptorSet(file=files).SerializeToString()})
    (tmp_path / "out").mkdir()
    (tmp_path / "out/link").symlink_to(tmp_path)
    result = prototab("recover", tmp_path / "set.pb", "-o", tmp_path / "out")
    assert result.status == 1 and "would be written outside" in result.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "set.pb"]
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["link"]


def test_no_file_is_lost(modules, tmp_path):
    recover(modules, tmp_path)
    recover(modules, tmp_path)
    (tmp_path / "kinds/legacy.proto").unlink()
    before = read_files(write_files(tmp_path, {"shadow/bare.proto": "// edited"}))
    result = prototab("recover", modules, "-o", tmp_path)
    assert result.status == 1 and "bare.proto exists and differs" in result.err
    assert read_files(tmp_path) == before


def test_a_failure_to_write_leaves_nothing(modules, tmp_path):
    result = prototab("recover", modules, "-o", write_files(tmp_path, {"shadow": "a file"}))
    assert result.status == 1 and "shadow" in result.err
    assert [path.name for path in tmp_path.iterdir()] == ["shadow"]
