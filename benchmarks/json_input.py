"""JSON Lines to Arrow, with the engine and without."""

import json
import os
import statistics
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import Any
from unittest import mock

from timing import cpu_seconds, in_turn, ratios, spread

import prototab

_VISIT = """syntax = "proto3";
import "google/protobuf/timestamp.proto";
message Visit {
  enum Device { UNKNOWN = 0; PHONE = 1; DESK = 2; }
  message Place { string country = 1; double lat = 2; double lon = 3; }
  message Item { string sku = 1; int64 cents = 2; int32 count = 3; }
  string id = 1; google.protobuf.Timestamp at = 2; Device device = 3; Place place = 4;
  repeated Item items = 5; map<string, string> tags = 6; repeated int32 segments = 7;
  optional double score = 8; string referrer = 9;
}
"""
_SPANS_OF_A_RECORD = 10


def measure(scratch: Path, rounds: int, count: int = 20_000) -> None:
    print("JSON Lines to Arrow, in CPU microseconds a record, with the engine and without")
    (schema := scratch / "visit.proto").write_text(_VISIT)
    visits = {"schema": schema, "message": "Visit", "shape": "nested"}
    cases: list[tuple[str, Callable[[Random], object], int, dict[str, Any]]] = [
        ("visits", _visit, count, visits),
        ("visits with an unknown field", lambda c: _visit(c) | {"town": "Tromsø"}, count, visits),
        ("OTLP, ten spans a record", _spans, count // _SPANS_OF_A_RECORD, {"tool": "otlp_traces"}),
    ]
    for name, make, records, options in cases:
        chance, path = Random(0), scratch / "records.jsonl"
        lines = (json.dumps(make(chance), ensure_ascii=False) + "\n" for _ in range(records))
        path.write_text("".join(lines), encoding="utf-8")
        sides = [partial(_converted, path, options, engine) for engine in "10"]
        if sides[0]() != sides[1]():
            sys.exit(f"{name}: the tables or the warnings differ")
        ours, plain = in_turn([partial(cpu_seconds, side) for side in sides], rounds)
        times = (f"{1e6 * statistics.median(side) / records:.1f}" for side in (ours, plain))
        size = f"{path.stat().st_size // records:,} bytes"
        gain = spread(ratios(plain, ours), "x")
        print(f"  {name:<30} {size:>12}   {' against '.join(times):<24} {gain}", flush=True)


def _converted(path: Path, options: dict[str, Any], engine: str) -> object:
    """The first table, and the warnings."""
    with (
        mock.patch.dict(os.environ, PROTOTAB_NATIVE=engine),
        warnings.catch_warnings(record=True) as warned,
    ):
        warnings.simplefilter("always")
        table = next(iter(prototab.read(path, **options).values())).to_arrow()
    return table, {str(warning.message) for warning in warned}


def _visit(chance: Random) -> dict[str, object]:
    def item() -> object:
        sku, cents = f"sku-{chance.randrange(5000)}", str(chance.randrange(10**5))
        return {"sku": sku, "cents": cents, "count": chance.randrange(1, 4)}

    return {
        "id": chance.randbytes(8).hex(),
        "at": f"2025-03-{chance.randrange(1, 32):02}T08:15:{chance.uniform(0, 59):06.3f}Z",
        "device": chance.choice(["PHONE", "DESK"]),
        "place": {"country": "NO", "lat": chance.uniform(58, 71), "lon": chance.uniform(5, 31)},
        "items": [item() for _ in range(chance.randrange(5))],
        "tags": {key: f"v{chance.randrange(30)}" for key in chance.sample(["ab", "lang", "ui"], 2)},
        "segments": chance.sample(range(900), chance.randrange(6)),
        "score": chance.random(),
        "referrer": f"https://example.com/{chance.randrange(1000)}",
    }


def _spans(chance: Random) -> object:
    def span() -> object:
        start = 1_760_000_000 * 10**9 + chance.getrandbits(40)
        return {
            "traceId": trace_id,
            "spanId": chance.randbytes(8).hex(),
            "name": f"GET /{chance.randrange(60)}",
            "kind": 2,
            "startTimeUnixNano": str(start),
            "endTimeUnixNano": str(start + chance.randrange(10**9)),
            "attributes": [
                {"key": "url.path", "value": {"stringValue": f"/{chance.randrange(200)}"}},
                {"key": "http.status", "value": {"intValue": "200"}},
                {"key": "sample.rate", "value": {"doubleValue": chance.random()}},
            ],
        }

    trace_id = chance.randbytes(16).hex()
    service = {"key": "service.name", "value": {"stringValue": f"shop {chance.randrange(12)}"}}
    scopes = [{"spans": [span() for _ in range(_SPANS_OF_A_RECORD)]}]
    return {"resourceSpans": [{"resource": {"attributes": [service]}, "scopeSpans": scopes}]}
