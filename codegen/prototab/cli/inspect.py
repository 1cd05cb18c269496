"""`prototab inspect`."""

import argparse
import contextlib
import json
import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from prototab.app import destination
from prototab.app.console import CommandError, UsageError, cause_of, path_text, printable, report
from prototab.app.main import status_of
from prototab.app.units import with_unit
from prototab.infer.numbers.draft import is_untouched
from prototab.runtime.inputs import FRAMINGS
from prototab.runtime.places import named

if TYPE_CHECKING:
    from prototab.api.inspection.findings import Field, Findings, Message

HELP = "say what a file is and what is in its fields, with or without its schema"
_HEADINGS = "field", "type", "count", "bytes", "share", ""
_NUMBERS = range(2, 5)
"""The columns that are aligned to the right."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="- is standard input")
    help_ = "as for convert (default: the project's protos, a known format, or none)"
    add("--schema", metavar="SOURCE", action="append", default=[], help=help_)
    add("--message", metavar="NAME", help="default: the one that fits the input")
    add("--framing", type=str.lower, choices=FRAMINGS, help="default: told from the content")
    add("--from-column", metavar="NAME", help="default: the one that seems to hold records")
    add("--format", type=str.lower, choices=("text", "json"), default="text")
    add("-o", "--output", metavar="DRAFT.proto", help="write a schema that reads the file")


def run(arguments: argparse.Namespace) -> int:
    with contextlib.chdir(arguments.directory):
        return status_of(lambda: _inspect(arguments))


def _inspect(arguments: argparse.Namespace) -> int:
    from prototab.api.inspection.examining import examine
    from prototab.api.tools import Choice

    name, output = named(arguments.file), arguments.output and named(arguments.output)
    _check_output(output, [name, *arguments.schema])
    given = Choice(arguments.schema, arguments.message, framing=arguments.framing)
    try:
        found, draft = examine(name, given, arguments.from_column, drafts=bool(output))
    except (ValueError, OSError) as error:
        report("error", cause_of(error, path_text(name)), path_text(name))
        return 1
    found.file = path_text(name)
    if output and draft:
        destination.write([draft.text.encode()], output)
        options = {
            "--schema": path_text(output),
            "--message": draft.message,
            "--from-column": found.column,
            "--framing": arguments.framing,
        }
        words = shlex.join([found.file, *(w for pair in options.items() if pair[1] for w in pair)])
        found.note(f"wrote {path_text(output)}; next: prototab convert {words}")
    elif not output and any(message.guessed for message in found.messages):
        found.note("-o draft.proto writes these fields as a schema that reads the file")
    is_json = arguments.format == "json"
    lines = [json.dumps(asdict(found), indent=2)] if is_json else map(printable, _lines(found))
    destination.write([destination.for_standard_output("\n".join([*lines, ""]))], None)
    if output and not draft:
        topics = "; convert needs none, or name a topic with --from-column TOPIC.data"
        advice = topics * any(message.topic for message in found.messages)
        raise CommandError(f"no draft is written, as the file is no run of binary records{advice}")
    return 0


def _check_output(output: str | None, read: Sequence[str]) -> None:
    """A draft is made to be edited, and a real schema may have that name."""
    if output is not None:
        if not output.lower().endswith(".proto"):
            raise UsageError("-o names the draft, a .proto file; the report is printed")
        destination.check(output, read)
        destination.check_parent(output)
        if os.path.isfile(output) and not is_untouched(Path(output).read_bytes()):
            raise CommandError(f"{output} is there already, and is no draft as it was written")


def _lines(found: "Findings") -> Iterator[str]:
    bad = f", and {found.bad_records:,} damaged" * bool(found.bad_records)
    facts = {
        "file": f"{found.file} ({with_unit(found.bytes, 'bytes')})",
        "layers": ", ".join([*found.layers, *filter(None, [found.encoding])]),
        "tool": ", ".join(found.tools),
        "records": f"{found.records:,}{bad}" * bool(found.messages or bad),
    }
    yield from (f"{name + ':':9}{value}" for name, value in facts.items() if value)
    for message in found.messages:
        yield from ("", *_message_lines(message))
    yield from [""] * bool(found.notes)
    yield from (f"note: {note}" for note in found.notes)


def _message_lines(message: "Message") -> Iterator[str]:
    topic = f" on {message.topic}" * bool(message.topic)
    records = f"{message.records:,} record{'s' * (message.records != 1)}"
    if message.guessed:
        about = "no schema, so each type is a guess (?)"
    else:
        unknown = message.unknown_bytes
        about = f"{unknown:,} bytes in unknown fields" if unknown else "no unknown field"
    yield f"message: {message.name}{topic}, {records}, {message.bytes:,} bytes; {about}"
    rows = [_HEADINGS, *_rows(message.fields, message, "")] if message.fields else []
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.rjust(width) if at in _NUMBERS else cell.ljust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        yield "  " + "  ".join(cells).rstrip()


def _rows(fields: Sequence["Field"], message: "Message", indent: str) -> Iterator[Sequence[str]]:
    for each in fields:
        name = each.name or "(unknown)" * (not message.guessed)
        quoted = (json.dumps(text, ensure_ascii=False) for text in each.samples)
        yield (
            f"{indent}{each.number} {name}".rstrip(),
            f"{'repeated ' * each.repeated}{each.type}{'?' * each.guessed}",
            f"{each.count:,}",
            f"{each.bytes:,}",
            f"{each.bytes / message.bytes:.0%}",
            ", ".join(quoted if each.type == "string" else each.samples),
        )
        yield from _rows(each.fields, message, indent + "  ")
