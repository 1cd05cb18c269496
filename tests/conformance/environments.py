"""Virtual environments and wheels for the conformance tests, fetched once and on demand.

They are kept under `.envs/`, or in the folder that PROTOTAB_ENVS names.
"""

import contextlib
import functools
import hashlib
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import tomllib
from filelock import FileLock
from uv import find_uv_bin

from support.projects import REPOSITORY

CACHE = Path(os.environ.get("PROTOTAB_ENVS") or REPOSITORY / ".envs").resolve()

# The reference packages have no wheels for anything newer.
REFERENCE_PYTHON = "3.11"


@dataclass(frozen=True)
class Environment:
    """A virtual environment that is built when first used. Tests must not install into it."""

    name: str
    requirements: tuple[str, ...]
    python_version: str = REFERENCE_PYTHON
    resolution: str = "highest"

    @functools.cached_property
    def python(self):
        """The path of its interpreter."""
        recipe = "\n".join([self.python_version, *sorted(self.requirements)])
        folder = CACHE / f"{self.name}-{hashlib.sha256(recipe.encode()).hexdigest()[:10]}"
        python = folder / "bin" / "python"
        with _cached(folder) as missing:
            if missing:
                uv("venv", "--python", find_python(self.python_version), folder)
                if self.requirements:
                    options = "--python", python, "--resolution", self.resolution
                    uv("pip", "install", *options, *self.requirements)
        return python

    def variables(self, path=()):
        """Environment variables under which it imports from `path`, and from nowhere else."""
        return {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, path))}

    def run(self, *arguments, path=(), **options):
        """Runs its interpreter, which must succeed, and returns the standard output."""
        return _run(self.python, *arguments, **{"env": self.variables(path), **options})


def declared_minimums(folder):
    """What a distribution and its extras require, where that names a version."""
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    lists = project["dependencies"], *project["optional-dependencies"].values()
    return sorted({each for listed in lists for each in listed if "=" in each})


def wheel(name, version):
    """The path of a distribution's wheel for the reference Python, without its dependencies."""
    folder = CACHE / "wheels" / f"{name}-{version}"
    with _cached(folder) as missing:
        if missing:
            _run(
                *(sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"),
                *("--python-version", REFERENCE_PYTHON, "--dest", folder, f"{name}=={version}"),
            )
    (path,) = folder.glob("*.whl")
    return path


def npm_program(package, program):
    """The path of a program of an npm package, which is named with its exact version."""
    folder = CACHE / "npm" / package
    with _cached(folder) as missing:
        if missing:
            _run("npm", "install", "--ignore-scripts", "--no-audit", "--prefix", folder, package)
    return folder / "node_modules" / ".bin" / program


@functools.cache
def find_python(version):
    """The interpreter of a version such as "3.10": this one, or from PATH, pyenv or uv."""
    candidates = [sys.executable, shutil.which(f"python{version}")]
    if shutil.which("pyenv"):
        versions = Path(_run("pyenv", "root").strip()) / "versions"
        candidates += sorted(versions.glob(f"{version}.*/bin/python"), reverse=True)
    for candidate in filter(None, candidates):
        # A pyenv shim is on PATH even when it cannot run.
        answer = subprocess.run([candidate, "--version"], capture_output=True, text=True)
        if answer.stdout.startswith(f"Python {version}."):
            return Path(candidate)
    uv("python", "install", "--no-bin", version)
    return Path(uv("python", "find", "--managed-python", version).strip())


def uv(*arguments):
    return _run(find_uv_bin(), "--no-config", *arguments)


def _run(*command, **options):
    command = [str(part) for part in command]
    result = subprocess.run(command, **{"capture_output": True, "text": True, **options})
    if result.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


@contextlib.contextmanager
def _cached(folder):
    """Says whether the folder must be built, and keeps other processes out meanwhile."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    complete = folder / ".complete"
    with FileLock(f"{folder}.lock"):
        if not complete.exists():
            shutil.rmtree(folder, ignore_errors=True)
        yield not complete.exists()
        complete.touch()


# What the plugin needs, and what a generated package needs to run beside it.
_COMMON = (
    "google-crc32c==1.7.1",
    "gviz-api==1.10.0",
    "orjson==3.10.18",
    "protobuf==4.25.8",
    "setuptools==80.9.0",
    "six==1.17.0",
    "werkzeug==3.1.3",
)

PLUGIN_2_15 = Environment("plugin-2.15", ("tensorboard-plugin-profile==2.15.2", *_COMMON))
PLUGIN_2_15_0 = Environment("plugin-2.15.0", ("tensorboard-plugin-profile==2.15.0", *_COMMON))
PLUGIN_2_19 = Environment(
    "plugin-2.19", ("tensorboard-plugin-profile==2.19.0", "etils[epath]==1.12.2", *_COMMON)
)
TENSORFLOW = Environment(
    "tensorflow-2.15",
    ("tensorflow-cpu==2.15.1", "tensorboard==2.15.2", "numpy==1.26.4", *PLUGIN_2_15.requirements),
)

# Current releases, which need a newer protobuf.
_CURRENT = ("google-crc32c==1.7.1", "orjson==3.10.18", "protobuf==6.33.5")
XPROF = Environment("xprof", ("xprof==2.24.4", *_CURRENT))
JAX = Environment("jax", ("jax==0.10.2", "jaxlib==0.10.2", *_CURRENT))

# Every extra of a generated package, the libraries that take its tables, and a browser's driver.
EXTRAS = Environment(
    "extras",
    (
        "duckdb==2.0.1",
        "pandas==3.1.2",
        "playwright==1.66.1",
        "plotly==7.3.0",
        "polars==2.2.0",
        "pyarrow==27.0.0",
        *_CURRENT,
    ),
)

# The lowest versions that are declared, on the lowest Python. What they bring along is current.
_TESTING = ("gviz-api==1.10.0", "hypothesis==6.140.0", "pytest==8.4.2")
_POLARS = "polars==1.33.1"  # No extra brings it, but the manual names this release.
_S3 = ("flask-cors==6.1.0", "moto[s3]==5.2.7")
LOWEST_FOR_PROTOTAB = Environment(
    "lowest-prototab",
    (f"--editable={REPOSITORY}", *declared_minimums(REPOSITORY), *_TESTING, *_S3, _POLARS),
    "3.11",
    "lowest-direct",
)
LOWEST_FOR_PACKAGES = Environment(
    "lowest-package",
    (*declared_minimums(REPOSITORY / "generated"), *_TESTING),
    "3.10",
    "lowest-direct",
)
