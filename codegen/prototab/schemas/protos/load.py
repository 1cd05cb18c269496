"""Compiles a project's protos into its schema."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from google.protobuf import descriptor_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.schemas.config import Config
from prototab.schemas.declarations import fields
from prototab.schemas.diagnostics import Faults, fault
from prototab.schemas.names import identifier, placed_module, proto_module, stock_module
from prototab.schemas.protos.importable import check_importable
from prototab.schemas.protos.normalize import normalize
from prototab.schemas.protos.protoc import compile_tree
from prototab.schemas.protos.sources import Tree, find_tree
from prototab.schemas.schema import WELL_KNOWN, ProtoFile, Schema

_EDITION_FLOORS = {descriptor_pb2.EDITION_2023: (5, 26), descriptor_pb2.EDITION_2024: (6, 33)}
# The parts of descriptor.proto that protobuf 4.21 lacks.
_TYPE_FLOORS = {
    r"FeatureSet|Edition|ExtensionRangeOptions\.|FieldOptions\.(Option|Edition)": (5, 26),
    r"FieldOptions\.FeatureSupport|GeneratedCodeInfo\.Annotation\.": (5, 27),
    r"SymbolVisibility|FeatureSet\.(Enforce|Visibility)": (6, 33),
}


def load_schema(config: Config) -> Schema:
    """The project's protos and all that they import. Raises UserError with all their faults."""
    tree = project_tree(config)
    files = tuple(_place(descriptor, tree, config) for descriptor in _compile(tree))
    check_importable(config, files, tree)
    return Schema(files, _protobuf_floor(config, [file.descriptor for file in files]), tree.read)


def compile_folders(
    folders: Sequence[Path], include: Sequence[Path] = ()
) -> list[tuple[FileDescriptorProto, bool]]:
    """The descriptors of plain folders of protos, each with whether a folder owns it.

    Each file comes after those that it imports.
    """
    roots = Config(Path(), "", protos=tuple(map(str, folders)), include=tuple(map(str, include)))
    return compile_roots(roots)


def compile_roots(config: Config) -> list[tuple[FileDescriptorProto, bool]]:
    """As `compile_folders`, for the roots and excludes of some settings."""
    tree = find_tree(config)
    owned = set(tree.inputs) - WELL_KNOWN
    return [(descriptor, descriptor.name in owned) for descriptor in _compile(tree)]


def project_tree(config: Config) -> Tree:
    faults = Faults()
    for key, folders in (("protos", config.protos), ("include", config.include)):
        for folder in (each for each in folders if not (config.root / each).is_dir()):
            hint = "paths start at the folder of pyproject.toml"
            faults.add(config.position(key), f"the `{key}` folder {folder} does not exist", hint)
    faults.raise_any()
    tree = find_tree(config, skip=[config.generated_folder])
    if tree.inputs or tree.listed:
        return tree
    if tree.excluded:
        raise fault(config.position("exclude"), "`exclude` leaves out every .proto file")
    message = f"no .proto files in {', '.join(config.protos) or '`protos`'}"
    hint = "put them there, or set `protos` to their import root"
    raise fault(config.position("protos"), message, hint)


def _compile(tree: Tree) -> list[FileDescriptorProto]:
    compiled = compile_tree(tree)
    for descriptor in compiled:
        normalize(descriptor)
    return compiled


def _place(descriptor: FileDescriptorProto, tree: Tree, config: Config) -> ProtoFile:
    """Decides which module holds a file's classes."""
    name = descriptor.name
    module = proto_module(config.package, name)
    named = name in tree.inputs or name in tree.listed
    if name in tree.sources and name not in WELL_KNOWN:
        # A copy of another's file would overwrite that one's module, so its folder must be named.
        owned = name in tree.inputs
        places = {folder: package for folder, package in config.modules if owned or folder != "."}
        return ProtoFile(descriptor, placed_module(places, name) or module, owned, named=named)
    installed, requirement, typed = stock_module(name), None, True
    if name not in WELL_KNOWN:
        found = tree.installed[name]
        if found.module is None:
            # It is imported under an unusual name. An equal copy has the same classes.
            return ProtoFile(found.descriptor, module, owned=False)
        installed, requirement, typed = found.module.name, found.module.requirement, found.typed
    descriptor.ClearField("source_code_info")
    aliases = (installed, *([module] if named else [])) if config.pool == "default" else ()
    if config.pool == "default" and typed:
        module = installed
    elif config.pool == "default" and not named:
        # For a distribution that is not marked as typed, a module of the package adds the types.
        module = f"{config.package}._installed.{identifier(name.removesuffix('.proto'))}"
    return ProtoFile(descriptor, module, False, installed, requirement, named, aliases)


def _protobuf_floor(config: Config, files: Iterable[FileDescriptorProto]) -> tuple[int, int]:
    # Before 4.23, upb can crash with a private pool.
    floors = [(4, 23) if config.pool == "private" else (4, 21)]
    for file in files:
        if file.name in WELL_KNOWN:
            continue
        if file.syntax == "editions":
            floors.append(_EDITION_FLOORS[file.edition])
        if "google/protobuf/descriptor.proto" in file.dependency:
            used = " ".join(f"{one.type_name} {one.extendee}" for _, one in fields(file))
            for names, floor in _TYPE_FLOORS.items():
                if re.search(rf"\.google\.protobuf\.({names})", used):
                    floors.append(floor)
    return max(floors)
