"""However records are framed and compressed, they give their own rows or a refusal."""

import base64
import codecs
import gzip
import io
import json
import random
import re
import struct
import sys
import tracemalloc
import warnings
import zlib

import pytest

from support.framings import COMPRESSIONS, FRAMES, framed, varint
from support.manual import examples

ROWS = [("bolt", 1), ("nut", 2), ("écrou", 3)]


@pytest.fixture
def moves(package):
    return package.tool("moves")


@pytest.fixture
def records(pb):
    return [pb.Item(name=name, count=count).SerializeToString() for name, count in ROWS]


def rows(tool, data, **options):
    return [row[:2] for row in tool.tables(data, **options)["items"].rows]


def skipping(tool, data, **options):
    with pytest.warns(UserWarning) as said:
        found = rows(tool, data, skip_bad=True, **options)
    (warning,) = said
    assert warning.filename == __file__
    return found, str(warning.message)


def random_item(pb, chance):
    if chance.random() < 0.2:
        return pb.Item()
    size = chance.choice(
        [0, chance.randrange(40), chance.randrange(300), chance.randrange(120, 135)]
    )
    if chance.random() < 0.01:
        size = chance.choice([2**14, 2**16, 2**17]) + chance.randrange(-12, 12)
    item = pb.Item(name=chance.choice("x\n\0#\x10") * size)
    item.count = chance.choice([0, chance.randrange(20), chance.randrange(-(2**40), 2**40)])
    item.weight = chance.choice([0, 0, 0, 1.0, chance.random()])
    return item


@pytest.mark.parametrize("framing", [*FRAMES, "single"])
@pytest.mark.slow
def test_random_records_give_their_rows_or_a_refusal(package, pb, moves, framing):
    chance, refused = random.Random(framing), 0
    for _ in range(ROUNDS := 100):
        count = 1 if framing == "single" else chance.choice([1, 1, 2, 3, 4, 5, 8, 30])
        items = [random_item(pb, chance) for _ in range(count)]
        if framing in ("base64", "hex", "single"):
            items = [item for item in items if item.ByteSize()]  # It is a blank line, or no file.
        items = [item for item in items if framing != "be16" or item.ByteSize() < 2**16]
        raw = (
            framed(framing, items)
            if framing in FRAMES
            else b"".join(i.SerializeToString() for i in items)
        )
        if framing == "confluent":  # Item is the second message of its file.
            raw = b"".join(b"\0\0\0\0\7\2\2" + item.SerializeToString() for item in items)
        data = chance.choice([bytes, bytes, *COMPRESSIONS.values()])(raw)
        expected = [(item.name, item.count) for item in items]
        assert rows(moves, io.BytesIO(data), framing=framing) == expected
        # These are the very bytes of fewer records with a wider length, and of a container.
        if framing in ("varint", "be16") and items[:1] == [pb.Item()] and count < 6:
            continue
        if framing == "single" and items and items[0] == pb.Item(name=items[0].name):
            continue
        try:
            assert rows(moves, data) == expected
        except package.ConversionError as error:
            assert "--framing" in str(error)
            refused += all(item.ByteSize() for item in items)
    assert refused <= ROUNDS // 100


@pytest.mark.parametrize("framing", FRAMES)
def test_a_stream_that_is_cut_gives_no_other_rows(package, moves, records, framing):
    raw = framed(framing, records)
    for end in range(len(framed(framing, records[:1])), len(raw)):
        try:
            found = rows(moves, raw[:end])
        except package.ConversionError as error:
            assert re.search("record|truncated|--framing|no field", str(error))
        else:
            # Without lengths, a cut between two fields leaves a whole record.
            assert found == ROWS[: len(found)] or framing in ("confluent", "base64", "hex")


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("framing", FRAMES)
def test_a_tool_of_one_message_merges_the_records(stock, pb, framing, count):
    parts = [
        pb.Stock(site="north", items=[pb.Item(name=name, count=n)]) for name, n in ROWS[:count]
    ]
    table = stock.tables(framed(framing, parts))["items"]
    assert [row[:2] for row in table.rows] == ROWS[:count]
    assert table.properties["site"] == parts[-1].site


