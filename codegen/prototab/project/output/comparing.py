"""Finds how the disk differs from the generated files."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from prototab.compiler.resources import NOTICE
from prototab.project.output import manifest, paths
from prototab.schemas.config import Config
from prototab.schemas.diagnostics import Faults
from prototab.schemas.files import modules, walk, with_lf
from prototab.schemas.protos.protoc import protoc_release


@dataclass(frozen=True)
class Changes:
    files: Mapping[str, bytes]
    """All generated files, and the manifest."""
    missing: tuple[str, ...]
    stale: tuple[str, ...]
    orphans: tuple[str, ...]
    """Written by an earlier run, and no longer generated."""
    strays: tuple[str, ...]
    """Modules in the package that prototab did not write."""
    interim_manifest: bytes
    """Lists both the old files and the new ones."""


def compare(config: Config, generated: Mapping[str, bytes]) -> Changes:
    """Raises UserError if something that prototab did not write is in the way."""
    written, listing = manifest.read(config), manifest.path(config)
    # Another protoc that gives the same bytes changes nothing.
    is_same = all(_is_on_disk(config, *file) for file in generated.items())
    protoc = (is_same and manifest.made_with(config)) or protoc_release()
    files = {**generated, listing: manifest.encode(config, generated, protoc)}
    orphans = {
        name: paths.read(config, name) or b""
        for name, entry in written.items()
        if name not in files and manifest.may_remove(config, name, entry)
    }
    faults, missing, stale = Faults(), [], []
    hint = "move it away, or choose another folder for the output"
    for name, data in files.items():
        found = paths.read(config, name)
        if found is None:
            missing.append(name)
        elif data not in (found, with_lf(found)):
            stale.append(name)
            if name not in written and not _looks_generated(config, name, found):
                shown = paths.shown(config, name)
                faults.add(None, f"will not overwrite {shown}: prototab did not write it", hint)
    for name in _obstacles(config, missing, orphans):
        faults.add(None, f"{paths.shown(config, name)} is in the way", hint)
    faults.raise_any()
    # Each folder that ships whole is marked as typed.
    shipped = [name.removesuffix("/py.typed") for name in files if name.endswith("/py.typed")]
    on_disk = sorted({name for each in shipped for name in modules(paths.folder(config), each)})
    strays = [name for name in on_disk if name not in files and name not in orphans]
    return Changes(
        files,
        tuple(missing),
        tuple(stale),
        tuple(orphans),
        tuple(strays),
        interim_manifest=manifest.encode(config, {**orphans, **generated}, protoc),
    )


def _is_on_disk(config: Config, name: str, data: bytes) -> bool:
    found = paths.read(config, name)
    return found is not None and data in (found, with_lf(found))


def _looks_generated(config: Config, name: str, found: bytes) -> bool:
    """Lets a run recover when the manifest is lost."""
    package = config.package_path
    if name.startswith(f"{package}/_") and paths.locate(config, f"{package}/_runtime").is_dir():
        return True
    return name == manifest.path(config) or NOTICE.partition(".")[0].encode() in found[:300]


def _obstacles(config: Config, missing: Iterable[str], orphans: Collection[str]) -> Iterator[str]:
    """Folders where a file belongs, and files where a folder does."""
    folders = set()
    for name in missing:
        if (path := paths.locate(config, name)).is_dir():
            inside = [f"{name}/{one}" for one in walk(path, hidden=True)]
            if not inside or not all(one in orphans for one in inside):
                yield name
        while name := name.rpartition("/")[0]:
            folders.add(name)
    for name in sorted(folders):
        if paths.locate(config, name).is_file() and name not in orphans:
            yield name
