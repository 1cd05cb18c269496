"""`prototab diff`."""

import argparse
import sys
from collections.abc import Iterable

from prototab.schemas.config import Waiver

HELP = "say what changed between two versions, and which bump that calls for"
_GATES = ("patch", "minor", "major", "wire", "json", "python", "tables")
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
        type=_gates,
        action="extend",
        default=[],
        metavar="WHAT",
        help="exit 1 if the changes need this bump (patch, minor or major) or a larger one, or if a"
        " major one breaks this (wire, json, python or tables); join several with commas",
    )


def _gates(text: str) -> list[str]:
    gates = [gate.strip().lower() for gate in text.split(",")]
    for gate in gates:
        if gate not in _GATES:
            raise argparse.ArgumentTypeError(f"`{gate}` is none of {', '.join(_GATES)}")
    return gates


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
    comparison = report.comparison
    reached = {str(bump) for bump in Bump if bump <= comparison.bump}
    for change in comparison.changes:
        reached.update(change.breaks if change.bump == Bump.MAJOR else ())
    return 0 if reached.isdisjoint(arguments.fail_on) else 1


def warn(warnings: Iterable[str], unused: Iterable[Waiver]) -> None:
    for warning in warnings:
        print(f"prototab: warning: {warning}", file=sys.stderr)
    for waiver in unused:
        print(
            f"pyproject.toml: warning: the waiver of {waiver.rule} for {waiver.subject} matches no"
            " change; correct it, or remove it",
            file=sys.stderr,
        )
