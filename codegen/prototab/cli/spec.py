"""`prototab spec`."""

import argparse
import shlex

HELP = "write a spec with a table for a message, and for each repeated message below it"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("message", metavar="MESSAGE", help="its name, in full if that is needed")
    parser.add_argument("--stream", action="store_true", help="the files hold many such records")


def run(arguments: argparse.Namespace) -> int:
    from prototab.survey.keeping import write_spec

    config, path, tool = write_spec(arguments.directory, arguments.message, arguments.stream)
    print("added", arguments.directory / path)
    print("\nNext:\n  prototab generate")
    command = f"python -m {config.package} convert FILE --tool {tool}"
    print(f"  PYTHONPATH={shlex.quote(config.output)} {command}")
    return 0
