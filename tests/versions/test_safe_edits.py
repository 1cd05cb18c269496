"""After a random edit that `diff` calls patch or minor, data and tables carry on as they were."""

import copy
import json
import random
import shutil
import warnings

import pytest
from google.protobuf import json_format

from support.projects import REPOSITORY, Project
from support.versions import diff

pytestmark = pytest.mark.slow

FLEET = REPOSITORY / "tests/released/format_1"
CASES = 70
VALUES = {
    "int32": -7, "int64": -(2**40), "uint32": 7, "uint64": 2**63 + 7, "sint32": -7, "fixed32": 7,
    "float": 0.5, "double": 0.1, "bool": True, "string": "text", "bytes": b"\xff",
}  # fmt: skip
TYPES = [*VALUES, "E", "E", "E"]
CELLS = [
    "{}",
    "{}",
    "str({})",
    "{} if r.keep else None",
    "has(r.keep)",
    "r.id / 2",
    "r.id",
    "r.id + 1",
]
SCHEMA_EDITS = "field retype label renumber rename drop value value alias".split()
SPEC_EDITS = "column cell cell swap table key each series filter format when".split()


def start(rng):
    fields = [
        {"name": f"f{n}", "number": n, "type": rng.choice(TYPES), "label": label}
        for n, label in enumerate(["optional", "optional", rng.choice(["required", "optional"])], 3)
    ]
    series = {"each": "for x in msg.rows", "id": "at_{x.id}", "value": "x.id"}
    return {
        "fields": fields,
        "values": [("A", 0), ("B", 1)],
        "spec": {
            "format": rng.choice([1, 2]),
            "tables": {
                "rows": {"rows": "for r in msg.rows", "columns": {"a": "r.f3", "b": "r.f4"}},
                "wide": {"columns": {"n": "len(msg.rows)", "s": series}},
                "parts": {
                    "each": "for r in msg.rows",
                    "key": "str(r.id)",
                    "tables": {"part": {"columns": {"id": "r.id"}}},
                },
            },
        },
    }


def edit(rng, side):
    field, tables = rng.choice(side["fields"]), side["spec"]["tables"]
    columns, cell = (
        tables["rows"]["columns"],
        rng.choice(CELLS).format(rng.choice(["r.f3", "r.f4"])),
    )
    match rng.choice(SCHEMA_EDITS + SPEC_EDITS):
        case "field":
            label = rng.choice(["optional", "optional", "required"])
            side["fields"].append({"name": "g", "number": 9, "type": field["type"], "label": label})
        case "retype":
            field["type"] = rng.choice(TYPES)
        case "label":
            field["label"] = "required" if field["label"] == "optional" else "optional"
        case "renumber":
            field["number"] += 10
        case "rename":
            side["fields"][2]["name"] = "renamed"
        case "drop":
            del side["fields"][2]
        case "value":
            side["values"].append(("C", 2))
        case "alias":
            side["values"].insert(rng.choice([1, 2]), ("ALSO_B", 1))
        case "column":
            tables["rows"]["columns"] = rng.choice([columns | {"c": cell}, {"c": cell} | columns])
        case "cell":
            columns["a"] = cell
        case "swap":
            tables["rows"]["columns"] = dict(reversed(columns.items()))
        case "table":
            more = {"more": {"columns": {"n": "1"}}}
            side["spec"]["tables"] = rng.choice([tables | more, more | tables])
        case "key":
            tables["parts"]["key"] = rng.choice(["str(r.id + 1)", "str( r.id )"])
        case "each":
            rng.choice([tables["parts"], tables["wide"]["columns"]["s"]])["each"] += " if False"
        case "series":
            tables["wide"]["columns"]["s"] |= rng.choice(
                [{"id": "of_{x.id}"}, {"value": "x.id - 1"}]
            )
        case "filter":
            tables["rows"]["rows"] += " if r.id > 1"
        case "format":
            side["spec"]["format"] = 3 - side["spec"]["format"]
        case "when":
            tables["wide"]["when"] = "len(msg.rows) > 9"


def files(seed, side):
    fields = "".join("{label} {type} {name} = {number};".format(**each) for each in side["fields"])
    values = "".join(f"{name} = {number};" for name, number in side["values"])
    alias = "option allow_alias = true;" * ("ALSO_B" in values)
    text = f"""syntax = "proto2"; package p{seed}; enum E {{ {alias} {values} }}
        message Row {{ required int32 id = 1; optional bool keep = 2; {fields} }}
        message Log {{ repeated Row rows = 1; }}"""
    spec = {"tool": f"p{seed}", "input": f"p{seed}.Log", **side["spec"]}
    return {f"protos/p{seed}.proto": text, f"specs/p{seed}.yaml": json.dumps(spec)}


