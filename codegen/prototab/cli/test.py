"""`prototab test`."""

import argparse
import contextlib
from pathlib import Path
from typing import TYPE_CHECKING

from prototab.app.console import printable, report

if TYPE_CHECKING:
    from prototab.api.examples import Outcome

HELP = "run the specs' examples, and compare the tables with their goldens"
_MOST_PROBLEMS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tools", nargs="*", metavar="TOOL", help="only these tools' examples")
    parser.add_argument("--update", action="store_true", help="write the goldens that differ")


def run(arguments: argparse.Namespace) -> int:
    from prototab.api.examples import run_examples
    from prototab.app.atomic import write_all

    with contextlib.chdir(arguments.directory):
        outcomes = [*run_examples(arguments.tools, lambda *said: report("warning", *said))]
        new = {o.golden: o.text for o in outcomes if arguments.update and o.problems and o.text}
        if new:
            write_all([(Path(path), text.encode()) for path, text in new.items()], Path.cwd())
        if not arguments.tools:
            _warn_of_unused({outcome.golden for outcome in outcomes})
    for outcome in outcomes:
        _show(outcome, outcome.golden in new)
    failed = [outcome for outcome in outcomes if outcome.problems and outcome.golden not in new]
    passed = len(outcomes) - len(failed) - len(new)
    counts = {"passed": passed, "updated": len(new), "failed": len(failed)}
    print(", ".join(f"{n} {word}" for word, n in counts.items() if n) or "No spec has `examples`.")
    if any(outcome.text for outcome in failed):
        print("If the new tables are right, run `prototab test --update`.")
    return 1 if failed else 0


def _show(outcome: "Outcome", updated: bool) -> None:
    if updated:
        print(f"updated {printable(outcome.golden)}")
        return
    print(f"{'FAILED ' if outcome.problems else 'ok     '} {printable(outcome.name)}")
    for problem in outcome.problems[:_MOST_PROBLEMS]:
        print(f"  {printable(problem)}")
    if (more := len(outcome.problems) - _MOST_PROBLEMS) > 0:
        print(f"  and {more:,} more")


def _warn_of_unused(used: set[str]) -> None:
    from prototab.project.goldens import GOLDENS

    for path in sorted({path.as_posix() for path in Path(GOLDENS).glob("*/*.json")} - used):
        report("warning", "no example has this golden", path)
