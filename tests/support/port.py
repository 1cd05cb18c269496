"""A project whose tables all have plans for the native engine: some written, and many random."""

import json
import re

PROTOS = {
    "protos/port.proto": """
        syntax = "proto3";
        package port;
        import "google/protobuf/duration.proto";
        import "google/protobuf/struct.proto";
        import "google/protobuf/timestamp.proto";
        import "google/protobuf/wrappers.proto";
        import "papers.proto";

        enum State { option allow_alias = true; AT_SEA = 0; DOCKED = 1; MOORED = 1; LOST = -3; }
        message Port {
          string name = 1;
          repeated Ship ships = 2;
          map<int64, Crate> kinds = 3;
          map<string, double> fees = 4;
          Crate spare = 5;
          bool open = 6;
        }
        message Ship {
          string name = 1;
          int32 i32 = 2; int64 i64 = 3; uint32 u32 = 4; uint64 u64 = 5;
          sint32 s32 = 6; sint64 s64 = 7; fixed32 f32 = 8; fixed64 f64 = 9;
          sfixed32 sf32 = 10; sfixed64 sf64 = 11;
          float single = 12; double real = 13; bool flag = 14; bytes id = 15;
          State state = 16;
          optional int32 crew = 17;
          oneof berth { string quay = 18; int32 buoy = 19; Crate tender = 20; }
          repeated Crate crates = 21;
          repeated sint32 decks = 22;
          repeated double drafts = 23 [packed = false];
          repeated string flags = 24;
          repeated State history = 25;
          google.protobuf.Timestamp built = 26;
          google.protobuf.Duration stay = 27;
          google.protobuf.Int64Value tons = 28;
          repeated google.protobuf.Timestamp calls = 29;
          map<string, State> states = 30;
          map<bool, bytes> keys = 31;
          map<uint64, google.protobuf.Duration> waits = 32;
          repeated float levels = 33;
          repeated bytes seals = 34;
          google.protobuf.Struct notes = 35;
          map<bool, google.protobuf.Value> remarks = 36;
          papers.Papers papers = 300;
        }
        message Crate { int32 kind = 1; string label = 2; double weight = 3; }
    """,
    "protos/papers.proto": """
        syntax = "proto2";
        package papers;
        enum Class { FIRST = 1; SECOND = 2; }
        message Papers {
          optional string owner = 1 [default = "no \\"one\\" (100%)"];
          optional Class grade = 2;
          optional float duty = 3 [default = 0.1];
          optional int32 year = 4;
          repeated Class grades = 5;
          optional bytes stamp = 6 [default = "\\377"];
          optional group Visa = 7 {
            optional string country = 8;
            repeated group Entry = 9 { optional int32 day = 10; }
          }
          extensions 100 to 199;
        }
        extend Papers { optional Papers copy = 100; }
    """,
}

_SHIP_FIELDS = """name i32 i64 u32 u64 s32 s64 f32 f64 sf32 sf64 single real flag id state crew quay
buoy tender.label built stay tons papers.owner papers.grade papers.duty papers.year papers.stamp"""
_NESTED = "decks drafts flags history calls states keys waits levels seals tender crates notes"


def _columns(names):
    return {name.replace(".", "_"): f"ship.{name}" for name in names.split()}


