"""The schemas inside anyone's Python package, from its generated modules."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.schemas.names import stock_module
from prototab.schemas.packages.embedded import embedded_descriptor

_MODULE = re.compile(r"(?P<stem>.*_pb2)(?:\.py|(?:\.[\w-]+)*\.pyc)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Module:
    path: str
    """Within the package, without suffix or `__pycache__`."""
    descriptor: FileDescriptorProto


def module_path(member: str) -> str | None:
    """Of a `_pb2.py` or its bytecode; None for other files."""
    match = _MODULE.fullmatch(member)
    return match["stem"].replace("__pycache__/", "") if match else None


def read_modules(members: Mapping[str, bytes]) -> tuple[list[Module], list[str]]:
    """One module for each `.proto` file, and notes on those left out. Raises ValueError."""
    chosen: dict[str, str] = {}
    for member in sorted(members, key=lambda name: name.lower().endswith(".pyc")):
        if path := module_path(member):
            chosen.setdefault(path, member)  # bytecode may be stale, so the source comes first
    copies: dict[str, list[Module]] = defaultdict(list)
    for path, member in chosen.items():
        try:
            file = embedded_descriptor(members[member], member.lower().endswith(".pyc"))
        except ValueError as error:
            raise ValueError(f"{member}: {error}") from None
        if file is not None:
            copies[file.name].append(Module(path, file))

    modules, notes = [], []
    for name, found in sorted(copies.items()):
        best, *others = sorted(found, key=_preference)
        modules.append(best)
        if differing := [other.path for other in others if other.descriptor != best.descriptor]:
            notes.append(f"{name} has differing copies: read {best.path}, not {differing[0]}")
    return modules, notes


def _preference(module: Module) -> tuple[bool, int, str]:
    """A copy at the path that protoc gives it, else the least deep: vendored ones are deeper."""
    expected = stock_module(module.descriptor.name).replace(".", "/")
    return not f"/{module.path}".endswith(f"/{expected}"), module.path.count("/"), module.path
