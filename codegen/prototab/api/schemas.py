"""The schema that a caller names or passes, from the cache if its sources are unchanged."""

import os
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from google.protobuf.descriptor import Descriptor, FileDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from google.protobuf.message import Message

from prototab.api import cache
from prototab.runtime.places import Url, named
from prototab.schemas.diagnostics import fault
from prototab.schemas.messages import Schemas
from prototab.schemas.reach import files_behind

_Object = type[Message] | Descriptor | FileDescriptor | FileDescriptorSet | ModuleType
SchemaSource = str | os.PathLike[str] | _Object
_Names = tuple[str, ...]
_Read = tuple[tuple[bytes, ...], _Names, _Names, _Names, _Names]
"""The arguments of `Schemas`."""


def sources_of(schema: SchemaSource | Sequence[SchemaSource] | None) -> list[Any]:
    return [*schema] if isinstance(schema, list | tuple) else [schema] if schema else []


def check_local(*sources: object) -> None:
    for source in sources:
        if isinstance(source, str) and isinstance(url := named(source), Url):
            raise fault(None, f"{url}: schemas and specs are local files", "download it first")


def load_schema(sources: Sequence[SchemaSource]) -> tuple[Schemas, cache.Sources]:
    """Names start at the current folder. With no source, it is the project there."""
    check_local(*sources)
    parts, read = [], cache.Sources([], [])
    given: Sequence[SchemaSource | None] = sources or (None,)
    for source in given:
        if source is None or isinstance(source, str | os.PathLike):
            name = None if source is None else os.path.expanduser(source)
            key = "schema", os.getcwd(), name, _kind_of(name)
            part, own = cache.kept(key, partial(_find, name))
            read = cache.Sources([*read.files, *own.files], [*read.folders, *own.folders])
        else:
            part = _of_object(source)
        parts.append(part)
    return _joined(tuple(parts)), read


def message_of(sources: Sequence[SchemaSource]) -> str | None:
    """The name of the first that is a message's class or descriptor."""
    described = (
        getattr(source, "DESCRIPTOR", source)
        for source in sources
        if not isinstance(source, Message)
    )
    return next((each.full_name for each in described if isinstance(each, Descriptor)), None)


@lru_cache(maxsize=32)
def _joined(parts: tuple[_Read, ...]) -> Schemas:
    files, *rest = (list(dict.fromkeys(sum(each, ()))) for each in zip(*parts, strict=True))
    return Schemas(list(map(FileDescriptorProto.FromString, files)), *rest)


def _find(name: str | None) -> tuple[_Read, cache.Sources]:
    from prototab.api.schema_sources import find

    found = find(name)
    files = tuple(file.SerializeToString() for file in found.files)
    read = [*found.read, os.path.abspath("pyproject.toml")]
    value = files, (*found.own,), (*found.hex_fields,), (*found.base64_fields,), (*found.warnings,)
    return value, cache.Sources(read, list(found.folders))


def _of_object(source: Any) -> _Read:
    if isinstance(source, FileDescriptorSet):
        from prototab.api.schema_sources import loadable

        found = loadable("the descriptor set", source.file, (), (), (), ())
        return tuple(file.SerializeToString() for file in found.files), tuple(found.own), (), (), ()
    described = getattr(source, "DESCRIPTOR", source)
    if not isinstance(file := getattr(described, "file", described), FileDescriptor):
        hint = "give a path, a package's name, a message class, a descriptor or a _pb2 module"
        raise fault(None, f"this {type(source).__name__} is no schema", hint)
    return tuple(each.serialized_pb for each in files_behind(file)), (file.name,), (), (), ()


def _kind_of(name: str | None) -> object:
    """A name is a path if there is one. A branch moves, and no file says so."""
    here = Path.cwd()
    if name is None or os.path.exists(name):
        return "path"
    if not any((folder / ".git").exists() for folder in (here, *here.parents)):
        return None
    from prototab.versions.sources.git import find_commit

    return find_commit(here, name.removeprefix("git:"))
