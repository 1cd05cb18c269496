"""Python takes over from the row where the engine stops, and no row is lost or repeated."""

import io
import sys
import threading
from unittest import mock

import pytest

from prototab.runtime.values.times import FINE_EPOCH
from support import port
from support.framings import framed
from support.manual import examples
from support.native import QUICK_WAYS, compare, engine_off, engine_on, watching
from support.projects import Project

pytestmark = pytest.mark.usefixtures("engine")
OVERFLOW = "an integer needs over 64 bits"
_AREAS = {"n": "n", "name": "ship.name", "area": "ship.i64 * ship.i32"}
_SHIPS = "for n, ship in enumerate(msg.ships, 1)"


def ships(pb, count, odd_at=None):
    made = [pb.Ship(name=f"{n:0400}", i64=n, i32=3, decks=[4] * (n % 3)) for n in range(count)]
    if odd_at is not None:
        made[odd_at].MergeFrom(pb.Ship(i64=2**63 - 1, decks=[9]))
    return made


def started(engine, plan, data, cells):
    return engine.start(plan, engine.schema("(message M)"), data, 0, cells, [], -1, FINE_EPOCH)


class Pipe(io.RawIOBase):
    def __init__(self, data):
        self.read = io.BytesIO(data).read


@pytest.fixture(scope="module")
def areas(tmp_path_factory):
    table = {"rows": _SHIPS, "columns": _AREAS}
    logged = port.STREAM_TABLES["ships"]
    files = {
        **port.PROTOS,
        **port.spec("areas", {"all": table}),
        **port.spec("some", {"some": table | {"limit": 1450}, "top": table | {"order_by": "area"}}),
        **port.spec("log", port.STREAM_TABLES, "list[port.Ship]"),
        **port.spec("head", {"ships": logged | {"limit": 3500}}, "list[port.Ship]"),
        **port.spec("top", {"ships": logged | {"order_by": "area desc"}}, "list[port.Ship]"),
    }
    return Project(tmp_path_factory.mktemp("areas"), files).generate()


@pytest.mark.parametrize("odd_at", [0, 1400])
@pytest.mark.parametrize("name", ["areas", "some"])
def test_overflow_in_a_message(areas, name, odd_at):
    pb = areas.load("protos.port_pb2")
    data = pb.Port(ships=ships(pb, 1500, odd_at)).SerializeToString()
    watched = compare(areas.load(f"tools.{name}"), data)
    assert {reason for _, reason in watched.declines} == {OVERFLOW}


@pytest.mark.parametrize("odd_at", [None, 3, 3300])
@pytest.mark.parametrize("name", ["log", "head", "top"])
def test_overflow_in_a_stream(areas, name, odd_at):
    tool = areas.load(f"tools.{name}")
    records = [
        ship.SerializeToString() for ship in ships(areas.load("protos.port_pb2"), 4000, odd_at)
    ]
    data = framed("varint", records)
    with engine_off():
        expected = tool.to_json(data), tool.tables(data)["ships"].to_csv()
    for form in lambda: data, lambda: Pipe(data), lambda: iter(records):
        with watching() as watched:
            assert (tool.to_json(form()), tool.tables(form())["ships"].to_csv()) == expected
        assert watched.starts >= 2
        assert [reason for _, reason in watched.declines] == [OVERFLOW] * 2 * (odd_at is not None)


@pytest.mark.parametrize("odd_at", [None, 3300])
def test_a_stream_that_is_read_as_one_message(areas, odd_at):
    pb = areas.load("protos.port_pb2")
    all_ships = ships(pb, 4000, odd_at)
    data = framed("be32", [pb.Port(ships=all_ships[at : at + 7]) for at in range(0, 4000, 7)])
    watched = compare(areas.load("tools.areas"), data, ["csv"])
    assert watched.starts > 2 and bool(watched.declines) == bool(odd_at)


@pytest.mark.parametrize("name", ["log", "areas"])
def test_the_engine_goes_on_after_a_part_that_it_declines(areas, name):
    pb, tool = areas.load("protos.port_pb2"), areas.load(f"tools.{name}")

    def watched(*odd):
        made = ships(pb, 8000)
        for at in odd:
            made[at].MergeFrom(pb.Ship(i64=2**63 - 1, decks=[9]))
        data = framed("be32", made if name == "log" else [pb.Port(ships=[s]) for s in made])
        with engine_off():
            expected = tool.to_csv(data)
        with watching() as found:
            assert tool.to_csv(Pipe(data)) == expected
        return found

    odd = watched(3, 4000)
    assert odd.starts > 3
    assert [reason for _, reason in odd.declines] == [OVERFLOW] * 2


