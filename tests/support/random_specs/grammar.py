"""What an expression of each type can be.

`<T>` is any expression of type T, and `<T x:U>` one that may use `$x`, a new variable of type U.
`<@>` repeats the first such hole. FLOAT is a mark for the interpreter alone.
"""

_STATION, _FEED = "msg.station", "msg.feed"
LEAVES = {
    "int": [
        *(f"{_STATION}.{name}" for name in ("altitude", "serial", "floor", "spare.drift")),
        *("0", "1", "2", "-2", "7"),
    ],
    "float": [f"{_STATION}.latitude", "0.5", "0.0", "1e300", "float('nan')"],
    "single": [f"{_FEED}.stops[0].load", f"{_STATION}.readings[0].rain_mm"],
    "str": [f"{_STATION}.name", f"{_STATION}.from_", "'a'", "''", f"{_FEED}.plan.name"],
    "bool": [f"{_STATION}.active", "True", f"has({_STATION}.floor)"],
    "bytes": [f"{_STATION}.key", "b'a'"],
    "time": [f"{_STATION}.visits[0]", "datetime('2024-10-27T00:30:00Z')"],
    "date": ["datetime('2024-03-31').date()"],
    "mode": [f"{_FEED}.stops[0].mode"],
    "ints": [f"{_STATION}.counts", f"{_STATION}.counts", "[3, 0]", f"{_STATION}.sensors.keys()"],
    "floats": [f"{_STATION}.offsets.values()", "[1.5]"],
    "singles": [f"{_FEED}.stops[0].weights"],
    "strs": [f"{_STATION}.tags", f"{_STATION}.offsets.keys()"],
    "times": [f"{_STATION}.visits"],
    "counts": ["{'a': 1}"],
    "readings": [f"{_STATION}.readings"],
    "reading": [f"{_STATION}.readings[0]", f"{_STATION}.readings[-1]"],
    "stops": [f"{_FEED}.stops"],
    "stop": [f"{_FEED}.stops[0]", "default(transit.Stop)"],
    "sensor": [f"{_STATION}.spare", f"{_STATION}.sensors[1]"],
    "node": [f"{_FEED}.plan"],
    "estimate": ["median([1, 2])"],
    "nested": ["[[1], [2]]"],
}
ITEMS = {f"{item}s": item for item in ("int", "float", "single", "str", "time", "reading", "stop")}
"""The type of the items of each list."""

