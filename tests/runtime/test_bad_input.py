"""Bad input gets one message that names its cause, and no output."""

import gzip
import io
import json
import os
import sys
import tarfile
import zlib

import pytest
from google.protobuf.internal import api_implementation
from hypothesis import given, settings
from hypothesis import strategies as st

from support.depot import SAMPLE

POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"


def nested(depth):
    raw = b""
    for tag in [b"\x52"] * depth + [b"\x12"]:
        size = len(raw)
        raw = tag + bytes([size] if size < 128 else [size & 127 | 128, size >> 7]) + raw
    return raw


BAD = {
    "cut": (lambda raw: raw[:-5], "is truncated"),
    "cut after a tag": (lambda raw: b"\x0a", "is truncated: it ends inside"),
    "cut in a length": (lambda raw: b"\x0a\xff", "is truncated: it ends inside"),
    "cut where it is printable": (lambda raw: b'"J\n!type.goo', "is truncated: it ends inside"),
    "cut gzip": (lambda raw: gzip.compress(raw)[:-9], "is truncated"),
    "cut where it is a comment": (lambda raw: b"\n#" + b"x" * 18, "is truncated: it ends inside"),
    "cut where it is a bracket": (lambda raw: b"\n>\n", "is truncated: it ends inside"),
    "cut where it is a comma": (lambda raw: b"\n,\n", "is truncated: it ends inside"),
    "cut JSON": (lambda raw: b'{"items": [{"name": "bo', "is truncated JSON"),
    "cut text": (
        lambda raw: SAMPLE.encode()[:40],
        "truncated, or no depot.Stock in text format: 2:",
    ),
    "prose": (lambda raw: b"Not Found", "input is no depot.Stock in text format: 1:"),
    "cut UTF-16": (lambda raw: SAMPLE.encode("utf-16")[:-1], "damaged utf-16 text"),
    "damaged gzip": (lambda raw: gzip.compress(raw)[:-8] + bytes(8), "gzip stream is damaged"),
    "saved as text": (lambda raw: raw.decode(errors="replace").encode(), "full of U+FFFD"),
    "saved as UTF-16": (lambda raw: raw.decode("cp437").encode("utf-16"), "was saved as text"),
    "read as Latin-1": (lambda raw: raw.decode("latin-1").encode(), "was saved as text"),
    "Latin-1": (lambda raw: '\nsite: "Zürich"'.encode("latin-1"), "line 2 is not UTF-8"),
    "pointer": (lambda raw: POINTER, "Git LFS pointer"),
    "pointer with CRLF": (lambda raw: POINTER.replace(b"\n", b"\r\n"), "Git LFS pointer"),
    "web page": (lambda raw: b"\n<!DOCTYPE html>\n<html>", "a web page"),
    "zip": (lambda raw: b"PK\x03\x04" + raw, "a zip archive"),
    "Riegeli": (lambda raw: bytes.fromhex("83af70d10d884a3f") + bytes(8) + raw, "a Riegeli file"),
    "Avro": (lambda raw: b"Obj\x01\x04\x14avro.codec" + raw, "an Avro file"),
    "Parquet": (lambda raw: b"PAR1\x15\x04" + raw, "a Parquet file"),
    "LZO": (lambda raw: b"\x89LZO\x00" + raw, "compressed with LZO"),
    "Latin-1 in binary": (lambda raw: raw + b"\x12\x06\x0a\x04caf\xe9", "Item.name is not UTF-8"),
    "Latin-1 far on": (lambda raw: raw * 2000 + b"\x12\x03\x0a\x01\xe9", "Item.name is not UTF-8"),
    "wrong far on": (lambda raw: raw * 2000 + b"\x12\x04\x52\x02\x08\x01", "Item.name holds"),
    "cut far on": (lambda raw: (raw * 2000)[:-5], "is truncated"),
    "trailing comma": (lambda raw: b'{"items": [{"name": "a"},\n]}', "a trailing comma: line"),
    "key twice": (lambda raw: b'{"site": "a", "site": "b"}', "the key 'site' twice"),
    "name twice": (lambda raw: b'{"site": "a", "Site": "b"}', "Stock.site comes twice"),
    "text for a message": (lambda raw: b'{"items": [{"part": "12"}]}', 'Item.part is "12"'),
    "true for a number": (lambda raw: b'{"items": [{"weight": true}]}', "Item.weight is true"),
    "zeros": (lambda raw: bytes(7), "--framing"),
    "tar": (lambda raw: gzip.compress(tarfile.TarInfo("stock.pb").tobuf() + raw), "a tar archive"),
    "wrong wire type": (lambda raw: raw + b"\x10\x01", "depot.Stock.items holds another type"),
    "wrong inside": (lambda raw: b"\x12\x02\x08\x01", "depot.Item.name holds another type"),
    "no known field": (lambda raw: b"\xa0\x06\x01", "has none of its fields"),
    "none in JSON": (lambda raw: b'{"cols": []}', "has none of its fields"),
    "none in text": (lambda raw: b"quote: 1.5\n", "has none of its fields"),
    "wrong in JSON": (lambda raw: b'{"items": [{"count": "x"}]}', "no depot.Stock in JSON"),
    "Chrome trace": (lambda raw: b'{"site":"a","traceEvents":[{"ph":"X"}]}', "a Chrome trace"),
    "deep text": (lambda raw: b"items{" + b"part{" * 9999 + b"}" * 10000, "nested deeper"),
    "deep JSON": (
        lambda raw: b'{"items":[' + b'{"part":' * 150 + b"{}" + b"}" * 150 + b"]}",
        "nested deeper",
    ),
    "corrupt Any": (lambda raw: raw + b'"\x11\n\x0cx/depot.Item\x12\x01\xff', "stock: "),
}