@pytest.mark.parametrize("skip_bad", [False, True])
@pytest.mark.parametrize("record", [b"\x0a\x01\xff", b"\x08\x01", b"\xe2\x12\x02\x28\x09"])
def test_an_odd_record_in_a_stream(areas, record, skip_bad):
    records = ships(areas.load("protos.port_pb2"), 4000)
    records[3300] = record
    compare(areas.load("tools.log"), framed("varint", records), ["csv"], skip_bad=skip_bad)


def test_damage_in_a_field_that_no_table_reads_leaves_no_output(areas):
    pb, file = areas.load("protos.port_pb2"), io.BytesIO()
    last = pb.Port(ships=[{"crates": [{"label": "ok"}]}]).SerializeToString()
    data = pb.Port(ships=ships(pb, 1500)).SerializeToString() + last.replace(b"ok", b"\xc0\x80")
    with watching(), pytest.raises(ValueError, match="label is not UTF-8"):
        areas.load("tools.areas").write_csv(data, file)
    assert file.getvalue() == b""


def test_setting_tables_up_sees_all_that_it_reads(project):
    table = {"rows": _SHIPS, "columns": _AREAS}
    helper = """
        from demo_whole.protos.port_pb2 import Port
        def size(port: Port) -> int:
            return port.ByteSize()
    """
    files = {
        **port.PROTOS,
        **port.spec("counted", {"t": table | {"properties": {"n": "len(msg.ships)"}}}),
        **port.spec("hidden", {"t": table | {"when": "msg.ships[-1].i64 > 5"}}),
        **port.spec("helped", {"t": table | {"properties": {"n": "size(msg)"}}}),
        **port.spec(
            "mixed", {"t": table, "u": {"columns": {"last": "msg.ships[-1].name.title()"}}}
        ),
        "specs/helpers.py": helper,
    }
    made = project(files, "demo_whole", 'pool = "private"\nhelpers = "specs/helpers.py"').generate()
    pb = made.load("protos.port_pb2")
    for name in "counted", "hidden", "helped", "mixed":
        data = pb.Port(ships=ships(pb, 20)).SerializeToString()
        watched = compare(made.load(f"tools.{name}"), data, QUICK_WAYS)
        assert watched.starts and not watched.declines


def test_protobuf_parses_a_message_only_if_python_needs_it(project):
    each = {"each": "for s in msg.ships", "id": "of_{s.i64}", "label": "{s.i32}", "value": "s.i64"}
    tables = {
        "t": {
            "when": "msg.ships",
            "placeholder": True,
            "rows": _SHIPS,
            "properties": {
                "area": "sum(s.i64 * s.i32 for s in msg.ships)",
                "built": "first(s.built for s in msg.ships)",
                "name": {"value": "msg.name", "when": "msg.open"},
            },
            "columns": {"n": "n", "name": {"value": "ship.name", "when": "len(msg.ships) > 1"}},
        },
        "gap": {"placeholder": True},
        "title": {"when": "msg.open", "columns": {"v": "msg.name.title()"}},
        "series": {"columns": {"v": each}},
    }
    made = project(port.PROTOS | port.spec("p", tables)).generate()
    pb, tool = made.load("protos.port_pb2"), made.load("tools.p")
    inputs = made.load("_runtime.runtime.inputs")
    for count, odd_at, is_open in (0, None, 0), (1, None, 1), (3, None, 1), (3, 1, 0):
        message = pb.Port(name="a b", open=is_open, ships=ships(pb, count, odd_at))
        for ship in message.ships[:1]:
            ship.built.seconds = 86400
        data = message.SerializeToString()
        assert bool(compare(tool, data).declines) == bool(odd_at)
        spy = mock.patch.object(inputs, "_parsed_single", wraps=inputs._parsed_single)
        with engine_on(), spy as parse:
            found = tool.tables(data)
            assert not count or found["t"].count() == count
            assert parse.call_count == bool(odd_at)
            for table in found.values():
                table.to_json()
            assert parse.call_count == 1


def test_a_long_message_is_not_read_again_for_each_row(project):
    columns = {"name": "msg.ships[deck].name"}
    table = {"rows": "for deck in msg.ships[0].decks", "columns": columns}
    made = project(port.PROTOS | port.spec("p", {"t": table})).generate()
    message = made.load("protos.port_pb2").Port(ships=[{"decks": [0] * 3000, "flags": [""] * 3000}])
    watched = compare(made.load("tools.p"), message.SerializeToString(), ["csv"])
    assert watched.declines[0][1] == "a long message is read again and again"


