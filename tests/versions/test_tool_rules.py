"""A before-and-after pair for each rule about tools, and that every rule has one."""

import json
import re
import shutil
from pathlib import Path

import pytest

from prototab.project.rules import RULES
from support.projects import Project
from support.schema_pairs import PAIRS as SCHEMA_PAIRS
from support.trees import read_files, write_files
from support.versions import diff, summary, write_wheel

PROTO = """
    syntax = "proto3";
    package demo;
    message M { int32 n = 1; string s = 2; bool on = 3; repeated int32 ns = 4; uint64 big = 5; }
    message Other { M m = 1; int32 n = 2; }
"""
HELPERS = """
    from .protos.m_pb2 import M
    def read(data: bytes) -> M:
        return M(s=data.decode())
"""
FILES = {"protos/m.proto": PROTO, "own.py": HELPERS}
ONE = {"columns": {"a": "msg.n"}}
SOMETIMES = {**ONE, "when": "msg.on"}
TRACE = {"events": {"pid": "0", "tid": "0", "name": "msg.s", "start": "msg.n"}}
N, WHEN = "msg.n", {"value": "msg.n", "when": "msg.on"}
SERIES = {"each": "for n in msg.ns", "id": "{n}", "value": "n"}


def tool(name="T", **keys):
    """A spec; `T` stands for the name of the pair's tool."""
    return {"tool": name, "input": "demo.M", "tables": {"t": ONE}, **keys}


def tables(**entries):
    return tool(tables=entries)


def group(**entries):
    return {"each": "for n in msg.ns", "key": "str(n)", "tables": entries}


def columns(**cells):
    return tables(t={"columns": cells})


def properties(**cells):
    return tables(t={**ONE, "properties": cells})


def recomputed(before, after, *changes):
    return columns(a=before), columns(a=after), "expression-changed T.t.a", *changes


def keyed(key, prefix="a"):
    return tool(let={"prefix": repr(prefix)}, tables={"g": group(t=ONE) | {"key": key}})


def keyed_by_hidden(**cells):
    repeated = {"each": "for row in tables.h", "key": "row.k", "tables": {"t": ONE}}
    return tables(h={"hidden": True, "columns": cells}, g=repeated)


def calling(factor, doc="Scales."):
    inner = {"args": {"n": "int"}, "value": f"n * {factor}", "doc": doc}
    outer = {"args": {"n": "int"}, "value": "T_inner(n) + 1"}
    table = {"columns": {"a": "T_outer(msg.n)", "b": N}, "properties": {"p": "T_inner(1)", "q": N}}
    return tool(
        functions={"T_inner": inner, "T_outer": outer},
        let={"x": "T_inner(2)"},
        tables={"t": table, "u": {**ONE, "rows": "for n in msg.ns if T_outer(n)"}, "v": ONE},
    )


DECLARED = {"tool": "T", "meta": {"a": "b"}}


def taking(**params):
    return tool(params=params)


