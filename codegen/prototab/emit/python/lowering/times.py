"""Times and dates."""

from functools import partial

from prototab.emit.python import build
from prototab.emit.python import syntax as py
from prototab.emit.python.lowering.registry import by_runtime, lowers
from prototab.model import types as t
from prototab.operations import times

by_runtime(times.timestamp, "times.timestamp")
by_runtime(times.shift, "times.shifted")
by_runtime(times.difference, "times.seconds_between")
by_runtime(times.in_zone, "times.in_zone")
by_runtime(times.in_utc, "times.in_utc")
by_runtime(times.from_helper, "times.from_helper")


def _part(name: str, result: t.Type, time: py.Expression) -> py.Expression:
    if name == "seconds":
        return build.runtime("times.epoch_seconds", result, time)
    return py.Attribute(result, time, name)


for _name, _operation in times.PARTS.items():
    lowers(_operation)(partial(_part, _name))


def _method(name: str, result: t.Type, time: py.Expression) -> py.Expression:
    return build.method(time, name, result)


lowers(times.since_1970)(partial(_method, "timestamp"))
lowers(times.weekday)(partial(_method, "weekday"))
lowers(times.date)(partial(_method, "date"))


@lowers(times.from_units)
def _from_units(
    result: t.Type, count: py.Expression, unit: py.Expression, fine: py.Expression
) -> py.Expression:
    keywords = {} if fine == build.OMITTED else {"fine": fine}
    return build.runtime("times.from_units", result, count, unit, **keywords)


@lowers(times.parse)
def _parse(result: t.Type, text: py.Expression) -> py.Expression:
    return build.cast(result, build.runtime("times.parse_time", t.optional(result), text))
