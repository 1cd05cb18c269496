"""Descriptors out of modules, bytecode and archives."""

import bz2
import codecs
import gzip
import io
import lzma
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from hypothesis import given
from hypothesis import strategies as st

from prototab.schemas.packages import archives
from prototab.schemas.packages.embedded import embedded_descriptor
from support.projects import prototab
from support.trees import write_files
from support.versions import compiled, diff, protoc, summary, write_wheel

BYTECODE = Path(__file__).parent / "bytecode"
NOTE = """
    syntax = "proto3";
    package demo;
    option java_package = "com.example.proto";
    message Note { string text = 200; }
"""
FILE = FileDescriptorProto(
    name="note.proto",
    package="demo",
    syntax="proto3",
    options={"java_package": "com.example.proto"},
    message_type=[
        {"name": "Note", "field": [{"name": "text", "number": 200, "label": 1, "type": 9}]}
    ],
)
DATA = FILE.SerializeToString()
TEXT = repr(DATA)[1:]
NOTHING = {"bump": "none", "changes": []}
PRELUDE = "# it's generated\nimport sys\nsys.exit('this module was run')\n"
OPTIONS = "serialized_options=b'\\n\\021com.example.proto'"
STYLES = {
    "2.4, for Python 2": f"D = descriptor.FileDescriptor(serialized_pb={TEXT})\nx = 0L\nprint x",
    "2.6 to 3.10": f"D = _descriptor.FileDescriptor({OPTIONS}, serialized_pb=_b({TEXT})\n  ,\n)",
    "3.11 to 3.18": f"D = _descriptor.FileDescriptor({OPTIONS}, serialized_pb=b{TEXT})",
    "3.19 and later": f"D = _descriptor_pool.Default().AddSerializedFile(b{TEXT})\n{OPTIONS}",
    "reformatted": f"D = pool.AddSerializedFile(\n  {DATA[:9]}  # isn't all\n  {DATA[9:]}\n)",
}


def module(file=FILE):
    return f"{PRELUDE}D = pool.AddSerializedFile({file.SerializeToString()})\n"


def with_field(name):
    file = FileDescriptorProto.FromString(DATA)
    file.message_type[0].field.add(name=name, number=2, label=1, type=5)
    return file


def write_sdist(path, files, mode="w:gz"):
    with tarfile.open(path, mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content.encode())
            archive.addfile(member, io.BytesIO(content.encode()))
    return path


def error_of(source):
    result = prototab("diff", source, source)
    assert (result.status, result.out) == (1, "")
    return result.err


@pytest.fixture(scope="module")
def protos(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("note") / "protos", {"note.proto": NOTE})


@pytest.mark.parametrize("style", STYLES)
def test_every_generation_of_protoc(style):
    text = PRELUDE + STYLES[style]
    saved = [
        text.encode(),
        codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        text.encode("utf-16"),
        text.replace("\n", "\r").encode(),
    ]
    assert [embedded_descriptor(data, compiled=False) for data in saved] == [FILE] * 4


@pytest.mark.parametrize("minor", range(8, 15))
def test_bytecode_of_every_python(minor):
    assert embedded_descriptor((BYTECODE / f"3.{minor}.pyc").read_bytes(), compiled=True) == FILE


def test_current_protoc_and_our_own_template(protos, tmp_path, project):
    protoc(protos, f"--python_out={tmp_path}")
    ours = project({"protos/note.proto": NOTE}).generate()
    for path in (tmp_path / "note_pb2.py", ours.output / ours.package / "protos/note_pb2.py"):
        assert embedded_descriptor(path.read_bytes(), compiled=False) == FILE


@given(st.data(), st.sampled_from(["3.8.pyc", "3.14.pyc", "note_pb2.py"]))
def test_damage_gives_no_other_error_than_value_error(data, name):
    content = bytearray((BYTECODE / name).read_bytes())
    for _ in range(3):
        content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    try:
        found = embedded_descriptor(bytes(content), name.endswith(".pyc"))
    except ValueError as error:
        assert str(error)
    else:
        assert found is None or found.name.lower().endswith(".proto")


