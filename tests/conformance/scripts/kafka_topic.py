"""Fills a topic of librdkafka's mock cluster with Confluent's serializer, and dumps it with kcat.

Usage: kafka_topic.py FOLDER, which holds shop_pb2.py.
"""

import subprocess
import sys
from pathlib import Path

from confluent_kafka import Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry import record_subject_name_strategy as by_record
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

sys.path.insert(0, sys.argv[1])
from shop_pb2 import Paid, Refunded

registry = SchemaRegistryClient.new_client({"url": "mock://"})
serializers = {
    kind: ProtobufSerializer(kind, registry, {"subject.name.strategy": by_record})
    for kind in (Paid, Refunded, Refunded.Fee)
}
producer = Producer({"test.mock.num.brokers": 1, "log_level": 3})
context = SerializationContext("orders", MessageField.VALUE)
for n in range(60):
    kind = [Paid, Paid, Paid, Refunded, Refunded, Refunded.Fee][n % 6]
    value = serializers[kind](kind(name="\n" * (n % 12), cents=n + 1), context)
    producer.produce("orders", value, partition=0)
    if n == 7:
        producer.produce("orders", None, key=b"gone", partition=0)
assert producer.flush(30) == 0
(broker,) = producer.list_topics(timeout=30).brokers.values()
command = [
    "kcat",
    "-C",
    "-e",
    "-q",
    "-b",
    f"{broker.host}:{broker.port}",
    "-t",
    "orders",
    "-p",
    "0",
]
for name, options in {"lengths": ["-f", "%R%s"], "both": ["-f", "%R%s\n"], "lines": []}.items():
    dump = subprocess.run([*command, *options], capture_output=True, check=True, timeout=60)
    Path(sys.argv[1], name).write_bytes(dump.stdout)
