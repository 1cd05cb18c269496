"""Prints what TensorFlow's timeline and our tools make of TensorFlow's own message objects."""

import json
import sys
from pathlib import Path

import tensorflow.compat.v1 as tf
from google.protobuf import text_format
from tensorboard.compat.proto import config_pb2, step_stats_pb2
from tensorflow.core.framework.step_stats_pb2 import StepStats
from tensorflow.core.grappler.costs.op_performance_data_pb2 import OpPerformanceList
from tensorflow.python.client.timeline import Timeline

from profile_tables import ConversionError
from profile_tables.tools import step_stats


def traced_run():
    with tf.Graph().as_default(), tf.Session() as session:
        x = tf.placeholder(tf.float32, [64, 64])
        run, options = tf.RunMetadata(), tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE)
        total = tf.reduce_sum(tf.nn.relu(x @ x) @ tf.tanh(x))
        session.run(total, {x: [[1.0] * 64] * 64}, options=options, run_metadata=run)
    return run


def refusal(message):
    try:
        return step_stats.to_json(message)
    except ConversionError as error:
        return str(error)


run = traced_run()
raw = run.step_stats.SerializeToString()
forms = {
    "bytes": raw,
    "tensorflow.StepStats": run.step_stats,
    "tensorflow.RunMetadata": run,
    "tensorflow.RunMetadata as bytes": run.SerializeToString(),
    "tensorboard.StepStats": step_stats_pb2.StepStats.FromString(raw),
    "tensorboard.RunMetadata": config_pb2.RunMetadata.FromString(run.SerializeToString()),
}
report = {
    "forms": {name: step_stats.to_json(form) for name, form in forms.items()},
    "refusals": [refusal(OpPerformanceList()), refusal(step_stats_pb2.DeviceStepStats())],
    # Last, because the timeline rewrites the thread ids of its input.
    "traces": [
        [step_stats.to_trace(stats), Timeline(stats).generate_chrome_trace_format()]
        for stats in (run.step_stats, text_format.Parse(Path(sys.argv[1]).read_text(), StepStats()))
    ],
}
print(json.dumps(report))
