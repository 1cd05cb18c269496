"""`prototab inspect`."""

import base64
import functools
import gzip
import json
import random
import struct
from pathlib import Path

import pytest

from prototab.runtime.inputs.wire import encoded, with_length
from support.manual import examples, run_shell

SHOP = """syntax = "proto3"; package shop;
message Order { string id = 1; repeated Line lines = 2; }
message Line { int64 cents = 1; }"""


def number(field, value):
    return encoded(field << 3) + encoded(value % 2**64)


def held(field, value):
    return with_length(field << 3 | 2, value)


def order(at):
    return held(1, b"order-%d" % at) + held(2, number(1, 100 + at) + number(7, 1)) * 2


def framed(records, length=encoded):
    return b"".join(length(len(record)) + record for record in records)


def be32(size):
    return struct.pack(">I", size)


ORDERS = [order(at) for at in range(10)]


@pytest.fixture
def inspect(here, convert):
    def run(content, *options):
        here({"file": content, "shop.proto": SHOP})
        result = convert("file", "--format=json", *options, command="inspect")
        assert result.status == 0, result.err
        return json.loads(result.out)

    return run


def types(fields):
    return {
        each["number"]: types(each["fields"]) or "repeated " * each["repeated"] + each["type"]
        for each in fields
    }


def test_with_a_schema_it_counts_the_bytes_of_each_field_and_the_unknown(inspect, convert):
    found = inspect(gzip.compress(framed(ORDERS)), "--schema=shop.proto")
    assert (found["layers"], found["records"]) == (["gzip", "varint"], 10)
    (message,) = found["messages"]
    assert (message["name"], message["unknown_bytes"]) == ("shop.Order", 40)
    assert [(f["name"], f["count"], f["bytes"]) for f in message["fields"]] == [
        ("id", 10, 90),
        ("lines", 20, 120),
    ]
    assert convert("file", "--schema=shop.proto", command="inspect").out.splitlines()[1:] == [
        "layers:  gzip, varint, binary",
        "records: 10",
        "",
        "message: shop.Order, 10 records, 210 bytes; 40 bytes in unknown fields",
        "  field          type           count  bytes  share",
        "  1 id           string            10     90    43%",
        "  2 lines        repeated Line     20    120    57%",
        "    1 cents      int64             20     40    19%",
        "    7 (unknown)  int64?            20     40    19%  1",
    ]


def test_with_no_schema_the_types_are_guesses(inspect):
    chance = random.Random(1)

    def record(at):
        return b"".join(
            [
                held(1, b"hi"),  # It spells a field too.
                number(2, -at),
                b"\x19" + struct.pack("<d", at + 0.5),
                b"\x21" + struct.pack("<Q", 1_700_000_000 * 10**9 + at),
                held(5, chance.randbytes(16)),
                held(6, bytes([1, 2, at])),
                held(7, struct.pack("<3f", 1.5, at, 3)),
                held(8, struct.pack("<2d", 1, at)),
                held(9, held(1, b"a name that is long enough to pass for text")),
                b"\x53" + number(1, at) + b"\x54",
                number(11, 2**63 + at),
            ]
        )

    (message,) = inspect(framed(map(record, range(20))), "-o", "draft.proto")["messages"]
    assert all(each["guessed"] for each in (message, *message["fields"]))
    assert types(message["fields"]) == {
        **{1: "string", 2: "int64", 3: "double", 4: "fixed64", 5: "bytes", 6: "repeated int64"},
        **{7: "repeated float", 8: "repeated double", 9: {1: "string"}, 10: {1: "int64"}},
        11: "uint64",
    }
    assert message["fields"][1]["samples"] == ["0", "-1", "-2"]
    assert (
        inspect(Path("file").read_bytes(), "--schema=draft.proto")["messages"][0]["unknown_bytes"]
        == 0
    )


@pytest.mark.parametrize(
    ("content", "layers"),
    [
        (order(1), []),
        (framed(ORDERS, be32), ["be32"]),
        (framed(ORDERS, lambda size: b"\0" + be32(size)), ["grpc"]),
        (b"\n".join(map(base64.b64encode, ORDERS)), ["base64"]),
        (framed([b"\0\0\0\0\7\0" + each for each in ORDERS], be32), ["be32", "Confluent's header"]),
    ],
)
def test_the_draft_reads_the_file_in_any_layers(inspect, convert, content, layers):
    found = inspect(content, "-o", "draft.proto")
    assert found["layers"] == layers
    result = convert("file", "--schema=draft.proto", "--table=field_2", "--format=jsonl")
    assert len(result.out.splitlines()) == 2 * found["records"] and "warning" not in result.err


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.slow
def test_records_that_are_longer_than_the_first_look(inspect, pack):
    long = held(1, order(1) + held(3, b"x" * 150_000))
    for records, content in (1, long), (2, framed([long] * 2, be32)), (2, framed([long] * 2)):
        found = inspect(pack(content))
        assert (found["records"], found["bad_records"]) == (records, 0)
        assert types(found["messages"][0]["fields"])[1][3] == "string"


