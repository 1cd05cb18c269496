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
    from prototab.starter import start_project

    # Faults are shown with their source lines from this folder.
    root = arguments.directory = arguments.directory / arguments.folder
    started = start_project(root, arguments.package)
    for verb, names in (("added", started.added), ("kept ", started.kept)):
        for name in names:
            print(verb, root / name)
    print("\nNext:")
    if root != Path():
        print(f"  cd {shlex.quote(str(root))}")
    print("  prototab generate")
    if started.sample:
        output, package = shlex.quote(started.config.output), started.config.package
        print(f"  PYTHONPATH={output} python -m {package} convert {started.sample}")
    return 0
