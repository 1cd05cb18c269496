"""The libraries that only some outputs need."""

import importlib
import sys
from pathlib import Path
from typing import Any


def how_to_install(library: str, extra: str = "") -> str:
    """Advice that suits this environment: plain pip would miss that of a tool."""
    home = Path(sys.prefix)
    library = f'"{library}"' if "[" in library else library
    if (home / "uv-receipt.toml").exists():
        return f"run your `uv tool install` again, adding `--with {library}`"
    if (home / "pipx_metadata.json").exists():
        return f"run `pipx inject {home.name} {library}`"
    advice = f"run `pip install {library}`"
    # Only a generated package, which holds this code as `_runtime`, has extras.
    if extra and "._runtime." in __name__:
        advice += f", or install this package with the extra `{extra}`"
    return advice


def require(module: str, extra: str) -> Any:
    """An optional library. It is typed as Any, as it and its stubs may be missing."""
    library = module if module.startswith("backports.") else module.partition(".")[0]
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        hint = how_to_install(library, extra)
        raise ModuleNotFoundError(f"{library} is not installed: {hint}", name=library) from None
