"""Random, well-typed specs: compiled, they agree with an interpreter and satisfy mypy and ruff.

PROTOTAB_SEED chooses other specs.
"""

import base64
import json
import math
import os
import random
import re
import types
import typing
from datetime import date, datetime

import pytest
from google.protobuf.message import Message

from support.interpreter.tools import Tool
from support.interpreter.values import Time
from support.outputs import read_csv, strict_json
from support.projects import Project
from support.random_specs import inputs
from support.random_specs.tools import as_text, random_tool

pytestmark = pytest.mark.slow

SEED = int(os.environ.get("PROTOTAB_SEED", 0))
UNSET = ["default", "null"]
PYTHON_TYPES = {
    **{"int": int, "float": float, "single": float, "estimate": float, "bool": bool},
    **{"str": str, "mode": str, "time": datetime, "date": date, "counts": dict},
    **dict.fromkeys(["ints", "floats", "singles", "strs", "times"], list),
    "series": tuple,
    "bytes": bytes,
}


@pytest.fixture(scope="module")
def drawn():
    return {
        unset: random_tool(random.Random(f"{SEED} {n}"), f"unset_{unset}", unset)
        for n, unset in enumerate(UNSET, 1)
    }


@pytest.fixture(scope="module")
def project(drawn, tmp_path_factory):
    specs = {f"specs/{unset}.yaml": as_text(tool.spec) for unset, tool in drawn.items()}
    root = tmp_path_factory.mktemp("random")
    return Project(root, inputs.files() | specs, config=inputs.CONFIG).generate()


def same(ours, expected, close=False):
    """Tells 1 from 1.0, and makes NaN equal itself."""
    if isinstance(expected, dict):
        return isinstance(ours, dict) and same(list(ours.items()), list(expected.items()))
    if isinstance(expected, list | tuple):
        alike = type(ours) is type(expected) and len(ours) == len(expected)
        return alike and all(map(same, ours, expected))
    if isinstance(expected, Time):
        fine = expected.text(expected.utc(), "T") + "+00:00"
        return isinstance(ours, datetime) and ours.isoformat() == fine
    if isinstance(expected, Message):
        return str(ours) == str(expected)
    if close and isinstance(ours, float) and isinstance(expected, float):
        if math.isclose(ours, expected, abs_tol=1e-300):
            return True
    plain = str if isinstance(expected, str) else type(expected)
    return type(ours) is plain and (ours == expected or (ours != ours and expected != expected))


def conforms(value, annotation):
    parts = typing.get_args(annotation)
    match typing.get_origin(annotation):
        case types.UnionType | typing.Union:
            return any(conforms(value, part) for part in parts)
        case None:
            return annotation is (datetime if isinstance(value, datetime) else type(value))
        case container if type(value) is not container:
            return False
    if isinstance(value, dict):
        return conforms(list(value.items()), list[tuple[parts]])
    if isinstance(value, list) or parts[-1] is ...:
        parts = parts[:1] * len(value)
    return all(conforms(*pair) for pair in zip(value, parts, strict=True))


def differences(ours, expected, column_types):
    if not same(ours.properties, expected.properties):
        yield f"properties {ours.properties}, not {expected.properties}"
    if len(ours.rows) != len(expected.rows):
        yield f"{len(ours.rows)} rows, not {len(expected.rows)}"
        return
    for row, cells in zip(ours.rows, expected.rows, strict=True):
        annotations = type(row).__annotations__.values()
        for cell, annotation, id_ in zip(row, annotations, cells, strict=True):
            if not same(cell, cells[id_], close=column_types.get(id_) == "estimate"):
                yield f"{id_} is {cell!r}, not {cells[id_]!r}"
            if not conforms(cell, annotation):
                yield f"{id_} is {cell!r}, which is no {annotation}"


@pytest.mark.parametrize("unset", UNSET)
def test_values_agree_with_the_interpreter(drawn, project, unset):
    spec, module = drawn[unset].spec, project.load(f"tools.unset_{unset}")
    for world in inputs.worlds(project, random.Random(SEED), 13):
        before = world.SerializeToString(deterministic=True)
        ours, plain = module.tables(world), Tool(spec, world, {"even": inputs.even})
        found, names = [], []
        for entry, shape in spec["tables"].items():
            for name, expected in plain.tables(entry).items():
                names.append(name)
                column_types = drawn[unset].types[name.partition(":")[0]]
                for text in differences(ours[name], expected, column_types):
                    found.append(f"{name}: {text}, in {json.dumps(shape)}")
        assert not found, min(found, key=len)
        assert list(ours) == names
        events = strict_json(module.to_trace(world))["traceEvents"]
        assert [(e["name"], e["ts"]) for e in events if e["ph"] != "M"] == plain.events()
        assert world.SerializeToString(deterministic=True) == before


@pytest.mark.parametrize("unset", UNSET)
def test_rows_are_annotated_with_their_types(drawn, project, unset):
    module = project.load(f"tools.unset_{unset}")
    for table, columns in drawn[unset].types.items():
        annotations = getattr(module, f"{table.capitalize()}Row").__annotations__
        for id_, type_ in columns.items():
            written = annotations[id_]
            if isinstance(written, types.UnionType):
                written = typing.get_args(written)[0]
            if type_ != "nested":
                assert (typing.get_origin(written) or written) is PYTHON_TYPES[type_], (table, id_)


def shown_cells(table):
    """For each column of the outputs, its cells if the spec writes it plainly, and else None."""
    for id_, *_ in table.description:
        yield [getattr(row, id_, None) for row in table.rows] if re.fullmatch(r"c\d", id_) else None


def in_json(cell):
    match cell:
        case float() if not math.isfinite(cell):
            return None
        case bytes():
            return base64.b64encode(cell).decode()
    return cell


@pytest.mark.parametrize("unset", UNSET)
def test_each_output_agrees_with_the_rows(project, unset):
    module, too_wide = project.load(f"tools.unset_{unset}"), project.load().ConversionError
    for world in inputs.worlds(project, random.Random(SEED), 4):
        tables = module.tables(world)
        whole = module.to_json(world.SerializeToString())
        for table, gviz in zip(tables.values(), strict_json(whole), strict=True):
            assert strict_json(table.to_json()) == gviz
            lines = read_csv(table.to_csv(raw=True))[1:]
            try:
                arrow = table.to_arrow()
            except too_wide as error:
                assert "64" in str(error)
                arrow = None
            for n, cells in enumerate(shown_cells(table)):
                if cells and all(
                    isinstance(cell, int | float | str | bytes | None) for cell in cells
                ):
                    values = [(row["c"][n] or {}).get("v") for row in gviz["rows"]]
                    assert values == list(map(in_json, cells)), table.name
                    if all(type(cell) in (int, str) for cell in cells):
                        assert [line[n] if line else "" for line in lines] == list(map(str, cells))
                if cells and arrow and arrow.schema.types[n].num_fields == 0:
                    if arrow.schema.types[n] != "float":
                        assert repr(list(map(str, arrow[n].to_pylist()))) == repr(
                            list(map(str, cells))
                        )


def test_the_code_passes_strict_mypy(project):
    result = project.mypy()
    assert result.returncode == 0, result.stdout


def test_the_code_passes_ruff(project):
    result = project.ruff()
    assert result.returncode == 0, result.stdout
