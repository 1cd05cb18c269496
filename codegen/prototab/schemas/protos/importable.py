"""Refuses what protoc accepts, but Python could not import or use."""

import importlib
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from google.protobuf import descriptor_pool
from google.protobuf.descriptor_pb2 import FileDescriptorProto, ServiceDescriptorProto

from prototab.schemas import declarations
from prototab.schemas.config import Config
from prototab.schemas.declarations import SourcePath
from prototab.schemas.diagnostics import Faults, Position, suggest
from prototab.schemas.names import identifier, stock_module, taken_module
from prototab.schemas.protos.sources import Tree
from prototab.schemas.schema import WELL_KNOWN, ProtoFile, without_source_info

# A message whose member hides one of these could not be read or written.
_ESSENTIAL = {
    "FromString",
    "MergeFromString",
    "ParseFromString",
    "SerializePartialToString",
    "SerializeToString",
}
_NAME = 1
"""The field number of `name`, in every kind of declaration."""
_RENAME = "rename it; the wire format holds numbers, not names"


def check_importable(config: Config, files: Sequence[ProtoFile], tree: Tree) -> None:
    faults = Faults()
    ours = [file for file in files if not file.installed and file.descriptor.name in tree.sources]
    _check_paths(config, files, tree, faults)
    _check_places(config, ours, faults)
    for file in ours:
        for path, message, hint in _unusable_names(file.descriptor):
            faults.add(_position(file.descriptor, (*path, _NAME), tree), message, hint)
        _check_copy(file.descriptor, tree, faults)
    _check_loading(config, files, tree, faults)
    faults.raise_any()


def _position(file: FileDescriptorProto, path: SourcePath | None, tree: Tree) -> Position | None:
    if (source := tree.sources.get(file.name)) is None:
        return None
    for location in file.source_code_info.location:
        if tuple(location.path) == path:
            return source.position(*location.span[:2])
    return Position(source.path)


def _check_paths(config: Config, files: Sequence[ProtoFile], tree: Tree, faults: Faults) -> None:
    """No two modules or folders may share a name, also where letter case is ignored."""
    pool = f"{config.package}.protos.POOL"
    claims: dict[str, tuple[str, bool, str]] = {}
    for file in sorted(files, key=lambda file: (file.owned, file.descriptor.name)):
        if file.module == file.installed:
            continue
        name = file.descriptor.name
        wanted = [(file.module, False)]
        if file.owned and file.descriptor.service:
            wanted.append((f"{file.module}_grpc", False))
        wanted += [(file.module[: dot.start()], True) for dot in re.finditer(r"\.", file.module)]
        for module, is_folder in wanted:
            first, first_is_folder, other = claims.setdefault(
                module.casefold(), (module, is_folder, name)
            )
            if module == pool:
                message = f"the folder of {name} would hide `{pool}`"
            elif first != module:
                message = f"`{module}` and `{first}` (from {other}) differ only in letter case"
            elif other != name and not (is_folder and first_is_folder):
                message = f"{name} and {other} both need the Python name `{module}`"
            else:
                continue
            position = _position(file.descriptor, None, tree)
            faults.add(position, message, "rename one, or leave one out with `exclude`")
            break


def _check_places(config: Config, files: Sequence[ProtoFile], faults: Faults) -> None:
    position = config.position("modules")
    folders = {
        str(folder) for file in files for folder in PurePosixPath(file.descriptor.name).parents
    }
    for folder in (folder for folder, _ in config.modules if folder not in {".", *folders}):
        hint = suggest(folder, folders - {"."}) or "write it as the protos' imports do"
        faults.add(position, f"`modules` names the folder {folder}, which holds no protos", hint)
    for file in files:
        if taken := taken_module(file.module):
            hint = "give their folder another package, with a table in `modules`"
            faults.add(position, f"message modules cannot lie in the module `{taken}`", hint)


