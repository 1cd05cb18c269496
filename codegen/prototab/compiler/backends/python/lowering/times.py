"""Times and dates."""

from functools import partial

from prototab.compiler.backends.python import build
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python.lowering.registry import by_runtime, lowers, lowers_by_name
from prototab.compiler.model import types as t
from prototab.compiler.operations import times

by_runtime(times.timestamp, "values.times.from_units")
by_runtime(times.from_units, "values.times.from_units")
by_runtime(times.shift, "values.times.shifted")
by_runtime(times.difference, "values.times.seconds_between")
by_runtime(times.in_zone, "values.times.in_zone")
by_runtime(times.in_utc, "values.times.in_utc")
by_runtime(times.from_helper, "values.times.from_helper")


@lowers_by_name(*times.PARTS.values())
def _part(name: str, result: t.Type, time: py.Expression) -> py.Expression:
    if name == "seconds":
        return build.runtime("values.times.epoch_seconds", result, time)
    return py.Attribute(result, time, name)


def _method(name: str, result: t.Type, time: py.Expression) -> py.Expression:
    return build.method(time, name, result)


lowers(times.since_1970)(partial(_method, "timestamp"))
lowers(times.weekday)(partial(_method, "weekday"))
lowers(times.date)(partial(_method, "date"))


@lowers(times.parse)
def _parse(result: t.Type, text: py.Expression) -> py.Expression:
    return build.cast(result, build.runtime("values.times.parse_time", t.optional(result), text))
