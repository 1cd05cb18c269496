"""Seeded files in every layering, sound and damaged, for a schema of similar messages."""

import base64
import gzip
import json
import struct
import zlib
from dataclasses import dataclass

import cramjam
import lz4.frame
from google.protobuf import descriptor_pb2, json_format, message_factory, text_format

from prototab.schemas.messages import Schemas
from support.framings import FRAMES, varint

_Field = descriptor_pb2.FieldDescriptorProto
_TYPES = [
    getattr(_Field, f"TYPE_{name}")
    for name in "INT32 INT64 UINT64 SINT32 BOOL DOUBLE FLOAT FIXED32 STRING STRING STRING BYTES".split()
    + ["MESSAGE"] * 2
]
_WORDS = [
    "a",
    "ok",
    "Oslo",
    "user0001",
    "écrou",
    "two words",
    "x" * 10,
    "# 1",
    "k: 1",
    "l\n",
    "y" * 140,
]


def _snappy(data):
    return bytes(cramjam.snappy.compress_raw(data))


COMPRESSIONS = {
    "gzip": lambda data: gzip.compress(data, 1),
    "zlib": zlib.compress,
    "zstd": lambda data: bytes(cramjam.zstd.compress(data)),
    "lz4": lz4.frame.compress,
    "snappy": lambda data: bytes(cramjam.snappy.compress(data)),
    "raw snappy": _snappy,
}
BINARY_FRAMES = {
    name: FRAMES[name] for name in ("varint", "be32", "le32", "be16", "grpc", "tfrecord")
}
BINARY_FRAMES["varint with line feeds"] = lambda record: FRAMES["varint"](record) + b"\n"
BINARY_FRAMES["be32 with line feeds"] = lambda record: FRAMES["be32"](record) + b"\n"
LINES = {name: FRAMES[name] for name in ("base64", "hex")}


def random_schema(chance):
    """A message, and up to three that differ from it in a field or two."""
    file = descriptor_pb2.FileDescriptorProto(name="s.proto", package="s")
    file.syntax = chance.choice(["proto2", "proto3", "proto3"])

    def field(number, may_nest=True):
        kind = chance.choice(_TYPES[: None if may_nest else -2])
        made = _Field(name=f"f{number}_{chance.randrange(999)}", number=number, type=kind)
        made.label = _Field.LABEL_REPEATED if chance.random() < 0.2 else _Field.LABEL_OPTIONAL
        if kind == _Field.TYPE_MESSAGE:
            made.type_name = ".s.Part"
        return made

    numbers = [*range(1, chance.randrange(2, 7)), *chance.choice([[], [], [15], [100]])]
    first = file.message_type.add(name="M0", field=map(field, numbers))
    for count in range(1, chance.randrange(1, 5)):
        fields = list(first.field)
        for _ in range(chance.randrange(1, 3)):
            at, change = chance.randrange(len(fields)), chance.randrange(3)
            if change == 0 and len(fields) > 1:
                del fields[at]
            elif change == 1:
                fields[at] = field(fields[at].number)
            elif (number := chance.randrange(1, 12)) not in [f.number for f in fields]:
                fields.append(field(number))
        file.message_type.add(name=f"M{count}", field=fields)
    file.message_type.add(
        name="Part", field=[field(n, False) for n in range(1, chance.randrange(2, 5))]
    )
    return Schemas([file], [file.name])


def _value(chance, field):
    if field.type == field.TYPE_STRING:
        return chance.choice(_WORDS)
    if field.type == field.TYPE_BYTES:
        return chance.randbytes(chance.choice([1, 4, 8, 16, 40]))
    if field.type == field.TYPE_BOOL:
        return chance.random() < 0.7
    if field.type in (field.TYPE_DOUBLE, field.TYPE_FLOAT):
        return chance.choice([1.0, 0.5, chance.randrange(9999) / 8])
    return chance.randrange(chance.choice([3, 16, 128, 1000, 2**31]))


def random_message(chance, descriptor, density):
    message = message_factory.GetMessageClass(descriptor)()
    for field in (field for field in descriptor.fields if chance.random() < density):
        for _ in range(chance.randrange(1, 4) if field.is_repeated else 1):
            held = getattr(message, field.name)
            if field.message_type:
                inner = random_message(chance, field.message_type, density)
                (held.add() if field.is_repeated else held).MergeFrom(inner)
            elif field.is_repeated:
                held.append(_value(chance, field))
            else:
                setattr(message, field.name, _value(chance, field))
    return message


