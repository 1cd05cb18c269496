"""The shapes on real and random data, and `nested` beside ptars and protarrow."""

import importlib
import json
import random
import sqlite3
import sys

import pyarrow
import pytest
from google.protobuf import descriptor_pool
from google.protobuf.message_factory import GetMessageClass

import prototab
from conformance.environments import CACHE, _cached, uv
from conformance.schema_packages import installed_schemas
from prototab.api.schemas import load_schema
from support.messages import FLOATS, NOT_FINITE, TEXTS, Filler
from support.projects import REPOSITORY
from support.projects import prototab as run
from support.random_schemas import edited_pair

_PACKAGES = ("perfetto==0.59.1", "protarrow==0.16.0", "ptars==0.0.25")
_SCALARS = "int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 bool string"
_KNOWN = "Timestamp Duration Int64Value StringValue FloatValue BytesValue Any"


@pytest.fixture
def packages(monkeypatch):
    folder = CACHE / "-".join(package.replace("==", "-") for package in _PACKAGES)
    with _cached(folder) as missing:
        if missing:
            uv(
                "pip",
                "install",
                "--python",
                sys.executable,
                "--target",
                folder,
                "--no-deps",
                *_PACKAGES,
            )
    monkeypatch.syspath_prepend(installed_schemas())
    monkeypatch.syspath_prepend(folder)


@pytest.fixture(params=["python", "engine"])
def _either_way(request, monkeypatch):
    monkeypatch.setenv("PROTOTAB_NATIVE", str(int(request.param == "engine")))


def class_in(schema, name):
    return GetMessageClass(load_schema([schema])[0].message(name))


def random_messages(class_, seed, count=30):
    chance = random.Random(seed)
    for _ in range(count):
        values = FLOATS + NOT_FINITE, TEXTS, ["a", "A"], {}
        yield Filler(chance, chance.random(), 3, *values, bad_times=False).make(class_, depth=6)


def plain(value):
    """Of an Arrow scalar, without what only differs in form: widths, units and a map's order."""
    types = pyarrow.types
    if not value.is_valid:
        return None
    if types.is_struct(value.type):
        return {name: plain(value[name]) for name in value}
    if types.is_map(value.type):
        return {entry[0].as_py(): plain(entry[1]) for entry in value.values}
    if types.is_list(value.type):
        return list(map(plain, value.values))
    if types.is_timestamp(value.type) or types.is_duration(value.type):
        return str(value.type)[:8], value.value * {"us": 1000, "ns": 1}[value.type.unit]
    return repr(value.as_py())


def rows_of(table):
    return list(map(plain, table.to_struct_array()))


def of_ptars(records, descriptor):
    ptars = importlib.import_module("ptars")
    pool = ptars.HandlerPool([descriptor.file], ptars.PtarsConfig(enum_repr="string"))
    return pool.get_for_message(descriptor).list_to_record_batch(records)


def of_protarrow(records, descriptor):
    protarrow, pool = importlib.import_module("protarrow"), descriptor_pool.Default()
    # It knows the well-known types only in the default pool.
    if descriptor.file.dependencies:
        importlib.import_module("google.protobuf.any_pb2")
        pool.AddSerializedFile(descriptor.file.serialized_pb)
        descriptor = pool.FindMessageTypeByName(descriptor.full_name)
    class_ = GetMessageClass(descriptor)
    config = protarrow.ProtarrowConfig(enum_type=pyarrow.string())
    return protarrow.messages_to_record_batch(list(map(class_.FromString, records)), class_, config)


def assert_as_the_peers(records, class_, peers=(of_ptars, of_protarrow)):
    (table,) = prototab.read(records, schema=class_, shape="nested").values()
    ours = rows_of(table.to_arrow())
    assert len(ours) == len(records)
    for peer in peers:
        assert ours == rows_of(peer(records, class_.DESCRIPTOR)), peer.__name__


def schema_for_peers(seed):
    """They read no message that holds itself."""
    chance = random.Random(seed)
    types = [*_SCALARS.split(), "bytes", "float", "double", "E"]
    types += [f"google.protobuf.{name}" for name in _KNOWN.split()]
    lines = ['syntax = "proto3";', f"package s{seed};", "enum E { ZERO = 0; ONE = 1; TWO = 2; }"]
    for name in "any", "duration", "timestamp", "wrappers":
        lines.append(f'import "google/protobuf/{name}.proto";')
    for name in "CBA":
        fields = []
        for number in range(1, 9):
            type_, key = chance.choice(types), chance.choice(_SCALARS.split())
            written = [type_, f"optional {type_}", f"repeated {type_}", f"map<{key}, {type_}>"]
            fields.append(f"{chance.choice(written)} f{number} = {number};")
        members = " ".join(f"{chance.choice(types)} f{n} = {n};" for n in (9, 10))
        lines.append(f"message {name} {{ {' '.join(fields)} oneof choice {{ {members} }} }}")
        types += [name] * 5
    return "\n".join(lines)


