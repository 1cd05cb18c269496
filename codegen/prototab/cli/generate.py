"""`prototab generate`."""

import argparse
import sys
from pathlib import Path

from prototab import output
from prototab.config import load_config
from prototab.model.config import Config

HELP = "generate the package from protos and specs"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and exit 1 if the output is stale"
    )


def run(arguments: argparse.Namespace) -> int:
    return _generate(arguments.directory, arguments.check)


def _generate(root: Path, check: bool) -> int:
    with output.locked(root):
        config = load_config(root)
        from prototab import pipeline

        changes = output.compare(config, pipeline.generate(pipeline.load_project(config)))
        if check:
            return _report_check(config, changes)
        output.apply(config, changes)
    _report_writing(config, changes)
    return 0


_STRAY = "was not generated, but would ship with the package; move or delete it"


def _report_check(config: Config, changes: output.Changes) -> int:
    findings = [
        *((name, "is missing") for name in changes.missing),
        *((name, "is out of date") for name in changes.stale),
        *((name, "is no longer generated") for name in changes.orphans),
    ]
    for name, finding in sorted(findings + [(name, _STRAY) for name in changes.strays]):
        print(f"{output.shown(config, name)}: error: this file {finding}", file=sys.stderr)
    if findings:
        print("    hint: run `prototab generate`", file=sys.stderr)
    if findings or changes.strays:
        return 1
    print(f"{config.output} is up to date")
    return 0


def _report_writing(config: Config, changes: output.Changes) -> None:
    for name in changes.strays:
        print(f"{output.shown(config, name)}: warning: this file {_STRAY}", file=sys.stderr)
    written = len(changes.missing) + len(changes.stale)
    if written or changes.orphans:
        print(f"{config.output}: {written} written, {len(changes.orphans)} removed")
    else:
        print(f"{config.output} is up to date")
