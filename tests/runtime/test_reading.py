"""Every way of saving or passing a message gives the same tables."""

import codecs
import gzip
import io
import json
import struct
import tracemalloc
from pathlib import Path

import pytest
from google.protobuf import json_format, text_format
from hypothesis import given
from hypothesis import strategies as st

from support.depot import SAMPLE

SAMPLE_ITEMS = [("bolt", 120), ('=saw, "large"', 3), ("écrou 螺母", 45)]

SAVED_AS = {
    "utf-8": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16 without a bom": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
    "gzip": lambda text: gzip.compress(text.encode("utf-16")),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
}


def binary(message):
    return message.SerializeToString()


def as_text(message):
    return text_format.MessageToString(
        message, as_utf8=True, descriptor_pool=message.DESCRIPTOR.file.pool
    ).encode()


def as_json(message, **options):
    return json_format.MessageToJson(
        message, ensure_ascii=False, descriptor_pool=message.DESCRIPTOR.file.pool, **options
    ).encode()


def delimited(*records):
    assert all(len(record) < 2**14 for record in records)
    return b"".join(
        bytes([size] if (size := len(record)) < 128 else [size & 127 | 128, size >> 7]) + record
        for record in records
    )


def items(tool, data):
    return [row[:2] for row in tool.tables(data)["items"].rows]


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("spell", [as_text, as_json])
def test_text_and_json_as_they_are_saved(stock, sample, spell, saved):
    assert stock.to_json(SAVED_AS[saved](spell(sample).decode())) == stock.to_json(sample)


def test_binary_from_memory_files_and_paths(stock, sample, save):
    raw = binary(sample)
    name = save("a: {b} é.PB", raw)
    packed = save("packed", gzip.compress(raw[:9]) + gzip.compress(raw[9:]))
    for data in raw, bytearray(raw), memoryview(raw), io.BytesIO(raw), name, Path(name), packed:
        assert items(stock, data) == SAMPLE_ITEMS
    assert items(stock, io.StringIO(SAMPLE)) == SAMPLE_ITEMS


@pytest.mark.parametrize("text", ['site: "a"', 'site:"a"', '{"site":"a"}', 'items{} site:"a"'])
def test_text_comes_as_bytes(package, stock, text):
    with pytest.raises(package.ConversionError, match=r"a str is a path.*text\.encode"):
        stock.tables(text)
    assert stock.tables(text.encode())["items"].properties["site"] == "a"


@pytest.mark.parametrize("name", ["stock.pb", "no such/stock.pb", r"C:\runs\stock.pb"])
def test_a_str_is_a_path(stock, save, name):
    with pytest.raises(FileNotFoundError):
        stock.to_json(name)


@pytest.mark.parametrize(
    "empty", [b"", gzip.compress(b""), b"{}", b"# nothing\n", b"priced: false", codecs.BOM_UTF8]
)
def test_empty_messages(stock, pb, empty):
    assert stock.to_json(empty) == stock.to_json(pb.Stock())


@pytest.mark.filterwarnings("ignore:.*GADGET", "ignore:left out")
@pytest.mark.parametrize("spell", [binary, as_text, as_json])
def test_fields_of_a_newer_schema(depot, stock, spell):
    newer = text_format.Parse(SAMPLE, depot.load("protos.newer_pb2").Stock())
    newer.owner = "someone"
    newer.spares.add(name="spare")
    newer.items[0].sizes.extend([1, 2])
    newer.items[0].uses["door"].count = 4
    newer.items[1].kind = newer.items[1].GADGET
    assert items(stock, spell(newer)) == SAMPLE_ITEMS


@pytest.mark.filterwarnings("ignore:left out")
@pytest.mark.parametrize(
    "text",
    [
        'site: "a" extra { [type.googleapis.com/later.Thing] { size: 1 } }',
        '{"site": "a", "extra": {"@type": "type.googleapis.com/later.Thing", "size": 1}}',
        '{"site": "a", "later": [{"x": null}]}',
        'site: "a" 99: 1 later: [1, 2]',
    ],
)
def test_types_of_a_newer_schema(stock, text):
    assert stock.tables(text.encode())["items"].properties["site"] == "a"


