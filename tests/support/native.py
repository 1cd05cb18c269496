"""Compares what a tool gives with the native engine and without it."""

import contextlib
import io
import logging
import os
import pickle
import warnings
from functools import lru_cache
from unittest import mock


def engine_off():
    return mock.patch.dict(os.environ, PROTOTAB_NATIVE="0")


def engine_on():
    return mock.patch.dict(os.environ, PROTOTAB_NATIVE="1")


@contextlib.contextmanager
def eager_threads():
    """Also short work goes to threads. It gives a mock that is called for each."""
    from prototab.runtime import parallel

    with (
        mock.patch.multiple(parallel, _SECONDS_OF_ONE=0, _SECONDS_OF_ALL=0),
        mock.patch.object(parallel, "_Task", wraps=parallel._Task) as started,
    ):
        yield started


class Watched:
    """How often the engine was started for rows, what it declined, and what it was never given."""

    def __init__(self):
        self.starts, self.declines, self.unplanned = 0, [], []

    def note(self, _, table, reason):
        (self.unplanned if reason.startswith("it ") else self.declines).append((table, reason))


@contextlib.contextmanager
def watching():
    import prototab_native

    watched, start = Watched(), prototab_native.start

    def counted(*arguments):
        watched.starts += not isinstance(arguments[4], range)  # A range is the cells of a set-up.
        return start(*arguments)

    logger = logging.getLogger("prototab.native")
    with (
        engine_on(),
        mock.patch.object(prototab_native, "start", counted),
        mock.patch.object(logger, "debug", watched.note),
    ):
        yield watched


def _arrow(table):
    made = table.to_arrow()
    made.validate(full=True)
    return made.schema.to_string(truncate_metadata=False), repr(made.to_pydict())


def _pandas(table):
    frame = table.to_pandas()
    return repr(list(frame.dtypes.items())), repr(frame.to_dict("list"))


def _json_lines(table):
    runtime = type(table).__module__.rpartition(".")[0]
    encode = __import__(f"{runtime}.outputs.jsonl", fromlist=["_"]).encode
    return b"".join(encode(table))


def _written(write, *arguments, **options):
    file = io.BytesIO()
    try:
        write(arguments[0], file, *arguments[1:], **options)
    except ValueError as error:
        return file.getvalue(), str(error)
    return file.getvalue()


# `repr` tells 1 from 1.0 and 0.0 from -0.0. Rows come last, as a table keeps them.
WAYS = {
    "json": lambda table: table.to_json(),
    "csv": lambda table: (table.to_csv(), table.to_csv(raw=True)),
    "jsonl": _json_lines,
    "arrow": _arrow,
    "pandas": _pandas,
    "rows": lambda table: repr(pickle.loads(pickle.dumps(table)).rows),
}
QUICK_WAYS = ("json", "csv", "arrow", "rows")


def outcomes(tool, data, ways, only, **options):
    """Each result, error and warning: of all tables, or `only` of those named."""
    found = {}

    def note(key, work):
        try:
            found[key] = work()
        except ValueError as error:
            found[key] = type(error).__name__, str(error)

    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        note("tables", lambda: tool.tables(data, **options))
        tables = found["tables"] if isinstance(found["tables"], dict) else {}
        for name, table in tables.items():
            for way in ways if only is None or name in only else ():
                note((name, way), lambda: WAYS[way](table))  # noqa: B023
            found["tables"] = list(tables)
        if only is None:
            found["written"] = _written(tool.write_json, data, **options)
    return found | {"warnings": list(dict.fromkeys(str(warning.message) for warning in warned))}


def compare(tool, data, ways=tuple(WAYS), only=None, **options):
    """Asserts that the engine changes nothing, and says what it did."""
    with engine_off():
        expected = outcomes(tool, data, ways, only, **options)
    with watching() as watched:
        found = outcomes(tool, data, ways, only, **options)
    assert list(found) == list(expected), (found["tables"], expected["tables"])
    for key in found:
        assert found[key] == expected[key], f"{key}:\n{found[key]}\n{expected[key]}"
    return watched


@lru_cache(4096)
def _varint(number, extra=0):
    """With `extra` bytes more than it needs."""
    digits = [number >> shift & 127 for shift in range(0, max(1, number.bit_length()), 7)]
    digits += [0] * extra
    return bytes(digit | 128 for digit in digits[:-1]) + bytes(digits[-1:])


@lru_cache(2**16)
def _fields(raw):
    """Each as its tag and its payload, without a length."""

    def varint(at):
        end = next(end for end in range(at, at + 11) if raw[end] < 128) + 1
        return sum((byte & 127) << 7 * n for n, byte in enumerate(raw[at:end])), end

    fields, at = [], 0
    while at < len(raw):
        tag, at = varint(at)
        number, after = varint(at) if tag & 7 in (0, 2) else (0, at)
        at, end = {
            0: (at, after),
            3: (at, at),
            4: (at, at),
            1: (at, at + 8),
            2: (after, after + number),
            5: (at, at + 4),
        }[tag & 7]
        fields.append((tag, raw[at:end]))
        at = end
    return fields


def mutated(chance, raw):
    """With one thing changed, at any depth: damage, or an encoding that protobuf never writes."""
    try:
        fields = list(_fields(raw))
    except (LookupError, StopIteration):
        fields = []
    if not fields or chance.random() < 0.05:
        at = chance.randint(0, len(raw))
        return raw[:at] + chance.choice([b"", chance.randbytes(1) + raw[at + 1 :]])
    at, padding = chance.randrange(len(fields)), {}
    tag, payload = fields[at]
    change = "inside" if tag & 7 == 2 and chance.random() < 0.75 else chance.choice(_CHANGES)
    match change:
        case "inside":
            fields[at] = tag, mutated(chance, payload)
        case "repeat":
            fields.insert(chance.randint(0, len(fields)), (tag, payload))
        case "shuffle":
            chance.shuffle(fields)
        case "renumber":
            fields.append((chance.choice([*range(30), 100, 2**29 - 1]) << 3 | tag & 7, payload))
        case "retype":
            fields[at] = tag & ~7 | chance.choice([0, 0, 1, 2, 2, 2, 3, 4, 5, 6]), payload
        case "number":
            number = chance.choice([0, 2, 99, 2**31, 2**32, 2**63, 2**64 - 1, 2**64, 2**70])
            fields.append((tag & ~7, _varint(number, chance.choice([0, 0, 1, 9]))))
        case "pad":
            padding[at] = chance.choice([(1, 0), (0, 1), (4, 0), (0, 4), (5, 0), (0, 5)])
        case "text":
            fields[at] = tag, payload + chance.choice(_ODD_UTF_8)
    parts = []
    for at, (tag, payload) in enumerate(fields):
        in_tag, in_length = padding.get(at, (0, 0))
        parts += _varint(tag, in_tag), _varint(len(payload), in_length) * (tag & 7 == 2), payload
    return b"".join(parts)


_CHANGES = ["repeat", "repeat", "shuffle", "renumber", "retype", "number", "number", "pad", "text"]
_ODD_UTF_8 = [
    *(b"\x80", b"\xc0\x80", b"\xc2", b"\xe0\x9f\xbf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80"),
    *(b"\xc2\x80", b"\xed\x9f\xbf", b"\xef\xbf\xbf", b"\xf4\x8f\xbf\xbf"),
]
