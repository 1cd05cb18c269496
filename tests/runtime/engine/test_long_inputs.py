"""Long streams: cut and checked by the engine, spread over the cores, and read once."""

import gzip
import random
import warnings
from functools import partial
from unittest import mock

import duckdb
import pyarrow
import pyarrow.parquet
import pytest

import prototab
from prototab.app import draft_file
from prototab.runtime.engine import fallbacks
from prototab.runtime.inputs import screening
from prototab.runtime.inputs.stream import Records
from prototab.runtime.outputs import arrow
from support import port
from support.framings import FRAMES, framed
from support.native import eager_threads, engine_off, mutated, watching
from support.projects import prototab as command

pytestmark = pytest.mark.usefixtures("engine")
COUNT = 4000


@pytest.fixture(scope="module")
def schema(written):
    return written.root / "protos"


@pytest.fixture(scope="module")
def records(pb):
    return [
        pb.Ship(
            name=f"{n:0900}" if n % 9 else "",
            i64=n,
            built={"seconds": n},
            crates=[{"label": f"é{n}", "weight": n / 4}] * (n % 3),
            decks=range(n % 5),
            states={f"k{n % 4}": n % 2},
        ).SerializeToString()
        for n in range(COUNT)
    ]


@pytest.fixture
def convert(schema, tmp_path):
    def run(data, *options, source="ships.pb", status=0):
        (tmp_path / source).write_bytes(data)
        named = "--schema", schema, "--message", "Ship"
        result = command("convert", tmp_path / source, *named, *options)
        assert result.status == status, result.err
        return result

    return run


def outcome(schema, data, **options):
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        try:
            tables = prototab.read(data, schema=schema, message="Ship", **options)
            found = tables["crates"].to_arrow()
        except ValueError as error:
            found = str(error)
    return found, [str(warning.message) for warning in warned]


