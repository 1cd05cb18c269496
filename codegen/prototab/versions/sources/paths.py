"""Reads a contract from a project, a folder, an archive or a file."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.project import pipeline
from prototab.project.settings import is_project, load_config
from prototab.schemas.config import CONTRACT, Config
from prototab.schemas.descriptors import imported_by
from prototab.schemas.diagnostics import fault, relocating
from prototab.schemas.packages import archives, bytecode
from prototab.schemas.packages.embedded import embedded_descriptor
from prototab.schemas.packages.modules import module_path, read_modules
from prototab.schemas.packages.serialized import parse_set
from prototab.schemas.protos.load import compile_folders
from prototab.versions import generating
from prototab.versions.contract import included, stored
from prototab.versions.contract.model import Contract
from prototab.versions.contract.records import Record
from prototab.versions.sources.import_names import PACKAGE_MARK, names_in_tree, names_in_wheel
from prototab.versions.sources.protos import compile_sources

_KINDS = (
    "give a project, a folder of .proto files, a wheel, an sdist, a descriptor set,"
    " or a _pb2.py or .pyc file"
)


@dataclass(frozen=True)
class LoadedContract:
    contract: Contract
    compiled: tuple[FileDescriptorProto, ...] = ()
    """Its files with their source info, and those that they import, where it has them."""
    stubs: Mapping[str, Sequence[bytes]] = field(default_factory=dict)
    """The `.pyi` files for each `.proto` file."""
    notes: tuple[str, ...] = ()
    config: Config | None = None
    may_hold_imports: bool = False
    """A descriptor set does not say which of its files are only imported."""
    included_files: included.Digests | None = None


def read_project(config: Config) -> LoadedContract:
    project = pipeline.load_project(config)
    compiled = tuple(file.descriptor for file in project.schema.files)
    return LoadedContract(
        generating.contract(project),
        compiled,
        config=config,
        included_files=included.of_project(config),
    )


def read_release(record: Record) -> LoadedContract:
    return LoadedContract(record.contract(), included_files=record.included_files())


def read_path(
    path: Path, include: Sequence[Path] = (), prefer_python: bool = False
) -> LoadedContract:
    """`prefer_python` decides for a folder that holds both `.proto` files and modules."""
    with relocating(lambda name: (path / name).as_posix()):
        if is_project(path):
            return read_project(load_config(path))
    try:
        if path.is_dir() or archives.is_archive(path):
            return _read_collection(path, include, prefer_python)
        return _read_file(path)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise fault(None, f"cannot read {path}: {cause}") from None


def _is_wanted(name: str) -> bool:
    base = name.rpartition("/")[2].lower()
    if base.startswith("._"):  # what macOS adds to archives
        return False
    return (
        base in (CONTRACT, PACKAGE_MARK)
        or base.endswith((".proto", "_pb2.pyi", "_pb2_grpc.pyi"))
        or module_path(base) is not None
        or name.endswith(".dist-info/WHEEL")
    )


def _is_wheel(members: Iterable[str]) -> bool:
    """Packed, unpacked or installed."""
    return any(re.fullmatch(r"[^/]+\.dist-info/WHEEL", name) for name in members)


def _read_collection(path: Path, include: Sequence[Path], prefer_python: bool) -> LoadedContract:
    members = archives.read_members(path, _is_wanted)
    protos = {name: data for name, data in members.items() if name.lower().endswith(".proto")}
    # A wheel's .proto files are extras, which need not compile together.
    is_proto_folder = bool(protos) and path.is_dir() and not _is_wheel(members)
    if (prefer_python or not is_proto_folder) and (source := _from_python(members, path)):
        return source
    if is_proto_folder:
        return from_compiled(compile_folders([path], include))
    if not protos:
        raise fault(None, f"{path} holds no .proto files and no generated _pb2 modules", _KINDS)
    with relocating(lambda name: f"{path}/{name}"):
        return from_compiled(compile_sources(protos))


def _from_python(members: Mapping[str, bytes], place: Path) -> LoadedContract | None:
    modules, notes = read_modules(members)
    stubs = {
        module.descriptor.name: [
            members[name] for name in _stub_names(module.path) if name in members
        ]
        for module in modules
    }
    paths = {module.descriptor.name: module.path for module in modules}
    contracts = [
        contract
        for name, data in members.items()
        if name.rpartition("/")[2] == CONTRACT
        and (contract := _contract_for(paths.values(), name, data))
    ]
    if len(contracts) == 1:
        return LoadedContract(contracts[0], stubs=stubs)
    if not modules:
        return None
    names = names_in_wheel(paths) if _is_wheel(members) else names_in_tree(paths, members, place)
    files = tuple(module.descriptor for module in modules)
    return LoadedContract(Contract(files, names), stubs=stubs, notes=tuple(notes))


def _stub_names(module: str) -> list[str]:
    return [f"{module}.pyi", f"{module}_grpc.pyi"]


def _contract_for(modules: Iterable[str], path: str, data: bytes) -> Contract | None:
    """A contract speaks only for the modules beside it, and those that it places elsewhere.

    So not for a larger package that vendors ours, and not as the record of an earlier release.
    """
    if not stored.is_contract(data):
        return None
    folder = path.removesuffix(CONTRACT)
    elsewhere = {module for module in modules if not module.startswith(folder)}
    try:
        contract = stored.load(data)
    except ValueError:
        if elsewhere:
            return None
        raise
    package = contract.package.name.replace(".", "/") if contract.package else ""
    top = folder.removesuffix(f"{package}/")
    placed = {top + module.replace(".", "/") for module in contract.modules.values()}
    return contract if elsewhere <= placed else None


def _read_file(path: Path) -> LoadedContract:
    data = archives.read_file(path)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix == ".proto":
        raise fault(
            None, f"{path} is a single .proto file", "give the folder that imports start at"
        )
    compiled = bytecode.is_bytecode(data) or suffix == ".pyc"
    if not compiled and suffix != ".py":
        if files := parse_set(data):
            return _from_set(files)
        if stored.is_contract(data):
            return LoadedContract(stored.load(data))
    if compiled or suffix == ".py" or b"import " in data:
        if file := embedded_descriptor(data, compiled):
            stem = module_path(path.as_posix()) or path.with_suffix("").as_posix()
            stubs = [Path(name) for name in _stub_names(stem) if Path(name).is_file()]
            return LoadedContract(
                Contract((file,)), stubs={file.name: [*map(archives.read_file, stubs)]}
            )
    raise fault(None, f"found no descriptor in {path}", _KINDS)


def from_compiled(files: Sequence[tuple[FileDescriptorProto, bool]]) -> LoadedContract:
    own = tuple(file for file, owned in files if owned)
    return LoadedContract(Contract(own), tuple(file for file, _ in files))


def _from_set(files: Sequence[FileDescriptorProto]) -> LoadedContract:
    unique = tuple({file.name: file for file in files}.values())
    bundled = [file.name for file in unique if file.name.startswith("google/protobuf/")]
    source = LoadedContract(Contract(unique), unique, may_hold_imports=True)
    return without_imports(source, bundled) if len(bundled) < len(unique) else source


def without_imports(
    source: LoadedContract, names: Iterable[str], keep: Container[str] = ()
) -> LoadedContract:
    """Leaves these files, and those that they import, out of the source's contract."""
    files = {file.name: file for file in source.contract.files}
    waiting = list(names)
    while waiting:
        if (name := waiting.pop()) in files and name not in keep:
            waiting += imported_by(files.pop(name))
    return replace(source, contract=replace(source.contract, files=tuple(files.values())))
