"""Times and dates."""

from functools import partial

from prototab.emit.python import build
from prototab.emit.python import syntax as py
from prototab.emit.python.lowering.registry import by_runtime, lowers
from prototab.model import types as t
from prototab.operations import times

by_runtime(times.timestamp, "fields.timestamp")
by_runtime(times.shift, "fields.shifted")


def _part(name: str, result: t.Type, time: py.Expression) -> py.Expression:
    if name == "seconds":
        return build.runtime("fields.epoch_seconds", result, time)
    return py.Attribute(result, time, name)


for _name, _operation in times.PARTS.items():
    lowers(_operation)(partial(_part, _name))


@lowers(times.difference)
def _difference(result: t.Type, later: py.Expression, earlier: py.Expression) -> py.Expression:
    return build.method(py.Binary(t.NEVER, "-", later, earlier), "total_seconds", result)


@lowers(times.since_1970)
def _since_1970(result: t.Type, time: py.Expression) -> py.Expression:
    return build.method(time, "timestamp", result)
