"""The command line of a generated package."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence

from ..runtime.registry import Registry
from .arguments import build_parser
from .atomic import unwinding_on_termination
from .catalog import FIRST_TOOL, Catalog
from .console import CommandError, cause_of, report
from .convert import convert
from .extension import Extension
from .options import Options

_INTERRUPTED = 130


def run(
    tools: Registry,
    program: str,
    argv: Sequence[str] | None = None,
    extension: Extension | None = None,
    inferred: bool = False,
) -> int:
    """Returns the exit status: 0 fine, 1 a fault in the input, 2 wrong usage."""
    try:
        arguments = build_parser(program, extension is not None).parse_args(argv)
    except SystemExit as exit_:
        return exit_.code if isinstance(exit_.code, int) else 0
    return execute(tools, arguments, extension, inferred)


def execute(
    tools: Registry,
    arguments: argparse.Namespace,
    extension: Extension | None = None,
    inferred: bool = False,
) -> int:
    """`inferred` is for tables made from a schema.

    Where one is needed it takes the one with most rows, and text leaves out what is empty.
    """
    # The collector's last pass over every module would take a tenth of a short run.
    atexit.register(gc.freeze)
    try:
        with unwinding_on_termination():
            return _command(Catalog(tools, extension), arguments, inferred)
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


def _command(catalog: Catalog, arguments: argparse.Namespace, inferred: bool) -> int:
    if arguments.command == "list":
        from .listing import list_files, list_tools

        return list_files(catalog, arguments.folder) if arguments.folder else list_tools(catalog)
    if not (catalog.registry or catalog.other_tools()):
        raise CommandError(f"this package has no tools; {FIRST_TOOL}")
    given = {
        name: value
        for name, value in vars(arguments).items()
        if name in Options._fields and value is not None
    }
    if arguments.command == "convert":
        return convert(catalog, Options(**given, inferred=inferred))
    from .compare import Question, compare

    question = Question(arguments.by, arguments.values, arguments.fail_above)
    return compare(catalog, Options([arguments.old, arguments.new], **given), question)
