"""Builds the native engine: for environments other than this one, and for the fuzzer.

The tests' builds are Clang's and allow no warning, since `make native` tries the system's own compiler.
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sysconfig
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

from conformance.environments import CACHE, _cached, uv
from support.projects import REPOSITORY

NATIVE = REPOSITORY / "native"
_BUILT = shutil.ignore_patterns("build", "*.egg-info")
_STRICT = "-Wall -Wextra -Werror"
_CLANG = {"CC": "clang", "CXX": "clang++", "CPPFLAGS": _STRICT}
_HOOKS = Path(__file__).parent / "fuzzing" / "hooks.cc"
_SANITIZED = f"""-std=c++17 -O1 -g1 -fPIC -pthread -fvisibility=hidden -ffp-contract=off {_STRICT}
    -fsanitize=address,undefined -fno-sanitize-recover=all
    -DPROTOTAB_SANITIZED -D_GLIBCXX_ASSERTIONS -DPy_LIMITED_API=0x030A0000""".split()
# Python frees little at its exit, and the hooks replace `new` only inside the engine.
_ASAN_OPTIONS = """detect_leaks=0 alloc_dealloc_mismatch=0 handle_abort=1 malloc_context_size=0
    allocator_may_return_null=1 max_allocation_size_mb=256 quarantine_size_mb=16"""


def _folder(name, *more):
    files = [
        *sorted(NATIVE.glob("src/*/*")),
        *sorted(NATIVE.glob("*.*[lny]")),
        Path(__file__),
        *more,
    ]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files))
    return CACHE / f"{name}-{digest.hexdigest()[:10]}"


def engine_folder(by_clang=True):
    """A folder to put on PYTHONPATH. It also holds the wheel, which was built from an sdist."""
    folder = _folder("native-clang" if by_clang else "native")
    with _cached(folder) as missing:
        if missing:
            source = shutil.copytree(NATIVE, folder / "source", ignore=_BUILT)
            with mock.patch.dict(os.environ, _CLANG if by_clang else {}):
                uv("build", source, "--out-dir", folder)
            (wheel,) = folder.glob("*.whl")
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(folder)
    return folder


def sanitized_engine():
    """A folder with the fuzzer's build, and the variables under which this Python can import it."""
    folder = _folder("native-sanitized", _HOOKS)
    headers = "-isystem", sysconfig.get_path("include"), "-Isrc"

    def compiled(source):
        traced = ["-fsanitize-coverage=trace-pc"] * (source != _HOOKS)
        target = folder / f"{source.stem}.o"
        _clang(*_SANITIZED, *headers, *traced, "-c", source, "-o", target)
        return target

    with _cached(folder) as missing, ThreadPoolExecutor(os.cpu_count()) as pool:
        if missing:
            folder.mkdir()
            objects = pool.map(compiled, [*sorted(NATIVE.glob("src/*/*.cc")), _HOOKS])
            module = folder / "prototab_native.abi3.so"
            _clang(
                *_SANITIZED, "-shared", "-shared-libasan", "-Wl,-Bsymbolic", *objects, "-o", module
            )
    # The sanitizer must be loaded first, and must then find the function that throws.
    libraries = f"libclang_rt.asan-{platform.machine()}.so", "libstdc++.so"
    return folder, {
        "LD_PRELOAD": " ".join(_clang(f"-print-file-name={name}") for name in libraries),
        "ASAN_OPTIONS": _ASAN_OPTIONS,
        "UBSAN_OPTIONS": "print_stacktrace=1",
        "PYTHONMALLOC": "malloc",
        "ARROW_DEFAULT_MEMORY_POOL": "system",
    }


def _clang(*arguments):
    return subprocess.check_output(["clang++", *arguments], cwd=NATIVE, text=True).strip()
