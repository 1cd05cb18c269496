"""`prototab encode`."""

import argparse
import contextlib
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from prototab.app import destination
from prototab.app.console import UsageError, WriteError, cause_of, report
from prototab.app.main import status_of
from prototab.app.options import column_names
from prototab.runtime.inputs.framings import FRAMINGS, splitter
from prototab.runtime.places import named

HELP = "turn a table in the nested shape back into protobuf records"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="FILE", help="Parquet, Arrow, JSON Lines, CSV or SQLite; - for a pipe")
    add("--schema", metavar="SOURCE", action="append", default=[], help="as for convert")
    add("--message", metavar="NAME", help="default: the one that has the columns as fields")
    add("-o", "--output", metavar="OUT", help="the file to write, whole or not at all")
    add(
        "--framing",
        type=str.lower,
        choices=_writable(),
        help="how records are set apart (default: as the name of OUT ends, or else varint)",
    )
    add("--table", metavar="NAME", help="of a database that has several")
    for flag, help_ in {
        "--ignore": "columns that are no fields, and are to be left out",
        "--hex-fields": "bytes fields that are hex in text, and not base64",
    }.items():
        add(flag, type=column_names, action="extend", default=[], metavar="A,B", help=help_)


def run(arguments: argparse.Namespace) -> int:
    with contextlib.chdir(arguments.directory):
        return status_of(lambda: _encode(arguments))


def _encode(arguments: argparse.Namespace) -> int:
    from prototab.api.containers import sheets_of
    from prototab.api.encoder import message_for, records_of, sheet_named
    from prototab.api.schemas import load_schema

    name, output = named(arguments.input), arguments.output and named(arguments.output)
    ending = Path((output or "").lower().removesuffix(".gz")).suffix.removeprefix(".")
    framing = arguments.framing or (ending if ending in _writable() else "varint")
    if output in (None, "-") and sys.stdout.isatty() and not splitter(framing).digits:
        raise UsageError("binary records are not for a terminal; name a file with -o")
    schemas, sources = load_schema(arguments.schema)
    destination.check(output, [name, *(stamp[0] for stamp in sources.stamps())])
    destination.check_parent(output)
    place = "<stdin>" if name == "-" else name
    try:
        sheet = sheet_named(sheets_of(sys.stdin.buffer if name == "-" else name), arguments.table)
        message = message_for(schemas, arguments.message, sheet.columns, arguments.ignore)
        hex_fields = [*schemas.hex_fields, *arguments.hex_fields]
        batches = records_of(sheet, message, hex_fields, arguments.ignore)
        destination.write(_framed(batches, framing), output, endless=True)
    except (BrokenPipeError, WriteError):
        raise
    except (ValueError, OSError) as error:
        report("error", cause_of(error, place), place)
        return 1
    return 0


def _writable() -> list[str]:
    return [name for name in FRAMINGS if splitter(name).frame]


def _framed(batches: Iterable[list[bytes]], framing: str) -> Iterator[bytes]:
    frame, count = splitter(framing).frame, 0
    assert frame
    for records in batches:
        framed = []
        for record in records:
            count += 1
            try:
                framed.append(frame(record))
            except ValueError as error:
                raise ValueError(f"in row {count:,}, {error}; choose another --framing") from None
        if framing == "single" and count > 1:
            break
        yield b"".join(framed)
    if framing == "single" and count != 1:
        raise ValueError(
            f"--framing single takes one row, and there are {'more' if count else 'none'}"
        )
