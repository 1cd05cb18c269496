"""Prints what `jax.profiler.ProfileData` reads from XSpaces, and from one that it records."""

import json
import sys
from pathlib import Path

import jax

folder, *paths = sys.argv[1:]
with jax.profiler.trace(folder):
    jax.jit(lambda x: (x @ x).sum())(jax.numpy.ones((64, 64))).block_until_ready()

report = {}
for path in [*paths, *map(str, Path(folder).rglob("*.xplane.pb"))]:
    report[path] = [
        [plane.name, line.name, event.name, event.start_ns, event.duration_ns, list(event.stats)]
        for plane in jax.profiler.ProfileData.from_file(path).planes
        for line in plane.lines
        for event in line.events
    ]
print(json.dumps(report))
