"""Every kind of fault in a spec, with a golden of its message."""

import json
import random
import textwrap

import jsonschema
import pytest
import yaml

from prototab.compiler.spec import json_schema
from support.projects import REPOSITORY
from support.trees import read_files

HEAD = "tool: probe\ninput: weather.Station\n"


def table(text):
    return HEAD + "tables:\n  t:\n" + textwrap.indent(textwrap.dedent(text).strip("\n"), "    ")


def columns(*values):
    return table("columns:\n" + "".join(f"  c{n}: {value}\n" for n, value in enumerate(values)))


CASES = {
    "unknown_field": columns(
        "msg.altitud",
        "msg.readings[0].at.yaer",
        "msg.readings.sky",
        "msg.readings[0].fall",
        "which(msg.readings[0].fal)",
        "has(msg.flor)",
        '{text: "é {msg.spare.modle}"}',
        ">-\n    1 +\n    len(msg.tag)",
    ),
    "habits": columns("count(msg.tags)", "AVG([1, 2])", "msg.from.name"),
    "first_tries": columns(
        "percentile_cont(msg.counts, 0.5)",
        "quantile(msg.counts, 95)",
        "STDDEV(msg.counts)",
        "cumsum(msg.counts)",
        "math.sqrt(msg.latitude)",
        "np.percentile(msg.counts, 50)",
        "json.dumps(msg.tags)",
        "to_local(msg.visits[0])",
        "msg.visits[0].strftime('%H')",
        "msg.visits[0].date",
        "walk(msg)",
    ),
    "sql_and_times": columns(
        "msg.visits[0] > '2024-01-31'",
        "msg.visits[0].date() == '2024-01-31'",
        "msg.visits[0].date() == msg.visits[1]",
        "(msg.visits[1] - msg.visits[0]).total_seconds()",
    )
    + "\n    where: msg.name\n    group_by: c0\n    join: other",
    "additions": columns(
        "max(msg.readings, key=msg.name)",
        "'max(msg.readings, key=lambda r: r)'",
        "accumulate(msg.counts, mean)",
        "median(msg.tags)",
        "dict(msg.tags)",
        "descendants(msg.spare, Reading)",
        "Skyy.Name(1)",
        "Sky.Name(msg.readings[0].sky)",
        "timestamp(1, 'millis')",
        "timestamp('2024-01-31')",
        "datetime('31/01/2024')",
        "msg.visits[0].astimezone('Paris')",
    ),
    "extensions": {
        "../protos/old.proto": 'syntax = "proto2"; package old;'
        " message Log { extensions 1 to 9; } extend Log { optional int32 level = 1; }",
        "a.yaml": columns("msg.level", "msg.Extensions[levle]", "msg.Extensions").replace(
            "weather.Station", "old.Log"
        ),
    },
    "tables_on_tables": HEAD
    + textwrap.dedent("""
        tables:
          a: {columns: {n: len(tables.b)}}
          b: {columns: {n: len(tables.a)}}
          c: {columns: {n: len(tables.z), m: len(fine), k: len(tables.inner), r: first(tables.fine)}}
          fine: {columns: {tags: msg.tags}}
          d: {columns: {n: first(tables.fine).tag, tags: msg.tags}, order_by: tags}
          e: {each: for x in msg.tags, key: x, tables: {inner: {columns: {x: x}}}}
        functions:
          f: len(tables.fine)
        """),
    "fields": HEAD
    + textwrap.dedent("""
        tables:
          a: {fields: msg.readings}
          b: {fields: {of: msg.spare, except: [modle]}}
          c: {fields: {except: [model]}}
          d: {fields: msg.spare, properties: {p: msg.tags}}
        """),
    "unknown_enum_value": columns(
        'msg.forecast["a"] == "RAINY"',
        'msg.readings[0].sky in ["RAIN", "clear"]',
        "msg.readings[0].sky == 2",
        'which(msg.readings[0].fall) != "snow"',
    ),
    "unknown_message": {
        "a.yaml": "tool: a\ninput: weather.Staton\ntables: {t: {columns: {c: msg.name}}}",
        "b.yaml": "tool: b\ninput: Station\ntables: {t: {columns: {c: msg.name}}}",
        "c.yaml": columns("unpack(msg.mast, Mats).metres", "default(Sky)"),
        "d.yaml": "functions:\n  f: {args: {a: string, b: weather.Sensr, c: set}, value: a}",
    },
    "unknown_key": table("""
        row: for tag in msg.tags
        colums:
          a: {lable: A, value: tag.uper()}
          b: {value: tag, type: text}
        limit: ten
        placeholder: maybe
        """),
    "unknown_column": table("""
        columns: {name: msg.name, height: msg.altitude}
        order_by: name, hieght desc, name down
        chart:
          - {kind: bar, x: nam, y: [name]}
          - {kind: pie, x: name, y: height}
          - {kind: line}
        """),
    "unknown_name": columns("mgs.name", "summ(msg.counts)", "not true", '"Total time"', '"km"'),
    "unknown_layout": {
        "a.yaml": table("use: tags_tabel(msg)"),
        "b.yaml": "layouts:\n  tags_table: {args: {s: weather.Station}, columns: {a: s.nme}}",
    },
    "wrong_type": columns(
        "msg.name + 1",
        "{text: '{msg.spare}'}",
        "{value: msg.tags, type: number}",
        "None",
        "msg.name == 1",
        "1 if msg.spare else 2",
        "1 if msg.active else 'no'",
        "sum(msg.tags)",
        "msg.offsets[1]",
        "msg.tags['a']",
        "len([s for s in msg.altitude])",
        "len([v for k, v in msg.offsets])",
        "sorted(msg.readings)[0].sensor",
        "unpack(msg.spare, Mast).metres",
        "len(groups(msg.tags))",
        "{value: msg.name, type: datetime}",
    ),
    "misleading": table("""
        columns:
          a: msg.active and "on" or "off"
          b: {value: msg.altitude, formatted: "{msg.altitude:,} m"}
          c: len({reading for reading in msg.readings})
          d: default(google.protobuf.Empty)
          e: '"\\ud800"'
          f: {text: "\\ud800"}
        """)
    + "\nfiles: [*.pb]\nfunctions: {f: {args: {a: repeated Reading}, value: 1}}",
    "too_deep": {
        "a.yaml": columns("abs(" * 25 + "1" + ")" * 25, " or ".join(["msg.active"] * 2000)),
        "b.yaml": "functions:\n  f:\n    value: v0\n    let:\n"
        + "".join(f"      v{n}: v{n + 1}\n" for n in range(102)),
    },
    "wrong_arguments": columns(
        "len()",
        "round(1, 2, 3)",
        "sorted(msg.tags, revers=True)",
        "has(msg)",
        "msg.name.zfill('a')",
    ),
    "wrong_format": columns(
        '{text: "{msg.name:.2f}"}',
        '{text: "{msg.latitude:d}"}',
        "f'{msg.altitude:n}'",
        '{text: "{msg.name"}',
        '{text: "a } b"}',
        '{text: "{}"}',
    ),
    "duplicate": {
        "a.yaml": table("""
            rows: for tag in msg.tags
            let: {tag: 1}
            columns:
              a: tag
              a: tag
              Total time: 1
              Total-time: 2
            """)
        + "\n  T: {columns: {a: 1}}\nfunctions: {f: 1, has: 2}",
        "b.yaml": "tool: other\nformerly: [probe]\nmeta: {a: 1}\nfunctions: {f: 1}",
    },
    "recursion": table("let: {a: b + 1, b: a, c: c}\ncolumns: {x: a + even(1)}")
    + textwrap.dedent("""
        functions:
          even: {args: {n: int}, value: odd(n - 1)}
          odd: {args: {n: int}, value: even(n - 1)}
        layouts:
          again: {use: again()}
        """),
    "outside_the_subset": columns(
        "__import__('os').system('x')",
        "msg.__class__",
        "'(lambda: 1)()'",
        "(x := 1)",
        "len({1, 2})",
        "max(*msg.counts)",
        "2j",
        "msg.name.format(1)",
        'f"{msg.offsets["a"]}"',
        "1) + (2",
        "1 +",
        "msg.name is msg.name",
    ),
    "row_variable": table("""
        rows: for tag in msg.tags
        let: {size: len(tag)}
        when: tag
        columns: {a: {value: tag, when: size > 1}}
        properties: {p: size}
        """),
    "structure": {
        "a.yaml": "tool: a\ntables: {t: {columns: {a: 1}}}",
        "b.yaml": "tool: b\ninput: weather.Station",
        "c.yaml": "input: weather.Station\ntables: {t: {rows: x in y, columns: [a]}, u: {}}",
        "d.yaml": columns("{value: 1, text: a}", "{label: A}") + "\njson: trace",
        "e.yaml": "format: 3\nnew: key",
        "f.yaml": "- a list",
    },
    "presentation": table(
        """
        show: last
        columns:
          name: msg.name
          n: {value: "1", markup: true}
          at: timestamp(0)
          both: {value: msg.name, markup: true, formatted: {text: a}, show: never}
        properties:
          knee: {value: "1", show: hidden}
        chart:
          - {kind: bar, x: name, y: n, top: 3, limit: 3, roofs: {A: {x: kne, y: knee}, B: {x: knee}}}
          - {kind: line, x: n, y: n, top: 0, where: {nme: a, n: many}, except: {at: 2020}}
        """
    ),
    "trace": HEAD
    + textwrap.dedent("""
        trace:
          events:
            - {pid: msg.name, tid: 1, name: 1, start: 0, args: msg.tags}
            - {pid: 1, name: msg.name, start: 0}
        """),
    "yaml_comment": columns(
        'msg.name + " #" + msg.name',
        "\n    text: Station #{msg.serial}",
        "\n    label: Station #\n    value: msg.serial",
        "\n    label: # of tags\n    value: len(msg.tags)",
    ),
    "yaml_quote": columns('"yes" if msg.active else "no"', "msg.nam"),
    "yaml_colon": columns('f"name: {msg.name}"', "\n    text: Name: {msg.name}"),
    "yaml_comma": columns("{value: max(1, 2), label: A}", "{label: Time, total, value: 1}"),
    "yaml_brackets": columns(
        "{value: msg.tags[0]}",
        "[tag for tag in msg.tags][0]",
        "\n    text: {msg.name} station",
        "\n    text: {msg.name}",
        "!msg.active",
    ),
    "yaml_broken": {
        "a.yaml": "functions:\n  twice: 1\n wrong: 2",
        "b.yaml": columns("twice() + thrice()", "thrice()"),
        "c.yaml": "tool: c\n\tinput: x",
        "d.yaml": "tool: d\n---\ntool: e",
        "e.yaml": "tool:\N{NO-BREAK SPACE}e\ninput: weather.Station",
    },
    "helpers": {
        "helpers.py": "def a(x): ...\ndef b(x: set[int]) -> int: ...\ndef c(x: int) -> int: ...",
        "a.yaml": "reader: c\n" + columns("a(1)", "b(1)", "c('1')", "c(y=1)"),
    },
}


