"""The command line: arguments, printing and exit codes.

Each command is a module with `HELP`, `add_arguments(parser)` and `run(arguments) -> int`. It
imports the slow parts of prototab inside `run`, so that help and idle runs return at once.
"""

import argparse
import importlib
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from prototab import __version__
from prototab.app import process
from prototab.app.usage import Parser

_COMMANDS = (
    "convert",
    "compare",
    "inspect",
    "encode",
    "list",
    "init",
    "spec",
    "generate",
    "test",
    "explain",
    "diff",
    "recover",
    "release",
)


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command, and gives its exit status. `arguments.directory` is the project's folder."""
    words = sys.argv[1:] if argv is None else argv
    if argv is None:
        process.take_over()
    # A path or a label may hold characters that the terminal's encoding lacks.
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")
    # Only a command that is named has to be imported.
    named = [name for name in _COMMANDS if name in words]
    with process.loading():
        parser = _parser(named or _COMMANDS)
    arguments = parser.parse_args(words, argparse.Namespace(words=words))
    try:
        status: int = arguments.run(arguments)
        return status
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        from prototab.cli.faults import report

        report(arguments.directory, error)
        return 1


def _parser(names: Sequence[str]) -> argparse.ArgumentParser:
    parser = Parser(
        prog="prototab",
        description="Typed Python packages and table converters from protobuf schemas.",
    )
    parser.add_argument("--version", action="version", version=f"prototab {__version__}")
    _add_directory(parser, default=Path())
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in names:
        module = importlib.import_module(f"prototab.cli.{name}")
        command = commands.add_parser(name, help=module.HELP, description=module.HELP)
        command.set_defaults(run=module.run)
        _add_directory(command, default=argparse.SUPPRESS)
        module.add_arguments(command)
    return parser


def _add_directory(parser: argparse.ArgumentParser, default: object) -> None:
    parser.add_argument(
        "-C",
        dest="directory",
        metavar="DIR",
        type=Path,
        default=default,
        help="work on the project in DIR",
    )
