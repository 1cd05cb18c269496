"""Takes the descriptors of imported files from the Python distributions that define them."""

import json
import os
import subprocess
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.schemas.diagnostics import fault
from prototab.schemas.files import read_if_present
from prototab.schemas.names import stock_module
from prototab.schemas.packages.embedded import embedded_descriptor
from prototab.schemas.schema import WELL_KNOWN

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
        files[file.name] = {"data": file.serialized_pb.hex(), "modules": {}}
        pending.extend(file.dependencies)
for name, module in sorted(sys.modules.items()):
    file = name.endswith("_pb2") and getattr(module, "DESCRIPTOR", None)
    if getattr(file, "name", None) in files:
        files[file.name]["modules"][name] = getattr(module, "__file__", None)
print()
print(json.dumps(files))
"""


@dataclass(frozen=True)
class Module:
    """A `_pb2.py` file that a distribution installed."""

    folder: str
    path: str
    """From `folder`."""
    distribution: str
    version: str

    @property
    def name(self) -> str:
        return self.path.removesuffix(".py").replace("/", ".")

    @property
    def requirement(self) -> str:
        """Only this release is known to have the file. A bound cannot hold a local version."""
        public = self.version.partition("+")[0]
        return f"{self.distribution}>={public}" if public else self.distribution


@dataclass(frozen=True)
class Installed:
    descriptor: FileDescriptorProto
    module: Module | None
    """None if another module imports it under a name that prototab does not look for."""
    typed: bool
    """Whether mypy reads the module's own stub."""


class Installation:
    """The distributions in this environment, and in the include roots."""

    def __init__(self, include: Sequence[Path]) -> None:
        self._include = [str(folder) for folder in include]
        self._folders = [*sys.path, *self._include]
        self._wanted: dict[str, Module] = {}
        self._modules_in = cache(recorded_modules)
        self.read: dict[str, bytes | None] = {}
        """The files that decided what was found."""

    def offers(self, name: str) -> bool:
        """Whether a `.proto` file has a module where protoc puts it. If so, `load` reads it."""
        module = self._at_stock_path(name)
        if module is None or self.file_of(module) not in (name, None):
            return False
        self.want(name, module)
        return True

    def search(self, name: str) -> list[Module]:
        """The modules of a `.proto` file that lie elsewhere, or the one that `name` is the path of."""
        if module := self._at_stock_path(name):
            return [module]
        file_name = _stock_path(name).rpartition("/")[2]
        alike = (each for each in self.modules() if each.path.rpartition("/")[2] == file_name)
        return [module for module in alike if self.file_of(module) == name]

    def modules(self) -> list[Module]:
        """All that Python would find."""
        by_path: dict[str, Module] = {}
        for folder in self._folders:
            by_path = self._modules_in(folder) | by_path
        return [by_path[path] for path in sorted(by_path)]

    def file_of(self, module: Module) -> str | None:
        """The name that it was compiled under. None if it re-exports, or only importing can tell."""
        try:
            file = embedded_descriptor(self._read(module.folder, module.path) or b"", False)
        except ValueError:
            return None
        return file.name if file else None

    def want(self, name: str, module: Module) -> None:
        self._wanted[name] = module

    def load(self, listed: Collection[str] = ()) -> dict[str, Installed]:
        """The wanted files and all that they import, but for the well-known types.

        What the `listed` files import is taken from the very modules that they use.
        """
        files, used = {}, {}
        for name, (data, modules) in self._import_wanted():
            files[name], used[name] = FileDescriptorProto.FromString(data), modules
        homes = dict(self._wanted)
        pending, seen = list(listed), set()
        while pending:
            if (name := pending.pop()) in files and name not in seen:
                seen.add(name)
                pending += files[name].dependency
                paths = [f"{module.replace('.', '/')}.py" for module in used[name]]
                paths.sort(key=lambda path: path != _stock_path(name))
                if home := next(filter(None, map(self._at, paths)), None):
                    homes.setdefault(name, home)
        return {
            name: self._describe(file, homes.get(name) or self._at_stock_path(name))
            for name, file in files.items()
        }

    def _import_wanted(self) -> Iterator[tuple[str, tuple[bytes, list[str]]]]:
        """Each file's name, with its descriptor and the modules that hold it."""
        if not self._wanted:
            return
        names = sorted(module.name for module in self._wanted.values())
        done = subprocess.run(
            [sys.executable, "-P", "-B", "-c", _DUMP_DESCRIPTORS],
            input=json.dumps([self._include, names]).encode(),
            capture_output=True,
        )
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            hint = "install a release that loads, or copy its .proto files into the project"
            raise fault(None, f"cannot import the installed {', '.join(names)}: {cause}", hint)
        for name, file in sorted(json.loads(done.stdout.splitlines()[-1]).items()):
            if name not in WELL_KNOWN:
                for path in filter(None, file["modules"].values()):
                    self._read(path)
                yield name, (bytes.fromhex(file["data"]), list(file["modules"]))

    def _describe(self, descriptor: FileDescriptorProto, module: Module | None) -> Installed:
        if module is None:
            return Installed(descriptor, None, typed=False)
        markers = (f"{parent}/py.typed" for parent in PurePosixPath(module.path).parents)
        marked = any(self._read(module.folder, marker) is not None for marker in markers)
        typed = marked and self._read(module.folder, f"{module.path}i") is not None
        return Installed(descriptor, module, typed)

    def _at_stock_path(self, name: str) -> Module | None:
        # Older protobuf releases lack the modules beyond WELL_KNOWN.
        return None if name.startswith("google/protobuf/") else self._at(_stock_path(name))

    def _at(self, path: str) -> Module | None:
        for folder in self._folders:
            if self._read(folder, path) is not None and path in self._modules_in(folder):
                return self._modules_in(folder)[path]
        return None

    def _read(self, *parts: str) -> bytes | None:
        path = os.path.abspath(os.path.join(*parts))
        if path not in self.read:
            self.read[path] = read_if_present(path)
        return self.read[path]


def _stock_path(name: str) -> str:
    return stock_module(name).replace(".", "/") + ".py"


def recorded_modules(folder: str) -> dict[str, Module]:
    """The `_pb2.py` files that distributions installed in `folder`, by their paths there."""
    from importlib.metadata import distributions

    found = []
    for each in distributions(path=[folder]):
        record = (each.read_text("RECORD") or "").splitlines()
        if paths := [line.partition(",")[0] for line in record if "_pb2.py," in line]:
            name, version = each.name, each.version or ""
            found += [Module(folder, path, name, version) for path in paths]
    # Some distributions ship others' modules too; the first by name wins, on every machine.
    found.sort(key=lambda module: module.distribution, reverse=True)
    return {module.path: module for module in found}
