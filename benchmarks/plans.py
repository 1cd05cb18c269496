"""How the cost of specs that look quadratic grows with ten times the rows."""

from functools import partial
from pathlib import Path
from typing import Any

from timing import cpu_seconds, in_turn, ratios, spread

from support.projects import Project

_ROWS = 20_000
_PROTO = """
    syntax = "proto3";
    message Log { repeated Row rows = 1; repeated int64 ids = 2; }
    message Row { int64 id = 1; int64 parent = 2; string kind = 3; }
    """
_SPEC = """
    tool: log
    input: Log
    tables:
      total in a function:
        rows: for row in msg.rows
        columns: {share: "share(row, msg)"}
      each over groups:
        rows: for row in msg.rows
        columns:
          kinds:
            each: for kind, rows in groups((other.kind, other) for other in msg.rows)
            id: "{kind}"
            value: row.id / len(rows) if row.kind == kind else None
      in a repeated field:
        rows: for row in msg.rows if row.id in msg.ids
        columns: {id: row.id}
      loops joined by ==:
        rows: for row in msg.rows for parent in msg.rows if parent.id == row.parent
        columns: {id: row.id, kind: parent.kind}
    functions:
      share: {args: {row: Row, log: Log}, value: row.id / sum(other.id for other in log.rows)}
    """


def measure(scratch: Path, rounds: int) -> None:
    print(f"CPU time of {10 * _ROWS:,} rows to CSV, over that of {_ROWS:,}")
    project = Project(scratch / "plans", {"protos/log.proto": _PROTO, "specs/log.yaml": _SPEC})
    tool, log = project.generate().load("tools.log"), project.load("protos.log_pb2").Log
    inputs = [_input(log, size) for size in (_ROWS, 10 * _ROWS)]
    for table in tool.DESCRIPTIONS:
        sizes = [partial(cpu_seconds, partial(tool.to_csv, raw, table)) for raw in inputs]
        small, large = in_turn(sizes, rounds)
        print(f"  {table:<34} {spread(ratios(large, small), 'x')}")


def _input(log: Any, size: int) -> bytes:
    rows = [{"id": n, "parent": n // 2, "kind": f"kind {n % 8}"} for n in range(size)]
    return bytes(log(rows=rows, ids=range(0, size, 2)).SerializeToString())