TOP = {"type": "int", "default": 5}
PAIRS = [
    # Parameters
    (tool(), taking(top=TOP), "param-added T.params.top"),
    (tool(), taking(top="int"), "param-required T.params.top python tables"),
    (taking(top=TOP), taking(top="int"), "param-required T.params.top python tables"),
    (taking(top="int"), taking(top=TOP), "tool-extended T.params.top"),
    (taking(top=TOP), tool(), "param-removed T.params.top python tables"),
    (
        taking(top=TOP),
        taking(top=TOP | {"default": 6}),
        "param-default-changed T.params.top tables",
    ),
    (taking(top="int"), taking(top="str"), "param-type-changed T.params.top python tables"),
    (taking(top="int"), taking(top="int | None"), "tool-extended T.params.top"),
    (
        *(columns(a=f"params.{name}") | {"params": {"a": TOP, "b": TOP}} for name in "ab"),
        "expression-changed T.t.a",
    ),
    # Names
    ([], tool(), "tool-added T"),
    (tool(), [], "tool-removed T python tables"),
    (tool(), tool("T_new", formerly=["T"]), "tool-renamed T_new"),
    (tool(), tool("T_new"), "tool-removed T python tables", "tool-added T_new"),
    (tool(formerly=["T_old"]), tool(), "tool-removed T_old python tables"),
    (tool(), tool(formerly=["T_old"]), "tool-added T_old"),
    (
        tool(formerly=["T_old"]),
        tool("T_new", formerly=["T"]),
        "tool-renamed T_new",
        "tool-removed T_old python tables",
    ),
    (tool(formerly=["T_old"]), tool("T_old", formerly=["T"]), "tool-renamed T_old"),
    (
        tool(),
        tool("T_new", formerly=["T"], tables={"u": ONE}),
        "tool-renamed T_new",
        "table-removed T_new.t python tables",
        "table-added T_new.u",
    ),
    (
        tool(formerly=["T_old"]),
        [tool(), tool("T_old", input="demo.Other")],
        "tool-added T_old",
        "tool-input-changed T_old python tables",
    ),
    (DECLARED, [], "tool-removed T python tables"),
    # Tools
    (DECLARED, {**DECLARED, "meta": {"a": "c"}}, "expression-changed T"),
    (DECLARED, tool(meta={"a": "b"}), "tool-extended T", "table-added T.t"),
    (tool(), tool(input="demo.Other"), "tool-input-changed T python tables"),
    (tool(files=["*.T"]), tool(), "tool-input-changed T tables"),
    (tool(), tool(inside=["demo.Other.m"]), "tool-extended T"),
    (tool(), tool(json="table"), "tool-output-changed T tables"),
    (tool(trace=TRACE), tool(), "tool-output-changed T python tables", "expression-changed T"),
    (tool(), tool(reader="read"), "tool-input-changed T python tables", "expression-changed T"),
    (tool(), tool(framing="grpc"), "tool-input-changed T python tables"),
    (tool(), tool(doc="Why."), "doc-changed T"),
    (tool(let={"x": "1"}), tool(let={"x": "2"}), "expression-changed T"),
    # Tables
    (tables(t=ONE), tables(t=ONE, u=ONE), "table-added T.u"),
    (tables(t=ONE), tables(u=ONE, t=ONE), "table-inserted T.u tables"),
    (tables(t=ONE, u=ONE), tables(t=ONE), "table-removed T.u python tables"),
    (tables(t=ONE, u=ONE, v=ONE), tables(v=ONE, t=ONE, u=ONE), "table-reordered T.v tables"),
    (tables(g=group(t=ONE)), tables(g=group(t=ONE, u=ONE)), "table-inserted T.u tables"),
    (tables(g=group(t=ONE)), tables(g=group(t=ONE), u=ONE), "table-added T.u"),
    (
        tables(g=group(t=ONE, u=ONE)),
        tables(g=group(t=ONE), h=group(u=ONE)),
        "table-reordered T.u tables",
    ),
    (tables(g=group(t=ONE)), tables(h=group(t=ONE))),
    (tool(), tables(g=group(t=ONE)), "table-presence-changed T.t tables", "expression-changed T.t"),
    (tool(), tables(t=SOMETIMES), "table-presence-changed T.t tables", "expression-changed T.t"),
    (tables(t=SOMETIMES), tool(), "table-added T.t", "expression-changed T.t"),
    (
        tables(t={**SOMETIMES, "placeholder": True}),
        tables(t=SOMETIMES),
        "table-presence-changed T.t tables",
    ),
    (
        tables(t={"placeholder": True}, u=ONE),
        tables(t={**SOMETIMES, "placeholder": True}, u=ONE),
        "table-added T.t",
    ),
    (tables(t={"placeholder": True}, u=ONE), tables(v=ONE, u=ONE), "table-added T.v"),
    (
        tables(t=ONE, u=ONE),
        tables(t={"placeholder": True}, u=ONE),
        "column-removed T.t.a python tables",
    ),
    (tool(), tables(t={**ONE, "limit": 5}), "expression-changed T.t"),
    (
        keyed("str(n)"),
        keyed("str(n + 1)"),
        "table-key-changed T.t tables",
        "expression-changed T.t",
    ),
    (keyed("str(n)"), keyed("str( n )"), "expression-changed T.t"),
    (keyed("str(n)"), keyed("str(n)", "b"), "expression-changed T"),
    (
        keyed("prefix + str(n)"),
        keyed("prefix + str(n)", "b"),
        "table-key-changed T.t tables",
        "expression-changed T",
    ),
    (tables(t=ONE), tables(h={**ONE, "hidden": True}, t=ONE), "expression-changed T"),
    (
        keyed_by_hidden(k="str(msg.n)"),
        keyed_by_hidden(more=N, k="str(msg.n)"),
        "expression-changed T",
    ),
    (
        keyed_by_hidden(k="str(msg.n)"),
        keyed_by_hidden(k="msg.s"),
        "table-key-changed T.t tables",
        "expression-changed T",
    ),
    (
        tables(t=ONE),
        tables(t={**ONE, "hidden": True}, u=ONE),
        "table-removed T.t python tables",
        "table-added T.u",
        "expression-changed T",
    ),
    # Columns
    (columns(a=N), columns(a=N, b=N), "column-added T.t.b"),
    (columns(a=N), columns(b=N, a=N), "column-inserted T.t.b tables"),
    (columns(a=N, b=N), columns(b=N), "column-removed T.t.a python tables"),
    (columns(a=N, b=N, c=N), columns(b=N, c=N, a=N), "column-reordered T.t.a tables"),
    (
        columns(a=N),
        columns(a="msg.s"),
        "column-retyped T.t.a python tables",
        "expression-changed T.t.a",
    ),
    (columns(a=N), columns(a={"value": N, "role": "tooltip"}), "column-retyped T.t.a tables"),
    (
        columns(a=N),
        columns(a=SERIES),
        "column-retyped T.t.a python tables",
        "expression-changed T.t.a",
    ),
    (
        columns(a=N),
        columns(a=WHEN),
        "column-presence-changed T.t.a tables",
        "expression-changed T.t.a",
    ),
    (
        columns(a=WHEN, b=N),
        columns(a=N, b=N),
        "column-presence-changed T.t.a tables",
        "expression-changed T.t.a",
    ),
    (columns(a=N), columns(a={"value": N, "label": "A"}), "label-changed T.t.a"),
    (columns(a=N), columns(a={"value": N, "total": "max"}), "expression-changed T.t.a"),
    (columns(a=N), columns(a={"value": N, "doc": "Why."}), "doc-changed T.t.a"),
    (columns(a=N), columns(a="msg.n * 100"), "expression-changed T.t.a"),
    recomputed(N, "msg.n / 100", "column-retyped T.t.a python tables"),
    recomputed(N, "msg.big", "column-retyped T.t.a tables"),
    recomputed(N, "msg.n if msg.on else None", "column-nullable T.t.a python tables"),
    recomputed("msg.n if msg.on else None", N),
    recomputed("msg.ns", "[n / 2 for n in msg.ns]", "column-retyped T.t.a python tables"),
    recomputed("msg.ns", "str(msg.n)", "column-retyped T.t.a python tables"),
    recomputed("timestamp(msg.n)", "timestamp(msg.n).date()", "column-retyped T.t.a python tables"),
    recomputed("msg.ns", "[n + 1 for n in msg.ns]"),
    recomputed(SERIES, SERIES | {"id": "n{n}"}, "series-id-changed T.t.a tables"),
    recomputed(SERIES, SERIES | {"each": "for n in [1]"}, "series-id-changed T.t.a tables"),
    recomputed(SERIES, {"each": "for m in msg.ns", "id": "{m}", "label": "M{m}", "value": "m + 1"}),
    (columns(a=N), columns(a={"value": N})),
    # Properties
    (properties(p=N), properties(q=N, p=N), "property-added T.t.q"),
    (properties(p=N), tool(), "property-removed T.t.p tables"),
    (properties(p=N), properties(p=WHEN), "property-removed T.t.p tables"),
    (properties(p=N), properties(p="msg.s"), "property-retyped T.t.p tables"),
    (properties(p=N), properties(p="msg.n + 1"), "expression-changed T.t.p"),
    # Functions
    (calling(2), calling(3), *(f"expression-changed T{at}" for at in ("", ".t.a", ".t.p", ".u"))),
    (calling(2), calling(2, doc="Doubles.")),
]
# These have pairs of their own: below, in test_diff_command.py and in test_reading.py.
OTHER_RULES = {
    "row-name-changed",
    "python-package-renamed",
    "pool-changed",
    "command-removed",
    "hex-fields-changed",
    "code-changed",
    "module-renamed",
}
FORMAT_1 = Path(__file__).parent / "format_1"


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    """All pairs in two projects, in which pair `n` has the tool `t<n>`."""
    made = [
        Project(tmp_path_factory.mktemp("side"), FILES, "demo", 'helpers = "own.py"') for _ in "ab"
    ]
    for number, pair in enumerate(PAIRS):
        for project, side in zip(made, pair, strict=False):
            for index, spec in enumerate(side if isinstance(side, list) else [side]):
                text = re.sub(r"\bT(?=\b|_)", f"t{number}", json.dumps(spec))
                project.write({f"specs/{number}_{index}.yaml": text})
    return made


