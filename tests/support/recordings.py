"""MCAP files, from the format's own writer."""

import io

from google.protobuf import descriptor_pool, message_factory, text_format
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from mcap.writer import CompressionType, Writer

START = 1_700_000_000 * 10**9
LAT = 'field { name: "lat" number: 1 label: LABEL_OPTIONAL type: TYPE_DOUBLE }'
SPEED = 'field { name: "speed" number: 2 label: LABEL_OPTIONAL type: TYPE_INT32 }'
POINTS = """field { name: "points" number: 3 label: LABEL_REPEATED type: TYPE_MESSAGE
    type_name: "Point" } nested_type { name: "Point"
    field { name: "x" number: 1 label: LABEL_OPTIONAL type: TYPE_INT32 } }"""


class Kind:
    """A message, and its schema as a recording holds it."""

    def __init__(self, name, *fields):
        file = (
            f'name: "robot.proto" package: "robot" syntax: "proto3" message_type {{ name: "{name}"'
        )
        files = text_format.Parse(f"file {{ {file} {' '.join(fields)} }} }}", FileDescriptorSet())
        (pool := descriptor_pool.DescriptorPool()).Add(files.file[0])
        self.name, self.schema = f"robot.{name}", files.SerializeToString()
        self._class = message_factory.GetMessageClass(pool.FindMessageTypeByName(self.name))

    def __call__(self, **values):
        return self._class(**values).SerializeToString()


def recording(messages, compression="zstd", file=None, **options):
    """Of (topic, kind, data); a kind that is text is an encoding. One is logged each second."""
    out, channels = file or io.BytesIO(), {}
    writer = Writer(out, compression=CompressionType[compression.upper()], **options)
    writer.start()
    for at, (topic, kind, data) in enumerate(messages):
        if (topic, kind) not in channels:
            is_other = isinstance(kind, str)
            schema = 0 if is_other else writer.register_schema(kind.name, "protobuf", kind.schema)
            encoding = kind if is_other else "protobuf"
            channels[topic, kind] = writer.register_channel(topic, encoding, schema)
        time = START + at * 10**9
        writer.add_message(channels[topic, kind], time, data, publish_time=time - 1)
    writer.finish()
    return None if file else out.getvalue()
