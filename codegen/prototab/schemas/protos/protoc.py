"""Runs protoc on a clean copy of a tree, and turns what it says into diagnostics."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from google.protobuf.message import DecodeError

from prototab.schemas.diagnostics import UserError, fault
from prototab.schemas.protos.protoc_errors import diagnose, missing_imports
from prototab.schemas.protos.sources import GRPC_TOOLS, Tree

# A process of its own, because protoc writes straight to standard error and may abort.
_PYTHON = (sys.executable, "-P", "-S", "-c")
_PROTOC = (
    "import os, sys; sys.path.append(sys.argv[1]);"
    "from grpc_tools._protoc_compiler import run_main;"
    "sys.exit(run_main([b'protoc', os.fsencode(sys.argv[2])]))"
)
_WHOLE_SET = ("--include_imports", "--include_source_info")


class Protoc:
    """protoc, with a tree's files laid out in a scratch folder."""

    def __init__(self, tree: Tree, scratch: Path) -> None:
        self.scratch = scratch
        self._sources = scratch / "protos"
        for name, source in tree.sources.items():
            (self._sources / name).parent.mkdir(parents=True, exist_ok=True)
            (self._sources / name).write_bytes(source.data)
        installed = [file.descriptor for file in tree.installed.values()]
        (scratch / "installed").write_bytes(FileDescriptorSet(file=installed).SerializeToString())

    def run(
        self, options: Sequence[str], inputs: Sequence[str], folder: Path | None = None
    ) -> tuple[bool, str]:
        """Whether protoc succeeded, and what it said. Plugins start in `folder`."""
        arguments = [f"-I{self._sources}", f"--descriptor_set_in={self.scratch / 'installed'}"]
        arguments += [*options, *map(self._argument, inputs)]
        command = [*_PYTHON, _PROTOC, str(GRPC_TOOLS.parent)]
        return self._call(command, arguments, folder)

    def run_another(
        self, program: str, options: Sequence[str], inputs: Sequence[str], folder: Path
    ) -> tuple[bool, str]:
        """As `run`, with another protoc. It is given descriptors, so it finds the same imports."""
        compiled = self.scratch / "for-another"
        succeeded, said = self.run([*_WHOLE_SET, f"--descriptor_set_out={compiled}"], inputs)
        if not succeeded:
            return False, said
        return self._call([program], [f"--descriptor_set_in={compiled}", *options, *inputs], folder)

    def _call(
        self, command: Sequence[str], arguments: Sequence[str], folder: Path | None
    ) -> tuple[bool, str]:
        (self.scratch / "arguments").write_bytes(os.fsencode("\n".join(arguments)))
        done = subprocess.run(
            [*command, f"@{self.scratch / 'arguments'}"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        said = done.stdout.decode(errors="replace").replace(f"{self._sources.as_posix()}/", "")
        return done.returncode == 0, said or f"protoc ended with status {done.returncode}"

    def _argument(self, name: str) -> str:
        """An installed file has no text, and is named as in its descriptor."""
        path = self._sources / name
        return str(path) if path.exists() else name


def protoc_release() -> str:
    from grpc_tools.grpc_version import VERSION

    return f"grpcio-tools {VERSION}"


@contextmanager
def protoc_for(tree: Tree) -> Iterator[Protoc]:
    with tempfile.TemporaryDirectory(prefix="prototab-") as scratch:
        yield Protoc(tree, Path(scratch))


def compile_tree(tree: Tree) -> list[FileDescriptorProto]:
    """The descriptors of the inputs and their imports, each after those that it imports."""
    remaining = list(dict.fromkeys([*tree.inputs, *tree.listed]))
    if not remaining:
        return []
    missing = tree.missing()
    faults = missing_imports(missing, tree)
    if missing:
        # Such a file would also be said to lack every name that the import gives it.
        deprived = tree.dependents(missing)
        remaining = [name for name in remaining if name not in deprived]
    with protoc_for(tree) as protoc:
        compiled = protoc.scratch / "compiled"
        options = [*_WHOLE_SET, f"--descriptor_set_out={compiled}"]
        # protoc stops at the first input with a fault, so it is run again without the bad files.
        while remaining:
            succeeded, said = protoc.run(options, remaining)
            if succeeded:
                break
            found, failed = diagnose(said, tree)
            faults += found
            if failed.isdisjoint(remaining):
                break
            remaining = [name for name in remaining if name not in failed]
        if faults:
            raise UserError(*faults)
        try:
            return list(FileDescriptorSet.FromString(compiled.read_bytes()).file)
        except DecodeError as error:
            raise fault(None, f"protobuf for Python cannot read these protos: {error}") from None