def _unusable_names(file: FileDescriptorProto) -> Iterator[tuple[SourcePath, str, str]]:
    named: list[tuple[SourcePath, str]] = []
    for scope_path, scope in declarations.scopes(file):
        named += declarations.enum_values(scope, scope_path)
        for path, name in declarations.members(scope, scope_path):
            named.append((path, name))
            if name == "DESCRIPTOR" or (name in _ESSENTIAL and scope is not file):
                yield path, f"`{name}` would hide an attribute that protobuf needs", _RENAME
    services = [
        ((file.SERVICE_FIELD_NUMBER, index), service) for index, service in enumerate(file.service)
    ]
    groups: list[list[tuple[SourcePath, str]]] = [
        [(path, service.name) for path, service in services]
    ]
    for path, service in services:
        inner = (*path, ServiceDescriptorProto.METHOD_FIELD_NUMBER)
        groups.append([((*inner, index), one.name) for index, one in enumerate(service.method)])
    for group in groups:
        named += group
        names = {name for _, name in group}
        for path, name in group:
            if (spelt := identifier(name)) != name and spelt in names:
                yield path, f"`{name}` and `{spelt}` are both `{spelt}` in Python", "rename one"
    for path, name in named:
        if re.fullmatch(r"__\w+__", name) and hasattr(_Reserved, name):
            yield path, f"`{name}` is a name that Python keeps for itself", _RENAME


class _Reserved:
    """Has the special names that a module or a message class relies on."""

    __slots__ = ("__dict__", "__all__", "__path__", "__spec__", "__getattr__", "__setstate__")


def _check_copy(file: FileDescriptorProto, tree: Tree, faults: Faults) -> None:
    """An installed module brings its own imports, which the project may also have copied."""
    installed = tree.installed.get(file.name)
    if installed and installed.descriptor != without_source_info(file):
        faults.add(
            _position(file, None, tree),
            f"an installed module that the project imports brings another {file.name}",
            "leave this copy out with `exclude`, so that the installed one is used",
        )


def _check_loading(config: Config, files: Sequence[ProtoFile], tree: Tree, faults: Faults) -> None:
    """Loads the files as an import would: protobuf's runtime is stricter than its compiler."""
    pool = descriptor_pool.DescriptorPool()
    settled = set()
    if config.pool == "default" and any(
        file.descriptor.package.startswith("google.protobuf") and not file.installed
        for file in files
    ):
        settled = _add_well_known(pool)
    failed: set[str] = set()
    for descriptor in (file.descriptor for file in files if file.descriptor.name not in settled):
        try:
            if failed.isdisjoint(descriptor.dependency):
                pool.AddSerializedFile(descriptor.SerializeToString())
                continue
        except TypeError as error:
            cause = str(error).removeprefix("Couldn't build proto file into descriptor pool: ")
            faults.add(
                _position(descriptor, _culprit(descriptor, cause), tree),
                f"protobuf for Python cannot load {descriptor.name}: {cause}",
                'two fields have one name in JSON: give one of them `[json_name = "..."]`'
                if "json_name" in cause
                else "change the file, or leave it out with `exclude`",
            )
        failed.add(descriptor.name)


def _add_well_known(pool: descriptor_pool.DescriptorPool) -> set[str]:
    """Any program may have loaded these into the default pool."""
    added: set[str] = set()
    pending = [importlib.import_module(stock_module(name)).DESCRIPTOR for name in WELL_KNOWN]
    while pending:
        file = pending.pop(0)
        if all(dependency.name in added for dependency in file.dependencies):
            pool.AddSerializedFile(file.serialized_pb)
            added.add(file.name)
        else:
            pending.append(file)
    return added


def _culprit(file: FileDescriptorProto, cause: str) -> SourcePath | None:
    """The last declaration that the runtime's message names."""
    words = set(re.findall(r"\w+", " ".join(re.findall(r"[('][\w.]+[)']", cause))))
    named = [
        (*path, _NAME)
        for scope_path, scope in declarations.scopes(file)
        for path, name in declarations.members(scope, scope_path)
        if name in words
    ]
    return named[-1] if named else None
