"""One feed, and projects that read it."""

import json

from google.protobuf import text_format

FEED = r"""
stops {
  name: "Alpha" delay: 0 mode: TRAM load: 0.95 ticket: "\xff\x01" serial: 18446744073709551615
  doors: 3 place {city: "Oslo" point {x: 1.5}} at {seconds: 1711846799 nanos: 123456789}
  weights: [0.1, 0.7] links {key: "b" value: BUS} links {key: "a" value: TRAM} exits {city: "Ås"}
  route {name: "r"} place_city: "own" dwell {nanos: 500} nanos: 1711846799123457289 cents: 0
  [metro.platform] {track: "2"} [metro.Platform.gates]: [4, 5] [metro.replacement]: BUS
}
stops {}
stops {name: "Gamma" delay: 90 load: 0.5 place {} pass: "day"}
plan {
  name: "root"
  children {name: "a" children {name: "a1"}} children {name: "b"}
  branches {key: "z" value {node {name: "z"}}} branches {key: "y" value {node {name: "y"}}}
  [metro.detour] {name: "d"}
}
notes {
  fields {key: "n" value {number_value: 2}}
  fields {key: "deep" value {struct_value {fields {key: "l" value {list_value {values {string_value: "x"}}}}}}}
}
"""


def generated(sample, spec, unset="null", config="", files=()):
    """A project whose tool `probe` reads a feed. `spec` is the rest of it, as a dict."""
    text = json.dumps({"tool": "probe", "input": "transit.Feed", **spec}, indent=1)
    config = f'pool = "private"\nunset = "{unset}"\n{config}'
    return sample("transit", {"specs/probe.yaml": text, **dict(files)}, config=config).generate()


def feed(project, text=FEED):
    project.load("protos.transit.metro_pb2")
    empty = project.load("protos.transit.feed_pb2").Feed()
    return text_format.Parse(text, empty, descriptor_pool=project.load("protos").POOL)


def tables(project, text=FEED):
    return project.load("tools.probe").tables(feed(project, text).SerializeToString())


def a_table_each(expressions):
    """`a`, `b` and `c` are the feed's stops."""
    stops = {name: f"coalesce(msg.stops[{n}], default(Stop))" for n, name in enumerate("abc")}
    listed = {f"t{n}": {"columns": {"v": text}} for n, text in enumerate(expressions)}
    return {"let": stops, "tables": listed}


def values(project, expressions):
    found = tables(project).values()
    return {text: table.rows[0].v for text, table in zip(expressions, found, strict=True)}