@pytest.mark.filterwarnings("ignore:left out")
@pytest.mark.parametrize("text", ["priced: false\nlater: 1", '{"items": [], "later": 1}'])
def test_a_known_field_counts_even_at_its_default(stock, text):
    assert items(stock, text.encode()) == []


def test_json_with_python_s_bare_infinity(stock):
    data = json.dumps({"items": [{"weight": float("-inf")}]}).encode()
    assert stock.tables(data)["items"].rows[0].weight == float("-inf")


@pytest.mark.parametrize("spell", [binary, as_text, as_json])
def test_any_is_resolved_in_the_package_s_pool(stock, pb, sample, spell):
    sample.extra.Pack(pb.Item(name="packed"))
    assert stock.tables(spell(sample))["volumes"].properties == {"extra": "packed"}


@pytest.mark.parametrize(
    "site",
    [
        "a comment, by its length of 35 byte",
        'site: "z"####',
        "<html>".ljust(32),
    ],
)
def test_binary_that_looks_like_text(stock, pb, site):
    raw = binary(pb.Stock(site=site))
    assert raw.decode().strip().isprintable()
    for data in raw, raw + b"xx":  # The latter has an unknown field, which is text too.
        assert stock.tables(data)["items"].properties["site"] == site


@pytest.mark.parametrize(
    "text",
    [
        '\n  {"site": "Al", "priced": true}\n',
        '\n    site: "Alice A"\npriced: true\n',
        '\nsite: "' + "x" * 94 + '"\npriced: true\n',
    ],
)
def test_text_that_is_a_binary_message_too(stock, pb, text):
    assert not pb.Stock.FromString(text.encode()).priced
    assert "price" in stock.to_csv(text.encode()).lower()


def test_text_with_a_control_character(stock):
    for padding in "", "items {}\n" * 9000:
        text = f'site: "a\x01b"\n{padding}'
        assert stock.tables(text.encode())["items"].properties["site"] == "a\x01b"


@given(st.lists(st.text(st.characters(min_codepoint=9, max_codepoint=126), max_size=130)))
@pytest.mark.slow
def test_printable_binary_is_never_taken_for_text(depot, names):
    pb, tools = depot.load("protos.depot_pb2"), depot.load().TOOLS
    records = [pb.Item(name=name) for name in names]
    expected = [(name, 0) for name in names]
    # An empty record and a short one are the very bytes of one after a wider length.
    if names and names[0]:
        assert items(tools["moves"], delimited(*map(binary, records))) == expected
    site = "".join(names)
    assert tools["stock"].tables(binary(pb.Stock(site=site)))["items"].properties["site"] == site


@pytest.mark.parametrize("start", [b"\xff\xfe\x01", b"\xfe\xff\x01", b"\xef\xbb\xbf\x00"])
def test_a_stream_whose_first_length_looks_like_a_bom(package, pb, start):
    size = sum((byte & 127) << 7 * at for at, byte in enumerate(start))
    record = binary(pb.Item(name="x" * (size - 4)))
    assert len(record) == size
    assert items(package.tool("moves"), start + record) == [("x" * (size - 4), 0)]


def test_a_stream_that_starts_like_gzip(package, pb):
    unknown_group = b"\x8b\x08\x8c\x08"
    raw = delimited(unknown_group + binary(pb.Item(name="x" * 25)))
    assert raw.startswith(b"\x1f\x8b\x08")
    assert items(package.tool("moves"), raw) == [("x" * 25, 0)]