@pytest.mark.parametrize(
    "shared, value",
    [
        ({}, "sum(s.i64 * s.i32 for s in msg.ships)"),
        ({}, "first(s for s in msg.ships if s.i64 * s.i32 < 0).name"),
        ({"total": "sum(s.i64 * s.i32 for s in msg.ships)"}, "total"),
        ({"odd": "first(s for s in msg.ships if s.i64 * s.i32 < 0)"}, "len(odd.decks) + odd.crew"),
    ],
)
def test_a_shared_value_is_computed_only_if_a_row_needs_it(project, shared, value):
    table = {"let": shared, "rows": _SHIPS, "columns": {"v": f"{value} if msg.open else None"}}
    made = project(port.PROTOS | port.spec("p", {"t": table})).generate()
    pb = made.load("protos.port_pb2")
    for needed in False, True:
        data = pb.Port(open=needed, ships=ships(pb, 3, odd_at=1)).SerializeToString()
        watched = compare(made.load("tools.p"), data, ["csv"])
        assert watched.starts
        assert {reason for _, reason in watched.declines} == ({OVERFLOW} if needed else set())


@pytest.mark.parametrize(
    "search, answer",
    [
        ("any(s.i64 * s.i32 == 3", True),
        ("all(s.i64 * s.i32 < 3", False),
        ("first(s.i64 * s.i32", 0),
    ],
)
def test_a_search_stops_at_the_item_that_settles_it(project, search, answer):
    table = {"columns": {"v": f"{search} for s in msg.ships)"}}
    made = project(port.PROTOS | port.spec("p", {"t": table})).generate()
    pb = made.load("protos.port_pb2")
    data = pb.Port(ships=ships(pb, 3, odd_at=2)).SerializeToString()
    with watching() as watched:
        assert made.load("tools.p").tables(data)["t"].rows == [(answer,)]
    assert (watched.starts, watched.declines) == (1, [])


def test_a_lazy_value_outlasts_the_row_that_computed_it(engine):
    plan = engine.plan("""(plan 7
        (for _ outer (range 0 2))
        (lazy kept (str (+ outer 100)))
        (for _ inner (range 0 3))
        (let other (str (+ inner 700)))
        (if (== inner 0) other kept)
        (str (+ inner 900)))""")
    _, rows = engine.records(
        started(engine, plan, b"", [0, 1]),
        9,
    )
    assert [row[0] for row in rows] == ["700", "100", "100", "700", "101", "101"]


def test_a_long_chain_of_lazy_values_is_declined(engine):
    plan = engine.plan(f"(plan 7 (let v 0) {'(lazy v (+ v 1))' * 100} v)")
    with pytest.raises(engine.Declined, match="lazy values"):
        engine.records(
            started(engine, plan, b"", [0]),
            1,
        )


def test_a_plan_of_another_version_is_declined(engine):
    engine.plan("(plan 7 null)")
    with pytest.raises(engine.Declined, match="another version"):
        engine.plan("(plan 5 null)")


@pytest.mark.parametrize(
    "prelude, setting, used",
    [
        ("", "1", True),
        ("", "0", False),
        ("sys.modules['prototab_native'] = None", "1", False),
        ("import prototab_native; prototab_native.VERSION = 1", "1", False),
    ],
)
def test_it_is_used_only_where_it_can_be(areas, monkeypatch, prelude, setting, used):
    monkeypatch.setenv("PROTOTAB_NATIVE", setting)
    script = f"""if True:
        import sys; {prelude}
        from {areas.package}.tools import areas
        assert not any("._plans" in name for name in sys.modules)
        areas.to_json(b"\\x12\\x02\\x10\\x01")
        print(areas.to_csv(b"\\x12\\x02\\x10\\x01").split(), "pyarrow" in sys.modules)
        print(any("._plans" in name for name in sys.modules))
    """
    result = areas.python("-c", script)
    assert result.stdout == f"['n,name,area', '1,,0'] False\n{used}\n", result.stderr


def test_other_threads_run_meanwhile(engine):
    plan = engine.plan("(plan 7 (scan _ item input 1) (where false) null)")
    go, seen, stage = threading.Event(), [], "before"
    other = threading.Thread(target=lambda: go.wait() and seen.append(stage))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)  # Only a thread that gives the GIL up now lets another run.
    try:
        other.start()
        go.set()
        stage = "during"
        for _ in range(1000):
            run = started(engine, plan, b"\x0a\x00" * 1_000_000, [0])
            engine.lines(run, 1, 0, ",", [], [("id", False, False, False)], [])
            if seen:
                break
        stage = "after"
        other.join()
    finally:
        sys.setswitchinterval(interval)
    assert seen == ["during"]


def test_the_manual_s_plan_and_logger(engine, areas):
    (text,), (code,) = (examples("docs/native.md", language) for language in ("lisp", "python"))
    crates = b"\x0a\x06\x0a\x01a\x10\xdc\x0b" + b"\x0a\x03\x0a\x01b"
    run = started(engine, engine.plan(text), crates, [0, 1])
    assert engine.records(run, 9) == (1, [("a", 1.5)])
    ship = areas.load("protos.port_pb2").Port(ships=[{"i64": 2**62, "i32": 9}])
    code += f"from {areas.package}.tools import areas; areas.to_csv({ship.SerializeToString()})"
    with engine_on():
        assert f"Python computes all: {OVERFLOW}" in areas.python("-c", code).stderr
