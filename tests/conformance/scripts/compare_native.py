"""Compares a tool's outputs with and without the native engine, on files and mutants of them.

Usage: compare_native.py MODULE WAYS MUTANTS FILE... It prints what the engine did with the files.
"""

import importlib.util
import json
import random
import sys
from pathlib import Path

from support.native import compare, mutated

# Only the generated modules are wanted, and not what their packages import.
for found in filter(None, map(importlib.util.find_spec, ["nyct_gtfs", "onnx"])):
    sys.modules[found.name] = importlib.util.module_from_spec(found)

planned = importlib.import_module(sys.argv[1].replace(".tools.", "._plans.")).PLANS.tables
tool, ways, chance = importlib.import_module(sys.argv[1]), sys.argv[2].split(","), random.Random(0)
starts, declines = 0, []
for path in map(Path, sys.argv[4:]):
    watched = compare(tool, path, ways, planned)
    starts, declines = starts + watched.starts, declines + watched.declines
    for _ in range(int(sys.argv[3])):
        compare(tool, mutated(chance, path.read_bytes()), ["csv"], planned)
print(json.dumps({"starts": starts, "declines": sorted(set(declines))}))
