"""From bytes to Arrow, against the peers. Usage: records_to_arrow.py FOLDER ROUNDS."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import grpc_tools
import pybufarrow
from record_peers import STREAMS, decoder, message_class, split
from timing import cpu_seconds, in_turn, ratios, report, spread

import prototab

_KINDS = ["UNKNOWN", "PHONE", "TABLET", "DESK"]
_SPAN = "trace_id", "span_id", "name", "start_time_unix_nano", "end_time_unix_nano"
Row = dict[str, Any]


def _visits(rows: list[Row]) -> Iterator[Row]:
    for row in rows:
        device = row["device"] | {"kind": _KINDS[row["device"]["kind"]]}
        yield row | {"device": device, "tags": sorted(row["tags"])}


def _spans(rows: list[Row]) -> Iterator[Row]:
    def spread_out(prefix: str, owner: Row) -> Row:
        return {
            f"{prefix}.{pair['key']}": next(v for v in pair["value"].values() if v is not None)
            for pair in owner["attributes"]
        }

    for group in (group for row in rows for group in row["resource_spans"]):
        shared = spread_out("resource_attributes", group["resource"])
        for span in (span for scope in group["scope_spans"] for span in scope["spans"]):
            yield {name: span[name] for name in _SPAN} | spread_out("attributes", span) | shared


def _examples(rows: list[Row]) -> Iterator[Row]:
    for row in rows:
        row["city"] = [row["city"][0].decode()]
        yield {
            f"features_feature.{key}": items if key in ("tokens", "embedding") else items[0]
            for key, items in row.items()
        }


AS_OURS = {"visits": _visits, "spans": _spans, "examples": _examples}
"""Makes a peer's rows look like ours."""


def check(name: str, ours: Any, theirs: Any) -> None:
    for our, their in zip(ours.to_pylist(), AS_OURS[name](theirs.to_pylist()), strict=True):
        if {key: our[key] for key in their} != their:
            sys.exit(f"{name}: the values differ:\n{our}\n{their}")


def _pybufarrow(folder: Path, name: str, records: list[bytes]) -> Callable[[], Any]:
    stream, known = STREAMS[name], Path(grpc_tools.__file__).parent / "_proto"
    file = message_class(name).DESCRIPTOR.file.name
    source = file, stream.message, [str(folder), str(folder / stream.schema), str(known)]
    transcoder = pybufarrow.Transcoder.from_proto_file(
        *source, hyper_type=pybufarrow.HyperType(*source), json_termination_auto=True
    )

    def decode() -> Any:
        for record in records:
            transcoder.append(record)
        return transcoder.flush()

    return decode


def _measure(folder: Path, name: str, rounds: int) -> None:
    stream = STREAMS[name]
    data = (folder / stream.file).read_bytes()
    records, parse = split(name, data), message_class(name).FromString

    def tables(shape: str, source: Any = data) -> Any:
        schema = folder / stream.schema
        return prototab.read(source, schema=schema, message=stream.message, shape=shape)

    def ours(source: Any = data) -> Any:
        return tables(stream.shape, source)[stream.table].to_arrow()

    def every(shape: str) -> list[Any]:
        return [table.to_arrow() for table in tables(shape).values()]

    def upb() -> None:
        for record in records:
            parse(record)

    theirs, in_go = partial(decoder(name), records), _pybufarrow(folder, name, records)
    for source in data, records:
        check(name, ours(source), theirs())
    if not every("tables") or len(in_go()) != len(records):
        sys.exit(f"{name}: some rows are missing")
    works = [ours, lambda: theirs.func(split(name, data)), theirs, upb]
    works += [partial(every, stream.shape), partial(every, "tables"), partial(ours, records)]
    our, their, apart, bare, all_, joined, listed = in_turn(
        [partial(cpu_seconds, w) for w in works], rounds
    )
    report(f"{name}, `{stream.shape}`, {stream.peer}", our, their)
    report("  given the records apart", our, apart)
    report("  both given them apart", listed, apart)
    report("  with our other tables", all_, their)
    report("  pybufarrow", *in_turn([partial(cpu_seconds, work) for work in (ours, in_go)], 3))
    print(f"    `tables` over `{stream.shape}`: {spread(ratios(joined, all_), 'x')}")
    print(f"    ours over upb's parse: {spread(ratios(our, bare), 'x')}", flush=True)


if __name__ == "__main__":
    sys.path.append(sys.argv[1])
    for each in STREAMS:
        _measure(Path(sys.argv[1]), each, int(sys.argv[2]))
