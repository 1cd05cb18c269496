"""The engine sets up the tables of a long stream, and looks only for the fields that it has."""

import io
from unittest import mock

import pytest

from support import port
from support.framings import framed
from support.native import QUICK_WAYS, compare, engine_on
from support.projects import Project

pytestmark = pytest.mark.usefixtures("engine")
_CRATES = "for ship in msg for crate in ship.crates"
_WHEN = {
    "labelled": f"any(has(crate.label) or has(crate.weight) {_CRATES})",
    "visa": "any(has(entry.day) for ship in msg for entry in ship.papers.visa.entry)",
    "decks": "any(has(ship.decks) for ship in msg for _ in ship.flags)",
    "named": "all(ship.name for ship in msg)",
    "crewed": "sum(ship.crew for ship in msg) > 2 and len(msg) > 9",
}
TABLES = {
    "crates": {"rows": _CRATES, "columns": {"ship": "ship.name", "kind": "crate.kind"}},
    "levels": {"rows": "for ship in msg for deck in ship.decks", "columns": {"deck": "deck"}},
    "entries": {
        "rows": "for ship in msg for n, entry in enumerate(ship.papers.visa.entry)",
        "columns": {"n": "n"},
    },
    **{name: {"when": when, "columns": {"one": "1"}} for name, when in _WHEN.items()},
}
RARE_SHIPS = {
    "": {"name": "s"},
    "named": {},
    "crates": {"name": "s", "crates": [{"kind": 3}]},
    "crates labelled": {"name": "s", "crates": [{"weight": 3}]},
    "decks levels": {"name": "s", "decks": [1, 2], "flags": ["x"]},
    "entries visa": {"name": "s", "papers": {"visa": {"entry": [{"day": 0}]}}},
    "crewed": {"name": "s", "crew": 3},
}
"""By the tables that have rows only with such a record, or only without it."""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    files = port.PROTOS | port.spec("fleet", TABLES, "list[port.Ship]")
    return Project(tmp_path_factory.mktemp("fleet"), files).generate()


@pytest.mark.parametrize("place", [0, 150, 300])
@pytest.mark.parametrize("changed", RARE_SHIPS)
def test_one_record_can_change_which_tables_have_rows(made, monkeypatch, changed, place):
    monkeypatch.setattr(made.load("_runtime.runtime.inputs.stream"), "SHORT_RECORDS", 10)
    tool, ship = made.load("tools.fleet"), made.load("protos.port_pb2").Ship
    ships = [ship(name="s" * 1000)] * 300
    ships.insert(place, ship(**RARE_SHIPS[changed]))
    data = framed("varint", ships)
    assert not compare(tool, data, QUICK_WAYS[-1:], TABLES, framing="varint").declines
    unparsed = made.load("_runtime.runtime.inputs.unparsed").Unparsed
    with engine_on(), mock.patch.object(unparsed, "__iter__", side_effect=AssertionError):
        filled = {name for name, table in tool.tables(data, framing="varint").items() if table.rows}
    assert filled == {"named"} ^ set(changed.split())


def test_a_stream_that_is_one_message_is_set_up_from_all_its_records(project, monkeypatch):
    table = {"when": "msg.open", "rows": "for ship in msg.ships", "columns": {"name": "ship.name"}}
    made = project(port.PROTOS | port.spec("p", {"ships": table})).generate()
    monkeypatch.setattr(made.load("_runtime.runtime.inputs.stream"), "SHORT_RECORDS", 10)
    record = made.load("protos.port_pb2").Port(open=True, ships=[{"name": "s" * 1000}])
    data, file = framed("varint", [record] * 300), io.BytesIO()
    with engine_on():
        made.load("tools.p").write_csv(data, file, framing="varint")
    assert len(file.getvalue().splitlines()) == 301
