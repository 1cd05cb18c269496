"""From what a caller names to a tool that can run: schema, spec, compile, load."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from google.protobuf.descriptor import Descriptor

from prototab.api import cache, packages
from prototab.api.schemas import SchemaSource, load_schema, message_of
from prototab.app.console import cause_of
from prototab.infer.samples import Samples
from prototab.runtime.errors import ConversionError
from prototab.runtime.registry import Registry
from prototab.schemas.diagnostics import Diagnostic, Position, UserError, fault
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

    @property
    def is_inferred(self) -> bool:
        return not (self.spec or self.tool)


class Loaded(NamedTuple):
    tools: Registry
    """It has one."""
    warnings: Sequence[Diagnostic]
    sources: cache.Sources


def load_tool(choice: Choice, samples: Samples, note: Callable[[str], None]) -> Loaded:
    """Raises UserError for a fault in the sources, and ConversionError if no message fits."""
    if [choice.message, choice.spec, choice.tool].count(None) < 2:
        raise fault(None, "give only one of --message, --spec and --tool", "a spec names its input")
    with _LOCK:
        with _as_faults():
            if root := project_of(choice):
                return _of_project(root, choice)
            schemas, sources = load_schema(choice.schema)
            code = choice.spec and _of_spec(schemas, choice.spec, choice.hex_fields)
        sources = sources._replace(files=[*sources.files, *filter(None, [choice.spec])])
        return _loaded(code or _inferred(schemas, choice, samples, note), sources, schemas.warnings)


@contextmanager
def _as_faults() -> Iterator[None]:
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
    if (root := next(filter(is_project, places), None)) is None and choice.tool:
        hint = "run this in the project, or give its folder as --schema"
        raise fault(None, f"there is no project here to have the tool `{choice.tool}`", hint)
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


def _inferred(
    schemas: Schemas, choice: Choice, samples: Samples, note: Callable[[str], None]
) -> Any:
    from prototab.infer.message import is_stream

    def make() -> tuple[object, cache.Sources]:
        from prototab.api.compiling import checked, compiled
        from prototab.infer.specs import spec_text

        spec = spec_text(schemas, message, stream, "*", lambda name: choice.table in (None, name))
        path = f"<the spec of {message.full_name}>"
        project = checked(schemas, path, spec, choice.hex_fields, message.full_name)
        return (*compiled(project)[:3], []), cache.Sources()

    name = choice.message or message_of(choice.schema) or samples.message
    message = schemas.message(name) if name else _fitting(schemas, samples, choice.framing, note)
    stream = (
        choice.framing not in (None, "single")
        or samples.are_records
        or any(is_stream(message, sample, choice.framing) for sample in samples)
    )
    key = schemas.key, message.full_name, stream, choice.table, [*choice.hex_fields]
    return cache.kept(key, make)[0]


def _fitting(
    schemas: Schemas, samples: Samples, framing: str | None, note: Callable[[str], None]
) -> Descriptor:
    """The first file with any content decides."""
    from prototab.infer.message import fitting_message

    def make() -> tuple[object, cache.Sources]:
        assert sample
        try:
            best, alike = fitting_message(schemas.messages, sample, framing)
        except UserError as error:
            raise ConversionError(f"{error}; {error.diagnostics[0].hint}") from None
        return [message.full_name for message in (best, *alike)], cache.Sources()

    if len(schemas.messages) == 1:
        return schemas.messages[0]
    if not schemas.messages:
        raise fault(None, "the schema has no messages")
    if (sample := next((sample for sample in samples if sample.data.strip()), None)) is None:
        hint = f"name it with --message: {listed([each.full_name for each in schemas.messages])}"
        raise samples.problem or ConversionError(
            f"the input is empty, so it tells no message; {hint}"
        )
    key = "message", schemas.key, framing, hashlib.sha256(sample.data).hexdigest()
    best, *alike = cache.kept(key, make)[0]
    note(f"read as {best}" + (f"; {listed(alike)} would give the same" if alike else ""))
    return schemas.message(best)


def _loaded(code: Any, sources: cache.Sources, notes: Sequence[str] = ()) -> Loaded:
    *package, said = code
    warnings = [Diagnostic(None, text) for text in notes]
    warnings += [Diagnostic(Position(*position), *texts) for position, *texts in said]
    return Loaded(packages.installed(*package).tools(), warnings, sources)
