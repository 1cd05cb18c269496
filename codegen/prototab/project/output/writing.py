"""Writes and removes files, so that no failure leaves a tree that the next run cannot mend."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from prototab.app.atomic import STAGING, Edit, write_all
from prototab.project.output import manifest, paths
from prototab.project.output.comparing import Changes
from prototab.schemas.config import Config


@contextlib.contextmanager
def locked(root: Path) -> Iterator[None]:
    """Makes runs on one project take turns, where the file system has locks."""
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with contextlib.suppress(OSError):
                descriptor = os.open(root, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def apply(config: Config, changes: Changes, also: Iterable[Edit] = ()) -> None:
    """Brings the output up to date, and then makes the edits in `also`: all of it, or nothing."""
    listing = manifest.path(config)
    changed = (*changes.missing, *changes.stale)
    steps: list[tuple[str, bytes | None]] = [(name, None) for name in changes.orphans]
    steps += [(name, changes.files[name]) for name in changed if name != listing]
    if listing in changed:
        # Should the run be killed, the next one must know both the old files and the new.
        steps.insert(0, (listing, changes.interim_manifest))
        steps.append((listing, changes.files[listing]))
    folder = paths.locate(config, listing).parent
    for left_over in folder.glob(f"{STAGING}*"):
        shutil.rmtree(left_over, ignore_errors=True)
    if edits := [*((paths.locate(config, name), data) for name, data in steps), *also]:
        write_all(edits, folder)
