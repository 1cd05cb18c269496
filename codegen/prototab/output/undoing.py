"""Writes several files so that a failure leaves all as they were."""

import contextlib
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path


@contextlib.contextmanager
def all_or_nothing(files: Mapping[Path, bytes]) -> Iterator[None]:
    """Writes the files, and takes that back if it fails or the block does."""
    with contextlib.ExitStack() as undo:
        for name, data in files.items():
            path = Path(os.path.realpath(name))
            for folder in reversed([folder for folder in path.parents if not folder.exists()]):
                folder.mkdir()
                undo.callback(folder.rmdir)
            if path.exists():
                before = path.read_bytes()
                _replace(path, data)
                undo.callback(_replace, path, before)
            else:
                _replace(path, data)
                undo.callback(path.unlink)
        yield
        undo.pop_all()


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".prototab-{os.urandom(8).hex()}")
    try:
        draft.write_bytes(data)
        if path.exists():
            shutil.copymode(path, draft)
        os.replace(draft, path)
    except OSError as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from None
