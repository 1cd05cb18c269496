"""The `list` command."""

import os
import shutil
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from ..shape import Shape
from . import destination
from .catalog import Catalog
from .console import CommandError, path_text, printable


def list_tools(catalog: Catalog) -> int:
    blocks = ["\n".join(_tool_lines(catalog, tool)) for tool in catalog.registry]
    blocks += [
        "\n".join([tool, *_wrap(doc)])
        for tool, doc in catalog.other_tools().items()
        if tool not in catalog.registry and catalog.can_extend(tool)
    ]
    return _print(blocks or ["This package has no tools."])


def list_runs(catalog: Catalog, folder: Path) -> int:
    """A run is a folder with files that imply a tool."""
    if not folder.is_dir():
        problem = "is not a folder" if folder.exists() else "does not exist"
        raise CommandError(f"{path_text(folder)} {problem}")
    runs: dict[Path, dict[str, set[str]]] = {}
    derived: dict[tuple[Path, str], set[str]] = {}
    changed: dict[Path, float] = {}
    for path, matches in catalog.find(folder).items():
        with suppress(OSError):  # A link may be broken.
            changed[path.parent] = max(changed.get(path.parent, 0), path.stat().st_mtime)
            host = matches[0].host if matches else path.stem
            tools = runs.setdefault(path.parent, {}).setdefault(host, set())
            tools.update(match.tool for match in matches)
            possible = filter(catalog.can_extend, catalog.extended(path))
            derived.setdefault((path.parent, host), set()).update(possible)
    if not runs:
        raise CommandError(f"no file in {path_text(folder)} has a name that implies a tool")
    blocks = []
    # Copied runs share their time; their names then tell, if they hold a date.
    for run in sorted(runs, key=lambda run: (int(changed[run]), run), reverse=True):
        name = os.path.relpath(run, folder) if run != folder else folder.resolve().name
        moment = datetime.fromtimestamp(changed[run])
        lines = [f"{printable(path_text(name))}  ({moment:%Y-%m-%d %H:%M})"]
        for host, tools in sorted(runs[run].items()):
            parts = [", ".join(sorted(tools))] if tools else []
            if others := derived[run, host] - tools:
                parts.append(f"derived: {', '.join(sorted(others))}")
            lines += _wrap(f"{path_text(host) or '(no host)'}: {'; '.join(parts)}")
        blocks.append("\n".join(lines))
    return _print(blocks)


def _tool_lines(catalog: Catalog, tool: str) -> Iterator[str]:
    converter, entry = catalog.registry._converter(tool), catalog.registry._entries[tool]
    yield tool + (f" (formerly {', '.join(entry.formerly)})" if entry.formerly else "")
    yield from _wrap(converter.doc)
    message = converter.input.message.DESCRIPTOR.full_name
    yield from _wrap(f"input: {'a stream of ' if converter.input.many else ''}{message}")
    if entry.files:
        yield from _wrap(f"files: {', '.join(entry.files)}")
    if converter.trace:
        yield "  trace: --format trace"
    for shape in converter.shapes:
        yield from _wrap(f"table {shape.name}: {_columns(shape)}")


def _columns(shape: Shape) -> str:
    ids = [column.id + ("..." if column.series else "") for column in shape.columns]
    return ", ".join(ids) or "(properties only)"


def _wrap(text: str) -> list[str]:
    return textwrap.wrap(
        printable(text),
        shutil.get_terminal_size((100, 0)).columns,
        initial_indent="  ",
        subsequent_indent="      ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def _print(blocks: list[str]) -> int:
    destination.write([destination.for_standard_output("\n\n".join(blocks) + "\n")], None)
    return 0
