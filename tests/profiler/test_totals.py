"""The bundled tools declare a sum only where it means something."""

import pytest

from profile_tables import TOOLS
from profile_tables.tools import xplane
from profiler.xspaces import event, space


def summed(tool, table):
    columns = TOOLS[tool].tables(b"")[table].columns
    return {column.id for column in columns if column.total == "sum"}


@pytest.mark.parametrize(
    "tool, table, expected",
    [
        ("roofline_model", "ops", set()),
        ("step_stats", "ops", {"allocated_bytes"}),
        ("log_memory", "events", set()),
        ("hlo_stats", "ops", {"occurrences", "total_self_time"}),
    ],
)
def test_levels_shares_and_what_is_listed_twice_have_no_sum(tool, table, expected):
    assert summed(tool, table) == expected


@pytest.mark.parametrize("name", ["ops", "spans", "device_ops", "devices"])
def test_summed_times_count_a_loop_and_its_body_once(name):
    ops = [event("while", 0, 10), event("dot", 1, 8)]
    table = xplane.tables(space({"/device:TPU:0": {"XLA Ops": ops}}))[name]
    sums = {
        sum(getattr(row, column.id) or 0 for row in table.rows) / {"ms": 1, "ps": 1e9}[column.unit]
        for column in table.columns
        if column.total == "sum" and column.unit
    }
    assert sums - {0} == {10}
