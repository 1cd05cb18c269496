"""The format `otlp_traces` against the same analysis in plain Python. It runs beside its package."""

import random
import sys
from functools import partial

import plain_examples
from check_examples import agree
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData
from otlp_tables.tools import otlp_traces
from timing import cpu_seconds, in_turn, report

_SPANS = 80_000
_SPANS_OF_A_TRACE = 20
_ATTRIBUTES = [
    {"http.method": {"string_value": "GET"}, "http.status_code": {"int_value": 200}},
    {"db.system": {"string_value": "pg"}, "db.rows": {"int_value": 3}},
    {"cache.hit": {"bool_value": True}, "cache.load": {"double_value": 0.25}},
]


def spans() -> bytes:
    """Traces in which each span but the first is a child of an earlier one."""
    chance, data = random.Random(0), TracesData()
    scopes = []
    for name in "web", "db", "cache":
        service = {"key": "service.name", "value": {"string_value": name}}
        scopes.append(data.resource_spans.add(resource={"attributes": [service]}).scope_spans.add())
    for _ in range(_SPANS // _SPANS_OF_A_TRACE):
        trace_id, start = chance.randbytes(16), 1_760_000_000 * 10**9 + chance.getrandbits(40)
        made = [(b"", start, start + 10**9)]
        for number in range(_SPANS_OF_A_TRACE):
            parent, earliest, latest = chance.choice(made[1:]) if number else made[0]
            start, end = sorted(chance.randint(earliest, latest) for _ in range(2))
            made.append((span_id := chance.randbytes(8), start, end))
            kind = chance.randrange(len(scopes))
            scopes[kind].spans.add(
                trace_id=trace_id,
                span_id=span_id,
                parent_span_id=parent,
                name=f"operation {chance.randrange(10)}",
                start_time_unix_nano=start,
                end_time_unix_nano=end,
                status={"code": 2 * (chance.random() < 0.02)},
                attributes=[{"key": k, "value": v} for k, v in _ATTRIBUTES[kind].items()],
            )
    return data.SerializeToString()


def main(rounds: int) -> None:
    raw = spans()

    def ours() -> object:
        tables = otlp_traces.tables(raw)
        return tables["spans"].rows, tables["operations"].rows

    def plain() -> object:
        return plain_examples.traces([TracesData.FromString(raw)])

    agree(otlp_traces, raw, plain())
    sides = [partial(cpu_seconds, work) for work in (ours, plain)]
    report(f"OpenTelemetry, {_SPANS:,} spans", *in_turn(sides, rounds))


if __name__ == "__main__":
    main(int(sys.argv[1]))
