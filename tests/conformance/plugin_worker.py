"""Runs the plugin's converters in the plugin's environment: a JSON line in, a JSON line out."""

import base64
import importlib
import json
import sys
import warnings
from unittest import mock

MODULES = {
    "dcn_collective_stats": "dcn_collective_stats_proto_to_gviz",
    "framework_op_stats": "tf_stats_proto_to_gviz",
    "hlo_stats": "hlo_stats_proto_to_gviz",
    "inference_profile": "inference_stats_proto_to_gviz",
    "input_pipeline_analyzer": "input_pipeline_proto_to_gviz",
    "kernel_stats": "kernel_stats_proto_to_gviz",
    "overview_page": "overview_page_proto_to_gviz",
    "roofline_model": "roofline_model_proto_to_gviz",
    "tf_data_bottleneck_analysis": "tf_data_stats_proto_to_gviz",
    "trace_viewer": "trace_events_json",
}


def convert(tool, form, data):
    module = importlib.import_module(f"tensorboard_plugin_profile.convert.{MODULES[tool]}")
    if tool == "trace_viewer":
        from tensorboard_plugin_profile.protobuf.trace_events_pb2 import Trace

        return "".join(module.TraceEventsJsonStream(Trace.FromString(data)))
    if form == "csv":
        return module.to_csv(data)
    if form == "mended json":
        # It asks `isinstance` what an Any holds, so the code for a TPU's properties never runs.
        with mock.patch.object(module, "isinstance", holds, create=True):
            return module.to_json(data)
    return module.to_json(data)


def holds(packed, message_type):
    return packed.Is(message_type.DESCRIPTOR)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        tool, form, data = json.loads(line)
        try:
            answer = {"output": convert(tool, form, base64.b64decode(data))}
        except Exception as error:
            answer = {"error": [type(error).__name__, str(error)]}
        print(json.dumps(answer), flush=True)
