"""`prototab.read`: one call from a file to its tables."""

import importlib
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from prototab.api import columns
from prototab.api.choosing import Installed, choose
from prototab.api.errors import MissingFile, SpecError, public_errors, text_of
from prototab.api.schemas import SchemaSource, sources_of
from prototab.api.tools import Choice, Loaded
from prototab.api.vacant import Lookahead, with_vacant
from prototab.app.catalog import Catalog
from prototab.app.console import path_text
from prototab.app.first_look import without_empty_columns, without_empty_tables
from prototab.app.jobs import Failure, Job, expanded, find_jobs, source_of, table_names
from prototab.app.options import Options
from prototab.app.reshaping import concatenate
from prototab.infer.samples import Samples
from prototab.infer.shapes import ShapeName
from prototab.runtime.converter import Converter
from prototab.runtime.errors import ConversionError, warn_caller
from prototab.runtime.inputs import Data, Feed, Framing
from prototab.runtime.inputs.downloads import Copy
from prototab.runtime.params import param_named
from prototab.runtime.places import Place, Url, named, place_of
from prototab.runtime.registry import Registry
from prototab.runtime.table import AnyTable, Table
from prototab.runtime.table import TablesByName as Tables
from prototab.runtime.tables.rows import Encoding, Rows
from prototab.runtime.tables.shape import TimeUnit
from prototab.schemas.diagnostics import fault

__all__ = ["ConversionError", "SpecError", "Table", "Tables", "read"]

_Converters = Mapping[str, Converter[Tables]]
_Parts = dict[tuple[str, str], list[tuple[str, AnyTable]]]
"""By tool and name: each file's part of a table."""
_HELD_BYTES = 2**26
"""Of many files, those after this much are opened again for each pass over their rows."""


def read(
    source: Data | Mapping[str, Any],
    *,
    schema: SchemaSource | Sequence[SchemaSource] | None = None,
    message: str | None = None,
    spec: str | os.PathLike[str] | None = None,
    tool: str | None = None,
    params: Mapping[str, object] | None = None,
    shape: ShapeName = "tables",
    drop_empty: bool = False,
    from_column: str | None = None,
    framing: Framing | None = None,
    skip_bad: bool = False,
    time_unit: TimeUnit | None = None,
    hex_fields: Collection[str] = (),
    base64_fields: Collection[str] = (),
    schema_ids: Mapping[int, str] | Mapping[str, str] | None = None,
) -> Tables:
    """The tables of protobuf data, by name. Their rows are computed when they are first used.

    `source` is a path, a folder, a glob, any of those as a URL of fsspec, or a list of them; or
    bytes, an open file, a message, an iterable of records or an Arrow column of them.
    `schema` is a `.proto` file, a folder of them, a descriptor set, an installed package's name,
    a message class, a descriptor or a `_pb2` module. Without it, the project in this folder, a
    known format or an installed package is to tell.
    `message` names the message, if the data is not to tell. A `spec` file, or the name of a
    project's `tool`, says which tables to make; by default there is one for each list of messages.
    With neither, `shape` may be "flat", for rows with their parents' columns and a column for each
    key of a map, or "nested", for one table with structs and lists.
    `params` has values for the tool's parameters.
    `drop_empty` leaves out the tables and columns that hold nothing.
    With `from_column`, the records are that column of a DataFrame, or of a Parquet, Arrow, CSV,
    JSON Lines or SQLite file.
    `time_unit` fixes the unit of times in Arrow and pandas, which otherwise follows their digits.
    """
    names, ids = _listed(hex_fields), {str(id_): name for id_, name in (schema_ids or {}).items()}
    schemas = sources_of(schema)
    with public_errors():
        paths = _paths(source)
        samples = columns.samples_of(paths, source, from_column)
        if not (schemas or tool) and samples.first_message is not None:
            schemas = [type(samples.first_message)]
        choice = Choice(schemas, message, _as_name(spec), tool, framing, names, None, ids, shape)
        feed = Feed(b"", framing, skip_bad, names, base64_fields=_listed(base64_fields))
        feed = feed._replace(opener=columns.opener(from_column))
        loaded = choose(choice._replace(ahead=Lookahead(feed)), samples, note=lambda _: None)
        is_one = not paths or (paths == [_as_name(source)] and not place_of(paths[0]).is_dir())
        if isinstance(loaded, Installed):
            shown = _of_package(
                loaded, feed._replace(schema_ids=ids), samples, is_one, params or {}
            )
        else:
            shown = _of_loaded(loaded, feed, samples, is_one, params or {})
        if drop_empty:
            shown = {
                t.name: without_empty_columns(t) for t in without_empty_tables([*shown.values()])
            }
        return Tables({name: table.in_unit(time_unit) for name, table in shown.items()})


