"""Settings of the whole process, which a command may change only where it is the program."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

_is_own = False


def take_over() -> None:
    global _is_own
    _is_own = True
    # pyarrow imports NumPy, whose idle BLAS threads would each spin for a tenth of a second.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator clears huge pages for each thread, which costs time and memory.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Once glibc has freed a block of this size, it reuses smaller ones, and does not map each anew.
    bytes(2**22)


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
