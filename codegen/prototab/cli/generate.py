"""`prototab generate`."""

import argparse
import sys

from prototab import fingerprint, output
from prototab.cli.watch import watch
from prototab.config import load_config
from prototab.model.config import Config

HELP = "generate the package from protos and specs"
_STRAY = "was not generated, but would ship with the package; move or delete it"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and exit 1 if the output is stale"
    )
    parser.add_argument("--watch", action="store_true", help="run again whenever a source changes")


def run(arguments: argparse.Namespace) -> int:
    def work() -> int:
        with output.locked(arguments.directory):
            config = load_config(arguments.directory)
            return _check(config) if arguments.check else _generate(config)

    return watch(arguments.directory, work) if arguments.watch else work()


def _compare(config: Config) -> output.Changes:
    from prototab.pipeline import generate_all, load_project

    return output.compare(config, generate_all(load_project(config)))


def _generate(config: Config) -> int:
    sources = fingerprint.of_sources(config)
    written = removed = 0
    if not fingerprint.is_current(config, sources):
        changes = _compare(config)
        output.apply(config, changes)
        fingerprint.remember(config, sources, changes.files)
        written, removed = len(changes.missing) + len(changes.stale), len(changes.orphans)
        for name in changes.strays:
            print(f"{output.shown(config, name)}: warning: this file {_STRAY}", file=sys.stderr)
    done = f": {written} written, {removed} removed" if written or removed else " is up to date"
    print(config.output + done)
    return 0


def _check(config: Config) -> int:
    changes = _compare(config)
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
