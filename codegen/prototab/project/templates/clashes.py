"""Keeps a project's own files from landing on generated ones."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from prototab.schemas.diagnostics import Position, fault

PYTHON_SUFFIXES = (".py", ".pyi")


class TakenPaths:
    """Tells when two files would be one on disk, or one module to Python."""

    def __init__(self, generated: Iterable[str]) -> None:
        self._files: dict[str, tuple[str, str]] = {}
        self._folders: dict[str, tuple[str, str]] = {}
        for path in generated:
            self._add(path, "prototab")
            if path.endswith(".py"):
                self._files.setdefault(f"{path}i".casefold(), (path, "prototab"))

    def claim(self, path: str, source: str) -> None:
        key = path.casefold()
        folders = _folders(key)
        others = [
            self._files.get(key),
            self._folders.get(key),
            self._folders.get(key.rpartition(".")[0]) if key.endswith(PYTHON_SUFFIXES) else None,
            *(self._files.get(folder + suffix) for folder in folders for suffix in ("", ".py")),
        ]
        for other, owner in filter(None, others):
            message = f"`{path}` clashes with `{other}`, which comes from {owner}"
            raise fault(Position(source), message, "give this file another name")
        self._add(path, source)

    def _add(self, path: str, source: str) -> None:
        self._files[path.casefold()] = (path, source)
        for folder in _folders(path):
            self._folders.setdefault(folder.casefold(), (f"{folder}/", source))


def _folders(path: str) -> list[str]:
    return [str(parent) for parent in PurePosixPath(path).parents[:-1]]
