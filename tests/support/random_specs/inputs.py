"""The message that random specs read: a proto3 station beside a proto2 feed."""

import math
from itertools import cycle, islice
from pathlib import Path

from google.protobuf.descriptor import FieldDescriptor

from support.messages import FLOATS, NOT_FINITE, TEXTS, Filler

_PROJECTS = Path(__file__).parents[2] / "projects"
_WORLD = """
syntax = "proto3";
import "transit/feed.proto";
import "weather/station.proto";
message World {
  weather.Station station = 1;
  transit.Feed feed = 2;
}
"""
_HELPERS = '''
def even(number: int) -> int:
    """Fails unless a guard has kept odd numbers from it."""
    if number % 2:
        raise ValueError("a guard was passed over")
    return number
'''
CONFIG = 'pool = "private"\nhelpers = "helpers.py"'
_CLOCKS_GO_BACK = 1729990800
_UNKNOWN_MODE = b"\x18\x09"
_COMMON = {
    **dict.fromkeys((FieldDescriptor.CPPTYPE_INT32, FieldDescriptor.CPPTYPE_INT64), [0, 1, 2, -2]),
    **dict.fromkeys((FieldDescriptor.CPPTYPE_UINT32, FieldDescriptor.CPPTYPE_UINT64), [0, 1, 2]),
    FieldDescriptor.CPPTYPE_DOUBLE: [0.0, 0.5, 1.0, 2.0, math.nan],
    FieldDescriptor.CPPTYPE_FLOAT: [0.0, 0.05, 0.5, 2.0, math.nan],
    FieldDescriptor.CPPTYPE_STRING: ["a", "a", "b", "", "ab"],
}


def files():
    protos = [*_PROJECTS.glob("weather/protos/*/*"), *_PROJECTS.glob("transit/protos/*/*")]
    copied = {"/".join(path.parts[-3:]): path.read_text() for path in protos}
    return copied | {"protos/world.proto": _WORLD, "helpers.py": _HELPERS}


def even(number):
    """The helper, as the interpreter calls it."""
    if number is None or abs(number) > 2**192:
        return None
    assert number % 2 == 0
    return number


class _Crowded(Filler):
    """Most values come from a few, so that joins find rows and look-ups find keys."""

    def scalar(self, field):
        common = _COMMON.get(field.cpp_type)
        if not common or self.random.random() < 0.15:
            return super().scalar(field)
        value = self.random.choice(common)
        return value.encode() if field.type == field.TYPE_BYTES else value

    def fill(self, message, depth):
        chance, name = self.random, message.DESCRIPTOR.name
        if name == "Timestamp" and chance.random() < 0.8:
            message.seconds = _CLOCKS_GO_BACK + chance.choice([-1800, -1, 0, 0, 1800, 86400])
            message.nanos = chance.choice([0, 0, 1, 999, 123456789])
        elif name != "Struct" and depth < 6:
            super().fill(message, depth + (name == "Node"))
            self._extend(message, depth)

    def _extend(self, message, depth):
        for field in message.DESCRIPTOR.file.pool.FindAllExtensions(message.DESCRIPTOR):
            if self.random.random() < 0.4:
                continue
            if field.message_type:
                self.fill(message.Extensions[field], depth + 2)
            elif field.enum_type:
                message.Extensions[field] = self.random.choice([0, 2])
            else:
                message.Extensions[field].extend(self.random.choices(range(3), k=2))
        if message.DESCRIPTOR.name == "Stop" and self.random.random() < 0.3:
            message.ClearField("mode")
            message.MergeFromString(_UNKNOWN_MODE)


def worlds(project, chance, count):
    """From nearly full to nearly empty, and then one that is empty."""
    project.load("protos.transit.metro_pb2")
    class_ = project.load("protos.world_pb2").World
    for density in islice(cycle([0.95, 0.8, 0.9, 0.6, 0.85, 0.3]), count - 1):
        filler = _Crowded(chance, density, 5, FLOATS + NOT_FINITE, TEXTS, ["a", "b"], {})
        world = class_()
        filler.fill(world.station, 0)
        filler.fill(world.feed, 0)
        yield world
    yield class_()
