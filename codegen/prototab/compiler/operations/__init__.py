"""The closed set of operations: for each, its types, null rule, cost and whether it can fail."""

import importlib
import pkgutil

from prototab.compiler.operations.declaring import FUNCTIONS, OPERATIONS

__all__ = ["FUNCTIONS", "OPERATIONS"]

# Each module declares its operations as it is imported.
for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
