"""Starts a project, or adds what an existing one lacks. Nothing is overwritten."""

import os
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from google.protobuf import descriptor_pool, message_factory, text_format

from prototab.config import load_config, toml
from prototab.config.settings import read_settings
from prototab.diagnostics import Position, UserError, fault
from prototab.emit import starter
from prototab.files import decode, read_text, walk
from prototab.model.config import Config
from prototab.resources import TEMPLATES
from prototab.schema.load import compile_folders


@dataclass(frozen=True)
class Started:
    config: Config
    added: list[str]
    kept: list[str]
    sample: str | None
    """None if the project has protos of its own, and so gets no example."""


def start_project(root: Path, package: str | None) -> Started:
    if os.path.lexists(root) and not root.is_dir():
        raise fault(None, f"{root} is not a folder")
    addition = _settings_to_add(root, package)
    if addition:
        root.mkdir(parents=True, exist_ok=True)
        with open(root / toml.FILE, "ab") as file:
            file.write(addition)
    config = load_config(root)
    sample = None if _has_own_protos(config) else _sample()
    added, kept = ([toml.FILE], []) if addition else ([], [toml.FILE])
    for name, data in starter.starter_files(config, sample).items():
        path = root / name
        if os.path.lexists(path):
            kept.append(name)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            added.append(name)
    return Started(config, added, kept, starter.SAMPLE if sample else None)


def _settings_to_add(root: Path, package: str | None) -> bytes:
    """What pyproject.toml needs at its end."""
    path = root / toml.FILE
    data = path.read_bytes() if path.exists() else b""
    text = read_text(path) if data else ""
    document = toml.parse(text)
    if toml.find_table(document) is not None:
        return b""
    package = package or _package_name(root.resolve().name)
    try:
        read_settings(root, {"package": package}, {})
    except UserError as error:
        (problem,) = error.diagnostics
        raise fault(None, problem.message, problem.hint) from None
    gap = "\n" if text.endswith("\n") else "\n\n"
    addition = ((gap if text else "") + starter.settings(package)).encode()
    try:
        toml.parse(text + decode(addition))
        data.decode()
    except (UserError, UnicodeDecodeError):
        hint = f'add [tool.prototab] with `package = "{package}"` yourself, and run this again'
        raise fault(Position(toml.FILE), "cannot add a table to this file", hint) from None
    return addition.replace(b"\n", b"\r\n") if b"\r\n" in data else addition


def _package_name(folder: str) -> str:
    plain = unicodedata.normalize("NFKD", folder).encode("ascii", "ignore").decode()
    words = re.findall(r"[a-z0-9]+", plain.lower())
    if words[-1:] == ["tables"]:
        words.pop()
    if not words or words[0][0].isdigit():
        words.insert(0, "my")
    return "_".join([*words, "tables"])


def _has_own_protos(config: Config) -> bool:
    return bool(config.imports) or any(
        name != starter.EXAMPLE_PROTO or read_text(folder / name) != starter.example_proto()
        for folder in (config.root / root for root in config.protos)
        for name in walk(folder)
        if name.lower().endswith(".proto")
    )


def _sample() -> bytes:
    folder = TEMPLATES / "init"
    pool = descriptor_pool.DescriptorPool()
    for descriptor, _ in compile_folders([folder]):
        pool.AddSerializedFile(descriptor.SerializeToString())
    ledger = message_factory.GetMessageClass(pool.FindMessageTypeByName("shop.Ledger"))
    return text_format.Parse(read_text(folder / "ledger.txtpb"), ledger()).SerializeToString()
