"""Writes data sets and runs into this folder, and prints what TensorFlow reads from them."""

import json
import random
from pathlib import Path

import ml_dtypes
import numpy as np
import tensorflow as tf
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from tensorflow.core.example import example_pb2, feature_pb2

chance = random.Random(0)
Summary, Event = tf.compat.v1.Summary, tf.compat.v1.Event


def features(number):
    return {
        "label": {"int64_list": {"value": [chance.randint(-(2**63), 2**63 - 1)]}},
        "image/name": {"bytes_list": {"value": [f"größe {number}".encode()]}},
        "weights": {"float_list": {"value": [chance.random() for _ in range(number % 4)]}},
    }


def data_sets():
    Path("shards").mkdir()
    Path("shards/dataset_info.json").write_text('{"name": "pets", "splits": [{"name": "train"}]}')
    Path("shards/features.json").write_text('{"featuresDict": {"features": {}}}')
    shards = [f"shards/pets-train.tfrecord-0000{number}-of-00003" for number in range(3)]
    for shard in shards:
        with tf.io.TFRecordWriter(shard, "GZIP") as writer:
            for number in range(50):
                example = tf.train.Example(features={"feature": features(number)})
                writer.write(example.SerializeToString())
    with tf.io.TFRecordWriter("sequences") as writer:
        for number in range(50):
            steps = [features(step)["label"] for step in range(number % 5)]
            lists = {"feature_list": {"tokens": {"feature": steps}}}
            context = {"feature": features(number)}
            example = tf.train.SequenceExample(context=context, feature_lists=lists)
            writer.write(example.SerializeToString())
    kinds = {
        "label": tf.io.FixedLenFeature([], tf.int64),
        "image/name": tf.io.FixedLenFeature([], tf.string),
        "weights": tf.io.RaggedFeature(tf.float32),
    }
    steps = {"tokens": tf.io.FixedLenSequenceFeature([], tf.int64)}
    examples = tf.data.TFRecordDataset(shards, "GZIP")
    sequences = tf.data.TFRecordDataset("sequences")
    parsed = (tf.io.parse_single_sequence_example(each, kinds, steps) for each in sequences)
    return {
        "examples": [plain(tf.io.parse_single_example(each, kinds)) for each in examples],
        "sequences": [plain(context | lists) for context, lists in parsed],
    }


def plain(tensors):
    values = {name: np.asarray(tensor).tolist() for name, tensor in tensors.items()}
    return values | {"image/name": values["image/name"].decode()}


def metadata(plugin):
    return tf.compat.v1.SummaryMetadata(plugin_data={"plugin_name": plugin})


def floats():
    edges = [0.1, -2.5, 1e-7, 1e-40, 60_000, -0.0, np.inf, -np.inf, np.nan]
    for kind in np.float16, ml_dtypes.bfloat16, np.float32, np.float64:
        yield np.array(edges).astype(kind)
    for kind in ml_dtypes.float8_e5m2, ml_dtypes.float8_e4m3fn:
        yield np.arange(256, dtype=np.uint8).view(kind)


def runs():
    """The first has tensors as bytes. The second has them in lists, and each tag's plugin once."""
    with tf.summary.create_file_writer("runs/eager").as_default():
        for values in floats():
            for step, value in enumerate(values):
                tag, about = values.dtype.name, metadata("scalars").SerializeToString()
                tf.summary.write(tag, tf.constant(value), step, about)
        buckets = tf.constant([[0, 1, 4], [1, 2, 5]], tf.float64)
        tf.summary.write("weights", buckets, 3, metadata("histograms").SerializeToString())
    with tf.Graph().as_default(), tf.compat.v1.summary.FileWriter("runs/graph") as writer:
        for values in floats():
            for step, value in enumerate(values):
                tensor, about = tf.make_tensor_proto(value), metadata("scalars")
                item = {"tag": values.dtype.name, "tensor": tensor, "metadata": about}
                writer.add_summary(Summary(value=[item]), step)
        histogram = tf.compat.v1.summary.histogram("bias", tf.random.normal([100], seed=1))
        with tf.compat.v1.Session() as session:
            for step in range(20):
                plainly = Summary(value=[{"tag": "loss", "simple_value": 1 / (step + 1)}])
                writer.add_summary(plainly, step)
                writer.add_summary(session.run(histogram), step)
    return {values.dtype.name: values.astype(np.float64).tolist() for values in floats()}


schemas = FileDescriptorSet()
for module in feature_pb2, example_pb2:
    module.DESCRIPTOR.CopyToProto(schemas.file.add())
Path("example.binpb").write_bytes(schemas.SerializeToString())
print(json.dumps(data_sets() | {"floats": runs()}))
