"""`prototab diff`."""

import argparse
import sys
from collections.abc import Iterable

from prototab.schemas.config import Waiver

HELP = "say what changed between two versions, and which bump that calls for"
_SIDES = (
    "A side is a project, a folder of .proto files, a wheel, an sdist, a descriptor set, a _pb2.py"
    " or .pyc file, a released version, or a git revision. Write release:NAME or git:NAME where a"
    " name could be several of these."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _SIDES
    parser.add_argument("old", nargs="?", metavar="OLD", help="by default, the last release")
    parser.add_argument("new", nargs="?", metavar="NEW", help="by default, the working tree")
    parser.add_argument(
        "--shared",
        action="store_true",
        help="compare only the messages that both sides have, as for a copy of another's schema",
    )
    parser.add_argument("--format", choices=["text", "markdown", "json"], default="text")
    parser.add_argument(
        "--fail-on",
        choices=["patch", "minor", "major"],
        metavar="BUMP",
        help="exit 1 if the changes need this bump (patch, minor or major) or a larger one",
    )


def run(arguments: argparse.Namespace) -> int:
    from prototab.project.rules import Bump
    from prototab.versions import changelog as changes
    from prototab.versions.comparison import compare_versions

    report = compare_versions(arguments.directory, arguments.old, arguments.new, arguments.shared)
    warn(report.warnings, report.comparison.unused_waivers)
    if arguments.format == "json":
        for note in report.notes:
            print(f"prototab: note: {note}", file=sys.stderr)
        sys.stdout.write(changes.as_json(report.comparison))
    elif arguments.format == "markdown":
        # It is read far from standard error, as in a pull request.
        notes = (*report.notes, *report.warnings)
        sys.stdout.write(changes.as_markdown(report.comparison, report.title, notes))
    else:
        sys.stdout.write(changes.as_text(report.comparison, report.title, report.notes))
    if arguments.fail_on and report.comparison.bump >= Bump[arguments.fail_on.upper()]:
        return 1
    return 0


def warn(warnings: Iterable[str], unused: Iterable[Waiver]) -> None:
    for warning in warnings:
        print(f"prototab: warning: {warning}", file=sys.stderr)
    for waiver in unused:
        print(
            f"pyproject.toml: warning: the waiver of {waiver.rule} for {waiver.subject} matches no"
            " change; correct it, or remove it",
            file=sys.stderr,
        )
