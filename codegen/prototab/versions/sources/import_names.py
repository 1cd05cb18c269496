"""The names by which the message modules of a folder or an archive are imported."""

from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath

from prototab.schemas.names import stock_module

PACKAGE_MARK = "__init__.py"


def names_in_wheel(modules: Mapping[str, str]) -> dict[str, str]:
    """`modules` has each file's module as a path without suffix. The result has its name."""
    parts = {name: path.split("/") for name, path in modules.items()}
    return {
        name: ".".join(path[2:] if path[0].endswith(".data") else path)
        for name, path in parts.items()
    }


def names_in_tree(
    modules: Mapping[str, str], members: Collection[str], place: Path
) -> dict[str, str]:
    """Outside a wheel, nothing says where imports start, so a name may stay unknown.

    It reaches up to the outermost package around the module, and at least as far as protoc's.
    """
    around = PurePosixPath(place.resolve().as_posix() if place.is_dir() else "/")
    packages = {(around / name).parent for name in members if name.endswith(PACKAGE_MARK)}
    for folder in around.parents:
        if not Path(folder, PACKAGE_MARK).is_file():
            break
        packages.add(folder)
    names = {}
    for name, module in modules.items():
        path, stock = around / module, tuple(stock_module(name).split("."))
        lengths = [len(stock)] if path.parts[-len(stock) :] == stock else []
        for length, folder in enumerate(path.parents, 2):
            if not folder.name.isidentifier():
                break
            if folder in packages:
                lengths.append(length)
        if lengths:
            names[name] = ".".join(path.parts[-max(lengths) :])
    return names