_SHIPS = "for n, ship in enumerate(msg.ships)"
TABLES = {
    "ships": {"rows": _SHIPS, "columns": {"n": "n", **_columns(_SHIP_FIELDS)}},
    "nested": {"rows": _SHIPS, "columns": _columns(_NESTED)},
    "all_fields": {"rows": _SHIPS, "fields": "ship"},
    "presence": {
        "rows": _SHIPS,
        "columns": {
            "berth": "which(ship.berth)",
            **{name: f"has(ship.{name})" for name in "berth quay crew i32 decks papers".split()},
        },
    },
    "crates": {
        "rows": f"{_SHIPS} if ship.state != 'LOST' for m, crate in enumerate(ship.crates, 1)",
        "columns": {
            "ship": "n",
            "crate": "m",
            "kind": "msg.kinds[crate.kind].label",
            "fee": "msg.fees.get(crate.label, 0.5)",
            "label": {"text": "{ship.name}/{crate.label}: {crate.weight:,.2f} (100%) é"},
            "weight": {"value": "crate.weight", "when": "msg.open"},
        },
        "properties": {"port": "msg.name"},
    },
    "heaviest": {
        "rows": "for ship in msg.ships for crate in ship.crates",
        "columns": {"crew": "ship.crew", "weight": "crate.weight", "id": "ship.id"},
        "order_by": "crew, weight desc, id",
        "limit": 3,
    },
    "entries": {
        "rows": "for ship in msg.ships for entry in ship.papers.visa.entry",
        "columns": {"day": "entry.day", "copy": "ship.papers.Extensions[papers.copy].year"},
    },
    "first": {"rows": _SHIPS, "columns": {"name": "ship.name"}, "limit": 2},
    "lazy": {
        "let": {
            "names": "'+'.join(ship.name for ship in msg.ships)",
            "busiest": "first(ship for ship in msg.ships if ship.crates)",
        },
        "rows": f"{_SHIPS} for m, crate in enumerate(ship.crates)",
        "columns": {
            "label": "crate.label + ship.name",
            "names": "names if m else None",
            "labels": "'/'.join(c.label for c in ship.crates) if m else None",
            "busiest": "busiest.name + str(busiest.crew) if m else None",
            "berth": "which(busiest.berth) if m else busiest.quay if n else None",
            "state": "busiest.state if m else None",
            "decks": "len(busiest.decks) if m else None",
        },
    },
    "totals": {
        "rows": "for state, ships in groups((ship.state, ship) for ship in msg.ships)",
        "columns": {"state": "state", "decks": "sum(d for ship in ships for d in ship.decks)"},
    },
}
USED_TABLES = {
    "decks": {
        "hidden": True,
        "when": "len(msg.ships) != 2",
        "rows": f"{_SHIPS} for m, deck in enumerate(ship.decks)",
        "columns": {
            "n": "n",
            "deck": {"value": "deck", "when": "msg.open"},
            "level": "ship.levels[m]",
        },
        "order_by": "level desc, deck",
        "limit": 5,
    }
}
"""Random tables may use these."""
STREAM_TABLES = {
    "ships": {
        "rows": "for n, record in enumerate(msg, 1) for deck in record.decks",
        "columns": {"n": "n", "name": "record.name", "area": "record.i64 * deck"},
    }
}


def spec(tool, tables, input_="port.Port", **keys):
    text = json.dumps({"tool": tool, "input": input_, "tables": tables, **keys}, indent=1)
    return {f"specs/{tool}.yaml": text}


def written_specs():
    """The tools `port1`, with `unset: default`, `port2`, and `log`, which reads a stream."""
    return {
        **PROTOS,
        **spec("port1", TABLES, unset="default"),
        **spec("port2", TABLES),
        **spec("log", STREAM_TABLES, "list[port.Ship]"),
    }


