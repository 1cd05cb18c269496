import json

import pytest

import profile_tables
from profile_tables.tools import kernel_stats
from profiler.inputs import INPUTS, SAMPLES, parse, read_sample


def outline(value, indent=""):
    """JSON with a line for each column, row, property and event, so that a diff can be read."""
    inner = indent + "  "
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(inner + outline(item, inner) for item in value) + f"\n{indent}]"
    if isinstance(value, dict) and value and not value.keys() & {"id", "c", "ph"}:
        lines = [f'{inner}"{key}": {outline(item, inner)}' for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_json(path, golden):
    tool, message = read_sample(path)
    output = profile_tables.tool(tool).to_json(message.SerializeToString())
    golden(f"profiler/{path.stem}.json", outline(json.loads(output)) + "\n")


def test_every_tool_has_a_sample():
    assert {read_sample(path)[0] for path in SAMPLES} == set(INPUTS)


def test_csv():
    kernel = 'name: "f<a, b>" block_dim: [8, 1, 1] total_duration_ns: 2500'
    assert kernel_stats.to_csv(parse("kernel_stats", f"reports {{ {kernel} }}")).split("\r\n") == [
        "Rank,Kernel Name,Registers per thread,Shared Mem bytes,Block dim,Grid dim,Occupancy %,"
        "Op is TensorCore eligible,Kernel uses TensorCore,Op Name,Occurrences,Total Duration (us),"
        "Avg Duration (us),Min Duration (us),Max Duration (us)",
        '1,"f<a, b>",0,0,"8,1,1",,0.0,false,false,,0,2.5,,0.0,0.0',
        "",
    ]
