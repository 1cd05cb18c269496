"""Inputs that the plugin's converters get wrong, each with their result and the right one.

`make test` checks ours, and `make conformance` checks that the plugin's is as stated here.
"""

import json
from collections.abc import Callable
from typing import NamedTuple


class Raises(NamedTuple):
    exception: str


class Fault(NamedTuple):
    tool: str
    text: str
    look_at: Callable
    """Takes the parsed JSON."""
    ours: object
    theirs: object
    plugin: str = "2.15.2"

    def found_in(self, output):
        # NaN and Infinity are not JSON. Keep them as written, to show them.
        return self.look_at(json.loads(output, parse_constant=str))


def column(position, column_id):
    def look_at(tables):
        table = tables[position]
        index = [column["id"] for column in table["cols"]].index(column_id)
        return [row["c"][index] and row["c"][index]["v"] for row in table["rows"]]

    return look_at


def properties(position, *names):
    return lambda tables: [tables[position]["p"].get(name) for name in names]


def packed(field, message, text):
    return f"{field} {{ [type.googleapis.com/tensorflow.profiler.{message}] {{ {text} }} }}"


def model(stats):
    return f"""
        model_id_db {{ ids: "m" id_to_index {{ key: "m" value: 0 }} }}
        inference_stats_per_model {{ key: 0 value {{ {stats} }} }}
    """


def pattern(result):
    stats = f"tensor_transfer_aggregated_result {{ tensor_pattern_results {{ {result} }} }}"
    return model(stats) + 'tensor_pattern_db { tensor_pattern: "f32[8]" }'


GENERIC_STEP = packed("step_details", "PerGenericStepDetails", 'step_name: "7" step_time_ms: 5')
TPU_STEP = packed("step_details", "PerTpuStepDetails", "step_number: 8 tc_compute_time_ms: 3")

