"""Builds the native engine, for environments other than this one."""

import hashlib
import shutil
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor

from conformance.environments import CACHE, _cached, uv
from support.projects import REPOSITORY

NATIVE = REPOSITORY / "native"
_SANITIZED = "-std=c++17 -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all".split()
_SANITIZED += "-fsanitize=float-cast-overflow -D_GLIBCXX_ASSERTIONS -Wall -Wextra -Werror".split()
_NEEDING_PYTHON = ("module", "objects")


def _folder(name, *patterns):
    files = sorted(path for pattern in patterns for path in NATIVE.glob(pattern))
    return (
        CACHE / f"{name}-{hashlib.sha256(b''.join(p.read_bytes() for p in files)).hexdigest()[:10]}"
    )


def engine_folder():
    """A folder to put on PYTHONPATH. It also holds the wheel, which was built from an sdist."""
    folder = _folder("native", "src/*", "*.*[lny]")
    with _cached(folder) as missing:
        if missing:
            source = shutil.copytree(NATIVE, folder / "source", ignore=_BUILT)
            uv("build", source, "--out-dir", folder)
            (wheel,) = folder.glob("*.whl")
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(folder)
    return folder


_BUILT = shutil.ignore_patterns("build", "*.egg-info")


def fuzzer():
    """The program, built with AddressSanitizer and UBSan."""
    folder = _folder("native-fuzzer", "src/*", "fuzz/*")

    def compiled(source):
        traced = ["-fsanitize-coverage=trace-pc"] * (source.parent.name == "src")
        target = folder / f"{source.stem}.o"
        subprocess.run(["c++", *_SANITIZED, *traced, "-c", source, "-o", target], check=True)
        return target

    with _cached(folder) as missing, ThreadPoolExecutor(2) as pool:
        if missing:
            folder.mkdir()
            sources = [path for path in NATIVE.glob("*/*.cc") if path.stem not in _NEEDING_PYTHON]
            objects = pool.map(compiled, sources)
            subprocess.run(["c++", *_SANITIZED, *objects, "-o", folder / "fuzz"], check=True)
    return folder / "fuzz"
