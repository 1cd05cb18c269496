"""Runs a command again whenever its sources change."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, NoReturn

from prototab.api.cache import Sources
from prototab.api.tools import Choice, project_of
from prototab.app.main import INTERRUPTED
from prototab.cli.faults import report
from prototab.project import fingerprint
from prototab.project.settings import load_config
from prototab.schemas.diagnostics import UserError, fault

# Polling needs no library, and also works on network and container mounts.
_PAUSE_SECONDS = 0.1


def watch_project(root: Path, work: Callable[[], int]) -> NoReturn:
    _watch(root, work, lambda: _of_project(root), lambda: fingerprint.of_imports(root), sys.stdout)


def watch_tables(
    work: Callable[[], int], inputs: Sequence[str], choice: Choice, read: Sequence[Sources]
) -> NoReturn:
    """`read` has what the last run that compiled was made from."""
    if any(name == "-" or Path(name).is_fifo() for name in inputs):
        raise fault(None, "--watch reads its input again and again", "save the pipe to a file")
    named = [os.fspath(each) for each in (*choice.schema, choice.spec) if isinstance(each, str)]
    # These are known even if the first run fails.
    given = Sources(
        [name for name in named if not os.path.isdir(name)], list(filter(os.path.isdir, named))
    )
    root = project_of(choice) or (None if choice.schema else Path())

    def own() -> object:
        return root and _of_project(root), given.stamps()

    _watch(Path(), work, own, lambda: [Sources(each.files).stamps() for each in read], sys.stderr)


def _watch(
    root: Path,
    work: Callable[[], int],
    sources: Callable[[], object],
    imports: Callable[[], object],
    out: IO[str],
) -> NoReturn:
    """Faults are printed, and do not end the watch. The `imports` are known only after a run."""
    while True:
        seen = sources()
        try:
            if work() == INTERRUPTED:
                raise KeyboardInterrupt
        except Exception as error:
            report(root, error)
        imported = imports()
        print("watching for changes; Ctrl-C stops", file=out, flush=True)
        while sources() == seen and imports() == imported:
            time.sleep(_PAUSE_SECONDS)


def _of_project(root: Path) -> object:
    try:
        return fingerprint.of_sources(root, fingerprint.layout(load_config(root)))
    except UserError as error:
        return error.diagnostics
    except OSError as error:
        return str(error)