def test_binary_is_not_copied(package, pb):
    raw = binary(pb.Stock(items=[pb.Item(part=pb.Item(name="x" * 5_000_000))]))
    tracemalloc.start()
    try:
        pb.Stock.FromString(raw)
        parsing = tracemalloc.get_traced_memory()[1]
        assert '"ph":"X"' in package.tool("timeline").to_trace(raw)
        assert tracemalloc.get_traced_memory()[1] < parsing + 1_000_000
    finally:
        tracemalloc.stop()


def test_another_library_s_message_objects(depot, package, stock, project):
    same_name = project({"protos/depot.proto": (depot.root / "protos/depot.proto").read_text()})
    for module in same_name.generate().load("protos.depot_pb2"), depot.load("protos.newer_pb2"):
        theirs = text_format.Parse(SAMPLE, module.Stock())
        before = binary(theirs)
        assert items(stock, theirs) == items(stock, module.Backup(stock=theirs)) == SAMPLE_ITEMS
        assert items(package.tool("moves"), theirs.items) == SAMPLE_ITEMS
        assert binary(theirs) == before


@pytest.mark.parametrize("spell", [lambda message: message, binary, as_text, as_json])
def test_the_input_inside_another_message(stock, pb, sample, spell):
    assert items(stock, spell(pb.Backup(stock=sample))) == SAMPLE_ITEMS
    # In binary, this one also parses as a Stock with a strange site.
    ascii_only = pb.Backup(stock=pb.Stock(items=[pb.Item(name="nut", count=1)]))
    assert items(stock, spell(ascii_only)) == [("nut", 1)]


def test_streams_of_records(package, sample, save):
    records = list(sample.items) * 5
    raw = delimited(*map(binary, records))
    lines = "".join(as_json(record, indent=None).decode() + "\n" for record in records)
    for data in (
        raw,
        gzip.compress(raw),
        *(saved(lines) for saved in SAVED_AS.values()),
        b"".join(map(as_json, records)),
        json.dumps([json.loads(line) for line in lines.splitlines()]).encode(),
        iter(records),
        map(binary, records),
        [save("one.moves", delimited(*map(binary, sample.items)))] * 5,
    ):
        assert items(package.tool("moves"), data) == SAMPLE_ITEMS * 5


@pytest.mark.parametrize("spell", [lambda message: message, binary, as_text, as_json])
def test_records_inside_another_message(package, sample, spell):
    assert items(package.tool("moves"), spell(sample)) == SAMPLE_ITEMS


def test_short_streams(package, sample):
    moves, first = package.tool("moves"), sample.items[0]
    assert [items(moves, data) for data in (b"", [], b"[]", b"\n")] == [[]] * 4
    assert items(moves, first) == items(moves, as_text(first)) == SAMPLE_ITEMS[:1]


def test_a_record_of_a_newer_kind(package):
    data = delimited(b"\xa0\x06\x01", b"\x10\x02")
    assert items(package.tool("moves"), data) == [("", 0), ("", 2)]


@pytest.mark.parametrize("saved", SAVED_AS)
def test_a_reader_gets_its_log(package, saved):
    # As text format this would be a Stock with `priced` set, and an unknown field.
    log = SAVED_AS[saved]("écrou: 4\npriced: 1\n")
    assert items(package.tool("tally"), log) == [("écrou", 4), ("priced", 1)]


def test_a_reader_gets_its_binary_format(package, sample):
    framed = struct.pack("<I", sample.ByteSize()) + binary(sample)
    for data in framed, gzip.compress(framed):
        assert items(package.tool("framed"), data) == SAMPLE_ITEMS


@pytest.mark.filterwarnings("ignore:left out")
@pytest.mark.parametrize("tool", ["tally", "framed"])
def test_a_tool_with_a_reader_takes_text_json_and_messages(package, sample, tool):
    for data in sample, SAMPLE.encode(), as_json(sample), f'{SAMPLE}owner: "newer"'.encode():
        assert items(package.tool(tool), data) == SAMPLE_ITEMS
    assert items(package.tool(tool), b"") == []
