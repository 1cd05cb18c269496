"""`prototab.read`: one call from a file to its tables."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from prototab.api.schemas import SchemaSource
from prototab.api.tools import Choice, load_tool
from prototab.api.vacant import Lookahead, with_vacant
from prototab.app.catalog import Catalog
from prototab.app.console import cause_of, path_text
from prototab.app.first_look import without_empty_columns, without_empty_tables
from prototab.app.jobs import Failure, expanded, plan
from prototab.app.options import Options
from prototab.app.reshaping import concatenate
from prototab.infer.samples import Samples
from prototab.infer.shapes import ShapeName
from prototab.runtime.converter import Converter
from prototab.runtime.errors import ConversionError, warn_caller
from prototab.runtime.inputs import Data, Feed, Framing
from prototab.runtime.table import AnyTable, Table
from prototab.runtime.table import TablesByName as Tables
from prototab.runtime.tables.rows import Encoding, Rows
from prototab.runtime.tables.shape import TimeUnit
from prototab.schemas.diagnostics import Diagnostic, UserError

__all__ = ["ConversionError", "SpecError", "Table", "Tables", "read"]

_HELD_BYTES = 2**26
"""Of many files, those after this much are opened again for each pass over their rows."""


class SpecError(ValueError):
    """A fault in a schema, a spec or a project's settings, or in how they are named."""

    __module__ = "prototab"


class _MissingFile(ConversionError, FileNotFoundError):
    pass


def read(
    source: Data,
    *,
    schema: SchemaSource | Sequence[SchemaSource] | None = None,
    message: str | None = None,
    spec: str | os.PathLike[str] | None = None,
    tool: str | None = None,
    shape: ShapeName = "tables",
    drop_empty: bool = False,
    framing: Framing | None = None,
    skip_bad: bool = False,
    time_unit: TimeUnit | None = None,
    hex_fields: Collection[str] = (),
    base64_fields: Collection[str] = (),
    schema_ids: Mapping[int, str] | Mapping[str, str] | None = None,
) -> Tables:
    """The tables of protobuf data, by name. Their rows are computed when they are first used.

    `source` is a path, a folder, a glob or a list of them; or bytes, an open file, a message,
    an iterable of records or an Arrow column of them.
    `schema` is a `.proto` file, a folder of them, a descriptor set, an installed package's name,
    a message class, a descriptor or a `_pb2` module. It defaults to the project in this folder.
    `message` names the message, if the data is not to tell. A `spec` file, or the name of a
    project's `tool`, says which tables to make; by default there is one for each list of messages.
    With neither, `shape` may be "flat", for rows with their parents' columns and a column for each
    key of a map, or "nested", for one table with structs and lists.
    `drop_empty` leaves out the tables and columns that hold nothing.
    `time_unit` fixes the unit of times in Arrow and pandas, which otherwise follows their digits.
    """
    names, ids = _listed(hex_fields), {str(id_): name for id_, name in (schema_ids or {}).items()}
    schemas: list[Any] = (
        [*schema] if isinstance(schema, list | tuple) else [schema] if schema else []
    )
    with _public_errors():
        paths = _paths(source)
        samples = Samples(paths) if paths else Samples.of_data(source)
        if not (schemas or tool) and samples.first_message is not None:
            schemas = [type(samples.first_message)]
        choice = Choice(schemas, message, _as_name(spec), tool, framing, names, None, ids, shape)
        feed = Feed(b"", framing, skip_bad, names, base64_fields=_listed(base64_fields))
        loaded = load_tool(choice._replace(ahead=Lookahead(feed)), samples, note=lambda _: None)
        for warning in loaded.warnings:
            warn_caller(_text(warning))
        catalog, (name,) = Catalog(loaded.tools, None), loaded.tools
        converter = loaded.tools._converter(name)
        feed = feed._replace(schema_ids=loaded.schema_ids, inferred=loaded.inferred)
        is_one = not paths or (paths == [_as_name(source)] and not os.path.isdir(paths[0]))
        if is_one:
            data = samples.opened.get(paths[0], paths[0]) if paths else samples.data
            tables = converter.tables_of(feed._replace(data=data))
        else:
            tables = _joined(converter, feed, _files(catalog, name, paths), samples.opened)
        shown = with_vacant(tables, loaded.vacancy, joined=not is_one)
        if drop_empty:
            shown = {
                t.name: without_empty_columns(t) for t in without_empty_tables([*shown.values()])
            }
        return Tables({name: table.in_unit(time_unit) for name, table in shown.items()})


def _listed(names: Collection[str]) -> list[str]:
    return names.split(",") if isinstance(names, str) else [*names]


def _as_name(source: object) -> str | None:
    return os.path.expanduser(source) if isinstance(source, str | os.PathLike) else None


def _paths(source: object) -> list[str]:
    """Empty unless the source is one or more names."""
    names = list(map(_as_name, source if isinstance(source, list | tuple) else [source]))
    return [] if None in names else expanded(filter(None, names))


def _files(catalog: Catalog, tool: str, paths: Sequence[str]) -> Iterator[Path]:
    for job in plan(catalog, Options(paths, tool)):
        if isinstance(job, Failure):
            error = ConversionError if os.path.exists(job.place) else _MissingFile
            raise error(f"{job.place}: {job.cause}")
        yield from job.paths


def _joined(
    converter: Converter[Tables], feed: Feed, files: Iterator[Path], opened: Mapping[str, Any]
) -> Tables:
    """As on the command line, a first column names each row's file."""
    parts: dict[str, list[tuple[str, AnyTable]]] = {}
    size = 0
    for file in files:
        place, size = path_text(file), size + file.stat().st_size
        warn = partial(_warn, place)
        own = feed._replace(data=opened.get(str(file), file), warn=warn)
        with _naming(place):
            tables = converter.tables_of(own)
        for name, table in tables.items():
            if size > _HELD_BYTES and file.is_file():
                again = own._replace(data=file.absolute(), warn=lambda _: None)
                table = table.paired().replace(source=_Reopened(converter, again, name))
            parts.setdefault(name, []).append((place, table))
    return Tables((table.name, table) for each in parts.values() for table in concatenate(each))


class _Reopened(Rows):
    def __init__(self, converter: Converter[Tables], feed: Feed, name: str) -> None:
        self._open: Callable[[], Rows] = lambda: converter.stream(feed, name)[0].paired().source
        super().__init__(lambda: self._open().records())

    def batches(self, encoding: Encoding[Any]) -> Iterator[Any]:
        return self._open().batches(encoding)


def _warn(place: str, text: str) -> None:
    warn_caller(f"{place}: {text}")


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except ConversionError as error:
        raise ConversionError(f"{place}: {error}") from error.__cause__


@contextmanager
def _public_errors() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise SpecError("\n".join(map(_text, error.diagnostics))) from None
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        raise (_MissingFile if missing else ConversionError)(cause_of(error)) from None
    except ValueError as error:
        raise ConversionError(_in_python(str(error))) from error.__cause__


def _text(diagnostic: Diagnostic) -> str:
    place = f"{diagnostic.position}: " if diagnostic.position else ""
    return _in_python(place + "; ".join(filter(None, (diagnostic.message, diagnostic.hint))))


def _in_python(text: str) -> str:
    """Advice names the options of the command line."""
    text = re.sub(r"--schema-id ([\w-]+)=([\w.]+)", r'schema_ids={"\1": "\2"}', text)
    return re.sub(r"(?<!\S)--(schema|message|spec|tool|shape)\b", r"\1=", text)
