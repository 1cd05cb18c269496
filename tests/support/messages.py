"""A Hypothesis strategy for messages of any type, full of the values that break converters."""

import math
from random import Random

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message_factory import GetMessageClass
from hypothesis import strategies as st

FLOATS = [0.0, -0.0, 0.05, 1.0, -1.5, 1e-7, 1e16, 1e22, 5e-324, 1.7976931348623157e308]
NOT_FINITE = [math.nan, math.inf, -math.inf]
TEXTS = [
    *("", " ", "a,b", 'say "hi"', "it's", "back\\slash", "two\nlines", "\r\n", "\0", "{0} %s"),
    *("=1+1", "+1", "-1", "@sum", "\ttab", "\rreturn", "%op = f32[] add(a = b)", "null", "nan"),
    *("Map<int>", "</script><img src=x>", "a&amp;b", "naïve", "日本語", "\u2028", "\U0001f600"),
]

_INTEGER_RANGES = {
    FieldDescriptor.CPPTYPE_INT32: (-(2**31), 2**31 - 1),
    FieldDescriptor.CPPTYPE_INT64: (-(2**63), 2**63 - 1),
    FieldDescriptor.CPPTYPE_UINT32: (0, 2**32 - 1),
    FieldDescriptor.CPPTYPE_UINT64: (0, 2**64 - 1),
}
_MAX_DEPTH = 8
_MAX_MESSAGES = 400


@st.composite
def messages(draw, message_type, *, payloads=None, words=(), bad_times=True):
    """Messages of a class or descriptor, from empty to nearly full.

    `payloads` maps the full name of an `Any` field to the types that it may hold; by default
    they are the messages of the field's file. `words` are strings to use often, such as those
    that a spec looks for. Without `bad_times`, each Timestamp is in range, of Arrow's nanoseconds too.

    Hypothesis picks the size and some values, and a seeded generator places them. A draw for
    each field would be slow on wide messages, and would leave most of their fields empty.
    """
    longest = draw(st.integers(1, 4))
    floats = draw(st.lists(st.floats(), max_size=3))
    texts = draw(st.lists(st.text(max_size=20), max_size=3))
    # Hypothesis often changes one draw and keeps the rest, so all of them go into the seed.
    random = Random(ascii((draw(st.integers()), longest, floats, texts)))
    filler = Filler(
        random=random,
        density=random.choice([0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.9, 0.95, 0.95, 1.0, 1.0, 1.0]),
        longest=longest,
        floats=FLOATS + NOT_FINITE + floats,
        texts=TEXTS + texts,
        words=[*words, "a", "b"],
        payloads=payloads or {},
        bad_times=bad_times,
    )
    return filler.make(message_type, depth=0)


def is_repeated(field):
    # protobuf 7 has no `label`, and protobuf 5 no `is_repeated`.
    if hasattr(field, "is_repeated"):
        return field.is_repeated
    return field.label == FieldDescriptor.LABEL_REPEATED


def _is_required(field):
    if hasattr(field, "is_required"):
        return field.is_required
    return field.label == FieldDescriptor.LABEL_REQUIRED


class Filler:
    def __init__(self, random, density, longest, floats, texts, words, payloads, bad_times=True):
        self.random = random
        self.density = density
        self.longest = longest
        self.floats = floats
        self.texts = texts
        self.words = words
        self.payloads = payloads
        self.bad_times = bad_times
        self.filled = 0

    def make(self, message_type, depth):
        message = GetMessageClass(getattr(message_type, "DESCRIPTOR", message_type))()
        self.fill(message, depth)
        return message

    def fill(self, message, depth):
        self.filled += 1
        fields = list(message.DESCRIPTOR.fields)
        # The order decides which member of a oneof stays, and which fields meet the limits.
        self.random.shuffle(fields)
        for field in fields:
            too_big = field.message_type and (depth > _MAX_DEPTH or self.filled > _MAX_MESSAGES)
            if _is_required(field) or (not too_big and self.random.random() < self.density):
                self.set_field(message, field, depth + 1)

    def set_field(self, message, field, depth):
        current = getattr(message, field.name)
        items = range(self.random.randint(1, self.longest))
        if field.message_type and field.message_type.GetOptions().map_entry:
            key, value = field.message_type.fields
            for _ in items:
                if value.message_type:
                    self.fill_field(current[self.scalar(key)], field, depth)
                else:
                    self.try_scalar(value, lambda v: current.__setitem__(self.scalar(key), v))
        elif is_repeated(field):
            for _ in items:
                if field.message_type:
                    self.fill_field(current.add(), field, depth)
                else:
                    self.try_scalar(field, current.append)
        elif field.message_type:
            current.SetInParent()
            self.fill_field(current, field, depth)
        else:
            self.try_scalar(field, lambda value: setattr(message, field.name, value))

    def fill_field(self, message, field, depth):
        message.Clear()  # A map's key may come up twice.
        if message.DESCRIPTOR.full_name != "google.protobuf.Any":
            self.fill(message, depth)
            if message.DESCRIPTOR.name == "Timestamp" and not self.bad_times:
                message.seconds = int(math.fmod(message.seconds, 2**33))
        elif self.random.random() < 0.9:
            own_file = list(field.file.message_types_by_name.values())
            payload_type = self.random.choice(self.payloads.get(field.full_name, own_file))
            payload = self.make(payload_type, depth)
            message.type_url = f"type.googleapis.com/{payload.DESCRIPTOR.full_name}"
            message.value = payload.SerializeToString(deterministic=True)
        else:
            message.type_url = self.random.choice(["", "type.googleapis.com/other.Unknown"])

    def try_scalar(self, field, store):
        try:
            store(self.scalar(field))
        except ValueError:
            if not field.enum_type:
                raise
            store(field.enum_type.values[0].number)  # A closed enum refuses unknown numbers.

    def scalar(self, field):
        random = self.random
        kind = field.cpp_type
        if kind in _INTEGER_RANGES:
            return self.integer(*_INTEGER_RANGES[kind])
        if kind in (FieldDescriptor.CPPTYPE_DOUBLE, FieldDescriptor.CPPTYPE_FLOAT):
            return random.choice(self.floats) if random.random() < 0.3 else random.uniform(0, 1e4)
        if kind == FieldDescriptor.CPPTYPE_BOOL:
            return random.random() < 0.5
        if kind == FieldDescriptor.CPPTYPE_ENUM:
            known = random.choice(list(field.enum_type.values)).number
            return known if random.random() < 0.85 else random.choice([-7, 9999])
        if field.type == FieldDescriptor.TYPE_BYTES:
            return random.randbytes(random.randint(0, 6))
        unique = [f"text{random.randrange(1000)}"]
        return random.choice(random.choice([self.words, self.words, self.texts, unique]))

    def integer(self, low, high):
        """Often small, so that ids and indexes meet what they refer to."""
        random = self.random
        small = random.randint(0, 2)
        edge = random.choice([low, high, -1, 1000, 2**53 + 1])
        anywhere = random.getrandbits(random.randint(1, 64)) * random.choice([1, 1, 1, -1])
        return max(low, min(high, random.choice([small, small, small, edge, anywhere, anywhere])))