def _of_loaded(
    loaded: Loaded, feed: Feed, samples: Samples, is_one: bool, params: Mapping[str, object]
) -> Mapping[str, AnyTable]:
    for warning in loaded.warnings:
        warn_caller(text_of(warning))
    catalog, (name, *_) = Catalog(loaded.tools, None), loaded.tools
    feed = feed._replace(schema_ids=loaded.schema_ids, inferred=loaded.inferred)
    jobs = _jobs(catalog, Options(samples.inputs, name, planned=loaded.jobs))
    values = _by_tool(loaded.tools, [*loaded.tools], params)
    converters = {tool: loaded.tools._converter(tool).given(**values[tool]) for tool in values}
    if is_one:
        tables = _of_one(converters, feed, jobs if loaded.jobs else [Job(name, [])], samples)
    else:
        tables = _joined(catalog, converters, feed, jobs, samples.opened)
    return with_vacant(tables, loaded.vacancy, joined=not is_one)


def _by_tool(
    tools: Registry, names: Sequence[str], params: Mapping[str, object]
) -> dict[str, dict[str, object]]:
    """Of several tools, each takes the parameters that it has. One at least must have each."""
    declared = {name: tools._converter(name).params for name in names}
    for key in params:
        param_named([param for own in declared.values() for param in own], key)
    return {
        name: {param.name: params[param.name] for param in own if param.name in params}
        for name, own in declared.items()
    }


def _of_one(converters: _Converters, feed: Feed, jobs: Iterable[Job], samples: Samples) -> Tables:
    """Several tools may read it, each its own kind of record."""
    found: dict[str, AnyTable] = {}
    for job in jobs:
        own = feed._replace(data=samples.only, inferred=job.inferred or feed.inferred)
        found |= converters[job.tool].tables_of(own)
    return Tables(found)


def _listed(names: Collection[str]) -> list[str]:
    return names.split(",") if isinstance(names, str) else [*names]


def _as_name(source: object) -> str | None:
    return named(os.path.expanduser(source)) if isinstance(source, str | os.PathLike) else None


def _paths(source: object) -> list[str]:
    """Empty unless the source is one or more names."""
    items = source if isinstance(source, list | tuple) else [source]
    if any(_as_name(item) is None for item in items):
        return []
    return expanded(filter(None, map(_as_name, items)))


def _jobs(catalog: Catalog, options: Options) -> Iterator[Job]:
    for job in find_jobs(catalog, options):
        if isinstance(job, Failure):
            error = MissingFile if job.is_missing else ConversionError
            raise error(f"{job.place}: {job.cause}")
        yield job


def _of_package(
    chosen: Installed, feed: Feed, samples: Samples, is_one: bool, params: Mapping[str, object]
) -> Mapping[str, AnyTable]:
    if feed.hex_fields or feed.base64_fields or feed.schema_ids:
        hint = "give it as schema= to read its messages in another way"
        raise fault(None, f"{chosen.package} reads its input by its own settings", hint)
    options = {"framing": feed.framing, "skip_bad": feed.skip_bad}
    tools = importlib.import_module(chosen.package).TOOLS
    tool = chosen.tools[0] if len(chosen.tools) == 1 else None
    if is_one:
        (own,) = _by_tool(tools, chosen.tools, params).values()
        return Tables(tools[tool].tables(_for_package(samples.only), **options, **own))
    parts: _Parts = {}
    jobs = [*_jobs(catalog := Catalog(tools, None), Options(samples.inputs, tool))]
    values = _by_tool(tools, [job.tool for job in jobs], params)
    for job in jobs:
        with _naming(job.place):
            tables = tools[job.tool].tables(
                _for_package(job.paths[0]), **options, **values[job.tool]
            )
            for name, table in tables.items():
                parts.setdefault((job.tool, name), []).append((source_of(catalog, job), table))
    return _concatenated(parts, plainly=False)


def _for_package(data: Any) -> Any:
    """Its own support code may know no URLs."""
    return Copy(data) if isinstance(data, Url) else data


def _joined(
    catalog: Catalog,
    converters: _Converters,
    feed: Feed,
    jobs: Iterator[Job],
    opened: Mapping[str, Any],
) -> Tables:
    """As on the command line, a first column names each row's file."""
    parts: _Parts = {}
    size = 0
    for job in jobs:
        converter, file = converters[job.tool], job.paths[0]
        place, size = path_text(file), size + file.stat().st_size
        warn = partial(_warn, place)
        kept = _to_reopen(file) if size > _HELD_BYTES and file.is_file() else None
        own = feed._replace(data=kept or opened.get(str(file), file), warn=warn)
        own = own._replace(inferred=job.inferred or feed.inferred)
        with _naming(place):
            tables = converter.tables_of(own)
        for name, table in tables.items():
            if kept:
                again = own._replace(warn=lambda _: None)
                table = table.paired().replace(source=_Reopened(converter, again, name))
            parts.setdefault((job.tool, name), []).append((source_of(catalog, job), table))
    return _concatenated(parts, plainly=True)


def _to_reopen(file: Place) -> os.PathLike[str]:
    return Copy(file) if isinstance(file, Url) else file.absolute()


def _concatenated(parts: _Parts, plainly: bool) -> Tables:
    names = table_names(parts, {tool for tool, _ in parts}, plainly)
    renamed = (
        [(file, t.replace(name=names[key])) for file, t in own] for key, own in parts.items()
    )
    return Tables((table.name, table) for each in renamed for table in concatenate(each))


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
