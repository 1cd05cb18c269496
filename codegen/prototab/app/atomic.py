"""The one way in which files are changed: all of them, or none."""

import contextlib
import errno
import os
import shutil
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

STAGING = ".prototab-staging"
"""How the name of the folder of drafts begins. Only a killed run leaves one behind."""

Edit = tuple[Path, bytes | Iterable[bytes] | None]
"""A file and its new content, whole or in chunks; None removes it."""


class WriteError(OSError):
    """It names the user's file, and not its draft. Making the content did not fail."""


def write_all(edits: Iterable[Edit], folder: Path) -> None:
    """Makes the edits in order. A failure or an interruption takes them all back.

    The drafts are first written inside `folder`, so a full disk is met before anything changes.
    """
    received: list[int] = []
    with unwinding_on_termination(), contextlib.ExitStack() as undo:
        with blaming(folder):
            _make_folders(folder, undo)
            staging = _new_staging(folder)
        undo.callback(shutil.rmtree, staging, ignore_errors=True)
        drafts = [_draft(staging / str(index), *edit) for index, edit in enumerate(edits)]
        with _handling(("SIGHUP", "SIGINT", "SIGTERM"), received.append), undo:
            for path, draft, backup in drafts:
                with blaming(path):
                    _swap(path, draft, backup, undo)
            if not received:
                undo.pop_all()
                shutil.rmtree(staging, ignore_errors=True)
    if received:
        signal.raise_signal(received[0])
        raise KeyboardInterrupt  # Its handler let the run go on.


def copy_to(path: str | Path, chunks: Iterable[bytes], name: str | Path) -> None:
    with blaming(name):
        file = open(path, "wb")
    try:
        for chunk in chunks:
            with blaming(name):
                file.write(chunk)
    finally:
        with blaming(name):
            file.close()


def unwinding_on_termination() -> contextlib.AbstractContextManager[None]:
    """So that a command that is stopped, as by a time limit, leaves no file or process behind."""
    return _handling(("SIGHUP", "SIGTERM"), lambda number: sys.exit(128 + number))


def _draft(
    draft: Path, path: Path, data: bytes | Iterable[bytes] | None
) -> tuple[Path, Path | None, Path]:
    if data is not None:
        copy_to(draft, [data] if isinstance(data, bytes) else data, path)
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
        near = _new_staging(target.parent)
        try:
            os.replace(shutil.move(source, near), target)
        finally:
            shutil.rmtree(near)


def _new_staging(folder: Path) -> Path:
    """`tempfile` would be a twentieth of a short run."""
    (staging := folder / f"{STAGING}{os.urandom(6).hex()}").mkdir(0o700)
    return staging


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
def blaming(name: str | Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise WriteError(error.errno, error.strerror, str(name)) from None


@contextlib.contextmanager
def _handling(names: Iterable[str], handle: Callable[[int], object]) -> Iterator[None]:
    """A signal that is ignored, as under `nohup`, stays so."""
    with contextlib.ExitStack() as handlers:
        with contextlib.suppress(ValueError):  # Only the main thread may handle signals.
            for number in (each for each in signal.Signals if each.name in names):
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    former = signal.signal(number, lambda number, _: handle(number))
                    handlers.callback(signal.signal, number, former)
        yield
