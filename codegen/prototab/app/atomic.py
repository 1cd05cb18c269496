"""The one way in which files are changed: all of them, or none."""

import contextlib
import errno
import os
import shutil
import signal
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from ..runtime.places import Place, Url
from .console import WriteError
from .draft_file import DraftFile

STAGING = ".prototab-staging"
"""How the name of the folder of drafts begins. Only a killed run leaves one behind."""

Edit = tuple[Place, bytes | Iterable[bytes] | None]
"""A file and its new content, whole or in chunks; None removes it."""
Steps = Generator[None, None, None]
"""Work that pauses after each piece, so that several files can be written side by side."""
_WATCHED: ContextVar[list[tuple[Place, Place | None]] | None] = ContextVar("watched", default=None)


class Drafts:
    """Files that wait in a folder of their own. Threads may share it."""

    def __init__(self, staging: Place) -> None:
        self.staging = staging
        self.edits: list[tuple[Place, Place | None]] = []
        """Each file, and the draft that is to take its place; None removes it."""

    def writing(self, path: Place, chunks: Iterable[bytes]) -> Steps:
        draft = new_draft(self.staging)
        yield from copying(draft, chunks, path)
        self.edits.append((path, draft))


def write_all(edits: Iterable[Edit], folder: Place) -> None:
    with drafting(folder) as drafts:
        for path, data in edits:
            if data is None:
                drafts.edits.append((path, None))
            else:
                finish(drafts.writing(path, [data] if isinstance(data, bytes) else data))


@contextlib.contextmanager
def drafting(folder: Place, label: str = "") -> Iterator[Drafts]:
    """At its end, makes the edits in order. On disk, a failure or an interruption takes them back.

    The drafts are first written inside `folder`, so a full disk is met before anything changes.
    With a `label` in its name, their folder is open to other users, as a cluster's workers may be.
    """
    received: list[int] = []
    with unwinding_on_termination(), contextlib.ExitStack() as undo:
        with blaming(folder):
            drafts = Drafts(_start_staging(folder, label, undo))
        undo.callback(remove_folder, drafts.staging)
        yield drafts
        with _handling(("SIGHUP", "SIGINT", "SIGTERM"), received.append), undo:
            _put_in_place(drafts.edits, drafts.staging, undo)
            if not received:
                undo.pop_all()
                remove_folder(drafts.staging)
    if received:
        signal.raise_signal(received[0])
        raise KeyboardInterrupt  # Its handler let the run go on.
    if (watched := _WATCHED.get()) is not None:
        watched += drafts.edits


@contextlib.contextmanager
def watching() -> Iterator[list[tuple[Place, Place | None]]]:
    """Gathers the edits that are made inside it."""
    token = _WATCHED.set(edits := list[tuple[Place, Place | None]]())
    try:
        yield edits
    finally:
        _WATCHED.reset(token)


def new_draft(staging: Place) -> Place:
    """No two writers get the same, in whatever process they are."""
    return staging / os.urandom(12).hex()


def copying(path: Place, chunks: Iterable[bytes], name: str | Path) -> Steps:
    with contextlib.ExitStack() as stack:
        with blaming(name):
            write = stack.enter_context(_opened(path, name))
        for chunk in chunks:
            with blaming(name):
                write(chunk)
            yield
        with blaming(name):
            stack.close()


def finish(steps: Steps, between: Callable[[], None] = lambda: None) -> None:
    with contextlib.closing(steps):
        for _ in steps:
            between()


def remove_folder(folder: Place) -> None:
    if isinstance(folder, Url):
        from . import uploads

        uploads.remove_folder(folder)
    else:
        shutil.rmtree(folder, ignore_errors=True)


def unwinding_on_termination() -> contextlib.AbstractContextManager[None]:
    """So that a command that is stopped, as by a time limit, leaves no file or process behind."""
    return _handling(("SIGHUP", "SIGTERM"), lambda number: sys.exit(128 + number))


@contextlib.contextmanager
def _opened(path: Place, name: str | Path) -> Iterator[Callable[[bytes], object]]:
    if isinstance(path, Url):
        from .uploads import uploading

        with uploading(path) as write:
            yield write
        return
    file = DraftFile(path) if path.parent.name.startswith(STAGING) else open(path, "wb")
    try:
        yield file.write
    finally:
        with blaming(name):
            file.close()


def _start_staging(folder: Place, label: str, undo: contextlib.ExitStack) -> Place:
    if isinstance(folder, Url):
        from .uploads import make_folder

        make_folder(staging := folder / _staging_name(label))
        return staging
    _make_folders(folder, undo)
    return _new_staging(folder, label)


def _put_in_place(
    edits: Sequence[tuple[Any, Any]], staging: Place, undo: contextlib.ExitStack
) -> None:
    if isinstance(staging, Path):
        for index, (path, draft) in enumerate(edits):
            with blaming(path):
                _swap(path, draft, staging / f"{index}.old", undo)
    elif edits:
        from .uploads import put_in_place

        with blaming(edits[0][0] if len(edits) == 1 else staging.parent):
            put_in_place(edits)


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


def _new_staging(folder: Path, label: str = "") -> Path:
    """`tempfile` would be a twentieth of a short run."""
    (staging := folder / _staging_name(label)).mkdir(0o777 if label else 0o700)
    return staging


def _staging_name(label: str) -> str:
    return f"{STAGING}{label}{os.urandom(6).hex()}"


def _make_folders(folder: Path, undo: contextlib.ExitStack) -> None:
    if not folder.is_dir():
        _make_folders(folder.parent, undo)
        try:
            folder.mkdir(exist_ok=True)
        except FileExistsError:
            raise NotADirectoryError(errno.ENOTDIR, f"{folder} is not a folder") from None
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
