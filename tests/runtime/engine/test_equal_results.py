"""With the engine, every output, error and warning is what it is without."""

import math
import os
import random
import struct

import pytest
from hypothesis import given, settings

from support import port
from support.messages import messages
from support.native import QUICK_WAYS, compare, mutated, watching
from support.projects import Project

pytestmark = pytest.mark.usefixtures("engine")
SEED = int(os.environ.get("PROTOTAB_SEED", 0))
TOO_LARGE = {"an integer needs over 64 bits", "a value does not fit its column"}
RARE_VALUES = TOO_LARGE | {
    *("a key is NaN", "NaN has no order", "a sum is not finite", "a shift is out of range"),
    *(
        "only ASCII changes case",
        "a time is out of range",
        "a time does not fit in nanoseconds",
        "an exponent is out of range",
        "a number may be written in a rare way",
        "Python might round a root otherwise",
        "the plan leaves this case to Python",
    ),
}


def reasons(watched):
    return {reason for _, reason in watched.declines}


@pytest.mark.parametrize("name", ["port1", "port2"])
def test_written_tables(written, pb, name):
    tool = written.load(f"tools.{name}")

    @settings(max_examples=6)
    @given(messages(pb.Port, bad_times=False))
    def agree(message):
        watched = compare(tool, message.SerializeToString())
        assert watched.starts >= len(port.TABLES) * 7
        assert not watched.declines

    agree()


@pytest.mark.parametrize(("number", "unset"), [(1, "default"), (2, "null")])
def test_random_tables(tmp_path, number, unset):
    chance = random.Random(SEED * 2 + number)
    tables = {f"t{number}": port.random_table(chance) for number in range(30)}
    project = Project(
        tmp_path, port.PROTOS | port.spec("probe", tables | port.USED_TABLES, unset=unset)
    ).generate()
    assert list(project.load("_plans.probe").PLANS.tables) == list(tables), project.run(
        "explain"
    ).out
    tool, starts, declines = project.load("tools.probe"), [], []

    @settings(max_examples=8)
    @given(messages(project.load("protos.port_pb2").Port, bad_times=False))
    def agree(message):
        watched = compare(tool, message.SerializeToString(), QUICK_WAYS)
        assert reasons(watched) <= RARE_VALUES
        starts.append(watched.starts)
        declines.extend(watched.declines)

    agree()
    assert len(declines) < sum(starts) / 8


def test_mutated_inputs(written, pb):
    tool, chance, declined = written.load("tools.port2"), random.Random(SEED), []

    @settings(max_examples=6)
    @given(messages(pb.Port))
    def agree(message):
        del message.ships[2:]
        for _ in range(12):
            watched = compare(tool, mutated(chance, message.SerializeToString()), ["json"])
            declined.append(bool(watched.declines or not watched.starts))

    agree()
    assert 0.1 < sum(declined) / len(declined) < 0.9


def test_other_forms_of_input(written, pb):
    from google.protobuf import json_format

    message = pb.Port(name="p", ships=[{"name": "a", "crates": [{"weight": 1}]}, {"crew": 0}])
    texts = str(message).encode(), json_format.MessageToJson(message).encode()
    for data in message, *texts, [message, message]:
        watched = compare(written.load("tools.port2"), data, QUICK_WAYS)
        assert watched.starts and not watched.declines


def test_hex_fields(project):
    for unset in "default", "null":
        config = 'pool = "private"\nhex_fields = ["id", "seals", "keys", "stamp"]'
        made = project(port.PROTOS | port.spec("p", port.TABLES, unset=unset), config=config)
        ship = {"id": b"\xfb\x01", "seals": [b"\xff", b""], "keys": {True: b"k"}, "papers": {}}
        message = made.generate().load("protos.port_pb2").Port(ships=[ship])
        assert "fb01" in made.load("tools.p").to_csv(message)
        assert not compare(made.load("tools.p"), message.SerializeToString()).declines


