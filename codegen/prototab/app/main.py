"""The command line of a generated package. prototab's own runs its commands the same way."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial

from ..runtime.places import named
from ..runtime.registry import Registry
from .arguments import build_parser
from .atomic import unwinding_on_termination
from .catalog import FIRST_TOOL, Catalog
from .console import CommandError, cause_of, one_run, report
from .convert import convert
from .extension import Extension
from .options import Options
from .relaying import relaying

INTERRUPTED = 130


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
    return status_of(partial(_command, Catalog(tools, extension), arguments, inferred))


def status_of(command: Callable[[], int]) -> int:
    """Runs it, and tells the user of a fault."""
    # The collector's last pass over every module would take a tenth of a short run.
    atexit.register(gc.freeze)
    try:
        with unwinding_on_termination(), one_run(), relaying(partial(report, "warning")):
            return command()
    except BrokenPipeError:
        # The reader has all that it wants. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except CommandError as error:
        report("error", str(error))
        return error.status
    except (ValueError, OSError, ImportError, MemoryError) as error:
        report("error", cause_of(error))
        return 1


def options_of(arguments: argparse.Namespace, inputs: Sequence[str]) -> Options:
    given = {name: getattr(arguments, name, None) for name in Options._fields[1:]}
    options = Options((), **{name: value for name, value in given.items() if value is not None})
    output = options.output and named(options.output)
    return options._replace(inputs=list(map(named, inputs)), output=output)


def compare_as_asked(arguments: argparse.Namespace, catalog: Catalog, options: Options) -> int:
    from .compare import Question, compare

    return compare(catalog, options, Question(arguments.by, arguments.values, arguments.fail_above))


def _command(catalog: Catalog, arguments: argparse.Namespace, inferred: bool) -> int:
    if arguments.command == "list":
        from .listing import list_files, list_tools

        return list_files(catalog, arguments.folder) if arguments.folder else list_tools(catalog)
    if not (catalog.registry or catalog.other_tools()):
        raise CommandError(f"this package has no tools; {FIRST_TOOL}")
    if arguments.command == "convert":
        return convert(catalog, options_of(arguments, arguments.inputs)._replace(inferred=inferred))
    options = options_of(arguments, [arguments.old, arguments.new])
    return compare_as_asked(arguments, catalog, options)
