"""What the planner makes of a spec: as `prototab explain` shows it, and by counting the work."""

import io
import json

import pytest

from prototab.compiler.backends.python.lowering import LOWERINGS
from prototab.compiler.operations import OPERATIONS
from support.projects import Project

PROTO = """
    syntax = "proto3";
    import "google/protobuf/wrappers.proto";
    message Log { repeated Row rows = 1; repeated int64 ids = 2; int32 divisor = 3; bool full = 4; }
    message Row { int64 id = 1; int64 parent = 2; double weight = 3; google.protobuf.Int32Value rank = 4; }
    """
HELPERS = """
    CALLS: list[int] = []

    def seen(number: int) -> int:
        CALLS.append(number)
        return number
    """
TOTAL = "sum(seen(o.id) for o in msg.rows)"
ROWS = "for r in msg.rows"
# Tables that call `seen` once for each row, however often they use the result.
LINEAR = {
    "total": {
        "rows": ROWS,
        "columns": {"a": f"r.id / {TOTAL}", "b": TOTAL.replace("o.", "p.").replace(" o ", " p ")},
    },
    "function": {"rows": ROWS, "columns": {"v": "outer(r, msg)"}},
    "comprehension": {
        "columns": {"v": "max(r.id / sum(seen(o.id) for o in rs) for rs in [msg.rows] for r in rs)"}
    },
    "series": {
        "rows": ROWS,
        "columns": {"v": {"each": "for k in [1, 2]", "id": "{k}", "value": f"k + {TOTAL}"}},
    },
    "membership": {
        "rows": f"{ROWS} if r.id in [seen(o.parent) for o in msg.rows]",
        "columns": {"v": "r.id"},
    },
    "join": {
        "rows": f"{ROWS} for p in msg.rows if seen(p.id) == r.parent",
        "columns": {"child": "r.id", "parent": "p.id"},
    },
    "any": {"rows": ROWS, "columns": {"v": "any(seen(p.id) == r.parent for p in msg.rows)"}},
    "all": {"rows": ROWS, "columns": {"v": "all(seen(p.id) != r.parent for p in msg.rows)"}},
    "count": {"rows": ROWS, "columns": {"v": "sum(seen(p.parent) == r.id for p in msg.rows)"}},
    "nested_join": {
        "rows": f"{ROWS} for p in msg.rows for i in [p.id] if seen(i) == r.parent",
        "columns": {"v": "p.id"},
    },
    "join_by_in": {
        "rows": f"{ROWS} for p in msg.rows if r.id in [seen(i) for i in [p.parent]]",
        "columns": {"v": "p.id"},
    },
    "group_total": {
        "rows": f"{ROWS} for _ in [1, 2]",
        "columns": {"v": "r.id / sum(seen(o.id) for o in msg.rows if o.rank == r.rank)"},
    },
    "group_by_let": {
        "rows": ROWS,
        "let": {
            "by_rank": "dict(groups((o.rank == 0, o) for o in msg.rows))",
            "alike": "by_rank[r.rank == 0]",
            "ids": "sorted(seen(o.id) for o in alike)",
        },
        "columns": {"v": "median(ids) if ids else None"},
    },
    "layouts": {
        "each": ROWS,
        "key": "r.id",
        "tables": {"layout": {"use": "shares(r, msg)"}},
    },
}
# Tables that never call it, unless the log is full.
GUARDED = {
    "branch": {"rows": ROWS, "columns": {"v": f"{TOTAL} if msg.full else None"}},
    "filter": {"rows": f"{ROWS} if msg.full", "let": {"t": TOTAL}, "columns": {"v": "t"}},
    "empty_loop": {"rows": "for i in msg.ids", "columns": {"v": f"i + {TOTAL}"}},
    "row_let": {"rows": ROWS, "let": {"t": "seen(r.id)"}, "columns": {"v": "msg.full and t > 0"}},
    "tool_let": {"rows": ROWS, "columns": {"v": "shared if msg.full else 0"}},
    "dropped_table": {"when": "msg.full", "use": "shares(default(Row), msg)"},
    "dropped_columns": {
        "rows": ROWS,
        "columns": {
            "id": "r.id",
            "v": {"value": "seen(r.id)", "formatted": {"text": "{seen(1)}"}, "when": "msg.full"},
            "w": {"each": "for k in [seen(1)]", "id": "{k}", "value": "k", "when": "msg.full"},
        },
    },
}
JOINS = {
    "null_keys": f"{ROWS} for p in msg.rows if p.rank == r.rank",
    "nan_keys": f"{ROWS} for p in msg.rows if r.weight == p.weight",
    "late_test": f"{ROWS} for p in msg.rows for i in [0] if i == 0 and p.parent == r.parent",
    "guarded_key": f"{ROWS} for p in msg.rows if r.id > 1 and p.parent and p.id // p.parent == r.id",
    "guarded_probe": f"{ROWS} for p in msg.rows if r.parent and p.id == 6 // r.parent",
}
OTHERS = {
    **{name: {"rows": rows, "columns": {"v": "f'{r.id}{p.id}'"}} for name, rows in JOINS.items()},
    "quadratic": {"rows": ROWS, "columns": {"v": "len([o for o in msg.rows if o.id < r.id])"}},
    "sifted": {
        "rows": ROWS,
        "columns": {"v": "len([o for o in msg.rows if o.parent == r.parent and o.id < r.id])"},
    },
    "streamed": {"rows": "for n, r in enumerate(msg.rows)", "columns": {"v": "n"}, "limit": 5},
    "sorted": {"rows": ROWS, "columns": {"v": "r.id"}, "order_by": "v desc"},
}
SHARED = """
    functions:
      outer: {args: {r: Row, log: Log}, value: "inner(log.rows, r.id)"}
      inner: {args: {rows: "list[Row]", id: int}, value: id / sum(seen(o.id) for o in rows)}
    layouts:
      shares:
        args: {r: Row, log: Log}
        columns: {v: r.id / sum(seen(o.id) for o in log.rows)}
    """


