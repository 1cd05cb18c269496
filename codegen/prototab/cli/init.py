"""`prototab init`."""

import argparse
import shlex
from pathlib import Path

HELP = "write a small working project, or add what an existing one lacks"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", type=Path, nargs="?", default=Path(), help="default: this folder"
    )
    parser.add_argument("--package", metavar="NAME", help="default: DIR's name, then `_tables`")


def run(arguments: argparse.Namespace) -> int:
    from prototab.cli.advice import how_to_convert
    from prototab.project.starter import start_project

    # Faults are shown with their source lines from this folder.
    root = arguments.directory = arguments.directory / arguments.folder
    started = start_project(root, arguments.package)
    for verb, names in (
        ("added", started.added),
        ("changed", started.changed),
        ("kept ", started.kept),
    ):
        for name in names:
            print(verb, root / name)
    config = started.config
    if config.protos and not started.sample:
        print(f"\nThe protos are in {', '.join(config.protos)}.")
    if started.carried.left:
        print(f"Not carried over from buf's `breaking`: {'; '.join(started.carried.left)}.")
    print("\nNext:")
    if root != Path():
        print(f"  cd {shlex.quote(str(root))}")
    for dependency in started.missing:
        print(f"  {dependency.command}  # {dependency.proviso}")
    if not started.sample:
        print("  prototab spec MESSAGE  # if you want tables of that message")
    print("  prototab generate")
    if started.carried.fail_on:
        print(f"  prototab diff main --fail-on {started.carried.fail_on}  # for `buf breaking`")
    if started.sample:
        for command in how_to_convert(config, str(started.sample)):
            print(f"  {command}")
    return 0