def written(made, seed, side):
    """A row with every field set, and one with only the required ones."""
    log = made.load(f"protos.p{seed}_pb2").Log()
    last = max(number for _, number in side["values"])
    for number, labels in ((1, ["required"]), (2, ["required", "optional"])):
        chosen = (each for each in side["fields"] if each["label"] in labels)
        log.rows.add(id=number, **{each["name"]: VALUES.get(each["type"], last) for each in chosen})
    return log


def read_by(made, seed, data):
    log = made.load(f"protos.p{seed}_pb2").Log.FromString(data)
    assert log.IsInitialized()
    return log


def tables(made, seed, data):
    with warnings.catch_warnings(action="ignore"):  # of enum values that the older side lacks
        found = made.load().tool(f"p{seed}").tables(data)
        return {name: table.to_arrow() for name, table in found.items()}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """All cases in two packages, and the seeds of those whose edit was not called major."""
    old, new = (Project(tmp_path_factory.mktemp("side")) for _ in "ab")
    sides = {}
    for seed in range(CASES):
        rng = random.Random(seed)
        after = copy.deepcopy(before := start(rng))
        edit(rng, after)
        sides[seed] = before, after
        old.write(files(seed, before))
        new.write(files(seed, after))
    changes = diff(old.generate().output, new.generate().output)["changes"]
    major = {change["subject"].partition(".")[0] for change in changes if change["bump"] == "major"}
    safe = {seed: pair for seed, pair in sides.items() if f"p{seed}" not in major}
    assert CASES / 4 < len(safe) < CASES * 3 / 4
    return old, new, safe


def test_data_is_read_by_both_sides(world):
    old, new, safe = world
    for seed, (before, after) in safe.items():
        first, second = written(old, seed, before), written(new, seed, after)
        kept = read_by(new, seed, first.SerializeToString())
        assert json_format.MessageToDict(kept) == json_format.MessageToDict(first), seed
        seen = read_by(old, seed, second.SerializeToString())
        assert read_by(new, seed, seen.SerializeToString()) == second, seed
        for row, sent in zip(seen.rows, second.rows, strict=True):
            assert all(getattr(sent, field.name) == value for field, value in row.ListFields()), (
                seed
            )


def test_tables_keep_their_names_columns_and_types(world):
    old, new, safe = world
    for seed, (before, after) in safe.items():
        for log in (written(old, seed, before), written(new, seed, after)):
            then, now = (tables(made, seed, log.SerializeToString()) for made in (old, new))
            assert list(now)[: len(then)] == list(then), seed
            for name, table in then.items():
                columns = [(field.name, field.type) for field in now[name].schema]
                assert columns[: table.num_columns] == [(f.name, f.type) for f in table.schema], (
                    seed
                )


def test_a_change_of_unset_names_every_column_whose_cells_change(project):
    sides = [project(), project()]
    for unset, made in zip(["default", "null"], sides, strict=True):
        for folder in ("protos", "specs"):
            shutil.copytree(FLEET / folder, made.root / folder)
        for spec in (made.root / "specs").iterdir():
            text = spec.read_text().replace("format: 1", f"unset: {unset}")
            text = text.replace("trip.id * trip.id", "trip.id % 7")  # It must fit in Arrow.
            spec.write_text(text.replace("fleet_tables", made.package))
        with (made.root / "pyproject.toml").open("a") as settings:
            settings.write('helpers = "specs/helpers.py"\n')
    old, new = (
        made.generate().load().tool("days").tables(FLEET / "inputs/days.txtpb") for made in sides
    )

    def cells(table, index):
        return repr([row[index] for row in table.rows]), table.to_arrow().schema[index].type

    differing, same = set(), set()
    for name in (name for name in old if ":" not in name):
        for index, column in enumerate(type(old[name].rows[0])._fields):
            is_same = cells(old[name], index) == cells(new[name], index)
            (same if is_same else differing).add(f"days.{name}.{column}")
    named = {change["subject"] for change in diff(sides[0].root, sides[1].root)["changes"]}
    assert len(differing) > 5 and differing <= named
    assert len(same & named) < len(same) / 4
