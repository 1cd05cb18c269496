"""What a user of each peer writes for the three streams of `records.py`.

Usage: record_peers.py FOLDER INPUT OUTPUT, to write one as Parquet.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple


class Stream(NamedTuple):
    file: str
    schema: str
    message: str
    shape: str
    table: str
    peer: str


STREAMS = {
    "visits": Stream("visits.pb", "visit.proto", "Visit", "nested", "visit", "ptars"),
    "spans": Stream("spans.pb", "otlp", "TracesData", "flat", "spans", "ptars"),
    "examples": Stream(
        "examples.tfrecord", "example.proto", "Example", "flat", "example", "tfx-bsl"
    ),
}


def split(name: str, data: bytes) -> list[bytes]:
    """It skips a TFRecord's checksums, which prototab checks."""
    records, at, end = [], 0, len(data)
    while at < end:
        if name == "visits":
            size, at, shift = data[at], at + 1, 7
            while size >> shift:
                size, at, shift = size + (data[at] - 1 << shift), at + 1, shift + 7
            records.append(data[at : (at := at + size)])
        elif name == "spans":
            size = int.from_bytes(data[at : at + 4], "big")
            records.append(data[at + 4 : (at := at + 4 + size)])
        else:
            size = int.from_bytes(data[at : at + 8], "little")
            records.append(data[at + 12 : (at := at + 16 + size) - 4])
    return records


def message_class(name: str) -> Any:
    """The inputs' folder is on the path."""
    if name == "visits":
        from visit_pb2 import Visit as Message
    elif name == "spans":
        from opentelemetry.proto.trace.v1.trace_pb2 import TracesData as Message
    else:
        from example_pb2 import Example as Message
    return Message


def decoder(name: str) -> Callable[[list[bytes]], Any]:
    if name == "examples":
        from tfx_bsl.coders.example_coder import ExamplesToRecordBatchDecoder

        return ExamplesToRecordBatchDecoder().DecodeBatch
    import ptars

    message = message_class(name).DESCRIPTOR
    return ptars.HandlerPool([message.file]).get_for_message(message).list_to_record_batch


if __name__ == "__main__":
    import pyarrow
    import pyarrow.parquet

    folder, name, output = sys.argv[1:]
    sys.path.append(folder)
    batch = decoder(name)(split(name, Path(folder, STREAMS[name].file).read_bytes()))
    pyarrow.parquet.write_table(pyarrow.Table.from_batches([batch]), output)
