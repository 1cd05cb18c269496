"""What `prototab convert` and `prototab compare` share: how the tables are named, and loading them."""

import argparse
import contextlib
import gc
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from prototab.app.catalog import Catalog
from prototab.app.console import CommandError, keep_for_page, one_run, report
from prototab.app.jobs import expanded, feed_of
from prototab.app.main import options_of, status_of
from prototab.app.options import Options

if TYPE_CHECKING:
    from prototab.api.cache import Sources

_SOURCE = (
    "SOURCE is a .proto file, the name of an installed package, or anything that `prototab diff`"
    " takes, such as a folder of .proto files or a descriptor set."
)


def add_table_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _SOURCE
    help_ = "may be repeated (default: the protos of the project)"
    parser.add_argument("--schema", metavar="SOURCE", action="append", default=[], help=help_)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--message", metavar="NAME", help="default: the one that fits the input")
    add("--spec", metavar="FILE", help="the tables of this spec (default: one for each list)")
    add("--tool", metavar="NAME", help="those of this tool of the project, as its spec is now")
    add_shape_option(parser)
    parser.add_argument("--watch", action="store_true", help="again whenever a source changes")


def add_shape_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--shape",
        type=str.lower,
        choices=("tables", "flat", "nested"),
        default="tables",
        help="a table for each list (the default); those with their parents' columns, and one for"
        " each key of a map; or one table with structs and lists",
    )


def run_on_tables(
    arguments: argparse.Namespace,
    inputs: Sequence[str],
    command: Callable[[Catalog, Options], int],
    shows_empty_tables: Callable[[Options], bool] = lambda _: True,
) -> int:
    from prototab.api.tools import Choice, load_tool
    from prototab.api.vacant import Lookahead
    from prototab.cli.faults import warn
    from prototab.infer.samples import Samples

    given = options_of(arguments, inputs)
    choice = Choice(
        arguments.schema,
        arguments.message,
        arguments.spec,
        given.tool,
        given.framing,
        given.hex_fields,
        given.table,
        dict(given.schema_ids),
        arguments.shape,
    )
    # A fault in the options is for the command to report.
    with contextlib.suppress(CommandError):
        if not shows_empty_tables(given):
            choice = choice._replace(ahead=Lookahead(feed_of(given, b""), given.sql or ""))
    read: list[Sources] = []

    @one_run()
    def work() -> int:
        # Compiling makes many objects and little garbage.
        thresholds = gc.get_threshold()
        gc.set_threshold(100_000)
        samples = Samples(expanded(inputs))
        try:
            loaded = load_tool(choice, samples, lambda text: report("note", text))
        except ValueError as error:
            report("error", str(error))
            return 1
        finally:
            gc.set_threshold(*thresholds)
        read[:] = [loaded.sources]
        warn(Path(), loaded.warnings)
        for warning in loaded.warnings:
            keep_for_page("warning", warning.message, str(warning.position or ""))
        tool = given.tool or next(iter(loaded.tools))
        options = given._replace(
            tool=tool,
            opened=samples.opened,
            inferred=choice.is_inferred,
            inference=loaded.inferred,
            vacant=loaded.vacancy.vacant,
            schema_ids=[*loaded.schema_ids.items()],
        )
        if options.output:
            options = options._replace(protected=[stamp[0] for stamp in loaded.sources.stamps()])
        return status_of(lambda: command(Catalog(loaded.tools, None), options))

    with contextlib.chdir(arguments.directory):
        if arguments.watch:
            from prototab.cli.watch import watch_tables

            return watch_tables(work, inputs, choice, read)
        return work()
