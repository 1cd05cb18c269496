"""`prototab generate`."""

import argparse
import gc

from prototab.project import fingerprint

HELP = "generate the package from protos and specs"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and exit 1 if the output is stale"
    )
    parser.add_argument("--watch", action="store_true", help="run again whenever a source changes")


def run(arguments: argparse.Namespace) -> int:
    root = arguments.directory

    def work() -> int:
        # A check trusts nothing but the sources.
        if not arguments.check and (report := fingerprint.idle_report(root)):
            print(report)
            return 0
        # Generating makes many objects and little garbage.
        gc.set_threshold(100_000)
        from prototab.cli import updating

        return updating.check(root) if arguments.check else updating.update(root)

    if arguments.watch:
        from prototab.cli.watch import watch_project

        watch_project(root, work)
    return work()
