"""The written files that a build takes: each one's place on the disk, and in the archive."""

import tomllib

from prototab.project.output import manifest, paths
from prototab.schemas.config import Config


def is_written(config: Config) -> bool:
    return paths.read(config, manifest.path(config)) is not None


def declared_requirements(config: Config) -> list[str]:
    """Those of the package's own distribution, whose place the build takes."""
    data = paths.read(config, "pyproject.toml") if config.has_distribution else None
    return list(tomllib.loads(data.decode())["project"]["dependencies"]) if data else []


def in_project(config: Config) -> dict[str, str]:
    """For an sdist, which has them where the project does."""
    files = (paths.locate(config, name) for name in (manifest.path(config), *manifest.read(config)))
    return {
        str(file): file.relative_to(config.root).as_posix()
        for file in files
        if file.is_relative_to(config.root)
    }


def importable(config: Config) -> dict[str, str]:
    """For a wheel: the package, and the Python modules that lie beside it."""
    # A plugin's default folder is an import root of its own.
    apart = ("../", *(f"{plugin.name}/" for plugin in config.plugins))
    return {
        str(paths.locate(config, name)): name
        for name in manifest.read(config)
        if name.startswith(f"{config.package_path}/")
        or (name.endswith((".py", ".pyi", "/py.typed")) and not name.startswith(apart))
    }