@pytest.mark.parametrize("framing", ["varint", "be32", "le32", "be16", "grpc", "tfrecord"])
def test_sound_and_damaged_streams(schema, records, framing):
    chance, frame = random.Random(framing), FRAMES[framing]
    sound = framed(framing, records[:400]) * 4
    odd_record = frame(mutated(chance, records[7]))
    odd_frame = bytes([frame(records[7])[0] ^ 4]) + frame(records[7])[1:]
    for middle, cut in (b"", None), (odd_record, None), (odd_frame, None), (b"", -3):
        data = (sound + middle + sound[: len(sound) // 4])[:cut]
        options = {"framing": framing, "skip_bad": chance.random() < 0.5}
        with engine_off():
            expected = outcome(schema, data, **options)
        with watching(), eager_threads():
            assert outcome(schema, data, **options) == expected


def test_a_wrong_checksum_late_in_a_stream(schema, records):
    data = bytearray(framed("tfrecord", records[:400]) * 4)
    data[-1500] ^= 1
    with watching():
        assert "checksum" in outcome(schema, bytes(data), framing="tfrecord")[0]


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_any_number_of_cores_writes_the_same_bytes(convert, records, tmp_path, monkeypatch, ending):
    monkeypatch.setattr(arrow, "_GROUP_BYTES", 2**20)
    output, written = tmp_path / f"out.{ending}", set()
    for threads in "1", "2", "5":
        monkeypatch.setenv("PROTOTAB_THREADS", threads)
        with watching() as watched, eager_threads() as started:
            convert(framed("varint", records) * 3, "--shape", "nested", "-o", output)
        assert watched.starts > 2 and not watched.declines and started.called == (threads != "1")
        written.add(output.read_bytes())
    assert len(written) == 1


@pytest.mark.parametrize("name", ["out.parquet", "out.parquet.gz"])
@pytest.mark.parametrize("nanos", [(0, 0), (0, 1), (1, 0)], ids=["none", "last", "first"])
def test_others_read_joined_row_groups(
    convert, pb, schema, records, tmp_path, monkeypatch, nanos, name
):
    """One group may have digits that the others must make room for. What has been compressed
    cannot be written anew.
    """
    monkeypatch.setattr(draft_file, "_BYTES_AT_ONCE", 2**14)
    monkeypatch.setenv("PROTOTAB_THREADS", "2")
    monkeypatch.setattr(arrow, "_GROUP_ROWS", 1)
    monkeypatch.setattr(arrow, "_BATCH_BYTES", 2**17)
    first, last = (pb.Ship(i64=COUNT, built={"seconds": 5, "nanos": each}) for each in nanos)
    data, output = framed("varint", [first, *records, last]), tmp_path / "out.parquet"
    with watching():
        convert(data, "--shape", "nested", "-o", tmp_path / name)
    if name != output.name:
        output.write_bytes(gzip.decompress((tmp_path / name).read_bytes()))
    with engine_off():
        expected = prototab.read(data, schema=schema, message="Ship", shape="nested")["ship"]
        expected = expected.to_arrow()
    file = pyarrow.parquet.ParquetFile(output)
    assert file.num_row_groups > 16 and file.metadata.num_rows == COUNT + 2
    assert file.read().cast(expected.schema).equals(expected)
    assert file.schema_arrow.field("built").type.unit == ("ns" if any(nanos) else "us")
    query = f"SELECT i64, crates[1].label FROM '{output}' WHERE i64 IN (1, 2900) ORDER BY 1"
    assert duckdb.sql(query).fetchall() == [(1, "é1"), (2900, "é2900")]


def test_a_disk_that_fills_up_behind_the_conversion(convert, records, tmp_path, monkeypatch):
    monkeypatch.setattr(draft_file, "_BYTES_AT_ONCE", 2**14)
    monkeypatch.setattr(draft_file, "open", lambda _, mode: open("/dev/full", mode), raising=False)
    monkeypatch.setenv("PROTOTAB_THREADS", "2")
    (output := tmp_path / "out.csv").write_text("as it was")
    result = convert(framed("varint", records), "--shape", "nested", "-o", output, status=1)
    assert "out.csv" in result.err and "No space left" in result.err
    assert output.read_text() == "as it was"


@pytest.mark.parametrize(("shape", "passes"), [("tables", 1), ("flat", 2)])
def test_all_tables_share_their_passes(convert, records, tmp_path, shape, passes):
    """Spread columns take one more, which finds their keys."""
    data, found = framed("varint", records), []
    spy = mock.patch.object(Records, "_start_pass", autospec=True, side_effect=Records._start_pass)
    for mode in watching, engine_off:
        folder = tmp_path / mode.__name__
        with mode(), spy as start:
            convert(data, "--shape", shape, "--format", "csv", "-o", f"{folder}/")
        assert start.call_count == passes
        found.append({path.name: path.read_bytes() for path in folder.iterdir()})
    assert found[0] == found[1] and len(found[0]) > 2


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        ("ship.name.title()", "it uses `title`, in the column `v`"),
        ("ship.i64 * 2**62 // 2**62", "an integer needs over 64 bits"),
        ("ship.i64", None),
    ],
)
def test_a_note_says_why_python_computes(project, records, caplog, monkeypatch, value, reason):
    tables = {"t": {"rows": "for ship in msg", "columns": {"v": value}}}
    made = project(port.PROTOS | port.spec("p", tables, "list[port.Ship]"))
    (source := made.root / "ships.pb").write_bytes(framed("varint", records))
    note = f"Python computes t, more slowly than the engine would: {reason}"
    arguments = "convert", source, "--tool", "p", "-o", made.root / "out.csv"
    with watching():
        assert "Python" not in made.run(*arguments).err
        monkeypatch.setattr(fallbacks, "LARGE", 2**20)
        said = made.run(*arguments).err
        prototab.read(source.read_bytes(), spec=made.root / "specs/p.yaml")["t"].to_csv()
    assert (said.count(note), said.count("Python computes")) == (bool(reason),) * 2
    assert caplog.messages == [note] * bool(reason)


def test_a_note_tells_of_many_rows_that_pass_through_python(
    convert, records, tmp_path, monkeypatch
):
    monkeypatch.setattr(fallbacks, "MANY_ROWS", 1000)
    run = partial(
        convert, framed("varint", records[:1100]), "-o", tmp_path / "out.csv", "--table=ship"
    )
    with watching():
        assert "Python" not in run().err + run("--limit", "5").err
        assert run("--sort", "i64").err.count("Python writes ship, more slowly") == 1


