"""The schema that `prototab convert` is given, from the cache if its sources are unchanged."""

import json
import os
import sys
import time
from pathlib import Path

from google.protobuf.descriptor_pb2 import FileDescriptorSet

from prototab.api import cache
from prototab.project import fingerprint
from prototab.schemas.files import walk
from prototab.schemas.messages import Found, Schemas

_SOURCES = (".proto", "_pb2.py", "_pb2.pyc", "pyproject.toml", ".json", ".yaml", ".yml")


def load(source: str | None) -> Schemas:
    """`source` is as the user named it, from the current folder; None for the project there."""
    name = cache.key("schema", os.getcwd(), source, _python_path(), _commit(source))
    if entry := cache.find(name):
        head, _, files = entry[1].partition(b"\n")
        record = json.loads(head)
        found = Found(FileDescriptorSet.FromString(files).file, *record["found"])
        if record["state"] == _state(source, found)[0]:
            return Schemas(found)
    from prototab.api.schema_sources import find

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
    from prototab.versions.sources.git import find_commit

    return find_commit(here, source.removeprefix("git:"))
