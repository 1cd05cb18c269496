"""A small project with every kind of input, column and chart, for tests of the support code."""

from support.projects import Project

PACKAGE = "depot_tables"
HOSTILE = "</script><img src=x>"

_MESSAGES = """
    import "google/protobuf/any.proto";
    import "google/protobuf/timestamp.proto";
    import "google/protobuf/wrappers.proto";

    message Stock {
      string site = 1;
      repeated Item items = 2;
      bool priced = 3;
      google.protobuf.Any extra = 4;
      /* more of Stock */
    }
    message Item {
      enum Kind { TOOL = 0; PART = 1; /* more kinds */ }
      string name = 1;
      int64 count = 2;
      double weight = 3;
      uint64 serial = 4;
      google.protobuf.Timestamp seen_at = 5;
      bool fragile = 6;
      Kind kind = 7;
      google.protobuf.Int64Value shelf = 8;
      double price = 9;
      Item part = 10;
      /* more of Item */
    }
    message Backup { Stock stock = 1; }
"""
_NEWER_MESSAGES = (
    _MESSAGES.replace("/* more of Stock */", "repeated Item spares = 20; string owner = 21;")
    .replace("/* more of Item */", "repeated int32 sizes = 20; map<string, Item> uses = 21;")
    .replace("/* more kinds */", "GADGET = 2;")
)

FILES = {
    "protos/depot.proto": f'syntax = "proto3"; package depot;{_MESSAGES}',
    "protos/newer.proto": f'syntax = "proto3"; package newer;{_NEWER_MESSAGES}',
    "protos/market.proto": """
        syntax = "proto2";
        package market;
        enum Trend { UP = 0; DOWN = 1; }
        message Stock {
          optional double quote = 1;
          optional Trend trend = 2;
          repeated Trend history = 3 [packed = true];
          map<string, Trend> peers = 4;
          optional string symbol = 5;
        }
    """,
    "specs/stock.yaml": """
        tool: stock
        formerly: [inventory]
        doc: What is on the shelves.
        input: depot.Stock
        inside: [depot.Backup.stock]
        files: ["*stock.pb", "*.réserve"]
        tables:
          items:
            rows: for item in msg.items
            columns:
              name: {label: Name, value: item.name}
              count: {label: Units in stock, value: item.count}
              price: {label: Price, value: item.price, when: msg.priced}
              weight: {label: Weight (kg), value: item.weight}
              serial: item.serial
              seen: item.seen_at
              fragile: item.fragile
              kind: item.kind
              shelf: item.shelf
            properties:
              site: msg.site
              unit: {text: kg}
            chart:
              - {kind: bar, x: name, y: [count], limit: 10, title: Units}
              - {kind: stacked_bar, x: serial, y: [count, weight], title: Load}
              - {kind: line, x: seen, y: [count], by: kind, title: Units over time}
              - {kind: scatter, x: weight, y: [count], by: name, log_x: true, log_y: true}
          volumes:
            rows: for item in msg.items
            columns:
              cube: item.count * item.count * item.count
              half:
                value: item.count / 2
                formatted: {text: "{item.count}/2"}
              label: {html: "<b>{item.name}</b><br>{item.kind}"}
              tip: {text: "About {item.name}", role: tooltip}
            properties:
              extra: unpack(msg.extra, Item).name
    """,
    "specs/timeline.yaml": """
        tool: timeline
        input: depot.Stock
        files: ["*.timeline"]
        trace:
          events:
            rows: for item in msg.items
            pid: 1
            tid: 1
            name: item.name
            start: item.count
            duration: item.weight
    """,
    "specs/quotes.yaml": """
        tool: quotes
        input: market.Stock
        files: ["*.quotes.pb"]
        tables:
          quotes: {columns: {quote: msg.quote}}
    """,
    "specs/moves.yaml": """
        tool: moves
        input: list[depot.Item]
        inside: [depot.Stock.items]
        files: ["*.moves"]
        tables:
          items:
            rows: for item in msg
            columns: {name: item.name, count: item.count}
    """,
    "specs/tally.yaml": """
        tool: tally
        input: depot.Stock
        reader: read_tally
        tables:
          items:
            rows: for item in msg.items
            columns: {name: item.name, count: item.count}
    """,
    "specs/framed.yaml": """
        tool: framed
        input: depot.Stock
        reader: read_frame
        tables:
          items:
            rows: for item in msg.items
            columns: {name: item.name, count: item.count}
    """,
}

_HELPERS = """
    import re
    import struct

    from depot_tables.protos.depot_pb2 import Item, Stock


    def read_tally(data: bytes) -> Stock:
        found = re.findall(r"(?m)^(\\w+): (\\d+)\\r?$", data.decode())
        return Stock(items=[Item(name=name, count=int(count)) for name, count in found])


    def read_frame(data: bytes) -> Stock:
        (size,) = struct.unpack_from("<I", data)
        (payload,) = struct.unpack_from(f"{size}s", data, 4)
        return Stock.FromString(payload)
"""

SAMPLE = """\
site: "Zürich"
items { name: "bolt" count: 120 weight: 0.25 serial: 18446744073709551615 kind: PART
        seen_at { seconds: 1700000000 } shelf { value: 9007199254740993 } price: 0.1 }
items { name: "=saw, \\"large\\"" count: 3 weight: 12.5 serial: 7 fragile: true price: 30 }
items { name: "écrou 螺母" count: 45 weight: 1 serial: 8 kind: PART seen_at { seconds: 1700003600 } }
"""


def depot_project(root):
    config = 'pool = "private"\nhelpers = "specs/helpers.py"'
    return Project(root, {**FILES, "specs/helpers.py": _HELPERS}, PACKAGE, config).generate()


def wide_records(depot, count):
    """A stream for the tool `moves`, of 64 KiB a record."""
    item = depot.load("protos.depot_pb2").Item
    records = (item(name=f"{n:8}" * 2**13, count=n).SerializeToString() for n in range(count))
    return b"".join(len(record).to_bytes(4, "big") + record for record in records)