def test_a_program_gets_no_warning_of_speed(schema, records, tmp_path, monkeypatch):
    monkeypatch.setattr(fallbacks, "MANY_ROWS", 1)
    (files := tmp_path / "ships").mkdir()
    for name in "ab":
        (files / name).write_bytes(framed("varint", records[:9]))
    with watching(), warnings.catch_warnings(action="error"):
        assert len(prototab.read(files, schema=schema, message="Ship")["ship"].rows) == 18


def test_a_note_says_why_python_reads_much_json(convert, tmp_path, monkeypatch):
    monkeypatch.setattr(fallbacks, "LARGE", 2**12)

    def run(data):
        return convert(data, "-o", tmp_path / "out.csv", source="ships.jsonl")

    with watching():
        assert "Python" not in run(b'{"i64": "1"}\n' * 1000).err
        said = run(b'{"i64": "+1"}\n' * 1000).err
    assert said.count("Python reads the JSON, more slowly") == 1 and "unusual spelling" in said


@pytest.mark.parametrize("framing", ["varint", None])
def test_the_engine_counts_unknown_fields(schema, records, framing):
    """As Python does, in each pass, and also among records that came apart."""
    own, in_a_crate = b"\xf8\x3e\x01", b"\xaa\x01\x04\xf2\x3e\x01x"
    newer = [record + own * (n % 2) + in_a_crate * (n % 3) for n, record in enumerate(records)]
    data = framed(framing, newer) if framing else newer
    with engine_off():
        expected = outcome(schema, data)
    with watching() as watched, mock.patch.object(screening, "screen") as in_python:
        assert outcome(schema, data) == expected
    assert watched.starts and not (watched.declines or in_python.called)
    assert "port.Crate.1006 (3,999 times), port.Ship.1007 (2,000 times)" in str(expected)


def test_a_list_of_bytes_may_hold_anything_further_on(schema, pb, records):
    text, message = b'{"i64": "7"}', pb.Ship(i64=7)
    for odd in text, gzip.compress(records[7]), records[7][:-1], None, message, bytearray(b""):
        data = [*records, odd, *records[:9]]
        with engine_off():
            expected = outcome(schema, data)
        with watching():
            assert outcome(schema, data) == expected


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_chosen_columns_stay_in_the_engine(convert, engine, records, tmp_path, ending):
    output, written = tmp_path / f"out.{ending}", []
    options = "--shape", "flat", "--table", "ship", "--columns", "states.k1,built,i64", "-o", output
    for mode in watching, engine_off:
        with mode(), mock.patch.object(engine, "records", wraps=engine.records) as as_tuples:
            convert(framed("varint", records[:50]), *options)
        assert all(call.args[1] == 1 for call in as_tuples.call_args_list)  # Those of a set-up.
        read = pyarrow.parquet.read_table if ending == "parquet" else type(output).read_text
        written.append(read(output))
    assert written[0] == written[1] and "DOCKED" in str(written[0])


@pytest.mark.parametrize(
    ("module", "is_terminal", "setting", "cause"),
    [
        (None, True, "1", "is not installed"),
        (None, False, "1", None),
        (None, True, "0", None),
        (pytest, False, "1", "is of another release"),
    ],
)
def test_a_note_tells_of_no_engine(convert, records, tmp_path, module, is_terminal, setting, cause):
    with (
        mock.patch.dict("os.environ", PROTOTAB_NATIVE=setting),
        mock.patch("prototab.runtime.engine._installed", lambda: None),
        mock.patch("prototab.app.convert.sys", modules={"prototab_native": module}) as system,
        mock.patch.object(fallbacks, "LARGE", 2000),
    ):
        system.stderr.isatty.return_value = is_terminal
        small, large = (
            convert(framed("varint", records[:count]), "-o", tmp_path / "out.csv").err
            for count in (2, 9)
        )
    assert "prototab-native" not in small
    assert f"prototab-native {cause}" in large if cause else "prototab-native" not in large
