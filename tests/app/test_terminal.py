"""What people read in a terminal: tables as text, and the `list` command."""

import os
import re
import unicodedata

import pytest


def width_of(line):
    return sum(1 + (unicodedata.east_asian_width(letter) == "W") for letter in line)


def test_a_terminal_gets_aligned_tables(cli, save, sample, golden):
    golden("app/terminal.txt", cli("convert", save("stock.pb", sample), width=72).out)


def test_text_in_a_pipe_is_whole(cli, save, pb):
    items = [pb.Item(name=f"{'long/' * 60}{n}", shelf={"value": 77}) for n in range(50)]
    result = cli("convert", save("stock.pb", pb.Stock(items=items)), "--format=text")
    assert len(re.findall(r"(?m)^(long/){60}\d+ .* 77$", result.out)) == 50
    assert "…" not in result.out


@pytest.mark.parametrize("width", [10, 33, 80, 200])
def test_nothing_is_wider_than_the_terminal(cli, save, pb, width):
    stock = pb.Stock(site="s" * 300, items=[pb.Item(name="螺母" * 150 + "end", count=2**60)])
    result = cli("convert", save("stock.pb", stock), width=width)
    assert max(map(width_of, result.out.splitlines())) <= width
    assert "end" in result.out


def test_the_column_that_is_sorted_by_stays_in_sight(cli, save, sample):
    file = save("stock.pb", sample)
    assert str(2**53 + 1) not in cli("convert", file, width=60).out
    assert str(2**53 + 1) in cli("convert", file, "--sort=shelf", width=60).out


def test_text_is_cut_harder_if_every_column_then_fits(cli, save, pb):
    file = save("stock.pb", pb.Stock(items=[pb.Item(name="n" * 50, count=12345)]))
    out = cli("convert", file, "--columns=name,count", width=20).out
    assert out.splitlines()[-1] == "nnnnnn…nnnnnn  12345"


def test_hidden_rows_are_counted(cli, save, pb):
    file = save("stock.pb", pb.Stock(items=[pb.Item(name="nut")] * 1234))

    def shown(*options):
        out = cli("convert", file, "--columns=name", *options, width=80).out
        return out.count("nut"), out.splitlines()[-1]

    assert shown() == (20, "… 1,214 more rows (--limit 1234 shows all)")
    assert shown("--limit=30") == (30, "… 1,204 more rows (--limit 1234 shows all)")
    assert shown("--limit=1234") == (1234, "nut")


@pytest.mark.parametrize(
    "weights, expected",
    [
        ([1.0, 20.0], ["1", "20"]),
        ([0.5, 1.25], ["0.50", "1.25"]),
        ([123456.789, 0.0012], ["123456.8", "0.0012"]),
        ([1e300, float("nan"), float("-inf")], ["1e+300", "NaN", "-Infinity"]),
    ],
)
def test_numbers(cli, save, pb, weights, expected):
    file = save("stock.pb", pb.Stock(items=[pb.Item(weight=weight) for weight in weights]))
    lines = cli("convert", file, "--columns=weight", width=80).out.splitlines()
    assert [line.strip() for line in lines[-len(weights) :]] == expected


def test_data_cannot_drive_the_terminal(cli, save, pb):
    text = "a\x1b[2Jb\nc\u202ed"
    file = save("stock.pb", pb.Stock(site=text, items=[pb.Item(name=text)]))
    out = cli("convert", file, "--table=items", width=200).out
    assert out.count(r"a\x1b[2Jb c\u202ed") == 2 and "\x1b" not in out


def test_a_terminal_is_spared_parquet_and_traces(cli, save):
    assert cli("convert", save("stock.pb", b""), "--format=parquet", width=80).status == 2
    assert "write it with -o" in cli("convert", save("a.timeline", b""), width=80).err


def test_list_shows_the_tools(cli, golden):
    golden("app/list.txt", cli("list").out)


def test_list_shows_folders_newest_first(cli, save):
    files = {
        "logs/b old/w.0.example.STOCK.pb.gz": 1_600_000_000,
        "logs/b old/w.0.example.timeline": 1_600_000_000,
        "logs/b old/w.1.example.quotes.pb": 1_600_000_000,
        "logs/a/new/stock.pb": 1_700_000_000,
        "logs/c/notes.txt": 1_800_000_000,
    }
    for name, time in files.items():
        os.utime(save(name, b""), (time, time))
    os.symlink("..", "logs/a/loop")
    assert re.sub(r"-\d\d \d\d:\d\d", "", cli("list", "logs").out).splitlines() == [
        "a/new  (2023-11)",
        "  stock.pb: stock",
        "",
        "b old  (2020-09)",
        "  w.0.example: stock, timeline",
        "  w.1.example: quotes",
    ]
    assert cli("list", "logs/c") == (
        1,
        "",
        "error: no file in logs/c has a name that implies a tool\n",
    )
    assert cli("list", "absent") == (1, "", "error: absent does not exist\n")


def test_tables_with_the_same_columns_show_the_same_ones(depot, monkeypatch):
    shape, options = (
        depot.load("_runtime.runtime.tables.shape"),
        depot.load("_runtime.app.options").Options,
    )
    columns = [shape.Column(name, name, "int64") for name in "abcd"]
    plain = depot.load("_runtime.runtime.table").table_of("t", columns, [(10**8,) * 4])
    charted = plain.replace(shape=plain.shape._replace(charts=[shape.Chart("bar", "a", ("d",))]))
    monkeypatch.setenv("COLUMNS", "20")
    text = depot.load("_runtime.app.terminal").render(
        [plain, charted], options(*[None] * len(options._fields)), terminal=True
    )
    assert re.findall(r"(?m)^ +a +(\w)$", text.decode()) == ["d", "d"]


def test_a_terminal_is_told_that_csv_holds_one_table(cli, save, sample):
    file = save("stock.pb", sample)
    note = "note: only the first table is written; --table chooses from: items, volumes\n"
    assert cli("convert", file, "--raw", "-o", "out.csv", width=80).err.endswith(note)
    assert cli("convert", file, "--raw", "-o", "out.csv").err == ""
    assert cli("convert", file, "--raw", "-o", "out.csv", "--table=items", width=80).err == ""


@pytest.mark.parametrize("format_", ["csv", "json", "jsonl"])
def test_no_format_lets_data_steer_a_terminal(cli, save, sample, format_):
    sample.items[0].name = "a\x1b]0;t\x07\x9b2J\rb"
    arguments = "convert", save("stock.pb", sample), f"--format={format_}"
    assert not re.search("[\x1b\x07\x9b]|\r(?!\n)", cli(*arguments, width=80).out)
    assert "\x9b2J" in cli(*arguments).out
