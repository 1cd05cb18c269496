"""Settings of the whole process, which a command may change only where it is the program."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8

_is_own = False


def take_over() -> None:
    global _is_own
    _is_own = True
    # pyarrow imports NumPy, whose idle BLAS threads would each spin for a tenth of a second.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator clears huge pages for each thread, which costs time and memory.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


def share_one_heap() -> None:
    """glibc would give each thread a heap that it keeps, and map each large buffer anew."""
    if not _is_own or sys.platform != "linux":
        return
    import ctypes

    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        for option, value in (
            (_M_ARENA_MAX, 1),
            (_M_MMAP_THRESHOLD, 3 * 2**20),
            (_M_TRIM_THRESHOLD, 2**24),
        ):
            set_option(option, value)


@contextmanager
def loading(for_good: bool = True) -> Iterator[None]:
    """Spares the collector what imports and compiling make: many objects, and little garbage."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        if for_good and _is_own:
            gc.freeze()
        gc.set_threshold(*thresholds)