@dataclass
class Case:
    layers: str
    data: bytes
    records: list
    """What must be read. Of a damaged file, those that may be."""
    damage: str = ""
    is_labelled: bool = False
    is_text: bool = False


def _envelope(chance, index):
    name = chance.choice(["", "", "", "", "confluent", "confluent without indexes", "glue", "grpc"])
    start = struct.pack(">BI", 0, chance.choice([1, 7, 300, 100_001]))
    uuid = chance.randbytes(16)
    return name, {
        "": bytes,
        "confluent": (start + (bytes([2, 2 * index]) if index else b"\0")).__add__,
        "confluent without indexes": start.__add__,
        "glue": lambda record: b"\3\5" + uuid + zlib.compress(varint(index) + record),
        "grpc": FRAMES["grpc"],
    }[name]


def random_case(chance, schemas):
    index = chance.randrange(len(schemas.messages) - 1)
    framing = chance.choice([*BINARY_FRAMES, *LINES, "single", "single", "joined", "text", "json"])
    count = 1 if framing == "single" else chance.choice([1, 1, 2, 3, 5, 12])
    density = chance.choice([0.5, 0.8, 1])
    records = [random_message(chance, schemas.messages[index], density) for _ in range(count)]
    if framing in ("text", "json"):
        case = _text_case(chance, framing, records)
    else:
        case = _binary_case(chance, framing, records, index)
    if chance.random() < 0.25:
        codec = chance.choice(list(COMPRESSIONS))
        case.layers, case.data = f"{codec}, {case.layers}", COMPRESSIONS[codec](case.data)
    elif framing == "grpc" and chance.random() < 0.3:
        case.layers, case.data = f"base64, {case.layers}", base64.b64encode(case.data)
    return case


def _text_case(chance, framing, records):
    if framing == "json":
        values = map(json_format.MessageToDict, records)
        texts = [json.dumps(value, indent=chance.choice([None, 1])) + "\n" for value in values]
    else:
        records = [record for record in records if record.ByteSize()]
        texts = [
            text_format.MessageToString(record) + "\x1e" * (len(records) > 1) for record in records
        ]
    data = "".join(texts).encode(chance.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]))
    if framing == "json" and chance.random() < 0.2:
        return Case(framing, "".join(texts).encode()[:-2], records[:-1], "cut", is_text=True)
    return Case(framing, data, records, is_text=True)


def _binary_case(chance, framing, records, index):
    envelope, wrap = _envelope(chance, index)
    codec = chance.choice([*[""] * 12, "gzip", "zstd", "raw snappy"])
    frame = {**BINARY_FRAMES, **LINES}.get(framing, bytes)
    if framing == "joined":
        while not envelope.startswith("confluent"):
            envelope, wrap = _envelope(chance, index)
        codec, framing = "", chance.choice(["joined", "joined with line feeds"])
        frame = bytes if framing == "joined" else lambda record: record + b"\n"
    elif framing == "single" or (
        codec == "raw snappy" and envelope in ("grpc", "confluent without indexes")
    ):
        codec = ""
    if envelope == "confluent without indexes" or (not envelope and framing in (*LINES, "single")):
        records = [record for record in records if record.ByteSize()]  # Nothing would show it.
    raws = [record.SerializeToString() for record in records]
    damage = chance.choice([*[""] * 8, "cut", "bad field"]) if any(raws) else ""
    if damage == "bad field":
        at = chance.randrange(len(raws))
        raws[at] += chance.choice([b"\x0f", b"\xff\xff\xff\xff\x7f\x01"])
        records = records[:at] + records[at + 1 :]
    data = b"".join(frame(wrap(COMPRESSIONS.get(codec, bytes)(raw))) for raw in raws)
    if damage == "cut":
        # Elsewhere, a cut between two fields leaves a sound record.
        last = len(frame(wrap(COMPRESSIONS.get(codec, bytes)(raws[-1])))) - framing.endswith(
            "feeds"
        )
        if framing in BINARY_FRAMES and last > 1:
            data = data[: -chance.randrange(1, last) - framing.endswith("feeds")]
            records = records[:-1]
        else:
            damage = ""
    layers = ", ".join(filter(None, (framing, envelope, codec)))
    return Case(layers, data, records, damage, envelope in ("confluent", "glue"))
