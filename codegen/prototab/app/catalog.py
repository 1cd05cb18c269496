"""The tools that the command line offers, and the files that imply them."""

import fnmatch
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..runtime.converter import Converter
from ..runtime.places import Place, Url
from ..runtime.registry import Registry
from ..runtime.table import TablesByName
from .console import CommandError, did_you_mean, report
from .extension import Extension
from .heading import Heading
from .saved_output import Listed

_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zstd?|lz4|sz|snappy)\Z")
FIRST_TOOL = "in its project, `prototab spec MESSAGE` writes the spec of one"
_BINARY = re.compile(r"\.(pb|binpb|bin|protobuf)\Z")
_SAME_MESSAGE = re.compile(r"(\.pb)?\.(binpb|pbtxt|txtpb|textproto|textpb|prototxt)\Z|\.pb\.txt\Z")
# Output is saved under such names too, so in a folder they count only if nothing else does.
_PERHAPS = r"(\.pb)?\.(json|jsonl|ndjson|txt)\Z"
# What browsers and file managers add to the name of a second copy.
_COPY = r"( ?\(\d+\)|( -)? copy( \d+)?)(?=\.[^.]+\Z|\Z)"


class Match(NamedTuple):
    tool: str
    prefix: str
    """What stands before the part of the name that the pattern spells out."""
    specificity: int


class Catalog:
    def __init__(self, registry: Registry, extension: Extension | None) -> None:
        self.registry = registry
        self.extension = extension

    def other_tools(self) -> Mapping[str, str]:
        """Those without a converter, with their docs."""
        return self.extension.tools() if self.extension else {}

    def extended(self, path: Place) -> Sequence[str]:
        """The tools that the extension serves from this file."""
        return self.extension.tools_for(Path(path)) if self.extension else ()

    def can_extend(self, tool: str) -> bool:
        """Whether the extension has what it needs to make this tool."""
        can_run = getattr(self.extension, "can_run", None)
        return can_run is None or bool(can_run(tool))

    def group_of(self, path: Place, matches: Sequence[Match]) -> str:
        """The name under which `list` shows this file, and others of its folder."""
        prefix = matches[0].prefix if matches else Path(path.name).stem
        group_of = getattr(self.extension, "group_of", None)
        return str(group_of(Path(path), prefix)) if group_of else prefix or path.name

    def converter(self, tool: str) -> Converter[TablesByName] | None:
        return self.registry._converter(tool) if tool in self.registry else None

    def heading(self, tools: Sequence[str], subtitle: str) -> Heading:
        converters = list(filter(None, map(self.converter, tools)))
        messages = dict.fromkeys(each.input.message.DESCRIPTOR.full_name for each in converters)
        doc = converters[0].doc if converters and len(tools) == 1 else ""
        return Heading(", ".join(tools), subtitle, doc, ", ".join(messages))

    def patterns(self, tool: str) -> Sequence[str]:
        return self.registry._entries[tool].files if tool in self.registry else ()

    def current_name(self, name: str) -> str:
        current = self.registry._current_name(name)
        if current != name:
            report("warning", f"the tool {name!r} is now called {current!r}")
        if current not in self.registry and current not in self.other_tools():
            known = [*self.registry, *self.other_tools()]
            raise CommandError(
                f"no tool {name!r}{did_you_mean(name, known)}"
                f" (the tools are: {', '.join(known) or 'none'})"
            )
        return current

    def matches(self, path: Place, loosely: bool = False) -> list[Match]:
        """The tools that a file's name implies, the closest match first."""
        name = unicodedata.normalize("NFC", path.name)
        found = [
            match
            for tool in self.registry
            for pattern in self.patterns(tool)
            if (match := _match(tool, pattern, name, loosely))
        ]
        return sorted(found, key=lambda match: -match.specificity)

    def implied_tool(self, path: Place) -> str:
        matches = self.matches(path) or self.matches(path, loosely=True)
        best = dict.fromkeys(m.tool for m in matches if m.specificity == matches[0].specificity)
        if len(best) == 1:
            return matches[0].tool
        problem = "several tools" if best else "no tool"
        choices = ", ".join(best or self.extended(path) or self.registry)
        raise CommandError(f"the name implies {problem}; choose one with --tool: {choices}")

    def doubt(self, tool: str, path: Place) -> str | None:
        """Says so if the name implies only tools that read another message."""
        implied = [match.tool for match in self.matches(path)]
        if tool not in self.registry or tool in implied or not implied:
            return None
        own, *others = (self.registry._converter(name).input for name in [tool, *implied])
        if any(other.message in (own.message, *dict(own.inside)) for other in others):
            return None
        return f"the file's name implies {implied[0]}, not {tool}"

    def find(self, folder: Place) -> dict[Place, list[Match]]:
        """The files under a folder that some tool reads."""
        paths = list(files_below(folder))
        for loosely in False, True:
            matched = ((path, self.matches(path, loosely)) for path in paths)
            if found := {path: tools for path, tools in matched if tools or self.extended(path)}:
                return found
        return {}


def _match(tool: str, pattern: str, name: str, loosely: bool) -> Match | None:
    pattern = unicodedata.normalize("NFC", pattern).lower()
    unpacked = _COMPRESSED.sub("", name.lower())
    if loosely:
        unpacked = re.sub(_COPY, "", unpacked)
    candidates = [(name.lower(), pattern), (unpacked, pattern)]
    stem, recoded = _SAME_MESSAGE.subn("", unpacked)
    if loosely and not recoded:
        stem, recoded = re.subn(_PERHAPS, "", unpacked)
    if recoded:
        candidates.append((stem, _BINARY.sub("", pattern)))
    for text, glob in candidates:
        if fnmatch.fnmatchcase(text, glob):
            rest = glob.lstrip("*")
            start = next(at for at in range(len(text) + 1) if fnmatch.fnmatchcase(text[at:], rest))
            return Match(tool, name[:start].rstrip("._- "), len(re.sub(r"[*?]", "", pattern)))
    return None


def files_below(folder: Place, quietly: bool = False) -> Iterator[Place]:
    """Follows links, as data is often linked into a folder. Skips hidden names and output."""
    listed = Listed()
    for files in _of_store(folder) if isinstance(folder, Url) else _of_disk(folder, quietly):
        yield from (file for file in listed.without_output(files) if not file.name.startswith("."))


def _of_store(folder: Url) -> Iterator[Sequence[Place]]:
    """The files of each folder, in the order of `_of_disk`."""
    folders: dict[tuple[str, ...], list[Url]] = {}
    for name, url in folder.below.items():
        folders.setdefault(tuple(name.split("/")[:-1]), []).append(url)
    for names in sorted(folders):
        if not any(name.startswith(".") for name in names):
            yield folders[names]


def _of_disk(folder: Path, quietly: bool) -> Iterator[Sequence[Place]]:
    def warn(error: OSError) -> None:
        report("warning", error.strerror or "cannot be read", error.filename)

    seen = set()
    for parent, folders, files in os.walk(
        folder, onerror=None if quietly else warn, followlinks=True
    ):
        real = os.path.realpath(parent)
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(
            (name for name in folders if not name.startswith(".")),
            key=lambda name: (os.path.islink(os.path.join(parent, name)), name),
        )
        yield [Path(parent, name) for name in sorted(files)]
