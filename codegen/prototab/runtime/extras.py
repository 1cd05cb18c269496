"""The libraries that only some outputs need."""

import importlib
from typing import Any


def require(module: str, extra: str) -> Any:
    """An optional library. It is typed as Any, as it and its stubs may be missing."""
    library = module.partition(".")[0]
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name not in (library, module):
            raise
        hint = f"run `pip install {library}`, or install this package with its `{extra}` extra"
        raise ModuleNotFoundError(f"{library} is not installed: {hint}", name=library) from None
