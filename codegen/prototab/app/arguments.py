"""The commands and their options."""

import argparse
import math

from ..runtime.inputs import FRAMINGS
from ..runtime.places import place_of
from .formats import COMPARISON_FORMATS, FORMATS
from .options import column_names, sort_keys
from .usage import Parser


def build_parser(program: str, extended: bool) -> argparse.ArgumentParser:
    parser = Parser(program, description="Turns protobuf messages into tables.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    converting = command("convert", "convert files to tables, a report or a trace")
    _add_tool_options(converting, extended)
    add_convert_options(converting)

    comparing = command("compare", "show how the totals and rows of two inputs differ")
    _add_tool_options(comparing, extended)
    add_compare_options(comparing)

    listing = command("list", "show the tools, or the files in a folder that they read")
    listing.add_argument("folder", nargs="?", type=place_of, metavar="DIR")
    return parser


def add_convert_options(parser: argparse.ArgumentParser) -> None:
    """All but those that choose the tool."""
    add = parser.add_argument
    add("inputs", nargs="+", metavar="FILE", help="a file, folder or URL; - is standard input")
    add("--table", metavar="NAME", help="only this table (CSV, JSON Lines and Parquet hold one)")
    add("--sql", metavar="QUERY", help="the result of this query on the tables, by DuckDB")
    add(
        "--format",
        type=str.lower,
        choices=list(FORMATS),
        help="default: as the name of OUT implies; else text for a terminal, and json for a pipe",
    )
    add(
        "-o",
        "--output",
        metavar="OUT",
        help="the file to write, whole or not at all; DIR/ gets a file for each table",
    )
    add(
        "--partition-by",
        type=column_names,
        metavar="A,B",
        help="with -o DIR/, a Hive-style data set for each table, with folders by these columns",
    )
    add("--columns", type=column_names, metavar="A,B", help="only these columns, by id or label")
    add("--sort", type=sort_keys, metavar="A,B:desc", help="sort the rows by these columns")
    add("--limit", type=_count, metavar="N", help="only the first N rows of each table")
    add("--drop-empty", action="store_true", help="leave out tables and columns that hold nothing")
    add("--raw", action="store_true", help="in CSV, do not guard text that looks like a formula")
    add(
        "--time-unit",
        type=str.lower,
        choices=("us", "ns"),
        help="of times in Parquet and SQL (default: us, or ns where the data has such digits)",
    )
    add(
        "--scheduler",
        metavar="ADDRESS",
        help="convert the files on this Dask cluster, to DIR/TABLE/part-N.parquet",
    )
    _add_reading_options(parser)


def add_compare_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help="a file or a folder")
    add("new", metavar="NEW", help="a file or a folder")
    add("--table", metavar="NAME", help="default: each table whose spec says how to compare it")
    add("--by", type=column_names, metavar="A,B", help="the columns that match rows")
    add("--values", type=column_names, metavar="X,Y", help="the numeric columns to compare")
    add(
        "--fail-above",
        type=_percentage,
        metavar="PERCENT",
        help="exit with status 1 if a total grew by more than this",
    )
    add(
        "--format",
        type=str.lower,
        choices=list(COMPARISON_FORMATS),
        help="default: as the name of OUT implies, or else text",
    )
    add("-o", "--output", metavar="OUT", help="the file to write, whole or not at all")
    add(
        "--limit",
        type=_count,
        metavar="N",
        help="only the N rows that changed most (default: 10 in text and markdown, else all)",
    )
    _add_reading_options(parser)


def _add_tool_options(parser: argparse.ArgumentParser, extended: bool) -> None:
    parser.add_argument("--tool", help="the tool to use (default: the one that the name implies)")
    if extended:
        parser.add_argument(
            "--option",
            dest="settings",
            action="append",
            type=_setting,
            metavar="KEY=VALUE",
            help="a setting for the tool; may be repeated",
        )


def _add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--framing",
        type=str.lower,
        choices=FRAMINGS,
        help="how records are set apart (default: told from the content)",
    )
    add("--skip-bad", action="store_true", help="pass over records that are damaged")
    add(
        "--hex-fields",
        type=column_names,
        action="extend",
        metavar="A,B",
        help="bytes fields that are hex in JSON input and in text output",
    )
    add(
        "--base64-fields",
        type=column_names,
        action="extend",
        metavar="A,B",
        help="bytes fields that are base64 in JSON input, though they look like hex",
    )
    add(
        "--schema-id",
        dest="schema_ids",
        type=_schema_id,
        action="append",
        metavar="ID=MESSAGE",
        help="the message that an id of a schema registry stands for; may be repeated",
    )
    add(
        "--param",
        dest="params",
        type=_setting,
        action="append",
        metavar="NAME=VALUE",
        help="a parameter of the tool; may be repeated",
    )
    add("--merge", action="store_true", help="read all files as one stream")
    add("-j", "--jobs", type=_count, metavar="N", help="files at a time (default: one per core)")


def _schema_id(text: str) -> tuple[str, str]:
    id_, _, message = (part.strip() for part in text.partition("="))
    if not (id_ and message):
        raise argparse.ArgumentTypeError(f"expected ID=MESSAGE, and got {text!r}")
    return id_, message


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, and got {text!r}")
    return int(text)


def _percentage(text: str) -> float:
    try:
        if math.isfinite(number := float(text.removesuffix("%"))):
            return number
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a percentage such as 15, and got {text!r}")


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, and got {text!r}")
    return key, value