@pytest.fixture(scope="module")
def found(sides):
    return summary(diff(*(side.root for side in sides)))


@pytest.mark.parametrize("number", range(len(PAIRS)))
def test_pair(found, number):
    name = re.compile(rf" t{number}(?!\d)")
    assert [name.sub(" T", line) for line in found if name.search(line)] == sorted(
        PAIRS[number][2:]
    )


@pytest.mark.slow
def test_equal_inputs_are_silent(sides):
    for side in sides:
        assert diff(side.generate().output, side.root) == {"bump": "none", "changes": []}


def test_an_expression_that_is_only_spelt_another_way_is_no_change(tmp_path):
    for side, value in (("old", "msg.n+1"), ("new", "(msg.n + 1)")):
        files = {"protos/m.proto": PROTO, "specs/t.yaml": json.dumps(columns(a=value))}
        Project(tmp_path / side, files, "demo")
    assert diff(tmp_path / "old", tmp_path / "new") == {"bump": "none", "changes": []}


@pytest.mark.slow
def test_with_tables_on_one_side_only_schemas_are_compared(sides, tmp_path):
    protos = write_files(tmp_path, {"m.proto": PROTO.replace("int32 n = 2;", "")})
    result = sides[0].run("diff", protos, "--format", "json")
    assert summary(json.loads(result.out)) == ["field-added demo.Other.n"]
    note = "only the working tree has tables, so only the schemas were compared"
    assert note in result.err and note in sides[0].run("diff", protos).out


