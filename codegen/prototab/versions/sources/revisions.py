"""Reads a git revision from its sources: its output may be stale, or not committed at all."""

import tempfile
from dataclasses import replace
from pathlib import Path

from prototab.project.settings import is_project, usable_config
from prototab.project.settings.keys import read_settings
from prototab.project.settings.toml import FILE, read_table
from prototab.schemas.config import CONTRACT, Config
from prototab.schemas.diagnostics import fault, relocating
from prototab.schemas.files import read_if_present, walk
from prototab.schemas.packages.modules import read_modules
from prototab.schemas.protos.load import compile_roots
from prototab.schemas.protos.sources import proto_files
from prototab.versions.contract import included, stored
from prototab.versions.sources.git import Snapshot
from prototab.versions.sources.import_names import PACKAGE_MARK, names_in_tree
from prototab.versions.sources.paths import LoadedContract, from_compiled, read_path, read_project


def read_revision(root: Path, commit: str, name: str) -> LoadedContract:
    with tempfile.TemporaryDirectory(prefix="prototab-") as scratch:
        snapshot = Snapshot(root, commit, Path(scratch))
        inside = f"{snapshot.root.as_posix()}/"
        with relocating(lambda path: f"{name}:{path.removeprefix(inside)}"):
            return _read(root, snapshot, name)


def _read(root: Path, snapshot: Snapshot, name: str) -> LoadedContract:
    def located(folder: str) -> str:
        """An import root that git does not hold, such as a submodule, is taken as it is now."""
        snapshot.copy([folder], ".proto")
        return folder if any(walk(snapshot.root / folder)) else str(root.resolve() / folder)

    snapshot.copy([FILE])
    if is_project(snapshot.root):
        # With `imports`, the default root counts only if it exists.
        snapshot.copy(Config.protos, ".proto")
        config = read_settings(snapshot.root, *read_table(snapshot.root))
        built = Path(config.output, config.package_path, CONTRACT).as_posix()
        snapshot.copy([built])
        if stored.is_outdated(read_if_present(snapshot.root / built) or b""):
            note = f"an older prototab generated {name}, so its contract was read, not its sources"
            return replace(read_path(snapshot.root / built), notes=(note,))
        snapshot.copy(config.protos, ".proto")
        snapshot.copy(filter(None, [config.specs, config.helpers, config.templates]))
        snapshot.copy(config.license_files)
        return read_project(replace(config, include=tuple(map(located, config.include))))

    # The revision is from before the project used prototab, or this is a plain tree of protos.
    current = usable_config(root) or Config(root, "", protos=(".",))
    snapshot.copy(current.protos, ".proto")
    include = tuple(map(located, current.include))
    config = replace(current, root=snapshot.root, include=include, imports=())
    if not any(proto_files(snapshot.root / folder) for folder in config.protos):
        raise fault(None, f"the revision {name} has no prototab project and no .proto files here")
    loaded = from_compiled(compile_roots(config))
    contract = replace(loaded.contract, modules=_lost_modules(root, snapshot))
    return replace(loaded, contract=contract, included_files=included.of_project(config))


def _lost_modules(root: Path, snapshot: Snapshot) -> dict[str, str]:
    """The names of the modules that protoc had written then, and that are gone now."""
    for suffix in ("_pb2.py", PACKAGE_MARK):
        snapshot.copy(["."], suffix)
    members = {
        name: read_if_present(snapshot.root / name) or b""
        for name in walk(snapshot.root)
        if name.endswith(PACKAGE_MARK) or (name.endswith("_pb2.py") and not (root / name).exists())
    }
    try:
        modules, _ = read_modules(members)
    except ValueError as error:
        raise fault(None, f"cannot read a module of that revision: {error}") from None
    paths = {module.descriptor.name: module.path for module in modules}
    return names_in_tree(paths, members, snapshot.root)
