"""`raw_to_tool_data`, with recorded results in the place of a backend."""

import gzip
import json

import pytest

from profile_tables import TOOLS, ConversionError
from profile_tables import raw_to_tool_data as convert
from profiler.inputs import INPUTS, SAMPLES, read_sample

PROTOS = {tool: message.SerializeToString() for tool, message in map(read_sample, SAMPLES)}
TABLE_TOOLS = sorted(INPUTS.keys() - {"trace_viewer"})
JSON = "application/json"
PATHS = ["host.xplane.pb"]
XSPACE = b'planes { name: "CPU" lines { events { duration_ps: 5 } } }'


class Recorded:
    """Knows the tools that it is given, fails on others, and keeps what it was asked."""

    def __init__(self, **results):
        self.results = results
        self.calls = []

    def __call__(self, paths, tool, *options):
        self.calls.append((tool, *options))
        result = self.results.get(tool, (b"", False))
        return result if isinstance(result, tuple) else (result, True)


def serve(tool, result, params=None, paths=PATHS):
    backend = Recorded(**{tool: result})
    return convert.xspace_to_tool_data(paths, f"{tool}^", params or {}, backend), backend.calls


@pytest.mark.parametrize("tool", INPUTS)
@pytest.mark.parametrize("params", [{}, {"tqx": None}, {"tqx": "out:json;"}, {"tqx": "reqId:1"}])
def test_json(tool, params):
    expected = TOOLS[tool].to_json(PROTOS[tool])
    assert serve(tool, PROTOS[tool], params)[0] == (expected, JSON)
    assert convert.tool_proto_to_tool_data(PROTOS[tool], tool, params) == expected


@pytest.mark.parametrize("tool", TABLE_TOOLS)
@pytest.mark.parametrize("tqx", ["out:csv", "out:csv;", "out:csv;reqId:1", "reqId:1; out:CSV"])
def test_csv(tool, tqx):
    expected = TOOLS[tool].to_csv(PROTOS[tool])
    assert serve(tool, PROTOS[tool], {"tqx": tqx})[0] == (expected, "text/csv")
    assert convert.tool_proto_to_tool_data(PROTOS[tool], tool, {"tqx": tqx}) == expected


def test_a_trace_stays_json():
    trace = PROTOS["trace_viewer"]
    answer, _ = serve("trace_viewer", trace, {"tqx": "out:csv;"})
    assert answer == (convert.process_raw_trace(trace), JSON)
    assert json.loads(answer[0])["traceEvents"]


def test_suffixes():
    page = PROTOS["overview_page"]
    expected = TOOLS["overview_page"].to_json(page)
    assert convert.tool_proto_to_tool_data(page, "overview_page@", {}) == expected
    assert convert.tool_proto_to_tool_data(gzip.compress(page), "overview_page#", {}) == expected
    for name in ("trace_viewer#", "memory_profile#"):
        assert convert.tool_proto_to_tool_data(gzip.compress(b'{"a":1}'), name, {}) == '{"a":1}'
    backend = Recorded(overview_page=page)
    for name in ("overview_page", "overview_page^", "overview_page@^"):
        assert convert.xspace_to_tool_data(PATHS, name, {}, backend) == (expected, JSON)


@pytest.mark.parametrize("asked", ["framework_op_stats^", "tensorflow_stats^"])
def test_the_current_name_is_tried_before_the_former(asked):
    stats = PROTOS["framework_op_stats"]
    backend = Recorded(tensorflow_stats=stats)
    data, _ = convert.xspace_to_tool_data(PATHS, asked, {}, backend)
    assert data == TOOLS["framework_op_stats"].to_json(stats)
    assert backend.calls == [("framework_op_stats",), ("tensorflow_stats",)]


def test_no_data_is_an_empty_table_and_no_failure():
    (data, _), calls = serve("framework_op_stats", b"")
    assert [table["rows"] for table in json.loads(data)] == [[], []]
    assert calls == [("framework_op_stats",)]


@pytest.mark.parametrize("tool", ["framework_op_stats", "kernel_stats", "op_profile"])
@pytest.mark.parametrize(
    ("message", "shown"),
    [(b"bad \xff plane", "bad \ufffd plane"), ("as text", "as text"), (b"", "it gave no reason")],
)
def test_a_failure_carries_the_backends_message(tool, message, shown):
    with pytest.raises(ConversionError, match=f"^{tool}: the backend failed: {shown}"):
        serve(tool, (message, False))


