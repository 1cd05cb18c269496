"""Layers compose, one rule chooses among them, and nothing that a file holds vanishes unsaid."""

import base64
import gzip
import io
import json
import random
import struct
import warnings

import cramjam
import lz4.frame
import pytest

import prototab
from support.framings import FRAMES, framed, varint

SHOP = """
syntax = "proto3";
package shop;
message Paid { int64 id = 1; int64 cents = 2; repeated Line lines = 3; }
message Refunded { int64 id = 1; int64 reason = 2; }
message Line { string item_name = 1; float share = 2; bytes code = 3; }
"""
PAID = [b"\x08%c\x10\x05\x1a\x05\x0a\x03tea" % n for n in (1, 2, 3)]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    (schema := tmp_path_factory.mktemp("layers") / "shop.proto").write_text(SHOP)

    def tables(data, **options):
        """Each table's rows, and the warnings."""
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            found = prototab.read(data, schema=schema, **options)
            rows = {name: [tuple(row) for row in table.rows] for name, table in found.items()}
        return rows, [str(warning.message) for warning in said]

    return tables


def confluent(schema_id, index, record):
    return struct.pack(">BI", 0, schema_id) + (bytes([2, 2 * index]) if index else b"\0") + record


def trailers(text):
    return struct.pack(">BI", 0x80, len(text)) + text


def snappy(data):
    return bytes(cramjam.snappy.compress_raw(data))


def snappy_java(data):
    return b"\x82SNAPPY\0" + struct.pack(">III", 1, 1, len(snappy(data))) + snappy(data)


STREAM = framed("varint", PAID)
WEB = [*map(FRAMES["grpc"], PAID), trailers(b"grpc-status: 0\r\n")]
AS_JSON = [
    json.dumps({"id": n, "cents": 5, "lines": [{"itemName": "tea"}]}).encode() for n in (1, 2, 3)
]
LAYERED = {
    "LZ4": lz4.frame.compress(STREAM[:9]) + lz4.frame.compress(STREAM[9:]),
    "Snappy": bytes(cramjam.snappy.compress(STREAM)),
    "raw Snappy": snappy(STREAM),
    "snappy-java": snappy_java(STREAM),
    "gzip twice": gzip.compress(gzip.compress(STREAM)),
    "each in raw Snappy": framed("be16", map(snappy, PAID)),
    "some in gzip": framed("le32", [PAID[0], *map(gzip.compress, PAID[1:])]),
    "JSON in LZ4": framed("be32", map(lz4.frame.compress, AS_JSON)),
    "line feeds": b"".join(FRAMES["varint"](record) + b"\n" for record in PAID),
    "kcat's lines": b"".join(confluent(7, 0, record) + b"\n" for record in PAID),
    "no indexes": framed("base64", [b"\0\0\0\0\7" + record for record in PAID]),
    "Glue": framed("be32", [b"\3\0" + bytes(range(16)) + b"\1" + record for record in PAID]),
    "Postgres' hex": b"".join(b"\\x%s\r\n" % record.hex().upper().encode() for record in PAID),
    "gRPC-Web in base64": b"".join(map(base64.b64encode, WEB)),
    "gRPC-Web on lines": framed("base64", WEB),
    "wrapped base64": base64.encodebytes(gzip.compress(STREAM, 0)),
    "separated text": b"".join(
        b'id: %d cents: 5 lines {item_name: "tea"}\n\x1e' % n for n in (1, 2, 3)
    ),
}


@pytest.mark.parametrize("name", LAYERED)
def test_layers(read, name):
    rows, said = read(LAYERED[name])
    assert (rows["paid"], said) == ([(0, 1, 5), (1, 2, 5), (2, 3, 5)], [])


@pytest.mark.parametrize("frame", [FRAMES["le32"], lambda r: FRAMES["varint"](r) + b"\n"])
@pytest.mark.parametrize("pack", [bytes, snappy, gzip.compress])
def test_a_first_record_that_is_longer_than_the_sample(read, frame, pack):
    line = b"\x1a" + varint(70_000) + random.Random(0).randbytes(70_000)
    records = [PAID[0] + b"\x1a" + varint(len(line)) + line, PAID[1]]
    pipe = io.BytesIO(b"".join(frame(pack(record)) for record in records))
    assert read(pipe)[0]["paid"] == [(0, 1, 5), (1, 2, 5)]


def test_a_framing_makes_a_stream_of_one_record(read):
    assert read(framed("be32", PAID[:1]))[0]["paid"] == [(0, 1, 5)]
    assert read(PAID[0])[0]["paid"] == [(1, 5)]


def test_kafka_s_nulls_are_counted(read):
    lines = b"\n\n".join(confluent(7, 0, record) for record in PAID[:2]) + b"\n"
    for data in lines, framed("be32", PAID[:1]) + b"\xff" * 4 + framed("be32", PAID[1:2]):
        rows, said = read(data)
        assert len(rows["paid"]) == 2 and said == ["passed over 1 null value among the records"]


