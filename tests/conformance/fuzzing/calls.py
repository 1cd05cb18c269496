"""Records calls of the engine's functions, and replays them."""

import contextlib
import struct
from collections import defaultdict
from functools import lru_cache, partial
from itertools import accumulate, count
from typing import NamedTuple
from unittest import mock

import prototab_native as engine
import pyarrow

FUNCTIONS = {
    name: function
    for name, function in vars(engine).items()
    if type(function) is type(len) and not name.startswith("_")
}
_UNCHANGING = ("schema", "plan")
"""The functions whose capsules no call changes, so that unrelated calls share them."""
_MOST_CALLS = 12
_SPAN = struct.Struct("QQ")
_CAPSULE = type(pyarrow.null().__arrow_c_schema__())


class Call(NamedTuple):
    number: int
    name: str
    arguments: tuple
    is_deep: bool
    """Whether a list or a tuple in the arguments holds what stands for another thing."""


class Made:
    """Stands for a capsule that an earlier call gave."""

    def __init__(self, call, place):
        self.call, self.place = call, place

    def __repr__(self):
        return f"<result of call {self.call.number}>"


class ArrowType:
    """Stands for an Arrow schema's capsule, which serves only once."""

    def __init__(self, capsule):
        self.type = pyarrow.DataType._import_from_c_capsule(capsule)

    def __repr__(self):
        return str(self.type)


class Window:
    """Stands for bytes, the spans of the records in them and a census, so that each can be mutated."""

    def __init__(self, records, census=None):
        self.records, self.census, sizes = records, census, [*map(len, records)]
        spans = b"".join(map(_SPAN.pack, accumulate(sizes, initial=0), sizes))
        self.parts = engine._fence(b"".join(records)), spans, census

    def __repr__(self):
        return repr(self.parts)


def _with_windows(records):
    def window(item):
        if type(item) is not tuple or [*map(type, item[:2])] != [bytes, bytes]:
            return item
        raw, spans, *census = item
        return Window([raw[at : at + size] for at, size in _SPAN.iter_unpack(spans)], *census)

    return tuple(map(window, records)) if type(records) is tuple else records


def leaves(value, path=()):
    """All that is no tuple or list, with the way to it."""
    if isinstance(value, tuple | list):
        for at, item in enumerate(value):
            yield from leaves(item, (*path, at))
    else:
        yield path, value


def mapped(change, value):
    if not isinstance(value, tuple | list):
        return change(value)
    items = [mapped(change, item) for item in value]
    return items if isinstance(value, list) else tuple(items)


def _is_capsule(value, name):
    return type(value) is _CAPSULE and name in repr(value)


def _capsules(result):
    items = result if isinstance(result, tuple) else [result]
    return [item for item in items if type(item) is _CAPSULE]


class Recorder:
    """A case is a list of calls that belong together, after those that make what they take."""

    def __init__(self):
        # By the id of a capsule, which is kept so that no other gets that id.
        self._known, self._numbers = {}, count()

    @contextlib.contextmanager
    def recording(self, cases):
        calls = []
        spies = {name: partial(self._spy, calls, name) for name in FUNCTIONS}
        with mock.patch.multiple(engine, **spies):
            yield
        cases += _cases(calls)

    def _spy(self, calls, name, *arguments):
        noted = mapped(self._noted, tuple(map(_with_windows, arguments)))
        stand_ins = Made | ArrowType | Window
        is_deep = any(path[1:] for path, one in leaves(noted) if isinstance(one, stand_ins))
        calls.append(call := Call(next(self._numbers), name, noted, is_deep))
        result = FUNCTIONS[name](*mapped(self._fresh, arguments))
        for place, capsule in enumerate(_capsules(result)):
            self._known[id(capsule)] = capsule, Made(call, place)
        return result

    def _noted(self, value):
        if id(value) not in self._known and _is_capsule(value, "arrow_schema"):
            self._known[id(value)] = value, ArrowType(value)
        return self._known[id(value)][1] if id(value) in self._known else value

    def _fresh(self, value):
        noted = self._noted(value)
        return noted.type.__arrow_c_schema__() if isinstance(noted, ArrowType) else value


def _makers(call):
    return [value.call for _, value in leaves(call.arguments) if isinstance(value, Made)]


def _cases(calls):
    leaders, groups = {}, defaultdict(list)

    def leader(number):
        return leader(leaders[number]) if number in leaders else number

    for call in calls:
        for maker in _makers(call):
            if maker.name not in _UNCHANGING and leader(maker.number) != leader(call.number):
                leaders[leader(call.number)] = leader(maker.number)
    for call in calls:
        if call.name not in _UNCHANGING:
            groups[leader(call.number)].append(call)
    for group in groups.values():
        for start in range(0, len(group), _MOST_CALLS):
            wanted = group[start : start + _MOST_CALLS]
            for call in wanted:
                wanted += _makers(call)
            by_number = {call.number: call for call in wanted}
            yield [by_number[number] for number in sorted(by_number)]


@lru_cache(4096)
def _shared(name, arguments):
    return FUNCTIONS[name](*arguments)


def replay(case, done):
    """Whether the engine takes every call. Each that it takes is counted, also after a refusal."""
    results, layouts = {}, {}

    def live(value):
        if isinstance(value, Made):
            return results[value.call.number][value.place]
        if isinstance(value, Window):
            return value.parts
        return value.type.__arrow_c_schema__() if isinstance(value, ArrowType) else value

    for number, name, noted, is_deep in case:
        try:
            arguments = mapped(live, noted) if is_deep else [*map(live, noted)]
        except LookupError:
            continue
        try:
            result = _shared(name, noted) if name in _UNCHANGING else FUNCTIONS[name](*arguments)
        except SystemError:
            raise
        except Exception:  # Such as Declined, or what a function in the arguments raised.
            continue
        done[name] += 1
        results[number] = _capsules(result)
        if name == "arrow_builder" and isinstance(noted[1], ArrowType):
            layouts[number] = noted[1].type
        elif name == "cut":
            assert noted[3] <= result[2] <= noted[4], "a record lies outside the window"
        elif name == "arrow" and result[0]:
            _check_array(layouts[noted[1].call.number], result[1])
    return len(results) == len(case)


def _check_array(type_, capsule):
    array = pyarrow.Array._import_from_c_capsule(type_.__arrow_c_schema__(), capsule)
    for buffer in filter(None, array.buffers()):
        buffer.to_pybytes()  # Arrow's own reads are hidden from the sanitizer, and a copy is not.
    try:
        array.validate(full=True)
    except pyarrow.ArrowInvalid as error:
        # Only an input that has passed `check` is known to have valid text.
        if "UTF8" not in str(error):
            raise