@pytest.mark.slow
def test_which_contract_speaks_for_an_archive(sides, tmp_path):
    files = read_files(sides[0].generate().output)
    record = {
        "releases/1.0.0/contract.json": (FORMAT_1 / "releases/1.0.0/contract.json").read_bytes()
    }
    checkout = write_wheel(tmp_path / "checkout.zip", files | record)
    assert "Note" not in sides[0].run("diff", checkout).out
    larger = write_wheel(
        tmp_path / "larger.whl", files | {"m_pb2.py": files["demo/protos/m_pb2.py"]}
    )
    assert "only the working tree has tables" in sides[0].run("diff", larger).out


def test_a_record_of_format_1_opens():
    """The record is frozen: if it stops opening, so do the releases of every project."""
    report = diff("-C", FORMAT_1, "1.0.0")
    assert summary(report) == [
        "column-added notes.notes.stars",
        "expression-changed notes",
        "field-added demo.Note.stars",
    ]


def test_names_in_rows(tmp_path):
    """Another prototab could spell them in another way."""
    record = FORMAT_1 / "releases/1.0.0/contract.json"
    text = record.read_text().replace("NotesRow", "Row").replace('"class_"', '"klass"')
    assert summary(diff(write_files(tmp_path, {"old.json": text}) / "old.json", record)) == [
        "row-name-changed notes.notes python",
        "row-name-changed notes.notes.class python",
    ]


