"""Finds the files that the setting `imports` lists."""

from collections.abc import Callable, Container, Sequence
from pathlib import PurePosixPath

from prototab.schemas.config import Config
from prototab.schemas.diagnostics import Faults, nearest
from prototab.schemas.packages.installed import Installation, Module
from prototab.schemas.schema import WELL_KNOWN


def find_listed(
    config: Config,
    own: Container[str],
    installation: Installation,
    is_included: Callable[[str], bool],
    faults: Faults,
) -> tuple[str, ...]:
    """Their names, as protoc knows them. The installation is told which of its modules to load."""
    position = config.position("imports")
    names, misplaced = [], {}
    for name in config.imports:
        if name in own or name in WELL_KNOWN or installation.offers(name):
            names.append(name)
        elif found := installation.search(name):
            misplaced[name] = found
        elif is_included(name):
            names.append(name)
        else:
            message = f"no installed distribution or `include` root has {name}"
            faults.add(position, message, _missing_hint(name, installation))
    # Where several distributions have a file, the one that has the other files is meant.
    certain = {found[0].distribution for found in misplaced.values() if len(found) == 1}
    for name, found in misplaced.items():
        module, *others = [each for each in found if each.distribution in certain] or found
        if others:
            owners = ", ".join(sorted({each.distribution for each in found}))
            hint = f"name it by its module's path: {_either([*map(_as_import, found)])}"
            faults.add(position, f"{name} is installed more than once, by {owners}", hint)
        else:
            names.append(installation.file_of(module) or name)
            installation.want(names[-1], module)
    return tuple(dict.fromkeys(names))


def _as_import(module: Module) -> str:
    return module.path.removesuffix("_pb2.py") + ".proto"


def _either(names: Sequence[str]) -> str:
    return " or ".join(f'"{name}"' for name in names)


def _missing_hint(name: str, installation: Installation) -> str:
    paths = {_as_import(module): module for module in installation.modules()}
    stem = PurePosixPath(name).stem.replace("-", "_")
    alike = [path for path in paths if PurePosixPath(path).stem == stem]
    # The suffix that they all share would make any two names look alike.
    stems = {path.removesuffix(".proto"): path for path in paths}
    top = name.partition("/")[0]
    near = nearest(name.removesuffix(".proto"), (s for s in stems if s.startswith(f"{top}/")))
    install = "install its distribution beside prototab, or add that site-packages to `include`"
    if guess := nearest(name, alike) or (near and stems[near]):
        return f'did you mean "{installation.file_of(paths[guess]) or guess}"? If not, {install}'
    return install
