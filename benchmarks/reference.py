"""The plugin's hand-written converters, from bytes to text."""

from collections.abc import Callable

from tensorboard_plugin_profile.convert import (
    input_pipeline_proto_to_gviz,
    kernel_stats_proto_to_gviz,
    tf_stats_proto_to_gviz,
    trace_events_json,
)
from tensorboard_plugin_profile.protobuf import trace_events_pb2


def _trace_json(data: bytes) -> str:
    """As the plugin's dispatcher does it, which cannot be imported without TensorFlow."""
    return "".join(trace_events_json.TraceEventsJsonStream(trace_events_pb2.Trace.FromString(data)))


CONVERTERS: dict[tuple[str, str], Callable[[bytes], str]] = {
    ("framework_op_stats", "json"): tf_stats_proto_to_gviz.to_json,
    ("framework_op_stats", "csv"): tf_stats_proto_to_gviz.to_csv,
    ("kernel_stats", "json"): kernel_stats_proto_to_gviz.to_json,
    ("kernel_stats", "csv"): kernel_stats_proto_to_gviz.to_csv,
    ("input_pipeline_analyzer", "json"): input_pipeline_proto_to_gviz.to_json,
    ("trace_viewer", "json"): _trace_json,
}
