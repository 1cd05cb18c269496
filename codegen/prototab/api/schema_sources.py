"""Reads the schema that `--schema` names."""

import importlib.util
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from google.protobuf import descriptor_pool
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.api.missing_imports import descriptor_without, text_without
from prototab.project.layout import find_layout
from prototab.project.settings import find_config, is_project, load_config, usable_config
from prototab.runtime.extras import how_to_install
from prototab.schemas.config import RELEASES, Config
from prototab.schemas.diagnostics import UserError, fault, nearest, relocating
from prototab.schemas.files import clean_bytes, is_plain_relative, read_if_present, walk
from prototab.schemas.packages.installed import Installation, Module
from prototab.schemas.packages.modules import read_modules
from prototab.schemas.protos.load import load_schema
from prototab.schemas.protos.sources import ProtoText
from prototab.schemas.schema import WELL_KNOWN
from prototab.versions.sources.protos import compile_sources, find_imports

_KINDS = (
    "give a .proto file, a folder of them, a descriptor set, a wheel, a _pb2.py file,"
    " or the name of an installed package"
)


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
    base64_fields: Sequence[str] = ()


def find(source: str | None) -> Found:
    try:
        return _as_it_is(source)
    except UserError:
        config = usable_config(folder := Path(source or "."))
        roots = (
            [folder / root for root in (*config.protos, *config.include)] if config else [folder]
        )
        names = ((root, name) for root in roots for name in walk(root) if name.endswith(".proto"))
        sources = {name: (root / name).read_bytes() for root, name in names if source or config}
        if not (compiled := _without_missing_imports(sources)):
            raise
        own = [file.name for file, is_own in compiled if is_own]
        folders = [os.path.abspath(root) for root in roots]
        found = Found([file for file, _ in compiled], own, folders=folders)
        return _with_settings(found, config) if config else found


def _with_settings(found: Found, config: Config) -> Found:
    return found._replace(hex_fields=config.hex_fields, base64_fields=config.base64_fields)


def _without_missing_imports(
    sources: Mapping[str, bytes],
) -> list[tuple[FileDescriptorProto, bool]]:
    """Empty unless imports are missing, and the messages compile without them."""
    texts = {name: clean_bytes(data) for name, data in sources.items()}
    imported = {name for data in texts.values() for name, _ in ProtoText("", data).imports()}
    lacking = [
        name for name in imported if not any(f"/{own}".endswith(f"/{name}") for own in texts)
    ]
    found = find_imports([FileDescriptorProto(dependency=lacking)])
    with suppress(UserError):
        if missing := {*lacking} - {*found}:
            return compile_sources(
                {name: text_without(data, missing) for name, data in texts.items()}
            )
    return []


def _as_it_is(source: str | None) -> Found:
    if source is None:
        if (config := find_config(Path())) is None:
            raise fault(None, "there is no project here, so --schema must name the schema", _KINDS)
        return of_project(config)
    path = Path(source)
    if path.suffix.lower() == ".proto":
        return _of_proto_file(path)
    if is_project(path):
        with relocating(lambda name: (path / name).as_posix()):
            return of_project(load_config(path))
    if not path.exists() and (found := _of_installed(source)):
        return found
    try:
        return _as_diff_reads_it(source)
    except UserError:
        if path.is_dir() and (found := _of_repository(path)):
            return found
        raise


def _of_repository(folder: Path) -> Found | None:
    """A folder whose imports start further down, as `init` would find them."""
    layout = find_layout(folder)
    if layout.protos in ((), (".",)):
        return None
    config = Config(
        folder.resolve(),
        "schema",
        pool="private",
        protos=layout.protos,
        include=layout.include,
        exclude=layout.exclude,
    )
    with relocating(lambda name: (folder / name).as_posix()):
        return of_project(config)._replace(folders=[str(config.root)])


def of_project(config: Config) -> Found:
    """Its specs are not read, so they may have faults."""
    schema = load_schema(config)
    found = Found(
        [file.descriptor for file in schema.files],
        [file.descriptor.name for file in schema.files if file.named],
        read=[*schema.read, str(config.root / "pyproject.toml")],
        folders=[str(config.root / folder) for folder in config.protos or Config.protos],
    )
    return _with_settings(found, config)


def _of_proto_file(path: Path) -> Found:
    """An import may start at any folder above the file, at the project's roots, or here."""
    config = usable_config(Path())
    of_project = (
        [config.root / name for name in (*config.protos, *config.include)] if config else []
    )
    roots = [*Path(os.path.abspath(path)).parents, *of_project, Path.cwd()]
    own = path.name.rpartition(".")[0] + ".proto"
    sources, places = {own: path.read_bytes()}, {own: str(path)}
    looked_at = [os.path.abspath(path)]
    for name in (pending := [own]):
        for imported, _ in ProtoText("", clean_bytes(sources[name])).imports():
            if imported in sources or imported in WELL_KNOWN or not is_plain_relative(imported):
                continue
            for root in roots:
                looked_at.append(str(root / imported))
                if (data := read_if_present(root / imported)) is not None:
                    sources[imported], places[imported] = data, os.path.relpath(root / imported)
                    pending.append(imported)
                    break
    try:
        compiled = compile_sources(sources)
    except UserError as error:
        if not (compiled := _without_missing_imports(sources)):
            raise error.moved(lambda name: places.get(name, name)) from None
    return Found([file for file, _ in compiled], [own], read=looked_at)


