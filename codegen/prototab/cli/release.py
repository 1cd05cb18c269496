"""`prototab release`."""

import argparse
from typing import TYPE_CHECKING

from prototab.cli.diff import warn
from prototab.project import output
from prototab.project.settings import load_config
from prototab.project.settings.host import find_host

if TYPE_CHECKING:
    from packaging.version import Version

HELP = "pick the version, write the changelog, and build into dist/"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dry-run", action="store_true", help="say what would be released, and write nothing"
    )
    parser.add_argument(
        "--version", metavar="V", type=_version, help="release as V, if that is high enough"
    )


def _version(text: str) -> "Version":
    from prototab.versions.contract.records import parse_version

    if (version := parse_version(text)) is None:
        raise argparse.ArgumentTypeError(f"`{text}` is not a version number, such as 1.4.0")
    return version


def run(arguments: argparse.Namespace) -> int:
    from prototab.versions.changelog import as_text
    from prototab.versions.release.plan import make_release, plan_release

    with output.locked(arguments.directory):
        config = load_config(arguments.directory)
        plan = plan_release(config, arguments.version)
        warn(plan.warnings, plan.comparison.unused_waivers)
        archives = [] if arguments.dry_run else make_release(plan)
    if plan.since:
        print(as_text(plan.comparison, f"From {plan.since} to {plan.version}"))
    verb = "Would release" if arguments.dry_run else "Released"
    host = find_host(config)
    print(f"{verb} {host.name if host and host.version else config.distribution} {plan.version}")
    if host and not host.version:
        print(f"The version of {host.name} is dynamic, and was not changed: raise it yourself.")
    for path in archives:
        print(f"  {path}")
    return 0