def test_numbers_and_times_are_spelt_alike(project):
    columns = {
        "real": "ship.real",
        "single": "ship.single",
        "texts": {"text": "{ship.real} {ship.single} {ship.real:,.3f} {ship.built}"},
        "quotient": "ship.u64 / ship.i64",
        "floor": "ship.real // ship.single",
        "rest": "ship.real % ship.i64",
        "less": "ship.i64 < float(ship.i64)",
        "sum": "sum(ship.drafts)",
        "built": "ship.built",
        "stay": "ship.stay",
        "later": "timestamp(ship.i64 % 10**18, 'ns') + ship.stay % 10**8",
    }
    tables = {"t": {"rows": "for ship in msg.ships", "columns": columns}}
    made = project(port.PROTOS | port.spec("p", tables)).generate()
    chance, message = random.Random(SEED), made.load("protos.port_pb2").Port()

    def real():
        near = chance.choice([10.0 ** chance.randint(-30, 30), 2.0 ** chance.randint(-160, 126)])
        return chance.choice([1, -1]) * chance.choice(
            [
                struct.unpack("d", chance.randbytes(8))[0],
                *(near, math.nextafter(near, 0), near * chance.random(), near * chance.random()),
                round(chance.uniform(0, 1e4), chance.randint(0, 4)),
                chance.randrange(10 ** chance.randint(1, 17)) / 10 ** chance.randint(1, 7),
            ]
        )

    for _ in range(1500):
        nanos = chance.choice([0, 1000, -1, chance.randint(-(2**31), 2**31 - 1)])
        seconds = chance.choice([-62135596797, 253402300796, chance.randint(-(2**35), 2**37)])
        drafts = [draft for draft in (real() for _ in range(4)) if abs(draft) < 1e300]
        message.ships.add(
            real=real(),
            single=real(),
            u64=chance.getrandbits(chance.randint(0, 64)),
            i64=chance.getrandbits(chance.randint(0, 63)) * chance.choice([1, -1]),
            drafts=[*drafts, *(-draft / 2 for draft in drafts[:2]), 1e16, 1, 1e-16],
            built={"seconds": seconds, "nanos": nanos},
            stay={"seconds": chance.getrandbits(chance.randint(0, 63)), "nanos": nanos},
        )
    watched = compare(made.load("tools.p"), message.SerializeToString())
    # Only the two ways through Arrow meet that.
    assert [reason for _, reason in watched.declines] == ["a time does not fit in nanoseconds"] * 2


def test_the_bundled_tools_are_not_declined():
    from profile_tables import TOOLS
    from profile_tables.protos.profiler import kernel_stats_pb2, tf_stats_pb2, xplane_pb2

    events = [{"metadata_id": 1, "offset_ps": 5, "duration_ps": 2}, {"num_occurrences": 3}]
    plane = {"name": "GPU", "event_metadata": {1: {"name": "op"}}, "lines": [{"events": events}]}
    for name, table, message in [
        ("kernel_stats", "kernels", kernel_stats_pb2.KernelStatsDb(reports=[{"name": "k"}])),
        ("framework_op_stats", "with_idle", tf_stats_pb2.TfStatsDatabase(device_type="GPU")),
        ("xplane", "events", xplane_pb2.XSpace(planes=[plane])),
    ]:
        compare(TOOLS[name], message.SerializeToString())
        with watching() as watched:
            TOOLS[name].to_csv(message.SerializeToString(), table)
        assert (watched.starts, watched.declines) == (1, [])


def test_keys_in_long_lists(project):
    """Many numbers are sorted in another way than few, and a long index grows."""
    by = "[x for x in sorted({0}, key=lambda x: {1}, reverse=down)]".format
    columns = {
        "ints": by("ship.decks", "x // 3 if x % 7 else None"),
        "floats": "json(" + by("ship.drafts", "x if x != 2 else None") + ")",
        "mixed": by("ship.decks", "x if x % 2 else x / 3"),
        "joined": "[sum(y for y in ship.decks if y // 4 == x) for x in ship.decks]",
        "map": "{str(x)[:n]: x for x in ship.decks[:n * 4]}",
    }
    rows = "for ship in msg.ships for down in [False, True] for n in [1, 3, 8, 10]"
    made = project(port.PROTOS | port.spec("p", {"t": {"rows": rows, "columns": columns}}))
    made.generate()
    decks = [(n * 7919 % 401 - 200) * (1 if n % 3 else 1_000_003) for n in range(300)]
    odd = [0.0, -0.0, 0.0, 2.0, float("nan"), float("inf"), -float("inf"), 5e-324, -5e-324]
    ships = [{"decks": decks, "drafts": [*odd, *(deck / 8 for deck in decks), *odd]}]
    data = made.load("protos.port_pb2").Port(ships=ships).SerializeToString()
    watched = compare(made.load("tools.p"), data, ["rows"])
    assert watched.starts and not watched.declines


@pytest.mark.parametrize("more", [{}, {"order_by": "kind"}])
def test_a_spread_column_of_an_outer_loop(project, more):
    rows = "for ship in msg.ships for crate in ship.crates if crate.kind"
    columns = {
        "kind": "crate.kind",
        "state": {"spread": "ship.states"},
        "fee": {"spread": "msg.fees"},
    }
    made = project(port.PROTOS | port.spec("p", {"t": {"rows": rows, "columns": columns, **more}}))
    ships = [
        {"states": states, "crates": [{"kind": kind} for kind in kinds]}
        for states, kinds in [({"a": 1}, [4, 1]), ({"a": 0}, [0]), ({"b": 7}, [0, 3, 2]), ({}, [5])]
    ]
    port_ = made.generate().load("protos.port_pb2").Port(ships=ships, fees={"dock": 2})
    watched = compare(made.load("tools.p"), port_.SerializeToString())
    assert watched.starts and not watched.declines