def test_the_command_that_it_gives_reads_messages_that_hold_their_like(inspect, convert):
    tree = functools.reduce(lambda inner, _: held(1, inner), range(60), number(1, 1))
    note = inspect(tree, "-o", "draft.proto")["notes"][-1]
    assert convert(*note.partition("prototab convert")[2].split()).status == 0


def test_a_field_that_only_the_last_record_has_or_belies_is_in_the_draft(inspect):
    late = held(2, b"\xff") + number(3, 1)
    (message,) = inspect(framed([*ORDERS * 400, late]))["messages"]
    assert types(message["fields"]) == {1: "string", 2: "repeated bytes", 3: "int64"}


def test_a_schema_that_does_not_fit_gives_way_to_numbers(inspect):
    found = inspect(framed([b"\x0d" + bytes(4) + number(9, 5)] * 9), "--schema=shop.proto")
    assert found["messages"][0]["guessed"] and "the schema is not used" in found["notes"][0]


@pytest.mark.parametrize("options", [(), ("--schema=shop.proto",)])
def test_damage_is_counted_and_placed(inspect, options):
    found = inspect(framed(ORDERS)[:-3], *options)
    assert (found["records"], found["bad_records"]) == (9, 1)
    assert "record 10" in found["notes"][0] and "truncated" in found["notes"][0]


def test_text_needs_a_schema(inspect):
    text = '{"id": "a", "lines": [{"cents": 1}], "gift": true}\n' * 3
    assert inspect(text)["encoding"] == "text"
    found = inspect(text, "--schema=shop.proto")
    assert found["records"] == 3 and any("gift" in note for note in found["notes"])


def test_a_known_format_is_named(inspect):
    sample = Path(__file__).parents[2] / "formats/tensorboard/samples/events.out.tfevents.run"
    found = inspect(sample.read_bytes())
    assert (found["tools"], found["layers"]) == (["tensorboard"], ["tfrecord"])
    assert found["messages"][0]["name"].endswith(".Event")


@pytest.mark.parametrize(
    ("start", "name"),
    [
        (be32(13) + held(1, b"OSMHeader") + number(3, 4) + held(1, b"ab"), "OpenStreetMap"),
        (b"k8s\0" + held(1, held(1, b"v1") + held(2, b"Pod")) + held(2, order(1)), "Kubernetes"),
        (b"\x83\xaf\x70\xd1\x0d\x88\x4a\x3f" + bytes(56), "Riegeli"),
    ],
)
def test_a_container_that_is_not_read_is_named(inspect, convert, start, name):
    for content in start, gzip.compress(start):
        found = inspect(content)
        assert name in found["notes"][0] and not found["messages"]
    assert convert("file", "-o", "draft.proto", command="inspect").status == 1
    assert not Path("draft.proto").exists()


def test_noise_is_no_protobuf(here, convert):
    for seed in range(10):
        result = convert("-", stdin=random.Random(seed).randbytes(3000), command="inspect")
        assert result.status == 1 and "no protobuf" in result.err


def test_only_an_unedited_draft_is_replaced(inspect, convert):
    for _ in range(2):
        inspect(order(1), "-o", "draft.proto")
    edited = Path("draft.proto").read_text().replace("field_1", "id")
    Path("draft.proto").write_text(edited)
    assert convert("file", "-o", "draft.proto", command="inspect").status == 1
    assert Path("draft.proto").read_text() == edited


def test_values_stay_text_in_the_terminal_and_the_draft(here, convert):
    here({"file": held(1, "\x1b[31m\n} \u202e".encode())})
    result = convert("file", "-o", "draft.proto", command="inspect")
    assert result.out.replace("\n", "").isprintable()
    assert convert("file", "--schema=draft.proto", "--message=Record").status == 0


def test_the_manual(here, convert):
    (script,), (shown,) = (examples("docs/inspect.md", language) for language in ("sh", "text"))
    making, inspecting, converting = script.splitlines()
    run_shell(making, ".")
    assert shown in convert(*inspecting.split()[2:], command="inspect").out
    assert convert(*converting.split()[2:]).out.split()[1:] == ["0,250", "1,90"]
