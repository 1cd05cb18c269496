"""`prototab convert`."""

import argparse

from prototab.app.arguments import add_convert_options
from prototab.app.convert import convert, shows_empty_tables
from prototab.cli.tables import add_table_options, run_on_tables

HELP = "turn files into tables, with only their schema or with a spec"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table_options(parser)
    add_convert_options(parser)


def run(arguments: argparse.Namespace) -> int:
    return run_on_tables(arguments, arguments.inputs, convert, shows_empty_tables)
