"""Uses the package that is generated from these protos: `python check.py PACKAGE`.

It needs only protobuf, so that it can run on every supported release.
"""

import importlib
import math
import pickle
import subprocess
import sys

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, timestamp_pb2

PACKAGE = sys.argv[1]
POOL = importlib.import_module(f"{PACKAGE}.protos").POOL
PRIVATE = POOL is not descriptor_pool.Default()


def load(name):
    return importlib.import_module(f"{PACKAGE}.protos.{name}")


def again(message):
    return type(message).FromString(message.SerializeToString())


def check_names():
    members = load("names.members_pb2")
    fields = members.Fields(self_=2, _message=5, **{"from": 3, "def": 11})
    fields.self = 1
    fields.dict["key"].Fields = 9
    fields.Extensions[getattr(members, "lambda")] = 100
    got = again(fields)
    assert (got.self, got.self_, getattr(got, "from"), got._message) == (1, 2, 3, 5)
    assert (got.WhichOneof("class"), got.dict["key"].Fields) == ("def", 9)
    assert got.Extensions[getattr(members, "lambda")] == 100
    assert members.DESCRIPTOR.name == "names/members.proto"
    assert getattr(members, "None").Value("DESCRIPTOR") == 2
    assert members.Shadows.DESCRIPTOR.name == "Shadows"
    assert again(members.Shadows(value=1, VALUE=2, part="mro")).VALUE == 2
    assert load("empty_pb2").DESCRIPTOR.name == "empty.proto"


def check_public_imports():
    bolts, outer = load("spare_parts.hex_bolt_pb2"), load("lambda_.class_pb2")
    assert outer.Bolt is bolts.Bolt and outer.FINE == 1
    assert outer.Mesh is load("_3d_v1._2_5d_pb2").Mesh
    assert outer.DESCRIPTOR.name == "lambda/class.proto"
    assert outer.Duration is type(load("façade.fenêtre_pb2").Window().warranty)
    assert json_format.MessageToDict(bolts.Bolt(size_mm=8, label="a")) == {
        "sizeMm": 8,
        "Label": "a",
    }


def check_well_known_types():
    window = load("façade.fenêtre_pb2").Window()
    window.fitted.FromSeconds(60)
    window.notes["colour"] = "red"
    window.extra.Pack(load("spare_parts.hex_bolt_pb2").Bolt(size_mm=8))
    assert json_format.MessageToDict(again(window), descriptor_pool=POOL) == {
        "fitted": "1970-01-01T00:01:00Z",
        "notes": {"colour": "red"},
        "extra": {"@type": "type.googleapis.com/parts.Bolt", "sizeMm": 8},
    }
    home = load("google.protobuf.timestamp_pb2") if PRIVATE else timestamp_pb2
    assert type(window.fitted) is home.Timestamp
    assert (home.Timestamp is timestamp_pb2.Timestamp) != PRIVATE
    assert type(pickle.loads(pickle.dumps(timestamp_pb2.Timestamp()))) is timestamp_pb2.Timestamp


def check_groups_and_extensions():
    crates, stickers = load("old.crate_pb2"), load("old.sticker_pb2")
    crate = crates.Crate(mass=1)
    assert crate.slot.add().mark == b"\0\xff'\"" and crate.limit == math.inf
    assert crate.SerializeToString() == b"\x08\x01\x13\x14"
    crate.Extensions[stickers.wood] = crates.OAK
    crate.Extensions[stickers.Sticker.stickers].add(text="up")
    got = again(crate)
    assert got.Extensions[stickers.wood] == crates.OAK
    assert got.Extensions[stickers.Sticker.stickers][0].text == "up"


def check_custom_options():
    crates = load("old.crate_pb2")

    def option(descriptor, extension):
        options = descriptor.GetOptions()
        if PRIVATE:
            own = getattr(load("google.protobuf.descriptor_pb2"), type(options).__name__)
            options = own.FromString(options.SerializeToString())
        return options.Extensions[extension]

    assert option(crates.Crate.DESCRIPTOR.fields_by_name["mass"], crates.unit) == "kg"
    assert option(crates.Crate.DESCRIPTOR, crates.owner).team == "stores"
    assert option(crates.Wood.DESCRIPTOR.values[0], crates.title) == "Oak"


def check_reflection():
    proto = descriptor_pb2.DescriptorProto()
    load("façade.fenêtre_pb2").Window.Pane.DESCRIPTOR.CopyToProto(proto)
    assert (proto.name, proto.nested_type[0].name) == ("Pane", "Glass")


def check_pickling():
    window = load("façade.fenêtre_pb2").Window()
    window.panes["left"].glass.layers = 3
    window.odd.inner = 1
    window.fitted.seconds = 4
    unfinished = load("old.crate_pb2").Crate(limit=5)
    sent = [window, window.panes["left"].glass, window.odd, window.fitted, unfinished]
    echo = "import pickle, sys; pickle.dump(pickle.load(sys.stdin.buffer), sys.stdout.buffer)"
    answer = subprocess.check_output([sys.executable, "-c", echo], input=pickle.dumps(sent))
    back = pickle.loads(answer)
    assert back == sent and list(map(type, back)) == list(map(type, sent))


for name, check in list(globals().items()):
    if name.startswith("check_"):
        check()
print("fine")