@pytest.mark.parametrize("case", CASES)
def test_message(sample, golden, case):
    specs = CASES[case] if isinstance(CASES[case], dict) else {"probe.yaml": CASES[case]}
    files = {f"specs/{name}": text.encode() for name, text in specs.items()}
    options = {"config": 'helpers = "specs/helpers.py"'} if "helpers.py" in specs else {}
    project = sample("weather", files, specs=False, **options)
    result = project.run("generate")
    assert (result.status, result.out, project.output.exists()) == (1, "", False)
    golden(f"compiler/faults/{case}.txt", result.err)


def test_a_failed_run_reports_protos_and_specs_and_keeps_the_output(sample):
    project = sample("weather").generate()
    before = read_files(project.output)
    project.write({"protos/bad.proto": "message {", "specs/bad.yaml": "tol: bad"})
    result = project.run("generate")
    assert result.status == 1
    assert "protos/bad.proto:1:9: error:" in result.err
    assert "specs/bad.yaml:1:1: error: unknown key `tol`" in result.err
    assert read_files(project.output) == before


@pytest.mark.slow
def test_damaged_specs_give_faults_or_working_code(sample):
    """Never a traceback, and never a failure without a word."""
    chance = random.Random(0)
    project = sample("weather")
    paths = sorted((project.root / "specs").iterdir())
    scraps = ["", "", *"{}[](),:#\"'\n-*&!|>.0", "  ", "None", " for ", "msg", ": ", "rows", "each"]
    for _ in range(40):
        path = chance.choice(paths)
        text = path.read_text()
        start = chance.randrange(len(text))
        damaged = (
            text[:start] + chance.choice(scraps) + text[start + chance.choice([0, 1, 5, 30]) :]
        )
        path.write_text(damaged)
        result = project.run("generate")
        assert (result.status == 1) == (": error: " in result.err), damaged
        for module in project.output.glob("*/tools/*.py"):
            compile(module.read_text(), module.name, "exec")
        path.write_text(text)


def test_the_json_schema_describes_real_specs():
    validator = jsonschema.Draft202012Validator(json.loads(json.dumps(json_schema())))
    paths = [*REPOSITORY.glob("specs/*.yaml"), *REPOSITORY.glob("tests/projects/*/specs/*.yaml")]
    for path in paths:
        validator.validate(yaml.safe_load(path.read_text()))
    assert paths
    assert not validator.is_valid({"tool": "t", "tables": {"t": {"colums": {}}}})


def test_a_long_chain_of_functions(sample):
    calls = [f"  f{n}: f{n + 1}() + 1\n" for n in range(60)] + ["  f60: 0\n"]
    head = columns("f0()") + "\nfunctions:\n"
    project = sample("weather", {"specs/probe.yaml": head + "".join(calls)}, specs=False)
    assert "`f16` is more than 16 calls deep" in project.run("generate").err
    project.write({"specs/probe.yaml": head + "".join(reversed(calls))})
    assert project.generate().load("tools.probe").tables(b"")["t"].rows == [(60,)]
