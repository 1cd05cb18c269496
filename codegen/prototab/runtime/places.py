"""Where a file is: at a path, or at a URL of fsspec, which answers to a path's methods."""

import errno
import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from .extras import how_to_install, require

WILDCARD = r"[*?\[]"
_SCHEME = r"(?:\w+::)*[A-Za-z][\w+.-]+://"
# A password may hold a `/` or an `@`. What Azure has before the `@` is a container.
_USER = r"(?<=://)(?:[^/@:]*:(?!\d+/)[^@]*@)?(?:[^/]*@(?![^/]*\.core\.windows\.net))?"
# Elsewhere than on the web, `?` is a wildcard too.
_QUERY, _WEB_QUERY = r"\?[\w-]+=.*", r"[?#].*"
_LIBRARIES = {
    "s3fs": ("s3", "s3a"),
    "gcsfs": ("gs", "gcs"),
    "adlfs": ("abfs", "abfss", "az"),
    "fsspec[http]": ("http", "https"),
}


class Status:
    """What a store says of a file or a folder, at one time."""

    def __init__(self, details: dict[str, Any]) -> None:
        self.is_folder = details["type"] == "directory"
        self.size: int | None = details.get("size")
        self.st_size = self.size or 0
        changed = details.get("mtime") or details.get("LastModified")
        seconds = changed.timestamp() if changed and hasattr(changed, "timestamp") else changed
        self.st_mtime = seconds if isinstance(seconds, (int, float)) else 0


class Url(str):
    """As text it lacks its credentials, so it can go wherever a file's name does.

    It asks its store about itself only once.
    """

    _address: str
    _start: str
    _middle: str
    _end: str
    """Its text is the scheme, the host with the path, and the rest of a chain of URLs."""

    def __new__(cls, address: str) -> "Url":
        address = re.sub(_SCHEME, lambda scheme: scheme[0].lower(), address, count=1)
        start, mark, rest = _shown(address).partition("://")
        middle, link, end = rest.partition("::")
        return _url(address, start + mark, middle, link + end)

    def __reduce__(self) -> tuple[object, ...]:
        return _url, (self._address, self._start, self._middle, self._end, self._path)

    def __str__(self) -> str:
        return self

    def __eq__(self, other: object) -> bool:
        """Two that differ only in their queries are different files."""
        is_alike = not isinstance(other, Url) or _queries(self._address) == _queries(other._address)
        return is_alike and str.__eq__(self, other) is True

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def __truediv__(self, name: str) -> "Url":
        return self._at(posixpath.join(self._middle, name), posixpath.join(self._path, name))

    @property
    def parent(self) -> "Url":
        return self._at(*(posixpath.dirname(p.rstrip("/")) for p in (self._middle, self._path)))

    @property
    def name(self) -> str:
        return PurePosixPath(self._middle).name

    @property
    def is_on_the_web(self) -> bool:
        return self.startswith(_LIBRARIES["fsspec[http]"])

    @property
    def is_pattern(self) -> bool:
        return bool(re.search(WILDCARD, self._middle))

    def forget(self) -> None:
        """After its file has changed."""
        vars(self).pop("_status", None)

    def absolute(self) -> "Url":
        return self

    def stat(self) -> Status:
        if isinstance(self._status, OSError):
            raise self._status
        return self._status

    def exists(self) -> bool:
        return isinstance(self._status, Status)

    def is_dir(self) -> bool:
        return self.exists() and self.stat().is_folder

    def is_file(self) -> bool:
        return self.exists() and not self.is_dir()

    @cached_property
    def below(self) -> "dict[str, Url]":
        """The files at any depth, by their names from here."""
        with self.store() as (store, path):
            store.invalidate_cache()
            found = store.find(path, detail=True)
        # A key that ends in a slash stands for a folder.
        return self._listed({name: found[name] for name in found if not name.endswith("/")})

    @cached_property
    def matches(self) -> "list[Url]":
        """As in a shell, a wildcard matches no hidden name."""
        folder = self
        while folder.is_pattern:
            folder = folder.parent
        with self.store() as (store, path):
            found = folder._listed(store.glob(path, detail=True))
        names_hidden = "/." in self._middle[len(folder._middle) :]
        return [url for name, url in found.items() if names_hidden or "/." not in f"/{name}"]

    @contextmanager
    def store(self) -> Iterator[tuple[Any, str]]:
        """fsspec's file system, and the path in it. Faults inside are as with `naming_faults`."""
        with self.naming_faults():
            yield self._opened[0], self._path

    @contextmanager
    def naming_faults(self) -> Iterator[None]:
        """Whatever a store's library raises becomes an OSError that shows no credentials."""
        try:
            yield
        except (ImportError, MemoryError):
            raise
        except Exception as error:
            if isinstance(error, OSError) and isinstance(error.filename, Url):
                raise
            number, cause = errno.EIO, getattr(error, "strerror", None) or str(error) or repr(error)
            reason: Any = error.__cause__ or error
            if self.is_on_the_web and hasattr(reason, "status"):
                cause = f"the server answered {reason.status} {reason.message}"
            elif self.is_on_the_web:  # There, every fault is passed off as a missing file.
                cause = str(reason) or repr(reason)
            elif isinstance(error, FileNotFoundError):
                number, cause = errno.ENOENT, os.strerror(errno.ENOENT)
            cause = without_credentials(cause)
            for secret in sorted(_secrets(self._address), key=len, reverse=True):
                cause = cause.replace(secret, "***")
            raise OSError(number, cause, self) from None

    @cached_property
    def _opened(self) -> tuple[Any, str]:
        schemes = re.findall(r"([\w+.-]+)://", self)
        known = (name for name, own in _LIBRARIES.items() if not set(own).isdisjoint(schemes))
        try:
            with self.naming_faults():
                store, path = require("fsspec", "").url_to_fs(self._address)
        except ImportError as error:
            missing = getattr(error.__cause__, "name", None) or error.name or "fsspec"
            library = next(known, missing.partition(".")[0])
            cause = f"{schemes[-1]}:// needs {library}: {how_to_install(library)}"
            raise ModuleNotFoundError(cause, name=library) from None
        store.invalidate_cache()  # fsspec keeps a store, and its listings, as long as the process.
        return store, path

    @cached_property
    def _path(self) -> str:
        return self._opened[1]

    @cached_property
    def _status(self) -> Status | OSError:
        try:
            with self.store() as (store, path):
                return Status(store.info(path))
        except OSError as error:
            return error

    def _at(self, middle: str, path: str) -> "Url":
        made = _url(self._address, self._start, middle, self._end, path)
        made._opened = self._opened
        return made

    def _listed(self, found: dict[str, Any]) -> "dict[str, Url]":
        listed = {}
        for path in sorted(found):
            if name := path.lstrip("/").removeprefix(self._path.strip("/")).lstrip("/"):
                listed[name] = self / name
                listed[name]._status = Status(found[path])
        return listed


