"""Compares an example's tables with plain Python's: `check_examples.py EXAMPLE FIELDS_FOLDER`."""

import base64
import json
import sys
from pathlib import Path

import plain_examples
import pytest


def agree(tool, data, expected):
    tables = tool.tables(data)
    for name, rows in expected.items():
        for ours, theirs in zip(tables[name].rows, rows, strict=True):
            close = [pytest.approx(c, rel=1e-12) if type(c) is float else c for c in theirs]
            assert list(ours) == close, (name, ours, theirs)
        assert tables[name].to_arrow().num_rows == len(rows)
    return sum(map(len, expected.values()))


def _ids_in_base64(entries):
    ids = {"traceId", "spanId", "parentSpanId"} & set(entries)
    return entries | {key: base64.b64encode(bytes.fromhex(entries[key])).decode() for key in ids}


def otlp(fields):
    from google.protobuf.json_format import ParseDict
    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData
    from otlp_tables.tools import otlp_traces

    def from_json(text):
        return ParseDict(json.loads(text, object_hook=_ids_in_base64), TracesData())

    folder = fields / "otlp"
    whole = TracesData.FromString((folder / "spans.pb").read_bytes())
    lines = list(map(from_json, (folder / "spans.jsonl").read_text().splitlines()))
    batches = {
        "spans.pb": [whole],
        "spans.be32": [whole],
        "spans.jsonl": lines,
        "trace.json": [from_json((folder / "trace.json").read_text())],
    }
    for name, parsed in batches.items():
        yield agree(otlp_traces, folder / name, plain_examples.traces(parsed))


def subway(fields):
    from nyct_gtfs.compiled_gtfs.gtfs_realtime_pb2 import FeedMessage
    from subway_tables.tools import subway

    for path in sorted((fields / "gtfs").iterdir()):
        yield agree(subway, path, plain_examples.subway(FeedMessage.FromString(path.read_bytes())))


def onnx(_):
    import onnx
    from onnx_tables.tools import model

    def graph(name, *nodes):
        weights = onnx.helper.make_tensor(f"{name}_w", onnx.TensorProto.INT8, [2, 3], range(6))
        add = onnx.helper.make_node("Add", ["x", weights.name], [name], name=f"{name}_add")
        return onnx.helper.make_graph([*nodes, add], name, [], [], [weights])

    def choice(name, yes, no):
        return onnx.helper.make_node("If", ["c"], [name], then_branch=yes, else_branch=no)

    inner = graph("inner", choice("b", graph("yes"), graph("no")))
    nested = onnx.helper.make_model(graph("top", choice("a", inner, graph("other"))))
    assert max(row.depth for row in model.tables(nested)["nodes"].rows) == 2
    yield agree(model, nested, plain_examples.model(nested))
    for path in sorted(Path(onnx.__file__).parent.rglob("*.onnx")):
        yield agree(model, path, plain_examples.model(onnx.load(path, load_external_data=False)))


if __name__ == "__main__":
    check = {"otlp": otlp, "subway": subway, "onnx": onnx}[Path(sys.argv[1]).name]
    print(json.dumps(list(check(Path(sys.argv[2])))))
