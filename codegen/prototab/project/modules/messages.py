"""The message modules of a package, with their stubs."""

import posixpath
from collections.abc import Mapping
from pathlib import PurePosixPath

from prototab.compiler.backends.templates import render
from prototab.compiler.resources import NOTICE
from prototab.project.modules.aliases import ModuleImports
from prototab.project.modules.services import emit_services
from prototab.project.modules.stubs import Stubs
from prototab.schemas.config import Config
from prototab.schemas.names import proto_module
from prototab.schemas.schema import ProtoFile, Schema, without_source_info

_LITERAL_WIDTH = 88
_WIDTHS = [len(repr(bytes([byte]))) - len("b''") for byte in range(256)]


def emit_modules(config: Config, schema: Schema, typed: bool = True) -> dict[str, str]:
    """Paths are relative to the package folder, and `modules` may lead them out of it.

    Unless `typed`, they get no stubs or services.
    """
    files = {file.descriptor.name: file for file in schema.files}
    stubs = Stubs(schema, private=config.pool == "private") if typed else None
    emitted = {}
    for name, file in files.items():
        if file.module == file.installed:
            if file.named:
                path = _path(config, proto_module(config.package, name))
                emitted[f"{path}.py"] = _alias(file)
            continue
        path = _path(config, file.module)
        is_alias = file.installed and config.pool == "default"
        emitted[f"{path}.py"] = _alias(file) if is_alias else _module(config, file, files)
        if stubs is None:
            continue
        emitted[f"{path}.pyi"] = stubs.messages(file)
        if file.owned and file.descriptor.service:
            emitted[f"{path}_grpc.py"] = emit_services(config, file, stubs)
            emitted[f"{path}_grpc.pyi"] = stubs.services(file)
    # Outside the package, folders stay namespaces, which other distributions may share.
    for path in [path for path in emitted if not path.startswith("../")]:
        while path := path.rpartition("/")[0]:
            emitted[f"{path}/__init__.py"] = f"# {NOTICE}\n"
    emitted["protos/__init__.py"] = render(
        "protos/__init__.py.jinja",
        package=config.package,
        support=config.support(f"{config.package}."),
        floor=schema.protobuf_floor,
        private=config.pool == "private",
        elsewhere=sorted(_modules_outside(f"{config.package}.protos", schema)),
    )
    return emitted


def outside_paths(config: Config, schema: Schema) -> tuple[list[str], list[str]]:
    """Of the modules outside the package: their outermost folders, and those in no folder."""
    paths = [PurePosixPath(*name.split(".")) for name in _modules_outside(config.package, schema)]
    folders = {path.parent for path in paths if path.parent.name}
    outermost = sorted(str(folder) for folder in folders if folders.isdisjoint(folder.parents))
    return outermost, sorted(path.name for path in paths if not path.parent.name)


def _modules_outside(package: str, schema: Schema) -> list[str]:
    modules = (file.module for file in schema.files if not file.installed)
    return [module for module in modules if not module.startswith(f"{package}.")]


def _path(config: Config, module: str) -> str:
    return posixpath.relpath(f"/{module.replace('.', '/')}", f"/{config.package_path}")


def _alias(file: ProtoFile) -> str:
    return render("protos/alias.py.jinja", name=file.descriptor.name, installed=file.installed)


def _module(config: Config, file: ProtoFile, files: Mapping[str, ProtoFile]) -> str:
    descriptor = file.descriptor
    imports = ModuleImports()
    aliases = [imports.alias(files[name].module) for name in descriptor.dependency]
    public = [aliases[index] for index in descriptor.public_dependency]
    stock = imports.alias(file.installed) if file.installed else None
    # The others are imported only so that their files are in the pool.
    statements = [
        one.statement if one.alias in (*public, stock) else f"{one.statement}  # noqa: F401"
        for one in imports.used()
    ]
    return render(
        "protos/module.py.jinja",
        package=config.package,
        support=config.support(f"{config.package}."),
        name=descriptor.name,
        imports=statements,
        public=public,
        stock=stock,
        descriptor=[] if stock else _lines(without_source_info(descriptor).SerializeToString()),
    )


def _lines(data: bytes) -> list[bytes]:
    """Cuts bytes into pieces whose literals fit a line."""
    lines, start, width = [], 0, 0
    for index, byte in enumerate(data):
        width += _WIDTHS[byte]
        if width > _LITERAL_WIDTH:
            lines.append(data[start:index])
            start, width = index, _WIDTHS[byte]
    return [*lines, data[start:]]
