"""What `prototab convert` and `prototab compare` share: how the tables are named, and loading them."""

import argparse
import contextlib
import importlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from prototab.app.catalog import Catalog
from prototab.app.console import CommandError, cause_of, keep_for_page, one_run, report
from prototab.app.jobs import expanded, feed_of
from prototab.app.main import options_of, status_of
from prototab.app.options import Options
from prototab.app.process import loading

if TYPE_CHECKING:
    from prototab.api.cache import Sources
    from prototab.api.choosing import Installed

_SOURCE = (
    "SOURCE is a .proto file, the name of an installed package, or anything that `prototab diff`"
    " takes, such as a folder of .proto files or a descriptor set."
)


def add_table_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _SOURCE
    help_ = "may be repeated (default: the protos of the project, or a known format)"
    parser.add_argument("--schema", metavar="SOURCE", action="append", default=[], help=help_)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--message", metavar="NAME", help="default: the one that fits the input")
    add("--spec", metavar="FILE", help="the tables of this spec (default: one for each list)")
    add("--tool", metavar="NAME", help="those of this tool: the project's, or see `prototab list`")
    add_shape_option(parser)
    parser.add_argument(
        "--from-column",
        metavar="NAME",
        help="the column of a Parquet, Arrow, CSV or JSON Lines file that holds the records, or"
        " TABLE.COLUMN of SQLite",
    )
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
    with loading():
        from prototab.api import columns
        from prototab.api.choosing import Installed, choose
        from prototab.api.tools import Choice
        from prototab.api.vacant import Lookahead
        from prototab.cli.faults import warn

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
        try:
            with loading(for_good=not arguments.watch):
                samples = columns.samples_of(expanded(given.inputs), None, arguments.from_column)
                samples.are_records |= given.merge
                loaded = choose(choice, samples, lambda text: report("note", text))
        except (ValueError, OSError, ImportError) as error:
            report("error", cause_of(error))
            return 1
        if isinstance(loaded, Installed):
            return _run_package(loaded, arguments.words)
        read[:] = [loaded.sources]
        warn(Path(), loaded.warnings)
        for warning in loaded.warnings:
            keep_for_page("warning", warning.message, str(warning.position or ""))
        tool = given.tool or next(iter(loaded.tools))
        options = given._replace(
            tool=tool,
            opened=samples.opened,
            opener=columns.opener(arguments.from_column),
            inferred=choice.is_inferred and not loaded.jobs,
            planned=loaded.jobs,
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


def _run_package(chosen: "Installed", words: Sequence[str]) -> int:
    """Its command line takes the same words, but for those that only prototab has."""
    ours = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    ours.add_argument("-C")
    ours.add_argument("--tool")
    ours.add_argument("--shape")
    ours.add_argument("--watch", action="store_true")
    command, *rest = ours.parse_known_args(words)[1]
    tool = [f"--tool={chosen.tools[0]}"] if len(chosen.tools) == 1 else []
    status: int = importlib.import_module(f"{chosen.package}.__main__").main(
        [command, *tool, *rest]
    )
    return status