Place = Path | Url


def named(name: str) -> str:
    """A `Url` if it is one. Every name that a caller gives goes through this first."""
    if isinstance(name, Url) or "://" not in name or not re.match(_SCHEME, name):
        return name
    if local := re.match(r"(?i)file://(localhost(?=/))?", name):
        from urllib.request import url2pathname

        return url2pathname(name[local.end() :])
    return Url(name)


def place_of(name: str | os.PathLike[str]) -> Place:
    found = named(name) if isinstance(name, str) else name
    return found if isinstance(found, Url) else Path(found)


def without_credentials(text: str) -> str:
    """For a message that may quote URLs."""
    return re.sub(r"\b\w+://\S+", lambda url: _shown(url[0]), text) if "://" in text else text


def _url(address: str, start: str, middle: str, end: str, path: str | None = None) -> Url:
    made = str.__new__(Url, start + middle + end)
    made._address, made._start, made._middle, made._end = address, start, middle, end
    if path is not None:
        made._path = path
    return made


def _shown(address: str) -> str:
    links = (re.sub(_USER, "", link, count=1) for link in address.split("::"))
    return "::".join(re.sub(_query_of(link), "", link) for link in links)


def _query_of(link: str) -> str:
    return _WEB_QUERY if link.startswith("http") else _QUERY


def _queries(address: str) -> list[str]:
    return [query for link in address.split("::") for query in re.findall(_query_of(link), link)]


def _secrets(address: str) -> set[str]:
    """A library may quote a piece of a URL."""
    users = [user[:-1] for link in address.split("::") for user in re.findall(_USER, link)[:1]]
    pieces = [piece for text in users + _queries(address) for piece in re.split("[:/@?&=]", text)]
    return {*filter(None, users), *(piece for piece in pieces if len(piece) > 3)}
