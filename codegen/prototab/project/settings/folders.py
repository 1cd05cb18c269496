"""Checks the paths in the settings: above all, that the output cannot land on sources."""

from prototab.schemas.config import Config
from prototab.schemas.diagnostics import Faults


def check_folders(config: Config) -> None:
    faults = Faults()
    sources = [
        *(("protos", folder) for folder in config.protos),
        ("specs", config.specs),
        ("helpers", config.helpers),
        ("templates", config.templates),
        *(("include", folder) for folder in config.include),
    ]
    output = (config.root / config.generated_folder).resolve()
    hint = 'choose a folder of its own, such as "generated"'
    position, what = config.position("output"), "`output`"
    if not config.has_distribution:
        what = f"the package's folder {config.generated_folder}"
        hint = f'give the package a folder of its own, such as "{config.package}.gen"'
    if config.root.is_relative_to(output):
        faults.add(position, f"{what} holds the project and its pyproject.toml", hint)
    elif output.exists() and not output.is_dir():
        faults.add(position, f"`output` is not a folder: {config.generated_folder}", hint)
    else:
        for key, name in sources:
            source = None if name is None else (config.root / name).resolve()
            # A root that holds the whole project has to hold its output too.
            if source is None or config.root.is_relative_to(source):
                continue
            # Protos often lie in the source tree that also holds the package.
            may_hold_it = key in ("protos", "include") and not config.has_distribution
            if source.is_relative_to(output) or (output.is_relative_to(source) and not may_hold_it):
                faults.add(position, f"{what} overlaps `{key}` ({name})", hint)
    for name in config.license_files:
        if not (config.root / name).is_file():
            faults.add(config.position("license_files"), f"the licence file {name} does not exist")
    for plugin in config.plugins:
        if (config.root / plugin.out).is_file():
            position = config.position(f"plugins.{plugin.name}.out")
            faults.add(position, f"`out` is not a folder: {plugin.out}")
    faults.raise_any()
