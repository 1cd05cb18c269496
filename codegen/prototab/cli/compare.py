"""`prototab compare`."""

import argparse
from functools import partial

from prototab.app.arguments import add_compare_options
from prototab.app.main import compare_as_asked
from prototab.cli.tables import add_table_options, run_on_tables

HELP = "show how the totals and rows of two inputs differ"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table_options(parser)
    add_compare_options(parser)


def run(arguments: argparse.Namespace) -> int:
    return run_on_tables(
        arguments, [arguments.old, arguments.new], partial(compare_as_asked, arguments)
    )
