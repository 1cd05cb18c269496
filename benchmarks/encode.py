"""`prototab.encode` against ptars, each from the Arrow table that it makes of the same records.

Usage: encode.py FOLDER ROUNDS. The folder holds `visits.pb`, `visit.proto` and `spans.pb`.
"""

import os
import random
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest import mock

import ptars
from google.protobuf.message_factory import GetMessageClass
from timing import cpu_seconds, in_turn, report

import prototab
from prototab.api.schemas import load_schema
from prototab.runtime.inputs.wire import varint

_OTLP = Path(__file__).parents[1] / "formats" / "otlp" / "protos"
_TRADE = """syntax = "proto3";
message Trade {
  enum Side { BUY = 0; SELL = 1; }
  int64 id = 1; uint64 time_ms = 2; string symbol = 3; Side side = 4; double price = 5;
  int32 count = 6; bool is_late = 7; optional float fee = 8; string account = 9;
}
"""


def _trades(message: Any) -> list[bytes]:
    chance, trade = random.Random(1), GetMessageClass(message)
    return [
        trade(
            id=chance.getrandbits(50),
            time_ms=1_700_000_000_000 + 37 * number,
            symbol=f"S{chance.randrange(500)}",
            side=chance.randrange(2),
            price=chance.uniform(1, 500),
            count=chance.randrange(1000),
            is_late=chance.random() < 0.1,
            fee=chance.random() if number % 3 else None,
            account=chance.randbytes(8).hex(),
        ).SerializeToString()
        for number in range(500_000)
    ]


def _split(path: Path, has_varints: bool) -> list[bytes]:
    data, at, records = path.read_bytes(), 0, []
    while at < len(data):
        size, at = varint(data, at) if has_varints else (int.from_bytes(data[at : at + 4]), at + 4)
        records.append(data[at : (at := at + size)])
    return records


def _measure(name: str, message: Any, records: list[bytes], rounds: int) -> None:
    (table,) = prototab.read(records, schema=message, shape="nested").values()
    handler = ptars.HandlerPool([message.file]).get_for_message(message)
    ours = partial(prototab.encode, table.to_arrow(), message)
    their_array = partial(handler.record_batch_to_array, handler.list_to_record_batch(records))

    def theirs() -> Any:
        return their_array().to_pylist()

    def plain() -> Any:
        with mock.patch.dict(os.environ, PROTOTAB_NATIVE="0"):
            return ours()

    parse = GetMessageClass(message).FromString
    if ours() != plain() or any(
        not parse(given) == parse(our) == parse(their)
        for given, our, their in zip(records, ours(), theirs(), strict=True)
    ):
        sys.exit(f"{name}: the records differ")
    our_times, their_times, array_times, plain_times = in_turn(
        [partial(cpu_seconds, work) for work in (ours, theirs, their_array, plain)], rounds
    )
    report(name, our_times, their_times)
    report("  ptars only to an Arrow array", our_times, array_times)
    report("  without the engine", plain_times, their_times)


def main(folder: Path, rounds: int, scratch: Path) -> None:
    def message(source: Path, name: str) -> Any:
        return load_schema([source])[0].message(name)

    print("CPU seconds from an Arrow table to a list of bytes, against ptars")
    (scratch / "trade.proto").write_text(_TRADE)
    trade = message(scratch / "trade.proto", "Trade")
    _measure("flat trades", trade, _trades(trade), rounds)
    visits = _split(folder / "visits.pb", has_varints=True)
    _measure("visits", message(folder / "visit.proto", "Visit"), visits, rounds)
    spans = _split(folder / "spans.pb", has_varints=False)
    _measure("spans", message(_OTLP, "TracesData"), spans, rounds)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), int(sys.argv[2]), Path(scratch))
