"""Compares a tool's outputs with and without the native engine, on files and mutants of them.

Usage: compare_native.py MODULE WAYS MUTANTS FILE... It prints what the engine did with the files.
"""

import importlib.util
import json
import random
import struct
import sys
from pathlib import Path

from google.protobuf.wrappers_pb2 import DoubleValue

from support.native import compare, engine_off, mutated, watching

# Only the generated modules are wanted, and not what their packages import.
for found in filter(None, map(importlib.util.find_spec, ["nyct_gtfs", "onnx"])):
    sys.modules[found.name] = importlib.util.module_from_spec(found)

planned = importlib.import_module(sys.argv[1].replace(".tools.", "._plans.")).PLANS.tables
tool, ways, chance = importlib.import_module(sys.argv[1]), sys.argv[2].split(","), random.Random(0)
starts, declines = 0, []


# Old pure-Python protobuf reads -0.0 as an absent field, and the engine does not.
keeps_signs = bool(DoubleValue.FromString(b"\x09" + struct.pack("<d", -0.0)).ListFields())


for path in map(Path, sys.argv[4:]):
    data = path.read_bytes()
    if not keeps_signs:
        data = tool._CONVERTER.input.message.FromString(data).SerializeToString()
    watched = compare(tool, path if keeps_signs else data, ways, planned)
    starts, declines = starts + watched.starts, declines + watched.declines
    if "trace.section.0" in planned:
        with engine_off():
            expected = tool.to_trace(path)
        with watching() as watched:
            assert tool.to_trace(path) == expected
        starts, declines = starts + watched.starts, declines + watched.declines
    for _ in range(int(sys.argv[3])):
        compare(tool, mutated(chance, data), ["csv"], planned)
print(json.dumps({"starts": starts, "declines": sorted(set(declines))}))
