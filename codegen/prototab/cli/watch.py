"""Runs a command again whenever a project's sources change."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from prototab.cli.faults import report
from prototab.project import fingerprint
from prototab.project.settings import load_config
from prototab.schemas.diagnostics import UserError

# Polling needs no library, and also works on network and container mounts.
_PAUSE_SECONDS = 0.3


def watch(root: Path, work: Callable[[], int]) -> NoReturn:
    """Faults are printed, and do not end the watch."""
    while True:
        seen = _state(root)
        try:
            work()
        except Exception as error:
            report(root, error)
        imports = fingerprint.of_imports(root)
        print("watching for changes; Ctrl-C stops", flush=True)
        while _state(root) == seen and fingerprint.of_imports(root) == imports:
            time.sleep(_PAUSE_SECONDS)


def _state(root: Path) -> object:
    try:
        return fingerprint.of_sources(root, fingerprint.layout(load_config(root)))
    except UserError as error:
        return error.diagnostics
    except OSError as error:
        return str(error)
