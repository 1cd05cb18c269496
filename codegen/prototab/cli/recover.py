"""`prototab recover`."""

import argparse
import sys
from pathlib import Path

HELP = "write .proto files back from generated Python"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help="a wheel, an sdist, a folder, a _pb2.py or .pyc file, or whatever else diff takes",
    )
    parser.add_argument(
        "-o", "--output", metavar="DIR", type=Path, required=True, help="the folder to write to"
    )


def run(arguments: argparse.Namespace) -> int:
    from prototab.versions.recover.writing import recover

    folder = arguments.directory / arguments.output
    recovery = recover(arguments.directory, arguments.source, folder)
    for warning in recovery.warnings:
        print(f"prototab: warning: {warning}", file=sys.stderr)
    count = len(recovery.names)
    print(f"{folder}: {count} .proto file{'' if count == 1 else 's'} recovered")
    return 0
