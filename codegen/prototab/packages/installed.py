"""Takes the descriptors of imported files from the Python distributions that define them."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.diagnostics import fault
from prototab.model.names import stock_module
from prototab.model.schema import WELL_KNOWN
from prototab.packages.embedded import embedded_descriptor

# Runs in a process of its own, so that nothing is added to this one's descriptor pool.
_DUMP_DESCRIPTORS = """
import contextlib, importlib, importlib.machinery, json, os, sys
roots, modules = json.load(sys.stdin)
own = set(map(os.path.realpath, sys.path))
foreign = [root for root in map(os.path.realpath, roots) if root not in own]
sys.path.extend(foreign)

class EmptyPackages:
    # Another environment's packages may not run here, and message modules do not need them to.
    def find_spec(name, path, target=None):
        found = importlib.machinery.PathFinder.find_spec(name, path)
        inits = [os.path.join(root, *name.split("."), "__init__.py") for root in foreign]
        if found and found.origin in inits:
            empty = importlib.machinery.ModuleSpec(name, None, is_package=True)
            empty.submodule_search_locations = found.submodule_search_locations
            return empty

sys.meta_path.insert(sys.meta_path.index(importlib.machinery.PathFinder), EmptyPackages)
try:
    with contextlib.redirect_stdout(sys.stderr):
        pending = [importlib.import_module(module).DESCRIPTOR for module in modules]
except Exception as error:
    sys.exit(f"{type(error).__name__}: {str(error).strip()}".splitlines()[0])
files = {}
while pending:
    file = pending.pop()
    if file.name not in files:
        files[file.name] = file.serialized_pb.hex()
        pending.extend(file.dependencies)
print()
print(json.dumps(files))
"""


@dataclass(frozen=True)
class Installed:
    descriptor: FileDescriptorProto
    distribution: str | None
    """None if no module has the name that protoc would give it."""
    typed: bool
    """Whether mypy reads the module's own stub."""


class Installation:
    """The distributions in this environment, and in the include roots."""

    def __init__(self, include: Sequence[Path]) -> None:
        self._include = [str(folder) for folder in include]
        self._wanted: list[str] = []
        self._owners: dict[str, dict[str, str]] = {}

    def offers(self, name: str) -> bool:
        """Whether a module for this `.proto` file is installed. If so, `load` will read it."""
        found = self._find(name)
        if found is None or _defines_another_file(Path(*found), name):
            return False
        self._wanted.append(stock_module(name))
        return True

    def load(self) -> dict[str, Installed]:
        """The offered files and all that they import, but for the well-known types."""
        if not self._wanted:
            return {}
        done = subprocess.run(
            [sys.executable, "-P", "-c", _DUMP_DESCRIPTORS],
            input=json.dumps([self._include, sorted(self._wanted)]).encode(),
            capture_output=True,
        )
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            modules = ", ".join(sorted(self._wanted))
            hint = "install a release that loads, or copy its .proto files into the project"
            raise fault(None, f"cannot import the installed {modules}: {cause}", hint)
        files = json.loads(done.stdout.splitlines()[-1])
        return {
            name: self._describe(FileDescriptorProto.FromString(bytes.fromhex(files[name])))
            for name in sorted(files.keys() - WELL_KNOWN)
        }

    def _describe(self, descriptor: FileDescriptorProto) -> Installed:
        if (found := self._find(descriptor.name)) is None:
            return Installed(descriptor, None, typed=False)
        folder, file = found
        marked = any(Path(folder, parent, "py.typed").exists() for parent in Path(file).parents)
        typed = marked and Path(folder, f"{file}i").exists()
        return Installed(descriptor, self._owners[folder][file], typed)

    def _find(self, name: str) -> tuple[str, str] | None:
        """The folder that a file's module is installed in, and the module's path there."""
        if name.startswith("google/protobuf/"):
            return None  # Older protobuf releases lack the modules beyond WELL_KNOWN.
        file = stock_module(name).replace(".", "/") + ".py"
        for folder in (*sys.path, *self._include):
            if os.path.isfile(os.path.join(folder, file)):
                if folder not in self._owners:
                    self._owners[folder] = _message_modules(folder)
                if file in self._owners[folder]:
                    return folder, file
        return None


def _defines_another_file(module: Path, name: str) -> bool:
    """As when `lib/a_pb2.py` was compiled from `a.proto`. One that re-exports defines none."""
    try:
        file = embedded_descriptor(module.read_bytes(), compiled=False)
    except ValueError:
        return False  # Importing it will tell.
    return file is not None and file.name != name


def _message_modules(folder: str) -> dict[str, str]:
    """The distribution of each `_pb2.py` file that is installed in `folder`."""
    from importlib.metadata import distributions

    claims = []
    for distribution in distributions(path=[folder]):
        record = (distribution.read_text("RECORD") or "").splitlines()
        if files := [line.partition(",")[0] for line in record if "_pb2.py," in line]:
            claims.append((distribution.name, files))
    # Some distributions ship others' modules too; the first by name wins, on every machine.
    return {file: name for name, files in sorted(claims, reverse=True) for file in files}