@pytest.mark.parametrize("kind", BAD)
def test_bad_files(package, stock, cli, save, sample, kind):
    damage, cause = BAD[kind]
    raw = damage(sample.SerializeToString())
    with pytest.raises(package.ConversionError, match="^stock: ") as raised:
        stock.to_json(raw)
    assert cause in str(raised.value)

    save("stock.pb", raw)
    save("old.json", b"kept")
    for output in [], ["-o", "old.json"], ["-o", "new.html"]:
        assert cli("convert", "stock.pb", *output) == (1, "", f"stock.pb: error: {raised.value}\n")
    assert sorted(os.listdir()) == ["old.json", "stock.pb"]
    assert os.path.getsize("old.json") == 4


@pytest.mark.skipif(api_implementation.Type() == "python", reason="it refuses every bad string")
def test_a_message_does_not_pass_for_a_proto2_string(package, pb):
    def with_symbol(value):
        return b"\x2a" + bytes([len(value)]) + value

    quotes, item = package.tool("quotes"), pb.Item(name="nut", count=200).SerializeToString()
    with pytest.raises(package.ConversionError, match="market.Stock.symbol holds a message"):
        quotes.to_json(with_symbol(item))
    # Beside another field, or if it is just in another encoding, a bad string is let through.
    for raw in with_symbol(item) + b"\x10\x01", with_symbol(b"Z\xfcrich"), with_symbol(b"h\xe9a"):
        assert len(quotes.tables(raw)["quotes"].rows) == 1


def test_nesting(package, stock):
    assert len(stock.tables(nested(90))["items"].rows) == 1
    # Older protobufs do not say why they fail.
    with pytest.raises(package.ConversionError, match="nested deeper|no valid depot.Stock"):
        stock.to_json(nested(2000))


def test_objects_of_another_type(depot, package, stock, pb):
    for data, cause in [
        (pb.Item(), "expected a depot.Stock or a depot.Backup, and got a depot.Item"),
        (depot.load("protos.market_pb2").Stock(), "and got a market.Stock"),
        (pb.Backup(), "a depot.Backup without `stock`"),
        ({"site": "a"}, "and got dict"),
        (None, "and got NoneType"),
    ]:
        with pytest.raises(package.ConversionError, match=cause):
            stock.to_json(data)


@pytest.mark.parametrize(
    "data, cause",
    [
        (b"\x02\x10\x01\x05\x10", "truncated"),
        (b"\x02\x10\x01" * 20 + b"\x01\x10", "in record 21, the input is truncated"),
        (b"\x02\x08\x01", "in record 1, the input is no depot.Item"),
        (b'{"count": 1}\n{"count": "x"}', "in record 2, "),
        (b'{"quote": 1}\n{"quote": 2}', "has none of its fields"),
        (POINTER, "Git LFS pointer"),
    ],
)
def test_bad_streams(package, data, cause):
    with pytest.raises(package.ConversionError, match=cause):
        package.tool("moves").to_json(data)


