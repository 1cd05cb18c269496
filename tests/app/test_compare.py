"""The `compare` command."""

import csv
import io
import json
from pathlib import Path

import pytest

ASKED = ("--table=items", "--by=name", "--values=count")


@pytest.fixture
def stocks(save, pb):
    """`stocks(old, new)` saves two files, each with these pairs of a name and a count."""

    def write(*sides):
        return [
            save(f"{side}.stock.pb", pb.Stock(items=[pb.Item(name=n, count=c) for n, c in pairs]))
            for side, pairs in zip(("old", "new"), sides, strict=True)
        ]

    return write


@pytest.fixture
def files(stocks):
    old = [("nut", 10), ("nut", 30), ("saw", 50), ("same", 5), ("gone", 5)]
    return stocks(old, [("=a|b_ *c*", 20), ("same", 5), ("saw", 49), ("nut", 41)])


@pytest.mark.parametrize("format_", ["text", "markdown", "csv"])
def test_formats(cli, files, golden, format_):
    result = cli("compare", *files, *ASKED, "--format", format_)
    assert result.status == 0
    assert "put ' before 1 cell" in result.err if format_ == "csv" else not result.err
    golden(f"app/comparison.{format_}.txt", result.out.replace("\r\n", "\n"))


def test_json(cli, files):
    result = cli("compare", *files, *ASKED, "--format=json", "--limit=2", "--fail-above=10")
    answer = json.loads(result.out)
    (counts,) = answer["comparisons"]
    assert (result.status, answer["failed"], answer["old"]) == (1, True, "old.stock.pb")
    assert [counts[key] for key in ("old", "new", "change", "percent")] == [100, 115, 15, 15]
    assert [tuple(row.values()) for row in counts["rows"]] == [
        ({"name": "=a|b_ *c*"}, "new", None, 20, 20, None),
        ({"name": "gone"}, "vanished", 5, None, -5, -100),
    ]
    assert counts["rows_left_out"] == 2


def test_the_output_s_name_implies_the_format(cli, files):
    for name, start in ("a.md", "## stock"), ("a.html", "<!doctype html>"), ("a.json", "{"):
        assert cli("compare", *files, *ASKED, "-o", name)[:2] == (0, "")
        assert Path(name).read_text("utf-8").startswith(start)


def test_the_gate_names_what_grew(cli, files):
    assert cli("compare", *files, *ASKED, "--fail-above=15%").status == 0
    assert cli("compare", *reversed(files), *ASKED, "--fail-above=0").status == 0
    result = cli("compare", *files, *ASKED, "--fail-above=14.9", "-o", "a.md")
    assert (result.status, Path("a.md").exists()) == (1, True)
    assert result.err == (
        "error: count of items grew from 100 to 115 (+15%), by more than 14.9%;"
        " =a|b_ *c* added most (+20)\n"
    )


@pytest.mark.parametrize(
    "old, new, status",
    [
        ([], [1], 1),
        ([0], [1], 1),
        ([0], [0], 0),
        ([-100], [-50], 1),
        ([-100], [-200], 0),
        ([1], [], 1),
        ([], [], 1),
    ],
)
def test_the_gate_at_zero_and_without_numbers(cli, stocks, old, new, status):
    files = stocks(*([("nut", count) for count in side] for side in (old, new)))
    assert cli("compare", *files, *ASKED, "--fail-above=15").status == status
    assert cli("compare", *files, *ASKED).status == 0


def test_floats_nulls_and_exact_integers(cli, save, pb):
    def side(name, weights, shelf):
        items = [pb.Item(weight=weight) for weight in weights] + [pb.Item(shelf={"value": shelf})]
        return save(f"{name}.stock.pb", pb.Stock(items=items))

    files = side("a", [0.1, 0.2, 0.3, float("nan")], 2**60), side("b", [0.3, 0.2, 0.1], 2**60 + 1)
    options = ("--by=kind,seen", "--values=Weight (kg),shelf", "--format=json", "--fail-above=0")
    weights, shelves = json.loads(cli("compare", *files, *options).out)["comparisons"]
    assert (weights["rows"], weights["failed"], weights["old"]) == ([], False, pytest.approx(0.6))
    assert (shelves["change"], shelves["rows"][0]["key"]) == (1, {"kind": "TOOL", "seen": None})


def test_the_files_of_a_folder_are_added_up(cli, save, pb):
    for name in "old/a", "old/b", "new/a":
        save(f"{name}.stock.pb", pb.Stock(items=[pb.Item(name="nut", count=2)]))
    save("new/a.quotes.pb", b"")
    result = cli("compare", "old", "new", *ASKED, "--format=csv", "-j1")
    assert list(csv.reader(io.StringIO(result.out)))[1][4:6] == ["4", "2"]
    assert result.err.startswith("warning: this compares 2 files with 1;")
    for sides in ("old", "new"), ("new", "old"):
        gated = cli("compare", *sides, *ASKED, "--fail-above=500", "--format=json", "-j1")
        assert (gated.status, json.loads(gated.out)["failed"]) == (1, True)
        assert "count of items, so the gate cannot judge" in gated.err and "grew" not in gated.err
    save("new/b.stock.pb", b"\x12\x09")
    assert cli("compare", "old", "new", *ASKED, "-j1")[:2] == (1, "")


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ([], 2, "no table of stock says how it is compared"),
        (["--table=items"], 2, "to add up with --values: count, weight, serial, shelf"),
        (["--table=itms"], 1, "no table 'itms'; did you mean 'items'?"),
        (["--values=cuont"], 1, "no column 'cuont'; did you mean 'count'?"),
        (["--values=name"], 1, "the column name of items holds no numbers"),
        (["--values=count", "--fail-above=nan"], 2, "expected a percentage"),
        (["--values=count", "-o", "old.stock.pb", "--format=csv"], 1, "it is an input"),
    ],
)
def test_faults(cli, files, arguments, status, message):
    result = cli("compare", *files, *arguments)
    assert (result.status, result.out) == (status, "") and message in result.err


