"""Works out what a name on the command line stands for."""

import os
from dataclasses import replace
from pathlib import Path

from prototab.project.settings import usable_config
from prototab.schemas.diagnostics import fault
from prototab.versions.contract.records import Record, parse_version, records
from prototab.versions.sources.git import find_commit
from prototab.versions.sources.paths import LoadedContract, read_path, read_release
from prototab.versions.sources.revisions import read_revision

_KINDS = {"git": "git revision", "release": "released version"}


def find(root: Path, name: str, prefer_python: bool = False) -> LoadedContract:
    """A path, a released version or a git revision, tried in that order."""
    kind, colon, bare = name.partition(":")
    if not colon or kind not in _KINDS:
        kind, bare = "", name
    path = root / name if name and not kind and os.path.exists(root / name) else None
    record = _find_record(root, bare) if kind != "git" else None
    commit = find_commit(root, bare) if kind != "release" else None

    if path:
        config = usable_config(root) if path.is_dir() else None
        include = [config.root / folder for folder in config.include] if config else []
        source = read_path(path if root == Path() else path.absolute(), include, prefer_python)
    elif record:
        source = read_release(record)
    elif commit:
        return read_revision(root, commit, bare)
    else:
        what = _KINDS.get(kind, "file, folder, released version or git revision")
        versions = ", ".join(str(each.version) for each in records(root)[-8:])
        hint = f"the latest releases are {versions}" if versions and kind != "git" else ""
        raise fault(None, f"found no {what} named `{bare}`", hint)
    others = [f"release:{bare}"] if path and record else []
    if commit:
        others.append(f"git:{bare}")
    if others:
        chosen = "path" if path else "release"
        note = f"{name} was read as a {chosen}; it could also mean {' or '.join(others)}"
        return replace(source, notes=(*source.notes, note))
    return source


def _find_record(root: Path, name: str) -> Record | None:
    version = parse_version(name)
    return next((record for record in records(root) if record.version == version), None)
