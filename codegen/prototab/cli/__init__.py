"""The command line: arguments, printing and exit codes.

Each command is a module with `HELP`, `add_arguments(parser)` and `run(arguments) -> int`. It imports
the slow parts of prototab inside `run`, so that a command with nothing to do returns at once.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from prototab import __version__
from prototab.cli import diff, generate, init, recover, release
from prototab.cli.faults import print_faults
from prototab.diagnostics import UserError

_COMMANDS = {
    "init": init,
    "generate": generate,
    "diff": diff,
    "recover": recover,
    "release": release,
}


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command, and gives its exit status. `arguments.directory` is the project's folder."""
    arguments = _parser().parse_args(argv)
    try:
        status: int = _COMMANDS[arguments.command].run(arguments)
        return status
    except (UserError, OSError) as error:
        print_faults(arguments.directory, error)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="prototab",
        description="Typed Python packages and table converters from protobuf schemas.",
    )
    parser.add_argument("--version", action="version", version=f"prototab {__version__}")
    _add_directory(parser, default=Path())
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.HELP, description=module.HELP)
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