def test_every_kind_of_source_reads_the_same(protos, tmp_path):
    pyc = (BYTECODE / "3.10.pyc").read_bytes()
    descriptors = FileDescriptorSet(file=[FILE]).SerializeToString()
    files = {"note_pb2.py": module(), "renamed.PY": module(), "bare": pyc, "set.pb": descriptors}
    write_files(tmp_path, {**files, "set.gz": gzip.compress(descriptors)})
    sources = [
        *(tmp_path / name for name in [*files, "set.gz"]),
        write_files(tmp_path / "cached", {"a/__pycache__/note_pb2.cpython-310.opt-1.pyc": pyc}),
        write_wheel(tmp_path / "x.whl", {"x/note_pb2.py": module(), "x/contract.json": "{}"}),
        write_wheel(tmp_path / "no suffix", {"note_pb2.pyc": pyc, "old_pb2.py": "from x import *"}),
        write_sdist(tmp_path / "x.tar.gz", {"x-1/src/note_pb2.py": module(), "._note_pb2.py": "'"}),
        write_sdist(tmp_path / "x.tar.xz", {"x-1/protos/note.proto": NOTE}, "w:xz"),
    ]
    compiled(protos)
    for source in sources:
        assert diff(protos.with_suffix(".binpb"), source) == NOTHING, source


def test_an_sdist_of_protos_is_rooted_where_its_imports_start(tmp_path):
    files = {"a/one.proto": 'syntax = "proto3"; import "a/two.proto";', "a/two.proto": NOTE}
    sdist = write_sdist(
        tmp_path / "x.tgz", {f"x-1/src/{name}": text for name, text in files.items()}
    )
    assert diff(write_files(tmp_path / "protos", files), sdist) == NOTHING


def test_source_is_preferred_to_stale_bytecode(tmp_path):
    stale = {"__pycache__/note_pb2.cpython-310.pyc": (BYTECODE / "3.10.pyc").read_bytes()}
    new = write_files(tmp_path / "new", {**stale, "note_pb2.py": module(with_field("n"))})
    assert summary(diff(write_files(tmp_path / "old", stale), new)) == ["field-added demo.Note.n"]


def test_several_copies_of_one_file(tmp_path):
    old = write_wheel(tmp_path / "old.whl", {"x/note_pb2.py": module()})
    copies = {"x/note_pb2.py": module(), "x/a/note_pb2.py": module()}
    assert prototab("diff", old, write_wheel(tmp_path / "same.whl", copies)).out.count("Note") == 0
    copies["a/vendor/note_pb2.py"] = module(with_field("n"))
    out = prototab("diff", old, write_wheel(tmp_path / "new.whl", copies)).out
    assert "note.proto has differing copies: read x/note_pb2, not a/vendor/note_pb2" in out
    assert out.endswith("Verdict: none\n")


def test_one_name_in_two_files_is_compared_file_by_file(tmp_path):
    twin = with_field("n")
    twin.name = "twin.proto"
    wheel = write_wheel(tmp_path / "x.whl", {"note_pb2.py": module(), "twin_pb2.py": module(twin)})
    assert diff(wheel, wheel) == NOTHING


def test_a_module_that_moves_between_wheels(tmp_path):
    old, new = (write_wheel(tmp_path / f"{x}.whl", {f"{x}/note_pb2.py": module()}) for x in "ab")
    assert summary(diff(old, new)) == ["module-renamed note.proto python"]


def test_a_project_equals_the_wheel_that_its_protos_came_from(project, tmp_path):
    wheel = write_wheel(tmp_path / "x.whl", {"x/note_pb2.py": module()})
    made = project(config='modules = { "." = "x" }')
    assert made.run("recover", wheel, "-o", "protos").status == 0
    assert diff(wheel, made.root) == diff(made.root, wheel) == NOTHING


def test_an_unpacked_wheel_is_read_like_the_wheel(tmp_path):
    files = {"x/note_pb2.py": module(), "x/note.proto": NOTE, "x/note.in.proto": NOTE}
    wheel = write_wheel(tmp_path / "x.whl", files)
    shutil.unpack_archive(wheel, tmp_path / "site", "zip")
    assert diff(wheel, tmp_path / "site") == NOTHING