# <T> is any expression of type T; <T x:U> is one that may use the variable x, of type U.
_LEAVES = {
    "int": "ship.i32 ship.u32 ship.s32 ship.i64 ship.u64 ship.crew ship.buoy ship.tons n 0 1 -2 7"
    " ship.papers.year",
    "float": "ship.real ship.single ship.stay ship.papers.duty 0.5 0.0 1e300 0.1",
    "str": "ship.name ship.quay msg.name 'a' '' ship.papers.owner str(ship.state) str(ship.id)",
    "bool": "ship.flag True has(ship.crew) has(ship.real)",
    "time": "ship.built ship.calls[0]",
    "ints": "ship.decks [3,0] msg.kinds.keys()",
    "floats": "ship.drafts ship.levels msg.fees.values() ship.waits.values()",
    "strs": "ship.flags msg.fees.keys()",
    "crates": "ship.crates msg.kinds.values()",
    "crate": "ship.tender msg.spare",
    "sep": "'a' '0' 'é' '1e' ship.name[:1]or'-'",
    "digits": "str(ship.i64) str(ship.u64) str(ship.real)",
}
_RULES = {
    "int": [
        *(f"(<int> {symbol} <int>)" for symbol in "+ - * // % & | ^ >>".split()),
        *"(-<int>) abs(<int>) (<int>**2) (<int><<3) (~<int>) int(<float>) round(<float>)".split(),
        *"len(<ints>) len(<str>) sum(<ints>) min(<ints>) max(<int>,<int>) <ints>[<int>]".split(),
        *"<crate>.kind int(<bool>) int(ship.state) int(ship.history[0]) len(ship.id)".split(),
        *(f"<time>.{part}" for part in "year month day hour second microsecond seconds".split()),
        "sum(<int x:int> for x in <ints> if <bool x:int>)",
        *"floor(<float>) ceil(<float>) <time>.weekday() <time>.date().day last(<ints>)".split(),
        "first(<int x:int> for x in <ints> if <bool x:int>)",
        "(<int>, <str>)[0]",
        "len({<str x:int> for x in <ints>})",
        "(ship.papers.year if has(ship.papers.year) else None)",
        "{'a': <int>, 'b': <int>}[<str>]",
        *(f"<str>.{name}(<sep>)" for name in "count find rfind index rindex".split()),
        *("int(<str>)", "int(<digits>)", "reached(<ints>, zip(<ints>, <ints>))[<int>]"),
        "max(<ints>, key=lambda x: (<str x:int>, <float x:int>))",
    ],
    "float": [
        *(f"(<float> {symbol} <float>)" for symbol in "+ - * / // %".split()),
        *"(<int>/<int>) (<float>*<int>) (<int>/<float>) float(<int>) (-<float>) abs(<float>)".split(),
        *"sum(<floats>) mean(<floats>) mean(<ints>) max(<floats>) min(<float>,<int>)".split(),
        *"msg.fees[<str>] msg.fees.get(<str>,<float>) <crate>.weight <floats>[<int>]".split(),
        *"(<time>-<time>) sqrt(<float>) round(<float>,2) round(<float>,len(<strs>))".split(),
        "(<int> if <bool> else <float>)",
        *"median(<floats>) median(<ints>) quantile(<floats>,0.3) quantile(<ints>,<float>)".split(),
        *"stdev(<floats>) stdev(<ints>) float(<digits>) (2.0**<int>)".split(),
    ],
    "str": [
        *"(<str>+<str>) str(<int>) str(<float>) str(<time>) str(<bool>) <str>[<int>:<int>]".split(),
        *"join(<ints>,<str>) join(<floats>,'-') join(<strs>,'') <strs>[<int>] min(<strs>)".split(),
        *"<crate>.label ship.id.hex() <str>.upper() <str>[2:] str(ship.states[<str>])".split(),
        'f"{<int>:,}|{<float>:.2f}|{<float>:,.0f}|{<float>:.1%}|{<float>:,}"',
        *"str(<time>.date()) json(<floats>) json(<crates>) json(<time>) json(msg.kinds)".split(),
        "str(State.Name(<int>))",
        *(f"<str>.{name}(<str>)" for name in "removeprefix removesuffix strip rstrip".split()),
        *"<str>.strip() <str>.lstrip() <str>.partition(<sep>)[2] <str>.rpartition(<str>)[0]".split(),
        *"<str>.replace(<sep>,<str>) <str>.replace(<sep>,'',<int>) ship.id.decode()".split(),
        "min(<strs>, key=lambda s: <float s:str>)",
        'f"{<bool>}{<int>}{<float>}{<str>}{<time>}"',
    ],
    "bool": [
        *("(<int> < <int>)", "(<float> >= <int>)", "(<str> <= <str>)", "(<time> > <time>)"),
        *"(<int>==<float>) (<str>!=<str>) (<float>==None) (<crate>!=None) bool(<float>)".split(),
        *("(not <strs>)", "(<int> in <ints>)", "(<str> not in <str>)", "(<int> in msg.kinds)"),
        *("(<bool> and <bool>)", "(<bool> ^ <bool>)", "(ship.state == 'MOORED')", "all(<ints>)"),
        *("any(<bool x:str> for x in <strs>)", "<str>.startswith(<str>)", "<str>.endswith(<str>)"),
        *("(<str> in ('a', <str>))", "(<int> <= <int> <= <int>)", "(which(ship.berth) == 'quay')"),
        *("any(<floats>)", "any(has(c.label) for s in msg.ships for c in s.crates)"),
        *("<str>.startswith(('a', <sep>))", "(<int> in [s.i32 for s in msg.ships])"),
    ],
    "time": [
        *"timestamp(<int>) timestamp(<float>) timestamp(<int>,'ns') timestamp(<int>,'ms')".split(),
        *"ship.calls[<int>] max(ship.calls) (<time>+<float>) (<time>-<int>)".split(),
        "datetime('1969-12-31T23:59:59.000000501+01:00')",
    ],
    "ints": [
        *"[<int>,<int>] sorted(<ints>) <ints>[<int>:<int>] (<ints>+<ints>) reversed(<ints>)".split(),
        "range(<int> % 3, len(<strs>))",
        *"accumulate(<ints>) accumulate(<ints>,max) <ints>[<int>::2] numbers(ship.id,'int16')".split(),
        "sorted(<ints>, key=lambda x: (<bool x:int>, <float x:int>), reverse=<bool>)",
        "[<int x:int y:int> for x, _, y in nesting(zip(<ints>, <ints>))]",
        "[x + n for n, track in enumerate(tracks(zip(<ints>, <ints>, <ints>))) for x in track]",
        "[s.i32 + 1 for s in msg.ships if s.state == ship.state]",
        "[len(g) for _, g in groups((((<int s:str>, s), <bool>), s) for s in <strs>)]",
        "[row.n + row.deck for row in tables.decks]",
        *(f"numbers(ship.id,'{sign}int{bits}')" for sign in ("", "u") for bits in (8, 32, 64)),
        *("numbers(ship.id,'uint16')", "[int(x) for x in numbers(ship.id,'bool')]"),
        *("[x for x in <ints>]", "{k: z for k, z in msg.kinds.items()}.keys()"),
        "[<int x:int y:int> for x, y in pairwise(<ints>)]",
        "[<int c:crate> for c in <crates>]",
        "[<int x:int y:int> for x in <ints> for y in <ints x:int>]",
        "[<int k:int s:str> for k, s in enumerate(<strs>, <int>)]",
        "[<int k:int g:strs> for k, g in groups((<int s:str>, s) for s in <strs>)]",
        "[<int k:int z:crate> for k, z in msg.kinds.items()]",
    ],
    "floats": [
        *"[<float>,<float>] sorted(<floats>,reverse=<bool>)".split(),
        "[<float x:int f:float> for x, f in zip(<ints>, <floats>)]",
        *"accumulate(<floats>) accumulate(<floats>,min) numbers(ship.id,'float16')".split(),
        *(f"numbers(ship.id,'{name}')" for name in ("bfloat16", "float32", "float64")),
        "[row.level * 2 for row in tables.decks if row.n == n]",
    ],
    "strs": [
        "<str>.split(<sep>)",
        "<str>.rsplit(<str>, <int>)",
        "[<str>, <str>]",
        "sorted(<strs>)",
        "{<int s:str> or 0: s for s in <strs>}.values()",
    ],
    "sep": ["str(<int>)[:1]"],
    "digits": ["str(<int>)", "str(<float>)", "(<digits>+<sep>)"],
    "crates": ["<crates>[<int>:<int>]", "[c for c in <crates> if <bool c:crate>]"],
    "crate": [
        "(ship.tender if has(ship.tender) else None)",
        "<crates>[<int>]",
        "msg.kinds[<int>]",
        "max(<crates>, key=lambda c: <int c:crate>)",
    ],
}
_PLAIN = ["int", "float", "str", "bool"]
_HOLE = re.compile(r"<(\w+)((?: \w:\w+)*)>")


