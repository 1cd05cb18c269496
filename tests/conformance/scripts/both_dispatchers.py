"""Prints what a package's dispatcher and ours make of an XSpace, with that package's backend."""

import importlib
import json
import sys
from pathlib import Path

from profile_tables import ConversionError
from profile_tables import raw_to_tool_data as ours

package, path, *tools = sys.argv[1:]
theirs = importlib.import_module(f"{package}.convert.raw_to_tool_data")
results = {}


def recorded(paths, tool, options=None):
    """Backends are not deterministic, so both dispatchers get the same answers."""
    if tool not in results:
        results[tool] = theirs._pywrap_profiler_plugin.xspace_to_tools_data(
            paths, tool, options or {}
        )
    return results[tool]


def answer(function, *arguments):
    try:
        data, content_type = function(*arguments)
    except ConversionError as error:
        return {"error": str(error)}
    return {"body": data.decode() if isinstance(data, bytes) else data, "type": content_type}


report = {"names": [dispatcher.xspace_to_tool_names([path]) for dispatcher in (theirs, ours)]}
module = max(Path(path).parent.glob("*.hlo_proto.pb")).name.removesuffix(".hlo_proto.pb")
graph = {"module_name": module, "type": "long_txt"}
for tool in tools:
    host = module if tool == "memory_viewer" else "host"
    params = {"tqx": None, "host": host, "graph_viewer_options": graph}
    if package == "xprof":
        params["module_name"] = module
    name, in_memory = f"{tool}^", ([Path(path).read_bytes()], ["elsewhere/host.xplane.pb"])
    report[tool] = {
        "ours": answer(ours.xspace_to_tool_data, [path], name, params, recorded),
        "theirs": answer(theirs.xspace_to_tool_data, [path], name, params, recorded),
        "csv": answer(
            ours.xspace_to_tool_data, [path], name, {**params, "tqx": "out:csv;"}, recorded
        ),
        "from_bytes": answer(ours.xspace_to_tools_data_from_byte_string, *in_memory, name, params),
        "raw": results[tool][0].hex(),
    }
report["failure"] = answer(ours.xspace_to_tool_data, [f"{path}.gone"], "overview_page^", {})
print(json.dumps(report))
