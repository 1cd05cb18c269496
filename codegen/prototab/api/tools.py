"""From what a caller names to a tool that can run: schema, spec, compile, load."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from google.protobuf.descriptor import Descriptor

from prototab.api import cache, packages
from prototab.api.columns import naming_containers
from prototab.api.schemas import SchemaSource, load_schema, message_of
from prototab.api.vacant import Lookahead, Vacancy, vacancy_of
from prototab.app.console import cause_of
from prototab.app.jobs import Failure, Job
from prototab.infer.message import Inference, infer
from prototab.infer.samples import Samples
from prototab.infer.shapes import SHAPES, ShapeName
from prototab.infer.tables import Table
from prototab.runtime.errors import ConversionError
from prototab.runtime.inputs import Inferred
from prototab.runtime.registry import Registry
from prototab.runtime.tables.shape import Shape
from prototab.runtime.values.lazy import once
from prototab.schemas.diagnostics import Diagnostic, Position, UserError, fault, suggest
from prototab.schemas.files import read_text
from prototab.schemas.messages import Schemas, listed

# The compiler was written for one thread, and two that want the same tool compile it once.
_LOCK = threading.RLock()


class Choice(NamedTuple):
    """What names the tables. With neither `spec` nor `tool`, they are made from the schema."""

    schema: Sequence[SchemaSource] = ()
    message: str | None = None
    spec: str | None = None
    tool: str | None = None
    framing: str | None = None
    hex_fields: Sequence[str] = ()
    table: str | None = None
    """The only one that is needed."""
    schema_ids: Mapping[str, str] = {}
    shape: ShapeName = "tables"
    ahead: Lookahead | None = None
    """If the tables that the input gives no rows may be left out."""

    @property
    def is_inferred(self) -> bool:
        return not (self.spec or self.tool)


class Loaded(NamedTuple):
    tools: Registry
    """It has one, unless there are `jobs`."""
    warnings: Sequence[Diagnostic]
    sources: cache.Sources
    inferred: Inferred | None = None
    schema_ids: Mapping[str, str] = {}
    """Those that were given, and those that the input tells."""
    vacancy: Vacancy = Vacancy()
    jobs: Mapping[str, Sequence[Job | Failure]] = {}
    """By input, if its content has told which tools read it."""


def load_tool(choice: Choice, samples: Samples, note: Callable[[str], None]) -> Loaded:
    """Raises UserError for a fault in the sources, and ConversionError if no message fits."""
    if [choice.message, choice.spec, choice.tool].count(None) < 2:
        raise fault(None, "give only one of --message, --spec and --tool", "a spec names its input")
    if choice.shape not in SHAPES:
        raise fault(None, f"there is no shape `{choice.shape}`", suggest(choice.shape, SHAPES))
    if choice.shape != "tables" and not choice.is_inferred:
        hint = "`prototab spec --shape` writes a shape as a spec"
        raise fault(None, "--shape does not go with --spec or --tool", hint)
    with _LOCK:
        with as_faults():
            if root := project_of(choice):
                return _of_project(root, choice)._replace(schema_ids=choice.schema_ids)
            schemas, sources = load_schema(choice.schema)
            code = choice.spec and _of_spec(schemas, choice.spec, choice.hex_fields)
        sources = sources._replace(files=[*sources.files, *filter(None, [choice.spec])])
        ids = {id_.lower(): schemas.message(m).full_name for id_, m in choice.schema_ids.items()}
        if code:
            return _loaded(code, sources, schemas.warnings)._replace(schema_ids=ids)
        with naming_containers(samples):
            found = _inference(schemas, choice._replace(schema_ids=ids), samples)
        if found.note:
            note(found.note)
        ids |= found.schema_ids
        vacancy = _vacancy(schemas, choice._replace(schema_ids=ids), found, samples)
        names = [choice.table] if choice.table else vacancy.compiled
        loaded = _loaded(_of_inference(schemas, choice, found, names), sources, schemas.warnings)
        return loaded._replace(inferred=found.inferred, schema_ids=ids, vacancy=vacancy)


@contextmanager
def as_faults() -> Iterator[None]:
    """A schema or a spec that cannot be opened is a fault of the sources, and not of the data."""
    try:
        yield
    except OSError as error:
        raise fault(None, cause_of(error)) from None


def project_of(choice: Choice) -> Path | None:
    """The project whose settings, helpers and shared specs the tool or the spec is compiled with."""
    if choice.is_inferred:
        return None
    from prototab.project.settings import is_project

    places = [Path(each) for each in choice.schema[:1] if isinstance(each, str | os.PathLike)]
    if not choice.schema:
        places = [*Path(os.path.abspath(choice.spec or "_")).parents, Path.cwd()]
    if (root := next(filter(is_project, places), None)) is None and choice.tool and choice.schema:
        hint = "give a project's folder as --schema, or leave it out"
        raise fault(None, f"this schema is no project, so it has no tool `{choice.tool}`", hint)
    return root and root.resolve()


def _of_project(root: Path, choice: Choice) -> Loaded:
    def make() -> tuple[object, cache.Sources]:
        from prototab.api.compiling import of_project

        return of_project(root, choice.spec, choice.tool, choice.hex_fields)

    def from_here(path: str) -> str:
        return os.path.relpath(root / path)

    key = str(root), choice.spec and os.path.abspath(choice.spec), choice.tool, [*choice.hex_fields]
    try:
        loaded = _loaded(*cache.kept(key, make))
    except UserError as error:
        raise error.moved(from_here) from None
    return loaded._replace(warnings=UserError(*loaded.warnings).moved(from_here).diagnostics)


def _of_spec(schemas: Schemas, path: str, hex_fields: Sequence[str]) -> Any:
    def make() -> tuple[object, cache.Sources]:
        from prototab.api.compiling import checked, compiled

        return compiled(checked(schemas, path, text, hex_fields)), cache.Sources()

    text = read_text(Path(path))
    return cache.kept((schemas.key, path, text, [*hex_fields]), make)[0]


def _inference(schemas: Schemas, choice: Choice, samples: Samples) -> Inference:
    name = choice.message or message_of(choice.schema) or samples.message
    if not (name or schemas.messages):
        raise fault(None, "the schema has no messages")
    named = schemas.message(name) if name else None
    if (found := infer(schemas, samples, named, choice.framing, choice.schema_ids)) is None:
        hint = f"name it with --message: {listed([each.full_name for each in schemas.messages])}"
        raise samples.problem or ConversionError(
            f"the input is empty, so it tells no message; {hint}"
        )
    return found._replace(is_stream=found.is_stream or samples.are_records)


def _vacancy(schemas: Schemas, choice: Choice, found: Inference, samples: Samples) -> Vacancy:
    if not choice.ahead or choice.table or len(found.messages) > 1:
        return Vacancy()
    feed = choice.ahead.feed._replace(
        hex_fields=[*schemas.hex_fields, *choice.hex_fields],
        schema_ids=choice.schema_ids,
        inferred=found.inferred,
    )
    tables = _tables_in(choice.shape, found.messages[0], schemas.key)

    def shapes() -> Sequence[Shape]:
        with _LOCK:
            tools = _loaded(_of_inference(schemas, choice, found, ()), cache.Sources()).tools
            return tools._converter(next(iter(tools))).shapes

    vacancy = vacancy_of(tables, found.is_stream, samples, choice.ahead._replace(feed=feed))
    return vacancy._replace(shapes=once(shapes))


@lru_cache(16)
def _tables_in(shape: ShapeName, message: Descriptor, _schema_key: object) -> list[Table]:
    return SHAPES[shape].tables(message)


def _of_inference(schemas: Schemas, choice: Choice, found: Inference, tables: Sequence[str]) -> Any:
    """With these tables, or with all if it has none of them."""

    def make() -> tuple[object, cache.Sources]:
        from prototab.api.compiling import checked, compiled
        from prototab.infer.specs import spec_text
        from prototab.infer.union import with_union

        source, message = schemas, found.messages[0]
        if len(found.messages) > 1:
            source, message = with_union(schemas, found.messages)
        spec = spec_text(source, message, found.is_stream, "*", tables.__contains__, choice.shape)
        path = f"<the spec of {message.full_name}>"
        project = checked(source, path, spec, choice.hex_fields, message.full_name)
        return (*compiled(project)[:3], []), cache.Sources()

    names = [message.full_name for message in found.messages]
    key = schemas.key, names, found.is_stream, [*tables], choice.shape, [*choice.hex_fields]
    return cache.kept(key, make)[0]


def _loaded(code: Any, sources: cache.Sources, notes: Sequence[str] = ()) -> Loaded:
    *package, said = code
    warnings = [Diagnostic(None, text) for text in notes]
    warnings += [Diagnostic(Position(*position), *texts) for position, *texts in said]
    return Loaded(packages.installed(*package).tools(), warnings, sources)
