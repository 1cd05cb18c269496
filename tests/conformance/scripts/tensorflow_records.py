"""Has TensorFlow write records to a folder, and prints the name and size of each."""

import json
import random
import sys

import tensorflow as tf

chance = random.Random(1)
sizes = [0, 1, 100, 127, 128, 5000, 70_000, 0, *(chance.randrange(400) for _ in range(2000))]
records = [tf.train.Example() for _ in sizes]
for record, size in zip(records, sizes, strict=True):
    if size:
        record.features.feature[f"key {size}"].bytes_list.value.append(chance.randbytes(size))
for name, compression in ("plain", ""), ("gzip", "GZIP"), ("zlib", "ZLIB"):
    with tf.io.TFRecordWriter(f"{sys.argv[1]}/{name}.tfrecord", compression) as writer:
        for record in records:
            writer.write(record.SerializeToString())
print(json.dumps(sizes))