def _expression(chance, type_, depth, variables, quoted=False):
    if depth == 0 or chance.random() < 0.15:
        own = [name for name, other in variables.items() if other == type_]
        return chance.choice(own if own and chance.random() < 0.7 else _LEAVES[type_].split())
    rules = _RULES[type_]
    if chance.random() < 0.2:
        rules = ["(<T> if <bool> else <T>)", "(<T> if <int> else None)", "coalesce(<T>, <T>)"]
        rules += ["(<T> or <T>)", "(<T> and <T>)"] * (type_ in _PLAIN)
    rule = chance.choice([rule for rule in rules if not (quoted and '"' in rule)])

    def fill(hole):
        inner = variables | dict(pair.split(":") for pair in hole[2].split())
        return f"({_expression(chance, hole[1], depth - 1, inner, quoted or chr(34) in rule)})"

    return _HOLE.sub(fill, rule.replace("<T>", f"<{type_}>"))


def random_table(chance):
    def draw(type_, depth=3):
        return _expression(chance, type_, chance.randint(0, depth), variables)

    variables, rows = {}, _SHIPS
    lets = {"a": draw(kind := chance.choice(list(_LEAVES)))}
    variables["a"] = kind
    if chance.random() < 0.3:
        rows += f" if {draw('bool', 2)}"
    if chance.random() < 0.4:
        items, item = chance.choice([("ints", "int"), ("crates", "crate"), ("strs", "str")])
        rows += f" for b in {draw(items, 1)}"
        variables["b"] = item
    cells = [*_PLAIN, *_PLAIN, "time"]
    columns = {f"c{n}": draw(chance.choice(cells)) for n in range(chance.randint(1, 3))}
    table = {"rows": rows, "let": lets, "columns": columns}
    if chance.random() < 0.3:
        keys = chance.sample(list(columns), chance.randint(1, len(columns)))
        table["order_by"] = ", ".join(key + chance.choice(["", " desc"]) for key in keys)
    if chance.random() < 0.2:
        table["limit"] = chance.randint(1, 3)
    if chance.random() < 0.1:
        columns["day"] = f"{draw('time', 1)}.date()"
    if chance.random() < 0.2:
        columns["list"] = draw(chance.choice(["ints", "floats", "strs"]), 2)
    return table
