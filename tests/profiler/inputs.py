"""Inputs for the tools that replace the plugin's: from text, from samples, and at random."""

from pathlib import Path

from google.protobuf import text_format

from profile_tables import TOOLS
from profile_tables.protos import POOL
from profile_tables.protos.profiler import (
    dcn_slack_analysis_pb2,
    hlo_stats_pb2,
    inference_stats_pb2,
    input_pipeline_pb2,
    kernel_stats_pb2,
    overview_page_pb2,
    roofline_model_pb2,
    tf_data_stats_pb2,
    tf_stats_pb2,
    tpu_input_pipeline_pb2,
    trace_events_pb2,
)
from support.messages import messages

INPUTS = {
    "dcn_collective_stats": dcn_slack_analysis_pb2.DcnSlackAnalysis,
    "framework_op_stats": tf_stats_pb2.TfStatsDatabase,
    "hlo_stats": hlo_stats_pb2.HloStatsDatabase,
    "inference_profile": inference_stats_pb2.InferenceStats,
    "input_pipeline_analyzer": input_pipeline_pb2.InputPipelineAnalysisResult,
    "kernel_stats": kernel_stats_pb2.KernelStatsDb,
    "overview_page": overview_page_pb2.OverviewPage,
    "roofline_model": roofline_model_pb2.RooflineModelDatabase,
    "tf_data_bottleneck_analysis": tf_data_stats_pb2.CombinedTfDataStats,
    "trace_viewer": trace_events_pb2.Trace,
}

SAMPLES = sorted((Path(__file__).parent / "samples").glob("*.textproto"))
"""Each is named `tool.textproto` or `tool.variant.textproto`."""

_PAYLOADS = {
    "tensorflow.profiler.InputPipelineAnalysisResult.step_details": [
        input_pipeline_pb2.PerGenericStepDetails,
        tpu_input_pipeline_pb2.PerTpuStepDetails,
    ],
    "tensorflow.profiler.InputPipelineAnalysisResult.step_time_breakdown": [
        input_pipeline_pb2.GenericStepTimeBreakdown,
        tpu_input_pipeline_pb2.TpuStepTimeBreakdown,
    ],
    "tensorflow.profiler.InputPipelineAnalysisRecommendation.bottleneck_analysis": [
        input_pipeline_pb2.BottleneckAnalysis,
        tpu_input_pipeline_pb2.TpuBottleneckAnalysis,
    ],
    "tensorflow.profiler.OverviewPageRecommendation.recommendation": [
        overview_page_pb2.GenericRecommendation,
        input_pipeline_pb2.BottleneckAnalysis,
    ],
}


def parse(tool, text):
    return text_format.Parse(text, INPUTS[tool](), descriptor_pool=POOL)


def read_sample(path):
    """The tool's name and the message."""
    tool = path.name.partition(".")[0]
    return tool, parse(tool, path.read_text(encoding="utf-8"))


def random_input(tool):
    """Messages for any tool in TOOLS, so that a new spec is tested without an edit here."""
    message_type = TOOLS._converter(tool).input.message
    strategy = messages(message_type, payloads=_PAYLOADS, words=["GPU", "Nvidia GPU"])
    return strategy.map(_name_the_models) if tool == "inference_profile" else strategy


def _name_the_models(stats):
    """By chance alone, few names would lead through the index to a model's figures."""
    models = stats.model_id_db
    names = [*sorted(models.id_to_batching_params), "plain"]
    for name, index in zip(names, sorted(stats.inference_stats_per_model), strict=False):
        models.ids.append(name)
        models.id_to_index[name] = index
    return stats
