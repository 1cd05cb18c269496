"""The tools that need no schema: those of the known formats, and of installed packages.

Neither is compiled or imported here. A format is read from its project, and a package from its contract.
"""

import importlib.util
import json
import os
import sys
from base64 import b64decode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.message import DecodeError

from prototab.api import cache as stored
from prototab.compiler.resources import FORMATS
from prototab.infer.formats import Candidate, Offer
from prototab.project.fingerprint import distributions
from prototab.schemas.diagnostics import UserError
from prototab.schemas.messages import Schemas
from prototab.schemas.names import stock_module

ENTRY_POINTS = "prototab.packages"


class Source:
    """A known format or an installed package."""

    def __init__(self, name: str, offers: Sequence[Offer], files: Sequence[bytes | str]) -> None:
        """`files` are its descriptors, plain or in base64."""
        self.name, self.offers, self._files = name, offers, files

    @cached_property
    def candidates(self) -> list[Candidate]:
        """None if its messages need another distribution's, which only an import would give."""
        with suppress(UserError, KeyError, ValueError, DecodeError, ImportError):
            plain = (b64decode(each) if isinstance(each, str) else each for each in self._files)
            files = {file.name: file for file in map(FileDescriptorProto.FromString, plain)}
            pool = Schemas(list(_in_order(files, list(files), set())), ()).pool
            readable = (offer for offer in self.offers if offer.input)
            return [Candidate(each, pool.FindMessageTypeByName(each.input)) for each in readable]
        return []


@cache
def known_formats() -> list[Source]:
    def make() -> tuple[object, stored.Sources]:
        projects = sorted(FORMATS.glob("*/pyproject.toml"))
        return [_of_project(each.parent) for each in projects], stored.Sources()

    return [
        Source(name, [Offer(*each) for each in offers], files)
        for name, offers, files in stored.kept("formats", make)[0]
    ]


def installed_packages() -> tuple[list[Source], list[str]]:
    """And a warning for each that announces itself and cannot be read."""
    found, warnings = [], []
    for package in _announced():
        try:
            contract = json.loads(_contract_of(package).read_bytes())
            offers = [_of_contract(package, tool) for tool in contract["package"]["tools"]]
            files = [file["descriptor"] for file in contract["files"]]
        except (OSError, ValueError, LookupError, TypeError, ImportError):
            warnings.append(f"the installed package {package} is damaged; install it again")
        else:
            found.append(Source(package, offers, files))
    return found, warnings


def _announced() -> list[str]:
    """They are kept, as reading the entry points of all that is installed is slow."""

    def make() -> tuple[object, stored.Sources]:
        from importlib import metadata

        lists = [f"{f}/{name}/entry_points.txt" for f in folders for name in distributions(f)]
        names = {entry.module for entry in metadata.entry_points(group=ENTRY_POINTS)}
        return sorted(names), stored.Sources([*lists, *filter(os.path.isfile, folders)])

    folders = list(map(os.path.abspath, sys.path))
    announced: list[str] = stored.kept(("packages", folders), make)[0]
    return announced


def is_on_offer(tool: str) -> bool:
    sources = *known_formats(), *installed_packages()[0]
    return any(offer.is_called(tool) for source in sources for offer in source.offers)


def _contract_of(package: str) -> Path:
    """Finding a module below the top would import what is above it."""
    top, *below = package.split(".")
    spec = importlib.util.find_spec(top)
    folders = (spec and spec.submodule_search_locations) or ()
    return [path for f in folders if (path := Path(f, *below, "contract.json")).is_file()][0]


def _of_contract(package: str, tool: dict[str, Any]) -> Offer:
    return Offer(
        package,
        tool["name"],
        # What a helper reads is no protobuf, so only the file's name can tell.
        "" if tool.get("reader") else _message_in(tool["input"]),
        tuple(tool["files"]),
        tuple(tool.get("marks", ())),
        tool.get("framing") or None,
        tuple(tool["formerly"]),
        tool["doc"],
        tuple(table["name"] for table in tool["tables"]),
    )


def _of_project(root: Path) -> tuple[str, list[tuple[object, ...]], list[bytes]]:
    from prototab.compiler.spec.reading import read_specs
    from prototab.project.settings import load_config
    from prototab.schemas.diagnostics import Faults
    from prototab.schemas.protos.load import load_schema

    config = load_config(root)
    offers = [
        Offer(
            root.name,
            str(spec.tool),
            _message_in(str(spec.input)),
            tuple(map(str, spec.files)),
            tuple(map(str, spec.marks)),
            spec.framing and str(spec.framing),
            tuple(map(str, spec.formerly)),
            str(spec.doc or ""),
            tuple(str(name) for name, table in spec.tables.items() if not table.hidden),
        )
        for spec in read_specs(config, Faults()).by_path.values()
        if spec.tool
    ]
    files = [file.descriptor.SerializeToString() for file in load_schema(config).files]
    return root.name, list(map(tuple, offers)), files


def _message_in(input_: str) -> str:
    return input_.removeprefix("list[").removesuffix("]")


def _in_order(
    files: dict[str, FileDescriptorProto], names: Sequence[str], seen: set[str]
) -> Iterator[FileDescriptorProto]:
    """Each after its imports. A contract leaves out protobuf's own."""
    for name in (name for name in names if name not in seen):
        seen.add(name)
        if name not in files and name.startswith("google/protobuf/"):
            stock = import_module(stock_module(name)).DESCRIPTOR
            files[name] = FileDescriptorProto.FromString(stock.serialized_pb)
        yield from _in_order(files, files[name].dependency, seen)
        yield files[name]
