"""Times, dates and durations."""

from prototab.compiler.backends.native import fields
from prototab.compiler.backends.native.operations.registry import directly, translates
from prototab.compiler.backends.native.scope import Scope
from prototab.compiler.backends.native.terms import Term, Unsupported
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.operations import messages, times
from prototab.runtime.values.times import epoch_seconds, parse_time

_EPOCH: Term = ("time", "0", "1")
_OF_MESSAGES: dict[e.Operation, str] = {
    messages.timestamp_value: "timestamp",
    messages.duration_value: "duration",
    messages.exact_duration: "exact-duration",
}

directly(
    {
        **{operation: name for name, operation in times.PARTS.items()},
        times.difference: "between",
        times.shift: "shift",
        times.date: "date",
    }
)


@translates(*_OF_MESSAGES)
def _of_message(scope: Scope, node: e.Apply, message: e.Expression) -> Term:
    word = _OF_MESSAGES[node.operation]
    return scope.naming([scope.term(message)], lambda name: fields.time_of(scope, name, word))


@translates(times.in_utc)
def _in_utc(scope: Scope, _: e.Apply, time: e.Expression) -> Term:
    """The engine has no zones."""
    return scope.term(time)


@translates(times.timestamp)
def _timestamp(scope: Scope, _: e.Apply, seconds: e.Expression) -> Term:
    return ("shift", scope.constant("epoch", _EPOCH), scope.term(seconds))


@translates(times.from_units)
def _from_units(scope: Scope, _: e.Apply, count: e.Expression, unit: e.Expression) -> Term:
    if isinstance(count.type, t.FloatType):
        raise Unsupported("uses `timestamp` with a unit on a float")
    return ("time", scope.term(count), scope.term(unit))


@translates(times.parse)
def _parse(scope: Scope, _: e.Apply, written: e.Expression) -> Term:
    if not (isinstance(written, e.Constant) and (time := parse_time(str(written.value)))):
        raise Unsupported("uses `datetime` on text from the input")
    nanos = time.microsecond * 1000 + getattr(time, "nanosecond", 0)
    return scope.constant("time", ("timestamp", str(epoch_seconds(time)), str(nanos)))


@translates(times.since_1970)
def _since_1970(scope: Scope, _: e.Apply, time: e.Expression) -> Term:
    return ("between", ("coarse", scope.term(time)), scope.constant("epoch", _EPOCH))


@translates(times.weekday)
def _weekday(scope: Scope, _: e.Apply, time: e.Expression) -> Term:
    """1970 began on a Thursday."""
    return ("%", ("+", ("//", ("seconds", scope.term(time)), "86400"), "3"), "7")
