"""Times the converters with the native engine: against peers, upb's parse, and themselves without it.

`run.py` starts each part in an environment that has the peer, with the engine on its path.
"""

import os
import sys
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import prototab_native  # noqa: F401  Without it, this would measure nothing.
from converters import _parsed, _require_equal, _timed, _with_only_shown_fields
from timing import ratios, report, spread

from profile_tables import TOOLS

_Work = Callable[[], Any]


def _without_engine(work: _Work) -> Any:
    os.environ["PROTOTAB_NATIVE"] = "0"
    try:
        return work()
    finally:
        del os.environ["PROTOTAB_NATIVE"]


def _measure(name: str, rounds: int, ours: _Work, theirs: _Work, parse: _Work) -> None:
    plain = partial(_without_engine, ours)
    _require_equal(f"{name}, without the engine", ours(), plain())
    our_times, their_times, parse_times = _timed(rounds, ours, theirs, parse)
    report(name, our_times, their_times)
    print(f"  {'':<34} {spread(ratios(our_times, parse_times), 'x')} upb's parse alone")
    report("  without the engine", *_timed(rounds // 2 + 1, plain, theirs))


def _parse(tool: Any, data: bytes) -> _Work:
    return partial(tool._CONVERTER.input.message.FromString, data)


def _columns(table: Any) -> list[list[object]]:
    return [column.to_pylist() for column in table.columns]


def plugin(inputs: Path, rounds: int) -> None:
    from reference import CONVERTERS

    for name, format_ in product(("framework_op_stats", "kernel_stats"), ("json", "csv")):
        data, work = (inputs / name).read_bytes(), f"{name}, {format_.upper()}"
        ours = partial(getattr(TOOLS[name], f"to_{format_}"), data)
        theirs = partial(CONVERTERS[name, format_], data)
        _require_equal(work, _parsed(ours(), format_), _parsed(theirs(), format_))
        _measure(work, rounds, ours, theirs, _parse(TOOLS[name], data))


def jax(inputs: Path, rounds: int) -> None:
    from converters import events_by_jax, in_nanoseconds

    data = (inputs / "xplane").read_bytes()

    def ours() -> Any:
        return TOOLS["xplane"].tables(data)["events"].to_arrow()

    theirs = partial(events_by_jax, data)
    _require_equal("xplane", *in_nanoseconds(zip(*_columns(ours()), strict=True), theirs()))
    _measure("xplane to Arrow, ProfileData", rounds, ours, theirs, _parse(TOOLS["xplane"], data))


def op_stats(inputs: Path, rounds: int) -> None:
    import ptars

    database_class = _with_only_shown_fields()
    database = database_class.FromString((inputs / "framework_op_stats").read_bytes())
    database.ClearField("without_idle")
    database.DiscardUnknownFields()
    data, records = database.SerializeToString(), database.with_idle.tf_stats_record
    descriptor = records[0].DESCRIPTOR
    handler = ptars.HandlerPool([descriptor.file]).get_for_message(descriptor)
    # ptars reads only a list of encoded records, so it is handed them ready.
    theirs = partial(handler.list_to_record_batch, [item.SerializeToString() for item in records])

    def ours() -> Any:
        return TOOLS["framework_op_stats"].tables(data)["with_idle"].to_arrow()

    _require_equal("op stats", _columns(ours()), _columns(theirs()))
    parse = partial(database_class.FromString, data)
    _measure("op stats to Arrow, ptars", rounds, ours, theirs, parse)


if __name__ == "__main__":
    part = {part.__name__: part for part in (plugin, jax, op_stats)}[sys.argv[1]]
    part(Path(sys.argv[2]), int(sys.argv[3]))