def test_a_contract_of_another_prototab_gives_no_change_by_its_digests(sides, tmp_path):
    text = (sides[0].generate().output / "demo/contract.json").read_text()
    other = re.sub(r'("(?:meaning|keys|series_ids|code)": ")', r"\1other", text)
    stored = write_files(tmp_path, {"old.json": other}) / "old.json"
    assert summary(diff(stored, sides[0].root)) == ["code-changed demo"]


def test_a_change_of_hex_fields(project):
    files = {"protos/m.proto": PROTO + "message Span { bytes id = 1; }"}
    files["specs/t.yaml"] = json.dumps(tool())
    old, new = (project(files, "demo", config).root for config in ("", 'hex_fields = ["id"]'))
    assert summary(diff(old, new)) == ["hex-fields-changed demo tables"]


def test_a_package_that_loses_its_last_spec_loses_its_command(project):
    specs = {"specs/t.yaml": json.dumps(tool())}, {}
    old, new = (project({"protos/m.proto": PROTO, **each}, "demo").root for each in specs)
    assert "command-removed demo python" in summary(diff(old, new))


def test_a_field_that_becomes_a_last_column_is_minor(project):
    spec = {"specs/t.yaml": json.dumps(tables(t={"fields": "msg"}))}
    grown = PROTO.replace("big = 5;", "big = 5; // Why.\n optional bytes id = 6;")
    old, new = (project({"protos/m.proto": text, **spec}, "demo").root for text in (PROTO, grown))
    report = diff(old, new)
    assert report["bump"] == "minor"
    assert {"column-added T.t.id", "field-added demo.M.id"} <= set(summary(report))


def test_a_change_of_unset_in_a_shared_file(project):
    files = {
        "protos/m.proto": PROTO.replace("string s", "optional string s"),
        "specs/t.yaml": json.dumps(columns(n=N, s="s_of(msg)", known="known(msg)")),
    }
    shared = """
        unset: {}
        functions:
          s_of: {{args: {{m: M}}, value: m.s}}
          known: {{args: {{m: M}}, value: m.s is not None}}
        """
    old, new = (
        project(files | {"specs/shared.yaml": shared.format(unset)}, "demo").root
        for unset in ("default", "null")
    )
    assert summary(diff(old, new)) == [
        "column-nullable T.t.s python tables",
        "expression-changed T.t.known",
    ]


def test_a_record_that_does_not_say_which_columns_were_nullable(project):
    fleet = Path(__file__).parents[1] / "released/format_1"
    made = project()
    shutil.copytree(fleet, made.root, dirs_exist_ok=True)
    made.write({"specs/days.yaml": "unset: null\n" + (fleet / "specs/days.yaml").read_text()})
    found = summary(diff("-C", made.root, "1.0.0"))
    assert "column-nullable days.trips.delay python tables" in found
    assert not [line for line in found if "days.trips.state" in line]


def test_every_rule_has_a_pair():
    expected = [*(pair.changes for pair in SCHEMA_PAIRS), *(pair[2:] for pair in PAIRS)]
    assert {line.split()[0] for lines in expected for line in lines} | OTHER_RULES == set(RULES)
