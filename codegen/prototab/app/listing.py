"""The `list` command."""

import os
import shutil
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from ..runtime.places import Place
from ..runtime.tables.shape import Shape
from . import destination
from .catalog import FIRST_TOOL, Catalog
from .console import CommandError, path_text, printable


def list_tools(catalog: Catalog) -> int:
    blocks = ["\n".join(_tool_lines(catalog, tool)) for tool in catalog.registry]
    blocks += [
        "\n".join([tool, *wrapped(doc)])
        for tool, doc in catalog.other_tools().items()
        if tool not in catalog.registry and catalog.can_extend(tool)
    ]
    return print_blocks(blocks or [f"This package has no tools; {FIRST_TOOL}."])


def list_files(catalog: Catalog, root: Place) -> int:
    """The folders with files that imply a tool, newest first."""
    if not root.is_dir():
        problem = "is not a folder" if root.exists() else "does not exist"
        raise CommandError(f"{path_text(root)} {problem}")
    folders: dict[Place, dict[str, set[str]]] = {}
    derived: dict[tuple[Place, str], set[str]] = {}
    changed: dict[Place, float] = {}
    for path, matches in catalog.find(root).items():
        with suppress(OSError):  # A link may be broken.
            changed[path.parent] = max(changed.get(path.parent, 0), path.stat().st_mtime)
            group = catalog.group_of(path, matches)
            tools = folders.setdefault(path.parent, {}).setdefault(group, set())
            tools.update(match.tool for match in matches)
            possible = filter(catalog.can_extend, catalog.extended(path))
            derived.setdefault((path.parent, group), set()).update(possible)
    if not folders:
        raise CommandError(f"no file in {path_text(root)} has a name that implies a tool")
    blocks = []
    # Copied folders share their time; their names then tell, if they hold a date.
    for folder in sorted(folders, key=lambda path: (int(changed[path]), path), reverse=True):
        name = os.path.relpath(folder, root)
        name = Path(root).resolve().name if name == "." else name
        moment = datetime.fromtimestamp(changed[folder])
        lines = [f"{printable(path_text(name))}  ({moment:%Y-%m-%d %H:%M})"]
        for group, tools in sorted(folders[folder].items()):
            parts = [", ".join(sorted(tools))] if tools else []
            if others := derived[folder, group] - tools:
                parts.append(f"derived: {', '.join(sorted(others))}")
            lines += wrapped(f"{path_text(group)}: {'; '.join(parts) or 'no tool can run'}")
        blocks.append("\n".join(lines))
    return print_blocks(blocks)


def _tool_lines(catalog: Catalog, tool: str) -> Iterator[str]:
    converter, entry = catalog.registry._converter(tool), catalog.registry._entries[tool]
    yield tool + (f" (formerly {', '.join(entry.formerly)})" if entry.formerly else "")
    yield from wrapped(converter.doc)
    message = converter.input.message.DESCRIPTOR.full_name
    yield from wrapped(f"input: {'a stream of ' if converter.input.many else ''}{message}")
    if entry.files:
        yield from wrapped(f"files: {', '.join(entry.files)}")
    for param in converter.params:
        default = ", required" if param.required else f"={_default(param.default)}"
        yield from wrapped(f"param {param.name}{default}{': ' if param.doc else ''}{param.doc}")
    if converter.trace:
        yield "  trace: --format trace"
    for shape in converter.shapes:
        yield from wrapped(f"table {shape.name}: {_columns(shape)}")
    if compared := [shape.name for shape in converter.shapes if shape.compare]:
        yield from wrapped(f"compare: {', '.join(compared)}")


def _default(value: object) -> str:
    """As `--param` takes it."""
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)


def _columns(shape: Shape) -> str:
    ids = [
        column.id + ("..." if column.series or column.spread else "") for column in shape.columns
    ]
    return ", ".join(ids) or "(properties only)"


def wrapped(text: str) -> list[str]:
    return textwrap.wrap(
        printable(text),
        shutil.get_terminal_size((100, 0)).columns,
        initial_indent="  ",
        subsequent_indent="      ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def print_blocks(blocks: list[str]) -> int:
    destination.write([destination.for_standard_output("\n\n".join(blocks) + "\n")], None)
    return 0