RULES = {
    "int": [
        *(f"(<int> {symbol} <int>)" for symbol in ("+", "-", "*", "//", "%", "&")),
        *("(-<int>)", "abs(<int>)", "(<int> ** 2)", "int(<float>)", "round(<float>)"),
        *("floor(<float>)", "ceil(<float>)", "floor(<int>)", "int(<bool>)", "int(<mode>)"),
        *("len(<ints>)", "len(<str>)", "len(<bytes>)", "len(<stops>)", "len(<counts>)"),
        *("sum(<ints>)", "prod(<ints>)", "min(<ints>)", "max(<int>, <int>)", "(<int>, <str>)[0]"),
        *("<sensor>.drift", "<reading>.sensor", "<reading>.snow_cm", "<str>.find(<str>)"),
        *(f"<stop>.{name}" for name in ("delay", "serial", "doors", "cents")),
        *(f"<time>.{name}" for name in ("hour", "day", "seconds", "microsecond", "weekday()")),
        *("<date>.month", "<date>.weekday()", "<counts>[<str>]", "<counts>.get(<str>, <int>)"),
        "sum(<int x:int> for $x in <ints> if <bool x:int>)",
        "len({<key x:int> for $x in <ints>})",
        "max(<ints>, key=lambda $x: <key x:int>)",
        # Guards, which the compiler learns from and must not move anything past.
        "(<int> // 1 + 7 // <@> if <@> else <int>)",
        "(<int> + 1 if <@> is not None else <int>)",
        "(<stop>.delay if has(<@>.delay) else <int>)",
        "(<stop>.cents if which(<@>.fare) == 'cents' else <int>)",
        "(even(<int>) if <@> % 2 == 0 else <int>)",
        "(sum(even(<int>) + $x for $x in <ints>) if <@> % 2 == 0 else 0)",
        # What the planner looks up, or keeps for each key.
        "sum(<key x:stop> == <same> for $x in <stops>)",
        "sum(<int x:stop> if <key x:stop> == <same> else 0 for $x in <stops>)",
        f"sum(<int x:stop> for $x in {_FEED}.stops if $x.delay == <int>)",
        f"sum(<int x:stop> for $x in {_FEED}.stops if $x.name == <str> and <bool x:stop>)",
        f"len([$x for $x in {_FEED}.stops if <float> in $x.weights])",
        f"dict(groups(($x.doors, $x.delay) for $x in {_FEED}.stops))[<int>][0]",
        f"max(dict(groups(($x.doors, $x.delay) for $x in {_FEED}.stops))[<int>])",
        "sum(9 // $x for $x in <ints> if $x if <int> == 9 % $x)",
    ],
    "float": [
        *(f"(<float> {symbol} <float>)" for symbol in ("+", "-", "*", "/", "%")),
        *("(<int> / <int>)", "(<float> * <int>)", "(<float> / <int>)", "float(<int>)"),
        *("FLOAT(sum(<floats>))", "FLOAT(prod(FLOAT(<floats>)))", "FLOAT(sum(<singles>))"),
        *("mean(<floats>)", "mean(<ints>)", "max(<floats>)", "round(<float>, 2)", "abs(<float>)"),
        *("sqrt(<float>)", "exp(<float>)", "log(<float>)", "log(<int>)"),
        *(f"{_STATION}.offsets[<str>]", f"{_STATION}.offsets.get(<str>, <float>)"),
        *("<reading>.celsius", "<reading>.span", "<stop>.dwell", "<stop>.place.point.x"),
        *("(<time> - <time>)", "float(<single>)", "(<single> * <int>)"),
        f"unpack({_STATION}.mast, weather.Mast).metres",
        *("(FLOAT(<int>) if <bool> else <float>)", "coalesce(<float>, FLOAT(<int>))"),
        *("FLOAT(max(<int>, <float>))", "(<float> or FLOAT(<int>))"),
        "(FLOAT(<single>) if <bool> else sqrt(<float>))",
    ],
    "single": ["<stop>.load", "<reading>.rain_mm", "max(<singles>)"],
    "str": [
        *("(<str> + <str>)", "str(<key>)", "<str>.upper()", "<str>[<int>]", "<str>[<int>:<int>]"),
        *("join(<list>, <str>)", "<str>.replace(<str>, <str>)", "<str>.split(<str>)[0]"),
        *("min(<strs>)", "<sensor>.model", "<node>.name", "<stop>.name", "<stop>.pass_"),
        *("<stop>.Extensions[metro.platform].track", "<stop>.place.city", "first(<counts>)"),
        *(
            "str(<reading>.sky)",
            f"str({_STATION}.forecast[<str>])",
            "which(<reading>.fall).upper()",
        ),
        *("<bytes>.hex()", "<bytes>.decode()", "json(<list>)", "json(<counts>)", "json(<sensor>)"),
        *("json((<key>, <key>))", 'f"{(<int>):,}|{(<float>):.2f}|{(<str>):>4}"', 'f"{(<key>)}."'),
        'f"{(<time>):%H:%M %z}"',
        *(
            "extract(<str>, '(a)|[B-Z]')",
            "extract(<str>, '[a-z]+')",
            "sub(<str>, 'a|$', <str>.lower())",
        ),
        "sub(<str>, '(?i)[aeiou]', '-')",
    ],
    "bool": [
        *("(<int> < <int>)", "(<float> >= <int>)", "(<str> <= <str>)", "(<time> < <time>)"),
        *("(<key> == <same>)", "(<key> != <same>)", "(<key> is None)", "(<date> > <date>)"),
        *("(<int> < <int> <= <int>)", "(<int> == <int> < <float>)", "(<float> < <int> != <int>)"),
        *("(<single> >= 0.05)", "(<single> == 0.05)", "(<sensor> != None)", "(not <key>)"),
        *("(not <list>)", "(<int> in <ints>)", "(<float> in <floats>)", "(<time> in <times>)"),
        *("(<str> in <strs>)", "(<str> not in <str>)", f"(<int> in {_STATION}.sensors)"),
        *(f"(<str> in {_STATION}.forecast)", "(<str> in <counts>)", "(<str> in <stop>.links)"),
        *("(<reading>.sky == 'RAIN')", "(<mode> == 'TRAM')", "(<bool> and <bool>)"),
        *("any(<bool x:str> for $x in <strs>)", "all(<ints>)", "<str>.startswith(<str>)"),
        *("(<ints> == <ints>)", "(<str> in ('a', <str>))", "((<int>, <str>) == (<int>, <str>))"),
        *(f"has(<stop>.{name})" for name in ("mode", "place", "weights", "at", "doors")),
        *("has(<stop>.Extensions[metro.replacement])", "has(<reading>.sensor)"),
        "matches(<str>, '^[A-Z]|a$')",
        "any(<key x:stop> == <same> for $x in <stops>)",
        f"all($x.sensor != <int> for $x in {_STATION}.readings)",
    ],
    "bytes": ["<stop>.ticket", "(<bytes> + <bytes>)", "<bytes>[<int>:<int>]"],
    "time": [
        *("<stop>.at", "<reading>.at", "timestamp(<int>)", "timestamp(<float>)", "max(<times>)"),
        *("timestamp(<int>, 'ms')", "timestamp(<int>, 'us')", "timestamp(<stop>.nanos, 'ns')"),
        *("(<time> + <int>)", "(<time> - <float>)", "min(<time>, <time>)", "datetime(str(<time>))"),
        *("<time>.astimezone('Europe/Paris')", "<time>.astimezone('Asia/Kathmandu')"),
    ],
    "date": ["<time>.date()", "max(<date>, <date>)"],
    "mode": [
        *("<stop>.mode", "<stop>.links[<str>]", "<stop>.Extensions[metro.replacement]"),
        "transit.Mode.Name(<int>)",
    ],
    "ints": [
        *("range(len(<strs>))", "range(<int> % 3)", "<counts>.values()", "accumulate(<ints>)"),
        *("accumulate(<ints>, max)", "<stop>.Extensions[metro.Platform.gates]"),
        *("numbers(<bytes>, 'uint8')", "numbers(<bytes>, 'int16')"),
        "[<int x:int y:int> for $x in <ints> for $y in <ints x:int>]",
        "[<int n:int s:str> for $n, $s in enumerate(<strs>, 1)]",
        "[<int k:int g:strs> for $k, $g in groups((<int s:str>, $s) for $s in <strs>)]",
        "[<int k:float g:stops> for $k, $g in groups((<float s:stop>, $s) for $s in <stops>)]",
        f"[<int k:int z:sensor> for $k, $z in {_STATION}.sensors.items()]",
        f"[<int z:sensor> for $z in unpack({_STATION}.parts, weather.Sensor)]",
        "[<int d:int n:node> for $d, $n in descendants(<node>, transit.Node)[0:4]]",
        f"[$x.doors for $x in {_FEED}.stops if <bool x:stop> for $y in $x.links if $y == <str>]",
        "[$y for $x in <stops> if <int> in <ints x:stop> for $y in <ints x:stop> if $y == <int>]",
        "[<int a:int b:int> for $a, $b in pairwise(<ints>)]",
        "[<int k:str v:int> for $k, $v in <counts>.items()]",
    ],
    "floats": [
        *("[FLOAT(<int>), <float>]", "(FLOAT(<ints>) + <floats>)", "accumulate(<floats>, min)"),
        *("FLOAT(accumulate(FLOAT(<floats>)))", "(<floats> if <bool> else FLOAT(<ints>))"),
        "[<float x:int f:float> for $x, $f in zip(<ints>, <floats>)]",
        "[$b - $a for $a, $b in pairwise(<times>)]",
    ],
    "singles": ["<stop>.weights", "<stop>.weights", "numbers(<bytes> + b'ab?', 'float32')"],
    "strs": [
        *("<str>.split(<str>)", "<counts>.keys()", "[$k for $k in <stop>.links]"),
        "[$n.name for $d, $n in descendants(<stops>, transit.Node) if $d == 1]",
    ],
    "times": [],
    "counts": [
        *("dict(zip(<strs>, <ints>))", "{'b': <int>, 'a': <int>}"),
        "dict((<str s:stop>, <int s:stop>) for $s in <stops>)",
        "{<str x:int>: <int x:int> for $x in <ints>}",
    ],
    "readings": [],
    "reading": ["min(<readings>, key=lambda $r: <key r:reading>)"],
    "stops": [],
    "stop": ["max(<stops>, key=lambda $s: (<key s:stop>, <key s:stop>))"],
    "sensor": [
        *(f"{_STATION}.sensors[<int>]", f"{_STATION}.sensors.get(<int>)"),
        f"unpack({_STATION}.parts[<int>], weather.Sensor)",
    ],
    "node": [
        *("<stop>.route", "<node>.children[<int>]", "<node>.branches[<str>].node"),
        "<node>.Extensions[metro.detour]",
    ],
    # Their last digits depend on the method, so nothing is computed from them.
    "estimate": [
        *("median(<floats>)", "median(<ints>)", "stdev(<floats>)", "stdev(<ints>)"),
        *("quantile(<floats>, 0.95)", "quantile(<ints>, <float> % 2)", "log(<float>, 10)"),
    ],
    "nested": [
        *("(<key>, <list>)", "[(<key x:int>, $x) for $x in <ints>]", "{'k': <list>}"),
        *("<stop>.links", "[<list x:int> for $x in <ints>]", "<sensor>", "[<stop>.place]"),
        *("groups((<key x:int>, $x) for $x in <ints>)", f"{_STATION}.sensors", "<stop>.exits"),
    ],
}
KEYS = ["int", "int", "float", "str", "str", "bool", "single", "bytes", "time", "date", "mode"]
"""`<key>` is of one of these types, and `<same>` of the type of the last `<key>`."""
LISTS = ["ints", "floats", "strs", "singles", "times"]
"""`<list>` is of one of these."""