def test_a_reader_that_trips_over_bad_data(package):
    with pytest.raises(package.ConversionError, match="^framed: read_frame cannot read the input"):
        package.tool("framed").to_json(b"\x01")


def test_a_pointer_never_reaches_a_reader(package):
    with pytest.raises(package.ConversionError, match="Git LFS pointer"):
        package.tool("tally").to_json(POINTER)


_WORDS = ["items", "site", "extra", "kind", "seenAt", "@type", "stock", "x", "1", "-1e999", "null"]
_TOKENS = st.sampled_from([*_WORDS, *(f'"{word}"' for word in _WORDS), *'{}[]<>:,"\\ \n#'])
_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(_WORDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(_WORDS), inner),
    max_leaves=6,
)


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::UserWarning")
@settings(max_examples=300)
@given(
    st.binary()
    | st.lists(_TOKENS).map("".join).map(str.encode)
    | _JSON.map(json.dumps).map(str.encode)
)
@pytest.mark.slow
def test_no_input_gives_another_exception(depot, raw):
    package = depot.load()
    for tool in "stock", "moves", "quotes":
        try:
            assert json.loads(package.tool(tool).to_json(raw))[0]["cols"]
        except package.ConversionError as error:
            assert str(error).startswith(f"{tool}: ")


def gzipped_zeros(mebibytes):
    compressor = zlib.compressobj(wbits=31)
    return (compressor.compress(bytes(2**24)) + compressor.flush()) * (mebibytes // 16)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
@pytest.mark.parametrize(
    "name, cause",
    [
        ("huge.stock.pb", "the input is larger than the limit of 2 GiB"),
        ("stock.pb.gz", "the input expands by more than the limit of 400 times"),
        ("large.stock.pb", "there is not enough memory"),
    ],
)
@pytest.mark.slow
def test_limits_hold_under_a_memory_cap(depot, tmp_path, name, cause):
    import resource

    path = tmp_path / name
    path.write_bytes(gzipped_zeros(4096) if name.endswith(".gz") else b"")
    sizes = {"huge.stock.pb": 2**31, "large.stock.pb": 2**30}
    if name in sizes:
        os.truncate(path, sizes[name])
    result = depot.python(
        *("-m", depot.package, "convert", path),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (400 * 2**20,) * 2),
    )
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.endswith(f"{cause}\n") and result.stderr.count("\n") == 1


def test_the_other_size_limits(depot, package, stock, monkeypatch):
    monkeypatch.setattr(depot.load("_runtime.runtime.inputs.content"), "MAX_BYTES", 1000)
    monkeypatch.setattr(depot.load("_runtime.runtime.inputs.decoding"), "MAX_TEXT_BYTES", 500)
    for data, cause in [
        (gzip.compress(bytes(1001)), "the decompressed input is larger than the limit"),
        (io.BytesIO(bytes(1001)), "the input is larger than the limit"),
        (b"items {}\n" * 60, "for text and JSON"),
    ]:
        with pytest.raises(package.ConversionError, match=cause):
            stock.to_json(data)


@pytest.mark.slow
def test_a_large_gzip_file_is_read_whole(stock, pb):
    padding = b"\xa2\x06\x80\x80\x80\x48"  # An unknown field of 144 MiB.
    raw = gzip.compress(padding) + gzipped_zeros(144) + gzip.compress(b"\x0a\x03end")
    assert stock.tables(raw)["items"].properties["site"] == "end"


def test_text_over_the_limit_is_refused_before_it_is_read(depot, package, stock, monkeypatch):
    """These lines parse as binary too, as unknown fields."""
    monkeypatch.setattr(depot.load("_runtime.runtime.inputs.decoding"), "MAX_TEXT_BYTES", 2**17)
    monkeypatch.setattr(depot.load("_runtime.runtime.inputs.json_values"), "_LONG", 2**16)
    for data in b"recs { id: 1 }\n " * 2**19, b'{"items": [' + b"{}, " * 2**21:
        with pytest.raises(package.ConversionError, match="for text and JSON"):
            stock.to_json(file := io.BytesIO(data))
        assert file.tell() < len(data) // 4