def _of_installed(name: str) -> Found | None:
    """By the name of its distribution, or by the one that it is imported by."""
    modules = Installation([]).modules()
    chosen = [each for each in modules if _normal(each.distribution) == _normal(name)] or [
        each for each in modules if f"{each.name}.".startswith(f"{name}.")
    ]
    if not chosen:
        return _of_unrecorded(name)
    paths = {each.path: os.path.join(each.folder, each.path) for each in chosen}
    try:
        own, notes = read_modules(
            {name: read_if_present(path) or b"" for name, path in paths.items()}
        )
    except ValueError as error:
        raise fault(None, f"cannot read the installed {name}: {error}") from None
    files = [module.descriptor for module in own]
    near = _beside(files, chosen, modules)
    return loadable(name, files, near, [*paths.values()], [], notes)


def _beside(
    files: Sequence[FileDescriptorProto], chosen: Sequence[Module], modules: Sequence[Module]
) -> list[FileDescriptorProto]:
    """If only some modules of a distribution are named, the others may hold their imports."""
    names = {file.name for file in files} | WELL_KNOWN
    if all(name in names for file in files for name in file.dependency):
        return []
    distributions = {module.distribution for module in chosen}
    others = [each for each in modules if each.distribution in distributions and each not in chosen]
    members = {each.path: read_if_present(Path(each.folder, each.path)) or b"" for each in others}
    try:
        return [module.descriptor for module in read_modules(members)[0]]
    except ValueError:
        return []


def _of_unrecorded(name: str) -> Found | None:
    """A package that is installed in editable mode, or is merely on Python's path."""
    top, *inner = name.replace("-", "_").split(".")
    try:
        spec = importlib.util.find_spec(top) if all(map(str.isidentifier, [top, *inner])) else None
    except ValueError:
        return None
    for folder in (spec and spec.submodule_search_locations) or ():
        path = Path(folder, *inner)
        if any(path.glob("**/*_pb2.py")) or any(path.glob("**/*.proto")):
            return _as_diff_reads_it(str(path), prefer_python=True)
    return None


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _as_diff_reads_it(source: str, prefer_python: bool = False) -> Found:
    from prototab.versions.sources import names

    try:
        loaded = names.find(Path(), source, prefer_python)
    except UserError as error:
        if not error.diagnostics[0].message.startswith("found no file"):
            raise
        near = nearest(source, (module.distribution for module in Installation([]).modules()))
        what = "file, folder, installed package with protos, released version or git revision"
        hint = f"did you mean `{near}`?" if near else _KINDS
        if not near and re.fullmatch(r"\w[\w-]*", source):
            hint = f"if it is a package, install it beside prototab: {how_to_install(source)}"
        raise fault(None, f"found no {what} named `{source}`", hint) from None
    path, config = Path(source).absolute(), usable_config(Path())
    folders = [str(path)] if path.is_dir() else [] if path.exists() else [os.path.abspath(RELEASES)]
    folders += [str(config.root / name) for name in config.include] if config else []
    # The compiled files have their comments, and a lone module's imports may lie around it.
    compiled = {file.name: file for file in loaded.compiled}
    files = [compiled.get(file.name, file) for file in loaded.contract.files]
    read = [str(path)] if path.is_file() else []
    return loadable(source, files, loaded.compiled, read, folders, loaded.notes, path.parents)


def loadable(
    source: str,
    own: Sequence[FileDescriptorProto],
    others: Iterable[FileDescriptorProto],
    read: Sequence[str],
    folders: Sequence[str],
    notes: Sequence[str],
    near: Sequence[Path] = (),
) -> Found:
    """Leaves out, with a warning, a file that lacks an import or clashes with another."""
    known = find_imports([*others, *own], list(near))
    pool = descriptor_pool.DescriptorPool()
    files: list[FileDescriptorProto] = []
    causes: dict[str, str] = {}
    for file in own:
        _add(file.name, known, pool, files, causes)
    failed = {file.name: causes[file.name] for file in own if causes[file.name]}
    if len(failed) == len(own):
        cause = next(iter(failed.values()), "it holds no schema")
        raise fault(None, f"cannot use {source}: {cause}")
    warnings = [
        f"left out {len(failed)} of the files in {source}: {cause}" for cause in failed.values()
    ][:1]
    names = [file.name for file in own if file.name not in failed]
    return Found(files, names, (), read, folders, [*notes, *warnings])


def _add(
    name: str,
    known: Mapping[str, FileDescriptorProto],
    pool: descriptor_pool.DescriptorPool,
    files: list[FileDescriptorProto],
    causes: dict[str, str],
) -> str:
    """Adds a file after its imports, and says why if it cannot."""
    if name not in causes:
        causes[name] = f"{name} imports itself"
        missing = [each for each in known[name].dependency if each not in known]
        file = descriptor_without(known[name], missing) if missing else known[name]
        failures = (_add(each, known, pool, files, causes) for each in file.dependency)
        causes[name] = next(filter(None, failures), "")
        if not causes[name]:
            try:
                pool.AddSerializedFile(file.SerializeToString())
                files.append(file)
            except TypeError as error:
                lacks = missing and f"{missing[0]} is imported, and missing"
                causes[name] = lacks or f"protobuf cannot load {name}: {error}"
    return causes[name]
