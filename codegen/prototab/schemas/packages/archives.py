"""Reads files out of wheels, sdists and folders, in place and within limits."""

import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Self, cast

MIB = 2**20
MAX_FILE_BYTES = 64 * MIB
MAX_TOTAL_BYTES = 512 * MIB
MAX_TAR_BYTES = 8192 * MIB
MAX_ENTRIES = 500_000

_COMPRESSIONS: dict[bytes, Callable[[Path], io.BufferedIOBase]] = {
    b"\x1f\x8b": gzip.GzipFile,
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}
_DAMAGE = (
    EOFError,
    RecursionError,
    gzip.BadGzipFile,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)

_Entries = Iterator[tuple[str, Callable[[], IO[bytes]]]]


def is_archive(path: Path) -> bool:
    """Told by content, since downloads often lose their suffix."""
    with _decompressed(path) as stream:
        head = _read(stream, 262)
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06")) or head[257:] == b"ustar"


def read_file(path: Path) -> bytes:
    """One file, decompressed if it is compressed."""
    with _decompressed(path) as stream:
        return _read_within_limit(stream, "it")


def read_members(path: Path, wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """The wanted files of an archive or folder, by path. Raises ValueError or OSError."""
    members: dict[str, bytes] = {}
    total = 0
    try:
        for name, open_member in _entries(path):
            if not wanted(name):
                continue
            with open_member() as stream:
                members[name] = _read_within_limit(stream, name)
            total += len(members[name])
            if total > MAX_TOTAL_BYTES:
                raise _too_large("what would be read from it", MAX_TOTAL_BYTES)
    except _DAMAGE as error:
        raise ValueError(f"the archive is damaged ({error})") from None
    return dict(sorted(members.items()))


def _decompressed(path: Path) -> IO[bytes]:
    with path.open("rb") as stream:
        head = stream.read(8)
    for magic, open_compressed in _COMPRESSIONS.items():
        if head.startswith(magic):
            return cast(IO[bytes], open_compressed(path))
    return path.open("rb")


def _read(stream: IO[bytes], size: int) -> bytes:
    try:
        return stream.read(size)
    except _DAMAGE as error:
        raise ValueError(f"the compressed data is damaged ({error})") from None


def _read_within_limit(stream: IO[bytes], name: str) -> bytes:
    # The size that an archive states may be false.
    data = _read(stream, MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise _too_large(name, MAX_FILE_BYTES)
    return data


def _too_large(what: str, limit: int) -> ValueError:
    return ValueError(f"{what} is larger than the limit of {limit // MIB} MiB")


def _check_count(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise ValueError(f"it has more entries than the limit of {MAX_ENTRIES:,}")


def _entries(path: Path) -> _Entries:
    if path.is_dir():
        return _folder_entries(path)
    with path.open("rb") as stream:
        is_zip = stream.read(2) == b"PK"
    return _zip_entries(path) if is_zip else _tar_entries(path)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _folder_entries(root: Path) -> _Entries:
    seen = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        real = os.path.realpath(folder)
        is_environment = "pyvenv.cfg" in names and folder != str(root)
        if real in seen or is_environment:
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in names:
            path = Path(folder, name)
            if path.is_file():
                yield path.relative_to(root).as_posix(), partial(_open, path)


def _zip_entries(path: Path) -> _Entries:
    def open_member(member: zipfile.ZipInfo) -> IO[bytes]:
        # zipfile bounds its output only for these methods, which are the ones that wheels use.
        plain = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if not plain or member.flag_bits & 1:
            raise ValueError(f"{member.filename} is encrypted, or compressed other than by deflate")
        return archive.open(member)

    with zipfile.ZipFile(path) as archive:
        _check_count(len(archive.infolist()))
        for member in archive.infolist():
            if not member.is_dir():
                yield member.filename.replace("\\", "/"), partial(open_member, member)


class _BoundedTar:
    """A tar's bytes. tarfile reads and skips as much as a header tells it to."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.tell = stream.tell

    def read(self, size: int) -> bytes:
        if not 0 <= size <= MAX_FILE_BYTES + MIB:
            raise _too_large("one of its headers", MAX_FILE_BYTES)
        self._check(self.tell() + size)
        return self._stream.read(size)

    def seek(self, offset: int) -> int:
        self._check(offset)
        return self._stream.seek(offset)

    def seekable(self) -> bool:
        return True

    def _check(self, offset: int) -> None:
        if offset > MAX_TAR_BYTES:
            raise _too_large("unpacked, it", MAX_TAR_BYTES)


class _Header(tarfile.TarInfo):
    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        """tarfile would take a damaged header for the end of the archive."""
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ in ("EOFHeaderError", "EmptyHeaderError"):
                raise
            raise tarfile.ReadError(str(error)) from None


def _tar_entries(path: Path) -> _Entries:
    def open_member(member: tarfile.TarInfo) -> IO[bytes]:
        return cast(IO[bytes], archive.extractfile(member))

    with (
        _decompressed(path) as stream,
        tarfile.open(
            fileobj=(bounded := cast(IO[bytes], _BoundedTar(stream))), mode="r:", tarinfo=_Header
        ) as archive,
    ):
        for count, member in enumerate(archive, 1):
            _check_count(count)
            if member.isfile():
                yield member.name.removeprefix("./"), partial(open_member, member)
        # The checksum of compressed data is checked only at its end.
        while bounded.read(MIB):
            pass
