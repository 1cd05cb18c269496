"""A stream of small records, and the ways in which users read a data set back."""

PROTO = """
syntax = "proto3";
import "google/protobuf/timestamp.proto";
message Parcel {
  int64 n = 1;
  optional string town = 2;
  int32 day = 3;
  google.protobuf.Timestamp sent = 4;
  map<string, string> tags = 5;
  repeated Stop stops = 6;
  bytes load = 7;
}
message Stop { string depot = 1; }
"""
SCHEMA = ("--schema", "parcel.proto", "--message", "Parcel")


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number, value):
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value % 2**64)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def parcel(n, town=None, day=1, sent=None, tags=None, stops=(), load=None):
    """One record, after its length. `sent` is seconds and nanoseconds."""
    fields = [(1, n), (2, town), (3, day), (4, sent and _field(1, sent[0]) + _field(2, sent[1]))]
    fields += [(5, _field(1, key) + _field(2, value)) for key, value in (tags or {}).items()]
    fields += [*((6, _field(1, stop)) for stop in stops), (7, load)]
    record = b"".join(_field(number, value) for number, value in fields if value is not None)
    return _varint(len(record)) + record


def parcels(towns, start=1, **more):
    return b"".join(parcel(n, town, **more) for n, town in enumerate(towns, start))


def by_pyarrow(folder, *columns, **options):
    from pyarrow import dataset

    table = dataset.dataset(folder, partitioning="hive", **options).to_table(list(columns))
    return sorted(zip(*table.to_pydict().values(), strict=True), key=repr)


def by_duckdb(folder, *columns):
    import duckdb

    names = ", ".join(f'"{name}"' for name in columns)
    with duckdb.connect() as database:
        rows = database.sql(f"select {names} from '{folder}/**/*.parquet'").fetchall()
    return sorted(rows, key=repr)


def files_in(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())