def make_ordinary(message):
    """With only what the peers can hold: enum values that have names, and valid times."""
    if message.DESCRIPTOR.name in ("Timestamp", "Duration"):
        message.seconds, message.nanos = message.seconds % 2**32, message.nanos % 10**9
    for field, value in message.ListFields():
        is_map = hasattr(value, "keys")
        held = field.message_type.fields_by_name["value"] if is_map else field
        places = list(value) if is_map else range(len(value)) if field.is_repeated else [None]
        for at in places:
            if held.message_type:
                make_ordinary(value if at is None else value[at])
            elif held.enum_type and at is None:
                setattr(message, field.name, value % 3)
            elif held.enum_type:
                value[at] %= 3
    return message


@pytest.mark.usefixtures("packages", "_either_way")
@pytest.mark.parametrize("seed", range(12))
def test_nested_on_random_data(tmp_path, seed):
    (schema := tmp_path / f"s{seed}.proto").write_text(schema_for_peers(seed))
    class_ = class_in(schema, "A")
    records = [make_ordinary(each).SerializeToString() for each in random_messages(class_, seed)]
    assert_as_the_peers(records, class_)


@pytest.mark.usefixtures("packages", "_either_way")
def test_nested_on_a_profile(shared_data):
    class_ = class_in(REPOSITORY / "protos/profiler/xplane.proto", "XSpace")
    file = shared_data / "profiles/keras_cpu/host.xplane.pb"
    planes = class_.FromString(file.read_bytes()).planes
    assert_as_the_peers([plane.SerializeToString() for plane in planes], type(planes[0]))


@pytest.mark.usefixtures("packages", "_either_way")
def test_nested_on_orders(shared_data):
    folder = shared_data / "fields/kafka"
    database = sqlite3.connect(f"file:{folder / 'placed.sqlite'}?immutable=1", uri=True)
    (name,) = database.execute("select name from sqlite_master").fetchone()
    records = [record for (record,) in database.execute(f"select payload from {name}")]
    database.close()
    assert len(records) == 80
    assert_as_the_peers(records, class_in(folder / "shop.proto", "OrderPlaced"))


@pytest.mark.parametrize("seed", range(25))
def test_every_shape_of_random_schemas(tmp_path, monkeypatch, seed):
    """These have proto2, editions, groups and recursion."""
    (schema := tmp_path / "s.proto").write_text(edited_pair(seed)[0].replace("PKG", f"r{seed}"))
    class_ = class_in(schema, "A")
    records = [each.SerializePartialToString() for each in random_messages(class_, seed, 8)]
    found = []
    for native in "01":
        monkeypatch.setenv("PROTOTAB_NATIVE", native)
        shapes = {
            shape: prototab.read(records, schema=class_, shape=shape)
            for shape in ("tables", "flat", "nested")
        }
        for name, table in shapes["flat"].items():
            assert len(table.rows) == len(shapes["tables"][name].rows)
        assert len(shapes["nested"]["a"].rows) == len(records)
        tables = [*shapes["flat"].values(), shapes["nested"]["a"]]
        found.append([(rows_of(table.to_arrow()), table.to_csv(raw=True)) for table in tables])
    assert found[0] == found[1]


@pytest.mark.usefixtures("packages", "_either_way")
def test_errors_by_service(shared_data, tmp_path):
    query = """
        select count(*) as errors from log_records where severity_number = 'SEVERITY_NUMBER_ERROR'
        group by "resource_attributes.service.name" order by errors
    """
    options = "--schema=opentelemetry-proto", "--shape=flat", "--format=csv", f"--sql={query}"
    done = run("convert", shared_data / "fields/otlp/logs.be32", *options, "-o", tmp_path / "out")
    assert done.status == 0, done.err
    assert (tmp_path / "out").read_text().split() == ["errors", "99", "103", "104"]


@pytest.mark.usefixtures("packages", "_either_way")
@pytest.mark.parametrize("shape", ["tables", "flat", "nested"])
def test_a_first_look_at_perfetto(shared_data, tmp_path, shape):
    trace, name = shared_data / "fields/perfetto/slices.pftrace", "packet"
    options = "--schema=perfetto", f"--shape={shape}", "--drop-empty", "--format=jsonl"
    done = run("convert", trace, *options, "-o", f"{tmp_path}/out/")
    assert done.status == 0, done.err
    (file,) = (tmp_path / "out").iterdir()
    rows = list(map(json.loads, file.read_text().splitlines()))
    assert len(rows[0][name] if shape == "nested" else rows) == 2001
    assert len(rows[0]) < 20
