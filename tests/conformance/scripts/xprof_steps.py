"""Prints each XSpace's steps as XProf sees them, as pairs of a name and a time in ms."""

import json
import sys

from xprof.convert import raw_to_tool_data

report = {}
for path in sys.argv[1:]:
    data, _ = raw_to_tool_data.xspace_to_tool_data([path], "input_pipeline_analyzer", {})
    table = json.loads(data)[1]
    ids = [column["id"] for column in table["cols"]]
    rows = [dict(zip(ids, (cell["v"] for cell in row["c"]), strict=True)) for row in table["rows"]]
    # A TPU's steps come only in parts.
    parts = ["stepTimeMs"] if "stepTimeMs" in ids else [id_ for id_ in ids if id_.endswith("Ms")]
    report[path] = [(row["stepnum"], sum(row[id_] for id_ in parts)) for row in rows]
print(json.dumps(report))