def test_inputs_for_different_tools(cli, save, files):
    result = cli("compare", files[0], save("a.quotes.pb", b""), *ASKED)
    assert result.status == 1 and "is for stock, and the new for quotes" in result.err
    assert "No such file" in cli("compare", files[0], "absent.stock.pb", *ASKED).err


JOBS = {
    "protos/jobs.proto": """
        syntax = "proto3";
        message Build { repeated Job jobs = 1; }
        message Job { string name = 1; int64 micros = 2; int64 size = 3; }
    """,
    "specs/builds.yaml": """
        tool: builds
        input: Build
        files: ["*.txtpb"]
        layouts:
          timings:
            args: {jobs: "list[Job]"}
            rows: for job in jobs
            columns:
              name: job.name
              time: {label: Time (us), value: job.micros, unit: us}
            compare: {by: name, values: [time]}
        tables:
          names: {rows: for job in msg.jobs, columns: {name: job.name}}
          jobs: {use: timings(msg.jobs), rename: {name: {id: job}}}
          summary:
            columns:
              size: {value: sum(job.size for job in msg.jobs), unit: bytes}
            compare: {values: size}
    """,
    "old.txtpb": 'jobs { name: "link" micros: 2940 size: 218112 }',
    "new.txtpb": 'jobs { name: "link" micros: 2940 size: 218112 } jobs { name: "sort" micros: 900 }',
}


@pytest.mark.slow
def test_a_spec_gives_units_and_says_what_to_compare(project, golden):
    made = project(JOBS).generate()

    def run(*arguments):
        return made.python("-m", made.package, *arguments)

    result = run("compare", "old.txtpb", "new.txtpb", "--fail-above=15")
    golden("app/comparison.declared.txt", result.stdout + result.stderr)
    assert result.returncode == 1
    text = run("convert", "old.txtpb", "--format=text").stdout
    assert "2.94 ms" in text and "213 KiB" in text and "(us)" not in text
    csv_text = run("convert", "old.txtpb", "--format=csv", "--table=jobs").stdout
    assert csv_text == "name,Time (us)\nlink,2940\n"


TOTALS = """
    tool: builds
    input: Build
    files: ["*.txtpb"]
    layouts:
      timings:
        args: {jobs: "list[Job]"}
        rows: for job in jobs
        columns:
          name: job.name
          size: job.size
          sum: {value: job.micros, total: sum}
          mean: {value: job.micros, total: mean}
          min: {value: job.micros, total: min}
          max: {value: job.micros, total: max}
        compare: {per: size, by: name, values: [sum, mean, min, max]}
    tables:
      jobs: {use: timings(msg.jobs), rename: {size: {id: tier}}}
"""


@pytest.mark.slow
def test_a_column_s_total_joins_rows_and_files_in_each_part(project):
    def build(*jobs):
        return " ".join(f'jobs {{ name: "{n}" micros: {us} size: {size} }}' for n, us, size in jobs)

    inputs = {
        "old/a.txtpb": build(("link", 1, 7), ("link", 2, 7), ("sort", 3, 7), ("link", 50, 8)),
        "old/b.txtpb": build(("link", 6, 7)),
        "new/a.txtpb": build(("link", 5, 7), ("link", 40, 8)),
    }
    made = project(JOBS | inputs | {"specs/builds.yaml": TOTALS}).generate()

    def run(*arguments):
        return made.python("-m", made.package, "compare", "old", "new", "-j1", *arguments)

    found = json.loads(run("--format=json").stdout)["comparisons"]
    assert [(each["per"], each["total"], each["old"], each["new"]) for each in found[:5]] == [
        ({"tier": 7}, "sum", 12, 5),
        ({"tier": 7}, "mean", 3, 5),
        ({"tier": 7}, "min", 1, 5),
        ({"tier": 7}, "max", 6, 5),
        ({"tier": 8}, "sum", 50, 40),
    ]
    links = [row for each in found[:4] for row in each["rows"] if row["key"] == {"name": "link"}]
    assert [row["old"] for row in links] == [9, 3, 1, 6]
    result = run("--values=mean,max", "--fail-above=15", "--format=csv")
    assert result.stdout.splitlines()[:2] == [
        "table,value,status,name,tier,old,new,change,percent",
        "jobs,mean,total,,7,3.0,5.0,2.0,66.66666666666667",
    ]
    assert result.returncode == 1 and result.stderr == (
        "error: mean of jobs for 7 grew from 3 to 5 (+66.7%), by more than 15%; link grew most (+2)\n"
    )


@pytest.mark.parametrize(
    "right, wrong, message",
    [
        ("unit: us", "unit: hours", "`ms`"),
        ("name: job.name\n", "name: {value: job.name, unit: s}\n", "`unit` is for numbers"),
        ("unit: us", "total: median", "`mean`"),
        ("name: job.name\n", "name: {value: job.name, total: max}\n", "`total` is for numbers"),
        ("by: name", "per: nmae", "unknown column `nmae`"),
        ("by: name", "by: nmae", "unknown column `nmae`"),
        ("values: [time]", "values: [name]", "`compare` adds up numbers, and `name` is a string"),
        ("{values: size}", "{by: size}", "`compare` needs `values`"),
    ],
)
def test_faults_in_a_spec(project, right, wrong, message):
    spec = JOBS["specs/builds.yaml"].replace(right, wrong)
    result = project(JOBS | {"specs/builds.yaml": spec}).run("generate")
    assert result.status == 1 and message in result.err and "specs/builds.yaml:" in result.err