def test_json_lines_and_iterables_are_merged_too(stock, pb):
    lines = "".join(json.dumps({"items": [{"name": n, "count": c}]}) + "\n" for n, c in ROWS)
    parts = [pb.Stock(items=[pb.Item(name=name, count=count)]) for name, count in ROWS]
    for data in lines.encode(), parts, (part.SerializeToString() for part in parts):
        assert rows(stock, data) == ROWS


def test_zeros_need_their_framing(package, moves):
    with pytest.raises(package.ConversionError, match="be32 or be16 or varint.*--framing"):
        rows(moves, bytes(8))
    assert rows(moves, bytes(8), framing="be32") == [("", 0)] * 2
    assert rows(moves, bytes(7)) == [("", 0)] * 7


def test_a_wrong_framing_is_refused(package, moves, records):
    with pytest.raises(package.ConversionError, match="in record 1, .*read as le32"):
        rows(moves, framed("be32", records), framing="le32")
    with pytest.raises(package.ConversionError, match="no framing 'be24'; there are: varint"):
        rows(moves, b"", framing="be24")
    with pytest.raises(package.ConversionError, match="with read_frame, and no framing"):
        rows(package.tool("framed"), b"", framing="be32")


@pytest.mark.parametrize("framing", FRAMES)
def test_json_is_read_whatever_the_framing(moves, framing):
    assert rows(moves, b'{"name": "bolt", "count": 1}\n', framing=framing) == ROWS[:1]


def test_base64_as_it_is_saved(moves, pb):
    items = [pb.Item(name="~~~???" + "x" * n, count=n) for n in range(4)]
    encoded = [item.SerializeToString() for item in items]
    plain = framed("base64", items)
    assert b"+" in plain and b"/" in plain and b"=" in plain
    for data in (
        b"\n\n" + plain.replace(b"\n", b" \r\n\r\n"),
        plain.replace(b"\n", b"\r").rstrip(),
        codecs.BOM_UTF8 + plain,
        plain.decode().encode("utf-16"),
        b"\n".join(base64.urlsafe_b64encode(record).rstrip(b"=") for record in encoded),
        framed("base64", map(FRAMES["confluent"], encoded)),
    ):
        assert rows(moves, data) == [(item.name, item.count) for item in items]


@pytest.mark.parametrize("indexes", [b"\x00", b"\x02\x02", b"\x04\x02\x06", b"\x01\x01"])
@pytest.mark.parametrize("schema", [1, 300, 100_001])
def test_confluent_headers(moves, records, schema, indexes):
    values = [struct.pack(">BI", 0, schema) + indexes + record for record in records]
    assert rows(moves, values[0]) == ROWS[:1]
    assert rows(moves, b"".join(values)) == rows(moves, values) == ROWS
    assert rows(moves, values * 9, framing="confluent") == ROWS * 9


def test_compressed_grpc_messages_and_trailers(moves, records):
    def frame(flag, payload):
        return struct.pack(">BI", flag, len(payload)) + payload

    frames = [frame(1, gzip.compress(records[0])), framed("grpc", records[1:])]
    assert rows(moves, b"".join(frames) + frame(0x80, b"grpc-status: 0\r\n")) == ROWS


@pytest.mark.parametrize("offset, part", [(1, "length"), (9, "length"), (14, "data"), (20, "data")])
def test_checksums_are_checked(package, moves, records, offset, part):
    raw = bytearray(framed("tfrecord", records))
    raw[len(framed("tfrecord", records[:1])) + offset] ^= 1
    with pytest.raises(package.ConversionError, match=f"in record 2, the checksum of the {part}"):
        rows(moves, raw)
    assert skipping(moves, raw)[0] == [ROWS[0], ROWS[2]]


