"""`prototab spec`."""

import argparse

from prototab.cli.tables import add_shape_option

HELP = "write a spec with a table for a message, and for each repeated message below it"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("message", metavar="MESSAGE", help="its name, in full if that is needed")
    parser.add_argument("--stream", action="store_true", help="the files hold many such records")
    add_shape_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from prototab.api.new_spec import write_spec
    from prototab.cli.advice import how_to_convert

    config, path, tool = write_spec(
        arguments.directory, arguments.message, arguments.stream, arguments.shape
    )
    print("added", arguments.directory / path)
    print(f"\nNext:\n  prototab convert FILE --tool {tool} --watch  # shows it as you edit it")
    print("  prototab generate")
    for command in how_to_convert(config, f"FILE --tool {tool}"):
        print(f"  {command}")
    return 0