FAULTS = {
    "a kernel with no occurrences": Fault(
        "kernel_stats",
        "reports { total_duration_ns: 5000 } reports { total_duration_ns: 5000 occurrences: 2 }",
        column(0, "avg_duration_us"),
        ours=[None, 2.5],
        theirs=Raises("ZeroDivisionError"),
    ),
    "a step with no name": Fault(
        "input_pipeline_analyzer",
        packed("step_details", "PerGenericStepDetails", "step_number: 4") + GENERIC_STEP,
        column(0, "stepnum"),
        ours=["4", "7"],
        theirs=["", "7"],
    ),
    "resources that Perfetto would merge": Fault(
        "trace_viewer",
        "trace_events [{ device_id: 1 resource_id: 0 }, { device_id: 1 resource_id: 1 }]",
        lambda trace: [event["tid"] for event in trace["traceEvents"] if "ts" in event],
        ours=[0, 2**31 - 1],
        theirs=[0, 1],
    ),
    "a batch of size 0": Fault(
        "inference_profile",
        model("batch_details {}"),
        column(2, "batching_efficiency"),
        ours=[None],
        theirs=Raises("ZeroDivisionError"),
        plugin="2.19.0",
    ),
    "replicas": Fault(
        "overview_page",
        "run_environment { device_core_count: 8 replica_count: 4 num_cores_per_replica: 2 }",
        properties(2, "device_core_count"),
        ours=["8 (Replica count = 4, num cores per replica = 2)"],
        theirs=Raises("TypeError"),
    ),
    "NaN and infinity": Fault(
        "framework_op_stats",
        "with_idle { tf_stats_record [{ avg_time_in_us: nan }, { avg_time_in_us: -inf }] }",
        column(0, "avg_time"),
        ours=[None, None],
        theirs=["NaN", "-Infinity"],
    ),
    "a start time past the year 9999": Fault(
        "overview_page",
        """run_environment {
          host_dependent_job_info [{ start_time: 253402300799 }, { start_time: 253402300800 }]
        }""",
        column(2, "start_time"),
        ours=["9999-12-31 23:59:59", None],
        theirs=Raises("ValueError"),
    ),
    "a step of another type": Fault(
        "input_pipeline_analyzer",
        TPU_STEP + GENERIC_STEP,
        column(0, "stepTimeMs"),
        ours=[5],
        theirs=[0, 5],
    ),
    "a step of another type on a TPU": Fault(
        "input_pipeline_analyzer",
        "tag: true " + GENERIC_STEP + TPU_STEP,
        lambda tables: (column(0, "stepnum")(tables), tables[1]["rows"][0]["c"][1:]),
        ours=([8], [{"v": "8"}]),
        theirs=([0, 8], [{"v": "8"}, None]),
        plugin="2.19.0",
    ),
    "markup in an iterator's name": Fault(
        "tf_data_bottleneck_analysis",
        """tf_data_stats { key: "host" value {
          iterator_metadata { key: 1 value { name: "Map<int>" } }
          input_pipelines { key: 1 value { stats { iterator_stats { key: 1 value {} } } } }
        } }""",
        lambda tables: tables[0]["rows"][0]["c"][3]["f"].split("<br/>")[0],
        ours="<div style='padding: 1px;'><b>Map&lt;int&gt;</b>",
        theirs="<div style='padding: 1px;'><b>Map<int></b>",
    ),
    "markup in a bottleneck's name": Fault(
        "tf_data_bottleneck_analysis",
        'bottleneck_analysis { iterator_name: "A&B" iterator_long_name: "</script>" }',
        lambda tables: column(2, "bottleneck")(tables)[0].split("<br/>")[:2],
        ours=["<u>Iterator Type</u>: <b>A&amp;B</b>", "<u>Long Name</u>: &lt;/script&gt;"],
        theirs=["<u>Iterator Type</u>: <b>A&B</b>", "<u>Long Name</u>: </script>"],
    ),
    "the order of hosts": Fault(
        "tf_data_bottleneck_analysis",
        # So many that a map's own order is never sorted by chance.
        "".join(
            f'tf_data_stats {{ key: "{host}" value {{ input_pipelines {{ key: 1 }} }} }}'
            for host in "qwertyuiopasdfghjkl"
        ),
        lambda tables: "".join(column(1, "host")(tables)) == "adefghijklopqrstuwy",
        ours=True,
        theirs=False,
    ),
    "a TPU's breakdown and conclusions": Fault(
        "input_pipeline_analyzer",
        "tag: true "
        + packed("step_time_breakdown", "TpuStepTimeBreakdown", "tc_idle_ms_summary { average: 2 }")
        + "recommendation {"
        + packed("bottleneck_analysis", "TpuBottleneckAnalysis", 'input_statement: "Fine."')
        + "}",
        properties(0, "tc_idle_ms_average", "input_conclusion"),
        ours=["2.00", "Fine."],
        theirs=[None, None],
        plugin="2.19.0",
    ),
    "the label of a TPU's wait for input": Fault(
        "input_pipeline_analyzer",
        "tag: true",
        lambda tables: tables[0]["cols"][-3]["label"],
        ours="% step time waiting for input data",
        theirs="number% step time waiting for input data",
        plugin="2.19.0",
    ),
    "TPU steps on the overview page": Fault(
        "overview_page",
        f"input_analysis {{ tag: true {TPU_STEP} }}",
        lambda tables: (tables[1]["cols"][1]["id"], tables[1]["rows"][0]["c"][1]["v"]),
        ours=("tcComputeTimeMs", 3),
        theirs=("deviceComputeTimeMs", 0),
        plugin="2.19.0",
    ),
    "the average latency": Fault(
        "overview_page",
        """inference_latency {
          percentile_numbers: 50
          latency_breakdowns [{ total_latency_us: 1000 }, { total_latency_us: 4000 }]
        }""",
        column(4, "totalTimeMs"),
        ours=[4, 1],
        theirs=[1, 1],
        plugin="2.19.0",
    ),
    "a percentile with no latency": Fault(
        "overview_page",
        """inference_latency {
          percentile_numbers: [50, 99]
          latency_breakdowns { total_latency_us: 1000 }
        }""",
        column(4, "totalTimeMs"),
        ours=[1, 1, None],
        theirs=Raises("IndexError"),
        plugin="2.19.0",
    ),
    "the throughput of requests by batch size": Fault(
        "inference_profile",
        model("""
          batch_details {}
          aggregated_batch_detail { batch_size_after_padding: 4 }
          per_batch_size_aggregated_result {
            aggregated_batch_result { batch_size_after_padding: 4 }
            request_throughput: 80
            batch_throughput: 20
          }"""),
        lambda tables: [column(position, "throughput")(tables)[0] for position in (1, 2)],
        ours=["80.0", "20.0"],
        theirs=["20.0", "20.0"],
        plugin="2.19.0",
    ),
    "the percentiles of a tensor pattern": Fault(
        "inference_profile",
        pattern("linearize_delinearize_percentile_time { percentile: 99.9 time_ps: 1500000000 }"),
        column(2, "percentile"),
        ours=["99.9%: 1.500 ms"],
        theirs=["[percentile: 99.9\ntime_ps: 1500000000\n]"],
        plugin="2.19.0",
    ),
    "a tensor pattern past the end": Fault(
        "inference_profile",
        pattern("tensor_pattern_index: 1"),
        column(2, "tensor_pattern"),
        ours=[],
        theirs=Raises("IndexError"),
        plugin="2.19.0",
    ),
    "a negative tensor pattern": Fault(
        "inference_profile",
        pattern("tensor_pattern_index: -1"),
        column(2, "tensor_pattern"),
        ours=[],
        theirs=["f32[8]"],
        plugin="2.19.0",
    ),
    "a model with no index": Fault(
        "inference_profile",
        """
        model_id_db { ids: ["lost", "m"] id_to_index { key: "m" value: 0 } }
        inference_stats_per_model { key: 0 value { request_throughput: 80 } }
        """,
        lambda tables: [table["p"]["throughput"] for table in tables[1:]],
        ours=["80.0"],
        theirs=["80.0", "80.0"],
        plugin="2.19.0",
    ),
}

FORMULAS = ["=1+1", "+A1", "-1+1", "@sum", "\ttab", "\rreturn"]
KERNELS_NAMED_LIKE_FORMULAS = "".join(
    f"reports {{ name: {json.dumps(name)} occurrences: 1 }}" for name in FORMULAS
)

# A tf.data analysis, whose bytes also parse as a DCN analysis with no collectives.
SLOW_PIPELINE = 'bottleneck_analysis { host: "worker" input_pipeline: "Host:0" }'
