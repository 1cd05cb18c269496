"""Reads the user's files as people really save them."""

import contextlib
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path, PureWindowsPath

_NEVER_SOURCES = {".git", "__pycache__", "node_modules"}


def clean_bytes(data: bytes) -> bytes:
    """Text without a byte order mark, with `\\n` line ends, and in UTF-8 if it was UTF-16."""
    if not data[:4].isascii() or b"\0" in data[:4]:
        from prototab.runtime.inputs.decoding import to_utf8  # It brings protobuf, which is slow.

        data = to_utf8(data, "replace")
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def decode(data: bytes) -> str:
    """UTF-8, or else the code page that Windows editors use in the West."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def read_text(path: Path) -> str:
    return decode(clean_bytes(path.read_bytes()))


def is_plain_relative(name: str) -> bool:
    """Whether a path from elsewhere stays below the folder that it is joined to, on any system."""
    return not (
        {"", ".", ".."} & set(name.split("/"))
        or re.search(r"[\\\x00-\x1f]", name)
        or PureWindowsPath(name).drive
    )


def walk(
    folder: Path, skip: Collection[Path] = (), hidden: bool = False, only_readable: bool = False
) -> Iterator[str]:
    """The files below `folder`, as relative paths, in a fixed order.

    Follows links. Leaves out caches, environments, the folders in `skip` and hidden names.
    """

    def below(path: str, prefix: str, closed: set[str]) -> Iterator[str]:
        if only_readable and not os.access(path, os.R_OK | os.X_OK):
            return
        with os.scandir(path) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
        for entry in entries:
            if entry.name in _NEVER_SOURCES or (entry.name.startswith(".") and not hidden):
                continue
            if not entry.is_dir():
                yield prefix + entry.name
            elif not os.path.exists(os.path.join(entry.path, "pyvenv.cfg")):
                real = os.path.realpath(entry.path) if entry.is_symlink() else entry.path
                if real not in closed:
                    yield from below(real, f"{prefix}{entry.name}/", closed | {real})

    if folder.is_dir():
        top = os.path.realpath(folder)
        yield from below(top, "", {top, *map(os.path.realpath, skip)})


def modules(folder: Path, package_path: str) -> list[str]:
    """The modules and stubs of a package, by their paths from `folder`."""
    names = walk(folder / package_path)
    return [f"{package_path}/{name}" for name in names if name.endswith((".py", ".pyi"))]


def read_if_present(path: str | Path) -> bytes | None:
    # Opening a named pipe would block.
    if os.path.isfile(path):
        with contextlib.suppress(OSError), open(path, "rb", buffering=0) as file:
            return file.readall()
    return None


def with_lf(data: bytes) -> bytes:
    """A file as it was before a checkout gave it CRLF line ends. Binary data stays as it is."""
    return data if b"\0" in data else data.replace(b"\r\n", b"\n")
