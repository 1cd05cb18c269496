"""Writes the spec of a message's tables, to be compiled at once or kept and edited."""

import json
import re
from collections.abc import Callable, Collection, Iterator

from google.protobuf.descriptor import Descriptor

from prototab.infer.reads import Source
from prototab.infer.shapes import SHAPES, ShapeName, position_id
from prototab.infer.tables import Table, snake_case
from prototab.infer.union import UNION, tables_of_union
from prototab.schemas.config import NEWEST_FORMAT
from prototab.schemas.messages import Schemas


def tool_name(message: Descriptor) -> str:
    return snake_case(message.name).strip("_") or "message"


def spec_text(
    schemas: Schemas,
    message: Descriptor,
    stream: bool,
    files: str,
    wanted: Callable[[str], bool] = lambda _: True,
    shape: ShapeName = "tables",
) -> str:
    """`files` is the pattern of the tool's files. If no table is wanted, all are written."""
    tables_of = SHAPES[shape].tables
    tables = (
        tables_of_union(message, tables_of) if message.full_name == UNION else tables_of(message)
    )
    what = f"a stream of {message.full_name}" if stream else f"one {message.full_name}"
    lines = [
        f"format: {NEWEST_FORMAT}",
        f"tool: {tool_name(message)}",
        f"doc: The tables of {what}.",
        f"input: list[{message.full_name}]" if stream else f"input: {message.full_name}",
        f"files: [{json.dumps(files)}]",
        "",
        "tables:",
    ]
    paths = [path for t in tables for path in (t.path, *t.cells, *t.maps)]
    packages = {f.full_name.partition(".")[0] for path in paths for f in path if f.is_extension}
    written = [table for table in tables if wanted(table.full_name)] or tables
    for table in written:
        body = SHAPES[shape].body(table, Source(stream, packages))
        keys = f"doc: {_doc(schemas, table.message)}", *_parent(table, written, stream), *body
        lines += f"  {table.full_name}:", *(f"    {line}" for line in keys)
    return "\n".join(lines) + "\n"


def _doc(schemas: Schemas, message: Descriptor) -> str:
    """Its name, and the first sentence of its comment."""
    words = schemas.comment(message).partition("\n\n")[0].split()
    sentence = re.split(r"(?<=\w\w\.) (?=[A-Z])", " ".join(filter(str.isprintable, words)))[0]
    name = f"Each {message.full_name}."
    return json.dumps(f"{name} {sentence}", ensure_ascii=False) if sentence else name


def _parent(table: Table, written: Collection[Table], stream: bool) -> Iterator[str]:
    """The nearest table above it that is written."""
    if above := [level for level in table.lineage[:-1] if level in written]:
        keys = ", ".join(map(position_id, above[-1].lineage[not stream :]))
        name = above[-1].full_name
        if keys:
            yield from ("parent:", f"  table: {name}", f"  by: [{keys}]")
        else:
            yield f"parent: {name}"