def test_finished_json_passes_through_and_still_gives_csv():
    table = '{"cols":[{"id":"op","label":"Op","type":"string"}],"rows":[{"c":[{"v":"=a,b"}]}]}'
    finished = f'[{{"cols":[],"rows":[]}},{table}]'
    assert serve("hlo_stats", finished.encode())[0] == (finished, JSON)
    answer, _ = serve("hlo_stats", finished.encode(), {"tqx": "out:csv;"})
    assert answer == ('Op\r\n"\'=a,b"\r\n', "text/csv")


TIMELINE = "view_memory_allocation_timeline"


@pytest.mark.parametrize(
    ("tool", "params", "options", "content_type"),
    [
        ("memory_profile", {}, [], JSON),
        ("pod_viewer", {"tqx": "out:csv"}, [], JSON),
        ("op_profile", {"host": "h"}, [], JSON),
        ("trace_viewer@", {}, [{}], JSON),
        ("trace_viewer@", {"trace_viewer_options": {"resolution": 9}}, [{"resolution": 9}], JSON),
        ("graph_viewer", {"graph_viewer_options": {"type": None}}, [{"type": None}], "text/html"),
        ("memory_viewer", {"host": "m"}, [{"module_name": "m", TIMELINE: False}], JSON),
        ("memory_viewer", {TIMELINE: True}, [{"module_name": None, TIMELINE: True}], "text/html"),
    ],
)
def test_tools_that_the_backend_finishes(tool, params, options, content_type):
    assert serve(tool, b"done", params) == ((b"done", content_type), [(tool, *options)])


def test_collectives_are_asked_for_by_host():
    _, calls = serve("dcn_collective_stats", b"", {"host": "a.b"})
    assert calls == [("dcn_collective_stats", {"host_name": "a.b"})]


@pytest.mark.parametrize("tool", ["trace_viewer", "trace_viewer@", "memory_profile", "xplane"])
def test_tools_for_one_host_refuse_several(tool):
    with pytest.raises(ConversionError, match="one host's XSpace, and got 2"):
        serve(tool, b"", paths=iter(["a.xplane.pb", "b.xplane.pb"]))


def test_unknown_tools_give_no_data(caplog):
    assert serve("nothing", b"")[0] == serve("step_stats", b"")[0] == (None, JSON)
    assert convert.tool_proto_to_tool_data(b"", "nothing", {}) == ""
    assert "there is no tool named nothing" in caplog.text


def test_a_log_that_starts_like_json_is_still_converted():
    log = b"[rank 0] __LOG_MEMORY__ MemoryLogStep { step_id: 1 }"
    assert convert.tool_proto_to_tool_data(log, "log_memory", {}) == TOOLS["log_memory"].to_json(
        log
    )


def test_xplane_needs_no_backend(tmp_path):
    path = tmp_path / "host.xplane.pb"
    path.write_bytes(XSPACE)
    expected = (TOOLS["xplane"].to_json(XSPACE), JSON)
    assert convert.xspace_to_tool_data([path], "xplane^", {}) == expected
    assert convert.xspace_to_tools_data_from_byte_string([XSPACE], ["a"], "xplane^", {}) == expected


@pytest.mark.parametrize(
    ("tool", "offered"),
    [
        ("trace_viewer^", ["a", "b"]),
        ("kernel_stats^", ["ALL_HOSTS", "a", "b"]),
        ("kernel_stats", ["a", "b"]),
        ("overview_page^", ["ALL_HOSTS"]),
    ],
)
def test_hosts(tool, offered):
    assert convert.tool_hosts(tool, ["b", "a"]) == offered
    assert convert.tool_hosts(tool, ["a"]) == ["a"]


def test_better_trace_viewers_hide_the_plain_one():
    names = ["other", "trace_viewer", "trace_viewer^", "trace_viewer#", "trace_viewer@^"]
    assert convert.visible_tools(names[:3]) == names[:3]
    assert convert.visible_tools(names[:4]) == ["other", "trace_viewer#"]
    assert convert.visible_tools(names) == ["other", "trace_viewer@^"]
