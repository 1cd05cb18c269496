"""The closed set of operations: for each, its types, null rule, cost and whether it can fail.

Importing the modules fills `OPERATIONS` and `FUNCTIONS`.
"""

from prototab.operations import (
    aggregates,
    comparisons,
    containers,
    conversions,
    logic,
    messages,
    numbers,
    operators,
    planned,
    text,
    times,
    traces,
)
from prototab.operations.declaring import FUNCTIONS, OPERATIONS

__all__ = [
    "FUNCTIONS",
    "OPERATIONS",
    "aggregates",
    "comparisons",
    "containers",
    "conversions",
    "logic",
    "messages",
    "numbers",
    "operators",
    "planned",
    "text",
    "times",
    "traces",
]
