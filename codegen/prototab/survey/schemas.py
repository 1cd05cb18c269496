"""The schema that `prototab convert` is given, from the cache if its sources are unchanged."""

import hashlib
import json
import os
import sys
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import Descriptor
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet

from prototab import fingerprint
from prototab.diagnostics import fault, suggest
from prototab.files import walk
from prototab.survey import cache

_SOURCES = (".proto", "_pb2.py", "_pb2.pyc", "pyproject.toml", ".json", ".yaml", ".yml")
_SHOWN = 12


class Found(NamedTuple):
    """A schema as it was read, and where from."""

    files: Sequence[FileDescriptorProto]
    """Each comes after those that it imports."""
    own: Sequence[str]
    """The names of the files that were asked for, and not only imported."""
    hex_fields: Sequence[str] = ()
    read: Sequence[str] = ()
    folders: Sequence[str] = ()
    """A new source in one of these would change it."""
    warnings: Sequence[str] = ()


class Schemas:
    """The messages of a schema, ready to parse with."""

    def __init__(self, found: Found) -> None:
        self.found = found
        self.pool = descriptor_pool.DescriptorPool()
        self._files = {}
        digest = hashlib.sha256()
        for file in found.files:
            self._files[file.name] = self.pool.AddSerializedFile(data := file.SerializeToString())
            digest.update(data)
        self.key = cache.key(digest.hexdigest(), [*found.own], [*found.hex_fields])

    @cached_property
    def messages(self) -> list[Descriptor]:
        """Its own come first. Of protobuf's, only those that were asked for."""
        own = set(self.found.own)
        imported = (file.name for file in self.found.files if file.name not in own)
        names = [*self.found.own, *(n for n in imported if not n.startswith("google/protobuf/"))]
        files = (self._files[name] for name in names)
        return [
            each for file in files for each in _with_nested(file.message_types_by_name.values())
        ]

    def message(self, name: str) -> Descriptor:
        """By its full name, or by as much of its end as tells it from the others."""
        name = name.strip().removeprefix(".")
        names = [message.full_name for message in self.messages]
        alike = [full for full in names if f".{full}".endswith(f".{name}")]
        try:
            found: Descriptor = self.pool.FindMessageTypeByName(name)
            return found
        except (KeyError, TypeError, UnicodeError):
            pass
        if len(alike) == 1:
            return self.messages[names.index(alike[0])]
        if alike:
            raise fault(None, f"`{name}` may be {listed(alike)}", "write the full name")
        hint = suggest(name, names if "." in name else (each.name for each in self.messages))
        raise fault(None, f"the schema has no message `{name}`", hint)


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _SHOWN} more" if len(names) > _SHOWN else ""
    return ", ".join(names[:_SHOWN]) + more


def _with_nested(messages: Any) -> Iterator[Descriptor]:
    for message in messages:
        if not message.GetOptions().map_entry:
            yield message
            yield from _with_nested(message.nested_types)


def load(source: str | None) -> Schemas:
    """`source` is as the user named it, from the current folder; None for the project there."""
    name = cache.key("schema", os.getcwd(), source, _python_path(), _commit(source))
    if entry := cache.find(name):
        head, _, files = entry[1].partition(b"\n")
        record = json.loads(head)
        found = Found(FileDescriptorSet.FromString(files).file, *record["found"])
        if record["state"] == _state(source, found)[0]:
            return Schemas(found)
    from prototab.survey.finding import find

    started = time.time_ns()
    found = find(source)
    state, last_change = _state(source, found)
    # A file that was saved meanwhile may have been read before.
    if last_change < started:
        head = json.dumps({"found": found[1:], "state": state}).encode()
        cache.store(name, head + b"\n" + FileDescriptorSet(file=found.files).SerializeToString())
    return Schemas(found)


def _state(source: str | None, found: Found) -> tuple[str, int]:
    """A digest of all that the schema depends on, and when a file of it last changed."""
    paths = [*found.read, "pyproject.toml"]
    for folder in found.folders:
        names = walk(Path(folder), only_readable=True)
        paths += [f"{folder}/{name}" for name in names if name.lower().endswith(_SOURCES)]
    stamps = cache.stamp(paths)
    installed = [fingerprint.distributions(folder) for folder in _python_path()]
    is_path = source is not None and os.path.exists(source)
    return cache.key(stamps, installed, is_path), max(stamp[3] for stamp in stamps)


def _python_path() -> list[str]:
    return [folder for folder in sys.path if os.path.isdir(folder or ".")]


def _commit(source: str | None) -> str | None:
    """A branch moves, and no file says so."""
    here = Path.cwd()
    if source is None or os.path.exists(source):
        return None
    if not any((folder / ".git").exists() for folder in (here, *here.parents)):
        return None
    from prototab.readers.git import find_commit

    return find_commit(here, source.removeprefix("git:"))
