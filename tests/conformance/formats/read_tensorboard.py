"""Prints what TensorBoard's event accumulator finds in a run: `read_tensorboard.py FOLDER`."""

import json
import sys

from tensorboard.backend.event_processing import event_accumulator as events
from tensorboard.util.tensor_util import make_ndarray

run = events.EventAccumulator(sys.argv[1], events.STORE_EVERYTHING_SIZE_GUIDANCE).Reload()
found = {"scalars": {}, "texts": {}, "histograms": {}}
for tag in run.Tags()["scalars"]:
    found["scalars"][tag] = [(each.step, each.wall_time, each.value) for each in run.Scalars(tag)]
for tag in run.Tags()["histograms"]:
    values = ((each.step, each.histogram_value) for each in run.Histograms(tag))
    found["histograms"][tag] = [
        (step, h.num, h.min, h.max, h.bucket_limit, h.bucket) for step, h in values
    ]
# Without TensorFlow, it cannot make arrays of bfloat16 or float8.
for tag in (tag for tag in run.Tags()["tensors"] if not tag.startswith(("bfloat", "float8"))):
    plugin = run.SummaryMetadata(tag).plugin_data.plugin_name
    for event in run.Tensors(tag) if plugin != "hparams" else ():
        wall_time, step, value = event.wall_time, event.step, make_ndarray(event.tensor_proto)
        if plugin == "scalars":
            found["scalars"].setdefault(tag, []).append((step, wall_time, float(value)))
        elif plugin == "text":
            found["texts"].setdefault(tag, []).append((step, value.item().decode()))
        else:
            lows, limits, counts = value.T.tolist()
            row = step, sum(counts), lows[0], limits[-1], limits, counts
            found["histograms"].setdefault(tag, []).append(row)
print(json.dumps(found))
