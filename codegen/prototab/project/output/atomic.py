"""The one way in which the generator changes files: all of them, or none."""

import contextlib
import errno
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

STAGING = ".prototab-staging"
"""How the name of the folder of drafts begins. Only a killed run leaves one behind."""

Edit = tuple[Path, bytes | None]
"""A file and its new content; None removes it."""


def write_all(edits: Iterable[Edit], folder: Path) -> None:
    """Makes the edits in order. A failure or an interruption takes them all back.

    The drafts are first written inside `folder`, so a full disk is met before anything changes.
    """
    with _held_signals() as received, contextlib.ExitStack() as undo:
        _make_folders(folder, undo)
        staging = Path(tempfile.mkdtemp(prefix=STAGING, dir=folder))
        undo.callback(shutil.rmtree, staging, ignore_errors=True)
        drafts = [_draft(staging / str(index), *edit) for index, edit in enumerate(edits)]
        for path, draft, backup in drafts:
            with _blaming(path):
                _swap(path, draft, backup, undo)
        if not received:
            undo.pop_all()
            shutil.rmtree(staging, ignore_errors=True)


def _draft(draft: Path, path: Path, data: bytes | None) -> tuple[Path, Path | None, Path]:
    if data is not None:
        with _blaming(path):
            draft.write_bytes(data)
    return path, None if data is None else draft, draft.with_suffix(".old")


def _swap(path: Path, draft: Path | None, backup: Path, undo: contextlib.ExitStack) -> None:
    # Python would take bytecode for current if size and second of writing are the same.
    _remove_bytecode(path)
    existed = os.path.lexists(path)
    if existed:
        try:
            os.link(path, backup, follow_symlinks=False)
        except (OSError, NotImplementedError):
            shutil.copy2(path, backup, follow_symlinks=False)
    if draft is None:
        path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            os.removedirs(path.parent)  # for as long as they are empty
    else:
        _make_folders(path.parent, undo)
        if path.is_file():
            shutil.copymode(path, draft)
        _move(draft, path)
    if existed:
        undo.callback(_restore, backup, path)
    elif draft:
        undo.callback(path.unlink)


def _restore(backup: Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    _move(backup, path)


def _move(source: Path, target: Path) -> None:
    try:
        os.replace(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # Only a move within one file system is atomic.
        with tempfile.TemporaryDirectory(prefix=STAGING, dir=target.parent) as near:
            os.replace(shutil.move(source, near), target)


def _make_folders(folder: Path, undo: contextlib.ExitStack) -> None:
    if not folder.is_dir():
        _make_folders(folder.parent, undo)
        folder.mkdir(exist_ok=True)
        undo.callback(_remove_if_empty, folder)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


def _remove_bytecode(path: Path) -> None:
    cache = path.parent / "__pycache__"
    if path.suffix == ".py" and cache.is_dir():
        for compiled in cache.glob(f"{path.stem}.*.pyc"):
            compiled.unlink()
        _remove_if_empty(cache)


@contextlib.contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """An error names the user's file, and not its draft."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


@contextlib.contextmanager
def _held_signals() -> Iterator[list[int]]:
    """Notes the signals that would end the process, and delivers the first after the block."""
    received: list[int] = []
    numbers = [each for each in signal.Signals if each.name in ("SIGHUP", "SIGINT", "SIGTERM")]
    with contextlib.ExitStack() as handlers:
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    former = signal.signal(number, lambda number, _: received.append(number))
                    handlers.callback(signal.signal, number, former)
        yield received
    if received:
        signal.raise_signal(received[0])
        raise KeyboardInterrupt  # Its handler let the run go on, but the edits were taken back.
