"""The command line of a generated package."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from ..extension import Extension
from ..registry import Registry
from .catalog import Catalog
from .console import CommandError, cause_of, report
from .convert import convert
from .formats import FORMATS
from .listing import list_runs, list_tools
from .options import Options, column_names, sort_keys

_INTERRUPTED = 130


def run(
    tools: Registry,
    program: str,
    argv: Sequence[str] | None = None,
    extension: Extension | None = None,
) -> int:
    """Returns the exit status: 0 fine, 1 a fault in the input, 2 wrong usage."""
    try:
        arguments = _parser(program, extension is not None).parse_args(argv)
    except SystemExit as exit_:
        return exit_.code if isinstance(exit_.code, int) else 0
    catalog = Catalog(tools, extension)
    try:
        if arguments.command == "convert":
            fields = {name: getattr(arguments, name) for name in Options._fields}
            return convert(catalog, Options(**fields))
        return list_runs(catalog, arguments.folder) if arguments.folder else list_tools(catalog)
    except BrokenPipeError:
        # The reader has all that it wants. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    except CommandError as error:
        report("error", str(error))
        return error.status
    except (ValueError, OSError, ImportError, MemoryError) as error:
        report("error", cause_of(error))
        return 1


def _parser(program: str, extended: bool) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(program, description="Turns protobuf messages into tables.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    summary = "convert files to tables, a report or a trace"
    converting = commands.add_parser("convert", help=summary, description=summary)
    converting.set_defaults(settings=[])
    add = converting.add_argument
    add("inputs", nargs="+", metavar="FILE", help="a file, a folder, or - for standard input")
    add("--tool", help="the tool to use (default: the one that the file's name implies)")
    add("--table", metavar="NAME", help="only this table (default: all; for CSV and Parquet, one)")
    add(
        "--format",
        type=str.lower,
        choices=list(FORMATS),
        help="default: as the name of OUT implies; else text for a terminal, and json for a pipe",
    )
    add("-o", "--output", metavar="OUT", help="the file to write, whole or not at all")
    add("--columns", type=column_names, metavar="A,B", help="only these columns, by id or label")
    add("--sort", type=sort_keys, metavar="A,B:desc", help="sort the rows by these columns")
    add("--limit", type=_count, metavar="N", help="only the first N rows of each table")
    add("--raw", action="store_true", help="in CSV, do not guard text that looks like a formula")
    add("-j", "--jobs", type=_count, metavar="N", help="files at a time (default: one per core)")
    if extended:
        add(
            "--option",
            dest="settings",
            action="append",
            type=_setting,
            metavar="KEY=VALUE",
            help="a setting for the tool; may be repeated",
        )

    summary = "show the tools, or the runs in a folder"
    listing = commands.add_parser("list", help=summary, description=summary)
    listing.add_argument("folder", nargs="?", type=Path, metavar="DIR")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, and got {text!r}")
    return int(text)


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, and got {text!r}")
    return key, value