_SEARCHES = [
    "<key x:I> == <same>",
    "<key> == <same x:I> and <bool x:I>",
    "<bool x:I> if <key x:I> == <same> if <key x:I> == <same>",
    "<bool x:I>",
]
for _list, _item in ITEMS.items():
    _of_items = ["<L>[<int>]", "first(<L>)", "last(<L>)"]
    _of_lists = [
        *("<L>[<int>:<int>]", "(<L> + <L>)", "reversed(<L>)"),
        "sorted(<L>, key=lambda $x: <key x:I>, reverse=<bool>)",
        *(f"[$x for $x in <L> if {search}]" for search in _SEARCHES),
    ]
    if _list in LISTS:
        _of_items.append("first(<I x:stop> for $x in <stops> if <key x:stop> == <same>)")
        _of_lists += [
            *("[<I>, <I>]", "sorted(<L>)", "[<I x:stop> for $x in <stops>]"),
            "[<I x:reading> for $x in <readings> if <bool x:reading>]",
            "[<I x:I y:stop> for $y in <stops> for $x in <L> if <key x:I> == <same y:stop>]",
        ]
    for _type, _rules in (_item, _of_items), (_list, _of_lists):
        RULES[_type] += [
            rule.replace("<L", f"<{_list}").replace("<I", f"<{_item}").replace(":I", f":{_item}")
            for rule in _rules
        ]

FOR_ANY_TYPE = ["(<T> if <bool> else <T>)", "(<T> if <int> else None)", "coalesce(<T>, <T>)"]
FOR_PLAIN_TYPES = ["(<T> or <T>)", "(<T> and <T>)"]

NAMES = (
    "a b x y value value_2 item key index items total members once first present groups sum len"
    " records cells shape datetime date trace cast l _ _x bounded item_at delay name divisor"
).split()
"""For variables. Most are also names that generated code would like to use."""
