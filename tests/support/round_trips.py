"""Seeded random schemas with every kind of field, and records of them that a table can hold."""

from random import Random

from google.protobuf.message_factory import GetMessageClass

from support.messages import FLOATS, TEXTS, Filler, is_repeated
from support.native import engine_off
from support.random_schemas import INTEGERS, SYNTAXES

KEYS = [*INTEGERS, "bool", "string"]
SCALARS = [*KEYS, "bytes", "float", "double", "Color"]
_KNOWN = "Any Duration Empty FieldMask ListValue Struct Timestamp Value BoolValue BytesValue"
_KNOWN += " DoubleValue FloatValue Int32Value Int64Value StringValue UInt32Value UInt64Value"
KNOWN = [f"google.protobuf.{name}" for name in _KNOWN.split()]
_FILES = "any duration empty field_mask struct timestamp wrappers".split()


def schema_text(seed):
    """Its message is `Root`. `Tree` holds itself, `Leaf` holds no message, and `Void` nothing."""
    random, syntax = Random(seed), SYNTAXES[seed % 3]
    numbers = iter(random.sample([*range(1, 100), 2047, 2048, 300_000, 2**29 - 1], 100))

    def field(types, place=""):
        type_, number = random.choice(random.choice(types)), next(numbers)
        name = random.choice(["f_", "camelCase", "Upper"]) + str(number)
        label = "" if place == "oneof" else random.choice(["", "", "optional", "repeated", "map"])
        if label == "map" and place != "extend":
            return f"map<{random.choice(KEYS)}, {type_}> {name} = {number};"
        if place == "extend":
            number = 1000 + number % 1000
        options, is_list = [], label == "repeated"
        can_pack = is_list and type_ in SCALARS and type_ not in ("string", "bytes")
        if "edition" in syntax:
            label = "repeated" * is_list
            if type_ not in SCALARS and random.random() < 0.4:
                options.append("features.message_encoding = DELIMITED")
            elif can_pack and random.random() < 0.5:
                options.append("features.repeated_field_encoding = EXPANDED")
            elif type_ in SCALARS and not (is_list or place) and random.random() < 0.5:
                options.append("features.field_presence = IMPLICIT")
        elif can_pack:
            options.append(f"packed = {random.choice(['true', 'false'])}")
        if "proto2" in syntax:
            label = "" if place == "oneof" else "repeated" if is_list else "optional"
            if type_ in INTEGERS and not is_list and random.random() < 0.5:
                options.append("default = 7")
            if type_ not in SCALARS and random.random() < 0.3:
                return f"{label} group Group{number} = {number} {{ {field([SCALARS])} }}"
        return f"{label} {type_} {name} = {number}{f' [{options[0]}]' if options else ''};"

    def message(name, count, types, own=""):
        choice = " ".join(field(types, "oneof") for _ in range(3))
        fields = "\n  ".join(field(types) for _ in range(count))
        return f"message {name} {{\n  {fields}\n  oneof choice {{ {choice} }}\n  {own}\n}}"

    is_open = "proto3" not in syntax
    ranges = "extensions 1000 to 1999;" * is_open
    every = [SCALARS, SCALARS, KNOWN, ["Leaf", "Leaf", "Tree", "Void"]]
    lines = [
        f"{syntax};",
        f"package trip{seed};",
        *(f'import "google/protobuf/{name}.proto";' for name in _FILES),
        "enum Color { NONE = 0; RED = 1; COLD = -3; }",
        "message Void {}",
        message("Leaf", 4, [SCALARS, SCALARS, KNOWN], ranges),
        message("Tree", 5, every, f"repeated Tree children = 500; {ranges}"),
        message("Root", 14, every, ranges),
    ]
    for name in ("Leaf", "Tree", "Root") * is_open:
        lines.append(f"extend {name} {{ {field([SCALARS, ['Void']], 'extend')} }}")
    return "\n".join(lines) + "\n"


def records(message, seed, count):
    random = Random(seed)
    floats = [*FLOATS, float("inf"), float("-inf")]
    fillers = (
        _Filler(random, random.choice([0, 0.3, 0.6, 1]), 3, floats, TEXTS, ["a", "", "null"], {})
        for _ in range(count)
    )
    return [filler.make(message, 5) for filler in fillers]


class _Filler(Filler):
    """It sets extensions too, and gives the well-known types only values that are valid."""

    def fill(self, message, depth):
        random, descriptor = self.random, message.DESCRIPTOR
        match descriptor.full_name.removeprefix("google.protobuf."):
            case "Timestamp" | "Duration":
                message.FromNanoseconds(random.randint(-(2**62), 2**62) >> random.choice([0, 35]))
            case "FieldMask":
                message.paths.extend(random.sample(["a", "b.long_name"], random.randint(0, 2)))
            case "Struct":
                message.update({"a": self.json(), "": self.json()})
            case "ListValue":
                message.extend([self.json() for _ in range(random.randint(0, 2))])
            case "Value":
                holder = GetMessageClass(descriptor.fields_by_name["list_value"].message_type)()
                holder.append(self.json())
                message.CopyFrom(holder.values[0])
            case _:
                super().fill(message, depth)
                for field in descriptor.file.pool.FindAllExtensions(descriptor):
                    if random.random() < self.density:
                        self.set_extension(message, field, depth)

    def json(self):
        values = [None, True, 1.5, 3, "3", "{", [], {}, [None, [1]], {"k": {"n": None}}]
        return self.random.choice(values)

    def set_extension(self, message, field, depth):
        if field.message_type:
            held = message.Extensions[field]
            held.add() if is_repeated(field) else held.SetInParent()
        elif is_repeated(field):
            self.try_scalar(field, message.Extensions[field].append)
        else:
            self.try_scalar(field, lambda value: message.Extensions.__setitem__(field, value))

    def fill_field(self, message, field, depth):
        if message.DESCRIPTOR.full_name != "google.protobuf.Any":
            return super().fill_field(message, field, depth)
        pool, choice = field.file.pool, self.random.choice
        name = choice(["Timestamp", "Int64Value", "FieldMask", "Empty", "Unknown", "Leaf"])
        if name == "Unknown":
            message.type_url, message.value = "example.com/other.Unknown", b"\x08\x01"
        elif name == "Leaf":
            message.Pack(GetMessageClass(field.file.message_types_by_name[name])())
        else:
            message.Pack(self.make(pool.FindMessageTypeByName(f"google.protobuf.{name}"), depth))


def check_round_trip(seed, through=lambda table: table):
    """Writes `trip.proto` into the current folder."""
    import prototab
    from prototab.api.schemas import load_schema

    with open(path := f"trip{seed}.proto", "w") as file:
        file.write(schema_text(seed))
    root = load_schema([path])[0].message("Root")
    given = records(root, seed, 12)
    raws = [message.SerializeToString() for message in given]
    (table,) = prototab.read(raws, schema=path, message="Root", shape="nested").values()
    back = prototab.encode(through(table), path, "Root")
    with engine_off():
        assert prototab.encode(through(table), path, "Root") == back, seed
    assert list(map(GetMessageClass(root).FromString, back)) == given, seed
