"""Compiles a project's protos into its schema."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from google.protobuf import descriptor_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.diagnostics import Faults, fault
from prototab.model.config import Config
from prototab.model.declarations import fields
from prototab.model.names import identifier, proto_module, stock_module
from prototab.model.schema import WELL_KNOWN, ProtoFile, Schema
from prototab.schema.importable import check_importable
from prototab.schema.normalize import normalize
from prototab.schema.protoc import compile_tree
from prototab.schema.sources import Tree, find_tree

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
    return Schema(files, _protobuf_floor(config, [file.descriptor for file in files]))


def compile_folder(
    folder: Path, include: Sequence[Path] = ()
) -> list[tuple[FileDescriptorProto, bool]]:
    """The descriptors of a plain folder of protos, each with whether the folder owns it.

    Each file comes after those that it imports.
    """
    tree = find_tree(Path(), str(folder), [str(root) for root in include])
    owned = set(tree.inputs) - WELL_KNOWN
    return [(descriptor, descriptor.name in owned) for descriptor in _compile(tree)]


def project_tree(config: Config) -> Tree:
    faults = Faults()
    for key, folder in [("protos", config.protos), *(("include", one) for one in config.include)]:
        if not (config.root / folder).is_dir():
            hint = "paths start at the folder of pyproject.toml"
            faults.add(config.position(key), f"the `{key}` folder {folder} does not exist", hint)
    faults.raise_any()
    tree = find_tree(config.root, config.protos, config.include, config.exclude, [config.output])
    if tree.excluded and not tree.inputs:
        raise fault(config.position("exclude"), "`exclude` leaves out every .proto file")
    if not tree.inputs:
        hint = "put them there, or set `protos` to their import root"
        raise fault(config.position("protos"), f"no .proto files in {config.protos}", hint)
    return tree


def _compile(tree: Tree) -> list[FileDescriptorProto]:
    compiled = compile_tree(tree)
    for descriptor in compiled:
        normalize(descriptor)
    return compiled


def _place(descriptor: FileDescriptorProto, tree: Tree, config: Config) -> ProtoFile:
    """Decides which module holds a file's classes."""
    name = descriptor.name
    module = proto_module(config.package, name)
    if name in tree.sources and name not in WELL_KNOWN:
        return ProtoFile(descriptor, module, owned=name in tree.inputs)
    if name in tree.installed and tree.installed[name].distribution is None:
        # An installed module imports it under an unusual name. An equal copy has the same classes.
        return ProtoFile(tree.installed[name].descriptor, module, owned=False)
    descriptor.ClearField("source_code_info")
    if config.pool == "default":
        # For a distribution that is not marked as typed, a private module adds the types.
        stand_in = f"{config.package}._installed.{identifier(name.removesuffix('.proto'))}"
        typed = name in WELL_KNOWN or tree.installed[name].typed
        module = stock_module(name) if typed else stand_in
    return ProtoFile(
        descriptor,
        module,
        owned=False,
        installed=stock_module(name),
        requirement=None if name in WELL_KNOWN else tree.installed[name].distribution,
        vendored=name in tree.inputs,
    )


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