@pytest.mark.parametrize(
    "data, cause",
    [
        (b"".join(PAID), "shop.Paid.id comes twice.*--framing single"),
        (PAID[0] + b"\x1a\x05\x0a\x03tea" * 20_000 + PAID[1], "shop.Paid.id comes twice"),
        (
            STREAM * 9000 + framed("varint", [PAID[0] * 2]),
            "record 27,001, shop.Paid.id comes twice",
        ),
        (STREAM * 9000 + framed("varint", [b"\x1a\x02\x08\x01"]), "27,001, .*Line.item_name holds"),
        (PAID[0].replace(b"tea", b"t\xe9a"), "shop.Line.item_name is not UTF-8"),
        (b"\n".join(PAID) + b"\n", "kcat -C -e -t TOPIC -f '%R%s'"),
        (
            b"".join(WEB[:3]) + trailers(b"grpc-status:4\ngrpc-message:too%20late"),
            r"4 \(too late\)",
        ),
        (b"\n".join([*AS_JSON, b'{"error": {"code": 500}}']), "record 4, .* none of its fields"),
        (b"```json\n" + AS_JSON[0] + b"\n```\n", "not valid JSON: .* line 1 column 1"),
        (trailers(b"grpc-status: 7\n"), "failed with status 7"),
        (b"\x08\x01\x10\x02", "several messages: shop.Paid, shop.Refunded"),
    ],
    ids=range(11),
)
def test_refusals_name_the_cause(read, data, cause):
    with pytest.raises(prototab.ConversionError, match=cause):
        read(data)


def test_appended_messages_are_merged_on_request(read):
    assert read(b"".join(PAID), framing="single")[0]["paid"] == [(3, 5)]
    assert read(b"id: 1 id: 2 cents: 5", framing="single")[0]["paid"] == [(2, 5)]


@pytest.mark.parametrize("count", [2, 2000])
def test_unknown_fields_are_counted(read, count):
    newer = b"\x08\x01\x1a\x07\x0a\x03tea\x48\x01\xa2\x06\x01x"
    times = f"({count:,} times)"
    (warning,) = read(framed("be32", [newer] * count), message="Paid")[1]
    assert "with 40% of the bytes" in warning
    assert f"shop.Line.9 {times}" in warning and f"shop.Paid.100 {times}" in warning


@pytest.mark.parametrize(
    "text",
    [
        b'{"ID": 1, "cent": 5, "Lines": [{"Item_Name": "tea", "share": 3.4028235e+38}]}',
        b'ID: 1 cent: 5 Lines { itemName: "tea" share: 3.4028235e+38 }',
    ],
)
def test_names_in_text(read, text):
    rows, (warning,) = read(text)
    assert rows["paid"] == [(1, 0)] and rows["lines"][0][1] == "tea" and rows["lines"][0][2] > 3e38
    assert warning.endswith("shop.Paid.cent (1 time)")


def test_a_comment_names_the_message(read):
    assert list(read(b"# proto-message: shop.Refunded\nid: 7\n")[0]) == ["refunded"]


MIXED = {
    "headers": framed("be32", [confluent(1, 0, PAID[0]), confluent(2, 1, b"\x08\x09\x10\x03")] * 2),
    "keys": b"\n".join([AS_JSON[0], b'{"id": 9, "reason": 3}'] * 2),
}


@pytest.mark.parametrize("told_by", MIXED)
def test_records_of_several_messages(read, told_by):
    rows, said = read(MIXED[told_by])
    assert list(rows) == ["Paid.paid", "Paid.lines", "Refunded.refunded"] and not said
    assert rows["Paid.paid"] == [(0, 1, 5), (2, 1, 5)]
    assert rows["Refunded.refunded"] == [(1, 9, 3), (3, 9, 3)]
    rows, said = read(MIXED[told_by], message="Refunded")
    assert rows == {"refunded": [(0, 9, 3), (1, 9, 3)]}
    assert said == ["passed over 2 records of other messages: 2 of shop.Paid"]


def test_a_message_that_comes_late(read):
    data = framed("be32", [confluent(1, 0, PAID[0])] * 9000 + [confluent(2, 1, b"\x08\x09")])
    assert read(data)[0]["Refunded.refunded"] == [(9000, 9, 0)]


def test_schema_ids_that_share_an_index(read):
    records = [confluent(1, 0, PAID[0]), confluent(2, 0, b"\x08\x09\x10\x03")]
    with pytest.raises(prototab.ConversionError, match='schema_ids={"2": "MESSAGE"}'):
        read(records)
    assert read(records, schema_ids={2: "Refunded"})[0]["Refunded.refunded"] == [(1, 9, 3)]
    assert len(read(records, schema_ids={2: "Paid"})[0]["paid"]) == 2
    with pytest.raises(prototab.ConversionError, match="no record is a shop.Refunded"):
        read([confluent(1, 0, b"\x08\x09\x10\x03")], message="Refunded")


def test_a_message_that_is_raw_snappy_too(read):
    data = b"\x08\x1c" + b"\x10\x05\x1a\x04\x0a\x02ab"
    with pytest.raises(prototab.ConversionError, match="one message or as raw Snappy"):
        read(data, message="Paid")
    assert read(data, message="Paid", framing="single")[0]["paid"] == [(28, 5)]


def test_hex_that_a_known_format_wants(tmp_path):
    proto = 'syntax = "proto3"; package opentelemetry.proto.trace.v1; message Span { bytes span_id = 2; }'
    (schema := tmp_path / "trace.proto").write_text(proto)

    def span_id(text, **options):
        data = json.dumps({"spanId": text}).encode()
        return prototab.read(data, schema=schema, **options)["span"].rows[0].span_id

    id_ = bytes(range(8))
    assert span_id(id_.hex()) == span_id(base64.b64encode(id_).decode()) == id_
    assert span_id(id_.hex(), base64_fields=["span_id"]) == base64.b64decode(id_.hex())
