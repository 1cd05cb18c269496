"""Goldens: a tool's output for an example, as JSON with a row on each line, and how two differ."""

import json
import math
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import Any

from prototab.runtime.converter import Converter
from prototab.runtime.inputs import Feed
from prototab.runtime.outputs import gviz, jsonl
from prototab.runtime.table import AnyTable, TablesByName

Golden = dict[str, Any]
_TOLERANCE = 1e-11
"""Platforms differ in the last digits of `exp`, `log` and powers."""
_LONGEST_VALUE = 120


def golden_of(converter: Converter[TablesByName], feed: Feed) -> Golden:
    golden: Golden = {}
    if converter.shapes:
        tables = converter.tables_of(feed)
        with converter.naming_the_tool():
            golden["tables"] = {name: _table(table.compute()) for name, table in tables.items()}
    if converter.trace:
        golden["trace"] = json.loads(b"".join(converter.trace_chunks(feed)))
    return golden


def _table(table: AnyTable) -> Golden:
    rows = [json.loads(line) for line in b"".join(jsonl.encode(table)).splitlines()]
    formatted = [column.id for column in table.columns if column.formatted]
    for row, record in zip(rows, table.records(), strict=False):
        for id_, text in zip(formatted, record[len(table.columns) :], strict=True):
            row[id_] = {"v": row[id_], "f": text}
    head = json.loads(b"".join(gviz.encode(table.with_records(lambda: iter(())))))
    times = {name: at.isoformat() for name, at in table.properties.items() if isinstance(at, date)}
    columns = {column.pop("id"): column for column in head["cols"]}
    return {"columns": columns, "properties": head.get("p", {}) | times, "rows": rows}


def golden_text(golden: Golden) -> str:
    return _spread(golden, "", {"tables": 3, "trace": 2}) + "\n"


def _spread(value: Any, indent: str, levels: int | dict[str, int]) -> str:
    """The first `levels` have a line for each item. A mapping gives them by key."""
    if not (levels and value and isinstance(value, dict | list)):
        return json.dumps(value, ensure_ascii=False)
    inner, lines = indent + "  ", []
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        head = f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(value, dict) else ""
        below = levels[str(key)] if isinstance(levels, dict) else levels - 1
        lines.append(inner + head + _spread(item, inner, below))
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{opening}\n" + ",\n".join(lines) + f"\n{indent}{closing}"


def read_golden(text: str) -> Golden:
    """Raises ValueError unless it has a golden's form."""
    golden = json.loads(text)
    if not (isinstance(golden, dict) and all(isinstance(part, dict) for part in golden.values())):
        raise ValueError("it does not hold `tables` or a `trace`")
    for name, table in golden.get("tables", {}).items():
        match table:
            case {"columns": dict(), "properties": dict(), "rows": list(rows)} if all(
                isinstance(row, dict) for row in rows
            ):
                continue
        raise ValueError(f"the table {name} lacks its `columns`, `properties` or `rows`")
    return golden


def differences(golden: Golden, now: Golden) -> Iterator[str]:
    """Each names its table, row and column. Rows count from 1."""
    old, new = golden.get("tables", {}), now.get("tables", {})
    yield from _of_names("table", old, new)
    for name in filter(old.__contains__, new):
        yield from (f"table {name}, {text}" for text in _of_table(old[name], new[name]))
    old, new = dict(golden.get("trace", {})), dict(now.get("trace", {}))
    events = _of_rows("event", "field", old.pop("traceEvents", []), new.pop("traceEvents", []))
    yield from (f"trace, {text}" for text in (*_of_values("field", old, new), *events))


def _of_table(old: Golden, new: Golden) -> Iterator[str]:
    yield from _of_names("column", old["columns"], new["columns"])
    gone_or_new = old["columns"].keys() ^ new["columns"].keys()

    def in_both(row: Golden) -> Golden:
        return {id_: value for id_, value in row.items() if id_ not in gone_or_new}

    yield from _of_values("column", in_both(old["columns"]), in_both(new["columns"]))
    yield from _of_values("property", old["properties"], new["properties"])
    yield from _of_rows("row", "column", *([*map(in_both, each["rows"])] for each in (old, new)))


def _of_names(noun: str, old: Golden, new: Golden) -> Iterator[str]:
    yield from (f"{noun} {name}: is gone" for name in old if name not in new)
    yield from (f"{noun} {name}: is new" for name in new if name not in old)
    before, after = [*filter(new.__contains__, old)], [*filter(old.__contains__, new)]
    if before != after:
        yield f"the order of {noun}s: was {', '.join(before)}, is {', '.join(after)}"


def _of_rows(noun: str, part: str, old: list[Golden], new: list[Golden]) -> Iterator[str]:
    pairs = enumerate(zip(old, new, strict=False), 1)
    found = (f"{noun} {n}, {text}" for n, pair in pairs for text in _of_values(part, *pair))
    if len(old) == len(new):
        yield from found
    else:
        # The rows after one that came or went all differ, and say nothing more.
        yield f"the number of {noun}s: was {len(old)}, is {len(new)}"
        yield from islice(found, 1)


def _of_values(noun: str, old: Golden, new: Golden) -> Iterator[str]:
    for name in old | new:
        if not (name in old and name in new and _is_same(old[name], new[name])):
            yield f"{noun} {name}: was {_shown(old, name)}, is {_shown(new, name)}"


def _is_same(old: Any, new: Any) -> bool:
    match old, new:
        case float(), float():
            return math.isclose(old, new, rel_tol=_TOLERANCE)
        case list(), list():
            return len(old) == len(new) and all(map(_is_same, old, new))
        case dict(), dict():
            return old.keys() == new.keys() and all(_is_same(old[key], new[key]) for key in old)
    return bool(old == new) and isinstance(old, bool) == isinstance(new, bool)


def _shown(values: Golden, name: str) -> str:
    text = json.dumps(values[name], ensure_ascii=False) if name in values else "absent"
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