@pytest.mark.parametrize("codec", COMPRESSIONS)
def test_compression(package, moves, stock, sample, records, codec):
    compress, raw = COMPRESSIONS[codec], framed("varint", records)
    assert stock.to_json(compress(sample.SerializeToString())) == stock.to_json(sample)
    assert rows(moves, compress(raw[:5]) + compress(raw[5:])) == ROWS
    assert rows(package.tool("tally"), compress(b"bolt: 1\n")) == ROWS[:1]
    for data, cause in [
        (compress(raw)[:-3], f"truncated: its {codec} stream ends early"),
        (compress(raw) + b"?" + compress(raw), f"{codec} stream is damaged"),
    ]:
        with pytest.raises(package.ConversionError, match=cause):
            rows(moves, data)


@pytest.mark.parametrize("codec", ["gzip", "xz"])
def test_what_precedes_a_cut_in_the_compression_is_saved(moves, pb, codec):
    items = [pb.Item(name=str(random.Random(n).random()), count=n) for n in range(300)]
    packed = COMPRESSIONS[codec](framed("varint", items))
    found, warning = skipping(moves, packed[: len(packed) // 2])
    assert len(found) > 100 and found == [(i.name, i.count) for i in items[: len(found)]]
    assert "stream ends early" in warning


def test_zlib_as_tfrecord_files_have_it(moves, pb, records):
    assert rows(moves, zlib.compress(framed("tfrecord", records))) == ROWS
    items = [pb.Item(name=random.Random(n).randbytes(500).hex() + "x" * 999) for n in range(200)]
    assert rows(moves, zlib.compress(framed("varint", items))) == [(i.name, 0) for i in items]
    assert rows(moves, b"x\x01" + records[0]) == ROWS[:1]


def test_zstd_names_its_extra(package, moves, records, monkeypatch):
    data = COMPRESSIONS["zstd"](framed("varint", records))
    for module in "compression.zstd", "backports.zstd":
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(package.ConversionError, match="the extra `zstd`"):
        rows(moves, data)


def test_a_length_that_spells_gzip(moves, pb):
    item = pb.Item(name="x" * (0x088B1F - 4))
    raw = framed("le32", [item])
    assert raw.startswith(b"\x1f\x8b\x08") and rows(moves, raw) == [(item.name, 0)]


@pytest.mark.parametrize("before", [0, 1, 700])
@pytest.mark.parametrize("bad", [b"\xff\xff\xff", b"\x08\x01"])
@pytest.mark.parametrize("framing", sorted(set(FRAMES) - {"confluent"}))
def test_a_bad_record_is_named_or_skipped(package, moves, records, framing, bad, before):
    raw = framed(framing, [records[0]] * before + [bad, *records, b"\x10", records[0]])
    with pytest.raises(package.ConversionError, match=f"in record {before + 1}, "):
        rows(moves, raw)
    found, warning = skipping(moves, raw)
    assert found == ROWS[:1] * before + ROWS + ROWS[:1]
    assert warning.startswith("skipped 2 bad records") and f"record {before + 1}, " in warning


@pytest.mark.parametrize("framing", sorted(set(FRAMES) - {"base64"}))
def test_a_cut_record_is_skipped(moves, records, framing):
    found, warning = skipping(moves, framed(framing, records)[:-6])
    assert found == ROWS[:2] and "in record 3, " in warning


def test_a_warning_says_that_a_wrong_length_cost_the_rest(moves, records):
    raw = framed("be32", records) + struct.pack(">I", 999) + records[0] + framed("be32", records)
    found, warning = skipping(moves, raw)
    assert found == ROWS and warning.endswith("nothing after record 4 could be read")


def test_bad_json_lines_are_skipped(package, moves):
    good = [json.dumps({"name": name, "count": count}).encode() for name, count in ROWS]
    bad = [b'{"name": "cut', b'{"count": "x"}', b'{"name":', b"junk", b'{"name": "\xe9"}', b"7"]
    lines = [good[0], *(line for fault in bad for line in (fault, good[1])), good[2], bad[0]]
    found, warning = skipping(moves, b"\n".join(lines))
    assert found == [ROWS[0], *[ROWS[1]] * len(bad), ROWS[2]]
    assert "7 bad records" in warning and "in record 2, " in warning and "line 2" in warning


@pytest.mark.parametrize("first", ["```json", "// exported today", "# a note", 'nt": 9}'])
def test_a_first_line_that_is_no_json(package, moves, first):
    data = f'{first}\n{{"name": "bolt", "count": 1}}\n'.encode()
    with pytest.raises(package.ConversionError, match="not valid JSON: .* line 1 column 1"):
        rows(moves, data)
    assert skipping(moves, data)[0] == ROWS[:1]


def test_skipping_everything_is_an_error(package, moves):
    with pytest.raises(package.ConversionError, match="no record can be read: in record 1, "):
        rows(moves, framed("varint", [b"\xff"] * 3), framing="varint", skip_bad=True)


def test_after_a_wrong_length_no_rows_are_made_up(moves, pb):
    items = [pb.Item(name="xx" * n, count=n, weight=2.0) for n in range(1, 40)]
    own = {(item.name, item.count) for item in items}
    before, record, after = (
        framed("varint", items[:20]),
        items[20].SerializeToString(),
        framed("varint", items[21:]),
    )
    for length in 3, 5, 17, 41, 60, 100:
        found = skipping(moves, before + varint(length) + record + after)[0]
        assert len(found) >= 20 and set(found) <= own


@pytest.mark.parametrize("given", [bytes, io.BytesIO, gzip.compress])
@pytest.mark.parametrize("length", [2**23, 2**31 - 9, 2**32 - 2])
@pytest.mark.slow
def test_a_length_that_lies_allocates_nothing(package, moves, records, given, length):
    rest = framed("be32", [records[0] + b"\x0a\x7f" + b"x" * 127]) * 100_000
    data = given(framed("be32", records) + struct.pack(">I", length) + records[0] + rest)
    tracemalloc.start()
    try:
        with pytest.raises(package.ConversionError, match=f"in record 4, .*{length:,}"):
            rows(moves, data)
        assert tracemalloc.get_traced_memory()[1] < 8 * 2**20
    finally:
        tracemalloc.stop()


def test_arrow_columns(package, moves, records):
    pa = pytest.importorskip("pyarrow")
    table = pa.table({"offset": [1, 2, 3], "value": records})
    for data in (
        pa.array(records),
        pa.array([b"\xff", *records], pa.large_binary())[1:],
        pa.array(records).dictionary_encode(),
        pa.chunked_array([records[:1], records[1:]]),
        pa.array(map(FRAMES["confluent"], records)),
        pa.array(map(FRAMES["grpc"], records)),
        pa.array(json.dumps({"name": name, "count": count}) for name, count in ROWS),
        table,
        table.to_batches()[0],
        table.to_reader(),
    ):
        assert rows(moves, data) == ROWS
    assert rows(moves, pa.array(map(FRAMES["base64"], records)), framing="base64") == ROWS
    with pytest.warns(UserWarning, match="1 null value"):
        assert rows(moves, pa.array([None, *records, b""])) == [*ROWS, ("", 0)]
    assert skipping(moves, pa.array([*records * 5, b"\xff"]))[0] == ROWS * 5
    for data, cause in [
        (pa.array([1]), "binary records, and got int64"),
        (pa.table({"key": records, "value": records}), "the one column .*: key, value"),
    ]:
        with pytest.raises(package.ConversionError, match=cause):
            rows(moves, data)


def test_clean_input_gives_no_warning(moves, records):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert rows(moves, framed("be32", records), skip_bad=True) == ROWS


def test_the_manual_s_example(package, records, save):
    parquet = pytest.importorskip("pyarrow.parquet")
    save("events.tfrecord.gz", gzip.compress(framed("tfrecord", records)))
    save("events.bin", framed("be32", records))
    parquet.write_table(sys.modules["pyarrow"].table({"value": records}), "kafka.parquet")
    *setup, first, second, third = examples("docs/inputs.md", "python")[0].splitlines()
    names = {"events": package.tool("moves")}
    exec("\n".join(line for line in setup if "demo" not in line), names)
    assert eval(first, names)["items"].rows == eval(third, names)["items"].rows == ROWS
    assert "écrou,3" in eval(second, names)
