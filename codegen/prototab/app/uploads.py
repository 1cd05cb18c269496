"""The drafts of `atomic` in a store. A store cannot take a change back, so it is spared half files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from ..runtime.places import Url
from .console import report

_T = TypeVar("_T")
_BLOCK = 2**24
"""What an open file holds. S3 takes 10,000 of them for one."""
_REQUESTS_AT_ONCE = 16


@contextmanager
def uploading(draft: Url) -> Iterator[Callable[[bytes], None]]:
    """Gives the function that writes. After a fault, the pieces that were sent are given up."""

    def write(chunk: bytes) -> None:
        with draft.naming_faults():
            file.write(chunk)

    with draft.store() as (store, path):
        file: Any = store.open(path, "wb", block_size=_BLOCK)
    try:
        yield write
        with draft.naming_faults():
            file.close()
    except BaseException:
        with suppress(Exception):
            try:
                file.discard()
            finally:
                file.closed = True  # Or the collector would close it, and so finish the upload.
        raise


def make_folder(folder: Url) -> None:
    """In a store of objects there is nothing to make, and s3fs would make a missing bucket."""
    with folder.store() as (store, path):
        if not store.async_impl:
            store.makedirs(path, exist_ok=True)


def put_in_place(drafts: Sequence[tuple[Url, Url | None]]) -> None:
    """Removes last, so that a run that breaks off here has lost nothing."""

    def move(edit: tuple[Url, Url]) -> None:
        make_folder(edit[0].parent)
        with edit[1].store() as (_, source), edit[0].store() as (store, target):
            # Objects cannot be renamed, and their drafts are removed many at a time.
            (store.cp_file if store.async_impl else store.mv)(source, target)
        edit[0].forget()

    _for_each(move, [(url, draft) for url, draft in drafts if draft], drafts[0][0])
    _for_each(_remove, [url for url, draft in drafts if not draft], drafts[0][0])


def remove_folder(folder: Url) -> None:
    with suppress(OSError), folder.store() as (store, path):
        store.invalidate_cache()
        with suppress(OSError):
            store.rm(path, recursive=True)
        store.invalidate_cache()
        if store.find(path):  # S3 answers a request to remove many with success in any case.
            report("warning", "these drafts could not be removed", folder)


def _remove(url: Url) -> None:
    with url.store() as (store, path):
        store.rm_file(path)


def _for_each(do: Callable[[_T], None], items: Iterable[_T], within: Url) -> None:
    with within.store() as (store, _):
        count = _REQUESTS_AT_ONCE if store.async_impl else 1  # Others have one connection.
    with ThreadPoolExecutor(count) as threads:
        list(threads.map(do, items))