def spec(name, tables, **more):
    return json.dumps({"tool": name, "input": "Log", "tables": tables, **more}, indent=1)


@pytest.fixture(scope="module")
def project(sample):
    files = {
        "protos/log.proto": PROTO,
        "helpers.py": HELPERS,
        "specs/shared.yaml": SHARED,
        "specs/others.yaml": spec("others", OTHERS),
        "specs/guarded.yaml": spec("guarded", GUARDED, let={"shared": TOTAL}),
        **{f"specs/{name}.yaml": spec(name, {name: table}) for name, table in LINEAR.items()},
    }
    config = 'pool = "private"\nhelpers = "helpers.py"'
    return sample("weather", files, specs=False, config=config).generate()


@pytest.fixture
def calls(project):
    (made := project.load("_helpers").CALLS).clear()
    return made


def log(project, **fields):
    rows = [
        {"id": 1, "weight": float("nan")},
        {"id": 2, "parent": 1, "rank": {"value": 0}},
        {"id": 3, "parent": 2},
    ]
    return project.load("protos.log_pb2").Log(rows=rows, **fields)


@pytest.mark.parametrize("name", LINEAR)
def test_what_a_loop_does_not_change_is_computed_once(project, calls, name):
    assert json.loads(project.load(f"tools.{name}").to_json(log(project)))[0]["rows"]
    assert len(calls) == 3


def test_rows_that_share_a_key_share_what_it_gives(project):
    totals = project.load("tools.group_total").tables(log(project))["group_total"]
    assert [row.v for row in totals.rows[::2]] == [0.25, 1, 0.75]


def test_what_is_not_needed_is_not_computed(project, calls):
    guarded = project.load("tools.guarded")
    guarded.to_json(log(project))
    assert [table.rows for table in guarded.tables(log(project)).values()] and not calls
    full = guarded.tables(log(project, full=True, ids=[1]))
    assert [table.rows[0][-1] for table in full.values()] == [6, 6, 7, True, 6, 0.0, (1,)]


def test_a_look_up_finds_what_the_loop_would(project):
    tables = project.load("tools.others").tables(log(project))
    assert {name: " ".join(row.v for row in tables[name].rows) for name in JOINS} == {
        "null_keys": "11 13 22 31 33",
        "nan_keys": "22 23 32 33",
        "late_test": "11 22 33",
        "guarded_key": "22",
        "guarded_probe": "33",
    }


def test_explain(project, golden):
    result = project.run("explain")
    assert result.status == 0, result.err
    golden("compiler/explain.txt", result.out)
    assert project.run("explain", "join").out in result.out
    assert "did you mean `join`?" in project.run("explain", "joins").err


@pytest.mark.slow
def test_the_code_passes_strict_mypy_with_no_check_off_for_a_module(project):
    result = project.mypy()
    assert result.returncode == 0, result.stdout
    assert not [p for p in project.output.glob("*/tools/*.py") if "# mypy:" in p.read_text()]


def test_a_layout_and_a_function_are_written_once(sample):
    shared = """
        functions:
          twice: {args: {n: int}, value: n * 2222}
        layouts:
          listed:
            args: {rows: "list[Row]"}
            rows: for r in rows
            columns: {v: twice(r.id) + 1111, w: {value: 1, when: len(rows) > 1}}
            properties: {n: len(rows) + 3333}
        """
    tables = {
        "a": {"use": "listed(msg.rows)", "properties": {"more": "twice(1)"}},
        "b": {"use": "listed(msg.rows[:1])", "rename": {"w": {"id": "x"}}, "order_by": "v"},
    }
    files = {"protos/log.proto": PROTO, "specs/s.yaml": shared, "specs/t.yaml": spec("t", tables)}
    made = sample("weather", files, specs=False).generate()
    source = (made.output / made.package / "tools" / "t.py").read_text()
    # A loop stands twice: once for rows, and once for JSON.
    assert [source.count(number) for number in ("2222", "3333", "1111")] == [1, 1, 2]
    a, b = made.load("tools.t").tables(log(made)).values()
    assert (a.properties, len(a.description)) == ({"n": 3336, "more": 2222}, 2)
    assert (b.rows, len(b.description)) == ([(3333, None)], 1)


def test_a_helper_named_like_a_function_gets_the_whole_of_a_large_field(tmp_path):
    helpers = """
        from collections.abc import Sequence
        from demo_large.protos.log_pb2 import Row

        def enumerate(rows: Sequence[Row]) -> list[int]:
            return [len(rows), rows[-1].id]
        """
    table = {"t": {"rows": "for n in enumerate(msg.rows)", "columns": {"n": "n"}}}
    files = {"protos/log.proto": PROTO, "h.py": helpers, "specs/t.yaml": spec("t", table)}
    config = 'pool = "private"\nhelpers = "h.py"'
    made = Project(tmp_path, files, "demo_large", config).generate()
    row = made.load("protos.log_pb2").Log(rows=[{"id": 7, "weight": 1}]).SerializeToString()
    made.load("tools.t").write_json(row * 400_000, file := io.BytesIO())
    assert [row["c"][0]["v"] for row in json.loads(file.getvalue())[0]["rows"]] == [400_000, 7]


def test_the_python_back_end_has_every_operation():
    assert OPERATIONS and [each for each in OPERATIONS if each not in LOWERINGS] == []
