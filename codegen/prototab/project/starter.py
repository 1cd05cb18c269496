"""Starts a project, or adds what an existing one lacks. Nothing is overwritten."""

import os
import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

from google.protobuf import descriptor_pool, message_factory, text_format

from prototab.app.atomic import write_all
from prototab.compiler.resources import TEMPLATES
from prototab.project import starter_files as starter
from prototab.project.breaking import Carried, carry_over
from prototab.project.layout import Layout, find_layout
from prototab.project.settings import load_config, toml
from prototab.project.settings.folders import check_folders
from prototab.project.settings.host import find_host
from prototab.project.settings.keys import read_settings
from prototab.schemas.config import NEWEST_FORMAT, Config
from prototab.schemas.diagnostics import Position, UserError, fault
from prototab.schemas.files import decode, read_text, walk
from prototab.schemas.protos import buf
from prototab.schemas.protos.dependencies import Dependency, dependency_of
from prototab.schemas.protos.load import compile_folders, project_tree


@dataclass(frozen=True)
class Started:
    config: Config
    added: list[str]
    changed: list[str]
    kept: list[str]
    sample: str | None
    """None if the project has protos of its own, and so gets no example."""
    missing: list[Dependency]
    carried: Carried


def start_project(root: Path, package: str | None) -> Started:
    if os.path.lexists(root) and not root.is_dir():
        raise fault(None, f"{root} is not a folder")
    path = root / toml.FILE
    text = read_text(path) if path.exists() else ""
    files, carried = {}, Carried()
    if toml.find_table(toml.parse(text)) is None:
        layout = find_layout(root)
        settings = _settings(root, package or _package_name(root.resolve().name), layout)
        carried = carry_over(layout.buf_modules)
        settings |= carried.settings
        config = _checked(root, settings)
        if (host := find_host(config)) and host.version:
            del settings["version"]
        files[toml.FILE] = _with_settings(path, text, settings)
    else:
        config = load_config(root)
    sample = None if _has_own_protos(config) else _sample()
    kept = [] if files else [toml.FILE]
    changed = [*files] if text else []
    for name, data in starter.starter_files(config, sample).items():
        if os.path.lexists(root / name):
            kept.append(name)
        else:
            files[name] = data
    write_all([((root / name).resolve(), data) for name, data in files.items()], root.absolute())
    example = starter.SAMPLE if sample else None
    added, missing = (
        [name for name in files if name not in changed],
        [] if sample else _missing(config),
    )
    return Started(config, added, changed, kept, example, missing, carried)


def _missing(config: Config) -> list[Dependency]:
    """The dependencies that are neither installed nor in the repository."""
    try:
        names = project_tree(config).missing()
    except UserError:  # `generate` reports it.
        return []
    declared = buf.declared_dependencies(config.root, config.protos)
    return list(dict.fromkeys(filter(None, (dependency_of(name, declared) for name in names))))


def _settings(root: Path, package: str, layout: Layout) -> dict[str, object]:
    settings: dict[str, object] = {"package": package, "version": "0.1.0", "format": NEWEST_FORMAT}
    if layout.protos not in ((), Config.protos):
        settings["protos"] = list(layout.protos) if len(layout.protos) > 1 else layout.protos[0]
    settings |= {
        key: list(found) for key in ("include", "exclude") if (found := getattr(layout, key))
    }
    # A package inside one of the project's own must lie there, or Python would not find it.
    top, dot, _ = package.partition(".")
    for folder in ("src", "."):
        if dot and top.isidentifier() and any((root / folder / top).glob("**/*.py")):
            return settings | {"output": folder, "distribution": False}
    return settings


def _checked(root: Path, settings: dict[str, object]) -> Config:
    try:
        config = read_settings(root.resolve(), settings, {})
        check_folders(config)
    except UserError as error:  # They are not in the file yet.
        raise UserError(*(replace(each, position=None) for each in error.diagnostics)) from None
    return config


def _with_settings(path: Path, text: str, settings: dict[str, object]) -> bytes:
    """pyproject.toml, with the table at its end."""
    data = path.read_bytes() if path.exists() else b""
    gap = "\n" if text.endswith("\n") else "\n\n"
    addition = ((gap if text else "") + starter.settings(settings)).encode()
    try:
        toml.parse(text + decode(addition))
        data.decode()
    except (UserError, UnicodeDecodeError):
        package = settings["package"]
        hint = f'add [tool.prototab] with `package = "{package}"` yourself, and run this again'
        raise fault(Position(toml.FILE), "cannot add a table to this file", hint) from None
    return data + (addition.replace(b"\n", b"\r\n") if b"\r\n" in data else addition)


def _package_name(folder: str) -> str:
    plain = unicodedata.normalize("NFKD", folder).encode("ascii", "ignore").decode()
    words = re.findall(r"[a-z0-9]+", plain.lower())
    if words[-1:] == ["tables"]:
        words.pop()
    if not words or words[0][0].isdigit():
        words.insert(0, "my")
    return "_".join([*words, "tables"])


def _has_own_protos(config: Config) -> bool:
    return (
        bool(config.imports)
        or not config.protos
        or any(
            name != starter.EXAMPLE_PROTO or read_text(folder / name) != starter.example_proto()
            for folder in (config.root / root for root in config.protos)
            for name in walk(folder)
            if name.lower().endswith(".proto")
        )
    )


def _sample() -> bytes:
    folder = TEMPLATES / "init"
    pool = descriptor_pool.DescriptorPool()
    for descriptor, _ in compile_folders([folder]):
        pool.AddSerializedFile(descriptor.SerializeToString())
    ledger = message_factory.GetMessageClass(pool.FindMessageTypeByName("shop.Ledger"))
    return text_format.Parse(read_text(folder / "ledger.txtpb"), ledger()).SerializeToString()