def test_faults_name_their_cause(tmp_path):
    pyc = (BYTECODE / "3.12.pyc").read_bytes()
    wheel = write_wheel(tmp_path / "x.whl", {"note_pb2.py": module()}).read_bytes()
    sdist = write_sdist(tmp_path / "x.tgz", {"note_pb2.py": module()}).read_bytes()
    unsound = with_field("n")
    unsound.message_type[0].field[1].oneof_index = 3
    cases = {
        "cut.whl": (wheel[:100], "the archive is damaged"),
        "cut.tgz": (sdist[:60], "damaged"),
        "cut.pyc": (pyc[:200], "the bytecode is cut short"),
        "deep.pyc": (pyc[:16] + b")\x01" * 100_000, "it nests too deeply"),
        "3.7.pyc": (b"B\r" + pyc[2:], "a Python older than 3.8"),
        "cut_pb2.py": (module()[:-20], "it is cut short"),
        "unsound_pb2.py": (module(unsound), "the descriptor of 'demo.Note' is damaged"),
        "empty": (b"", "found no descriptor"),
        "notes.txt": ("Dear diary", "found no descriptor"),
        "one.proto": (NOTE, "give the folder that imports start at"),
    }
    for name, (content, cause) in cases.items():
        error = error_of(write_files(tmp_path, {name: content}) / name)
        assert name in error and cause in error
    assert "holds no .proto files" in error_of(write_wheel(tmp_path / "plain.whl", {"a.py": ""}))
    bad = write_sdist(tmp_path / "bad.tgz", {"x-1/a.proto": 'syntax = "proto3";\nmessage {}'})
    assert "bad.tgz/x-1/a.proto:2:9: error:" in error_of(bad)
    assert "leads out" in error_of(write_sdist(tmp_path / "out.tgz", {"../a.proto": NOTE}))


@pytest.mark.parametrize("write", [write_wheel, write_sdist])
@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_FILE_BYTES", archives.MIB, "a_pb2.py is larger than the limit of 1 MiB"),
        ("MAX_TOTAL_BYTES", 3 * archives.MIB, "from it is larger than the limit of 3 MiB"),
        ("MAX_ENTRIES", 1, "more entries than the limit of 1"),
    ],
)
def test_size_limits(tmp_path, monkeypatch, write, limit, value, cause):
    archive = write(tmp_path / "x", dict.fromkeys(["a_pb2.py", "b_pb2.py"], " " * 2 * archives.MIB))
    monkeypatch.setattr(archives, limit, value)
    assert cause in error_of(archive)


def test_limits_on_what_is_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", archives.MIB)
    files = {"big.so": " " * 3 * archives.MIB, "note_pb2.py": module()}
    sdist = write_sdist(tmp_path / "x.tgz", files)
    assert diff(write_wheel(tmp_path / "x.whl", files), sdist) == NOTHING
    assert "one of its headers" in error_of(write_sdist(tmp_path / "y", {files["big.so"]: ""}))
    monkeypatch.setattr(archives, "MAX_TAR_BYTES", 2 * archives.MIB)
    assert "unpacked, it is larger than the limit of 2 MiB" in error_of(sdist)
    with zipfile.ZipFile(tmp_path / "z.zip", "w", zipfile.ZIP_LZMA) as archive:
        archive.writestr("note_pb2.py", module())
    assert "compressed other than by deflate" in error_of(tmp_path / "z.zip")


@pytest.mark.parametrize("damage", ["gzip", "bz2", "xz", "tar header", "zip"])
def test_a_bad_checksum_is_refused(tmp_path, damage):
    files = {"a.txt": "", "x/note_pb2.py": module(), "y/other_pb2.py": "# " + "x" * 40_000}
    plain = write_sdist(tmp_path / "plain.tar", files, "w").read_bytes()
    with zipfile.ZipFile(tmp_path / "plain.zip", "w") as archive:
        archive.writestr("note_pb2.py", module())

    def flipped(data, at):
        return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]

    (tmp_path / "bad").write_bytes(
        {
            "gzip": gzip.compress(plain, 0).replace(b"Note", b"Nose"),
            "bz2": flipped(bz2.compress(plain), -3),
            "xz": flipped(lzma.compress(plain), -10),
            "tar header": plain.replace(b"y/other", b"y/otter"),
            "zip": (tmp_path / "plain.zip").read_bytes().replace(b"Note", b"Nose"),
        }[damage]
    )
    result = prototab("recover", tmp_path / "bad", "-o", tmp_path / "out")
    assert result.status == 1 and "cannot read" in result.err and not (tmp_path / "out").exists()
