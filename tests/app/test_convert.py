"""The `convert` command of a generated package."""

import csv
import gzip
import io
import json
import os
import signal
import stat
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from pyarrow import parquet

from support.depot import SAMPLE


def rows(result):
    assert result.status == 0, result.err
    return list(csv.reader(io.StringIO(result.out)))


@pytest.fixture
def file(save, sample):
    return save("a.stock.pb", sample)


def test_the_formats_are_those_of_the_functions(cli, package, stock, sample, file):
    assert cli("convert", file) == (0, stock.to_json(sample), "")
    assert cli("convert", file, "--format", "CSV").out == stock.to_csv(sample)
    raw = cli("convert", file, "--format", "csv", "--raw").out
    assert raw == stock.to_csv(sample, raw=True) != stock.to_csv(sample)
    volumes = stock.tables(sample)["volumes"]
    assert cli("convert", file, "--table", "volumes").out == volumes.to_json()
    assert cli("convert", file, "--table", "volumes", "--format", "csv").out == volumes.to_csv()
    assert cli("convert", file, "--limit", "9").out == stock.to_json(sample)
    trace = cli("convert", file, "--tool", "timeline", "--format", "trace")
    assert trace == (0, package.tool("timeline").to_trace(sample), "")


def test_the_output_s_name_implies_the_format(cli, stock, sample, file):
    for name in "é 1.CSV", "a.json.gz", "a.parquet", "a.htm", "a.txt":
        assert cli("convert", file, "-o", name)[:2] == (0, "")
    assert Path("é 1.CSV").read_bytes() == stock.to_csv(sample).encode()
    assert gzip.decompress(Path("a.json.gz").read_bytes()).decode() == stock.to_json(sample)
    assert parquet.read_table("a.parquet") == stock.tables(sample)["items"].to_arrow()
    assert Path("a.htm").read_bytes().startswith(b"<!doctype html>")
    assert Path("a.txt").read_bytes().startswith(b"items: 3 rows")
    assert "and no trace" in cli("convert", file, "-o", "a.trace.json").err


@pytest.mark.parametrize(
    "name",
    [
        "stock.pb",
        "My Host é.STOCK.PB",
        "a.stock.pb.GZ",
        "a.stock.pbtxt",
        "a.stock.pb.txt",
        "a.stock.json.gz",
        unicodedata.normalize("NFD", "a.RÉSERVE"),
    ],
)
def test_the_input_s_name_implies_the_tool(cli, stock, sample, save, name):
    assert cli("convert", save(name, SAMPLE.encode())) == (0, stock.to_json(sample), "")


def test_a_former_name_works_with_a_warning(cli, stock, sample, file):
    warning = "warning: the tool 'inventory' is now called 'stock'\n"
    assert cli("convert", file, "--tool", "inventory") == (0, stock.to_json(sample), warning)


def test_a_name_that_implies_another_tool_is_mentioned(cli, save, file):
    doubt = "the file's name implies stock, not quotes"
    assert cli("convert", file, "--tool", "quotes").err.endswith(f"({doubt})\n")
    result = cli("convert", save("stock.pb", b""), "--tool", "quotes")
    assert (result.status, result.err) == (0, f"stock.pb: warning: {doubt}\n")


@pytest.mark.parametrize("sort", ["count:desc", "count DESC", "-count", "units in stock desc"])
def test_columns_sort_and_limit(cli, file, sort):
    result = cli(
        *("convert", file, "--format=csv", "--columns=serial, Name", f"--sort={sort}", "--limit=2")
    )
    assert rows(result) == [["serial", "Name"], [str(2**64 - 1), "bolt"], ["8", "écrou 螺母"]]


def test_nulls_sort_last_and_later_keys_break_ties(cli, file):
    def serials(sort):
        return rows(cli("convert", file, "--format=csv", "--columns=serial", "--sort", sort))[1:]

    assert serials("seen:desc") == serials("kind,count") == [["8"], [str(2**64 - 1)], ["7"]]


def test_columns_pick_their_table_and_keep_their_formatting(cli, file):
    (table,) = json.loads(cli("convert", file, "--columns", "half,cube", "--limit", "1").out)
    assert table["rows"] == [{"c": [{"v": 60, "f": "120/2"}, {"v": 120**3}]}]


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (
            ["nameless.pb"],
            1,
            "nameless.pb: error: the name implies no tool; choose one with --tool",
        ),
        (["absent.stock.pb"], 1, "absent.stock.pb: error: No such file or directory"),
        (["-"], 1, "<stdin>: error: there is no name to imply a tool"),
        (["empty"], 1, "empty: error: no file in this folder has a name that implies a tool"),
        (["a.stock.pb", "--tool", "stok"], 1, "no tool 'stok'; did you mean 'stock'?"),
        (["a.stock.pb", "--table", "x"], 1, "no table 'x' for this input; it has: items, volumes"),
        (["a.stock.pb", "--sort", "wieght"], 1, "no column 'wieght'; did you mean 'weight'?"),
        (["a.stock.pb", "--tool=timeline", "--format=csv"], 1, "gives a trace, not tables"),
        (["a.stock.pb", "-o", "no/a.csv"], 1, "its folder does not exist"),
        (["a.stock.pb", "-o", "empty", "--format=csv"], 1, "it is a folder"),
        (["a.stock.pb", "-o", "./a.stock.pb", "--format=csv"], 1, "it is an input"),
        (["a.stock.pb", "-o", "a.xlsx"], 2, "implies no format"),
        (["a.stock.pb", "--format=trace", "--limit=1"], 2, "do not apply to a trace"),
        (["a.stock.pb", "--limit=-1"], 2, "expected a whole number"),
    ],
)
def test_faults(cli, save, file, arguments, status, message):
    save("nameless.pb", b"")
    os.mkdir("empty")
    result = cli("convert", *arguments)
    assert (result.status, result.out) == (status, "")
    assert message in result.err.splitlines()[-1]
    assert sorted(os.listdir()) == ["a.stock.pb", "empty", "nameless.pb"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_the_output_keeps_its_link_and_its_mode(cli, save, file):
    os.chmod(save("private.csv", b"old"), 0o600)
    os.symlink("private.csv", "link.csv")
    assert cli("convert", file, "-o", "link.csv").status == 0
    assert Path("private.csv").read_bytes().startswith(b"Name,")
    assert os.path.islink("link.csv") and stat.S_IMODE(os.stat("link.csv").st_mode) == 0o600
    assert cli("convert", file, "--format=jsonl", "-o", os.devnull) == (0, "", "")
    assert stat.S_ISCHR(os.stat(os.devnull).st_mode)


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
def test_a_write_that_fails_leaves_the_old_output(depot, save, file):
    import resource

    save("old.json", b"kept")
    result = depot.python(
        *("-B", "-m", depot.package, "convert", file, "-o", "old.json"),
        cwd=".",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert result.returncode == 1
    assert result.stderr == "error: cannot write old.json: File too large\n"
    assert sorted(os.listdir()) == [file, "old.json"] and Path("old.json").read_bytes() == b"kept"


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.slow
def test_a_command_that_is_stopped_leaves_nothing(depot, tmp_path, stop):
    with subprocess.Popen(
        [
            sys.executable,
            "-m",
            depot.package,
            "convert",
            "-",
            "--tool=stock",
            "-o",
            tmp_path / "a.csv",
        ],
        cwd=depot.output,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        # It reads more than a pipe holds only once it has begun to write.
        process.stdin.write(bytes(2**22))
        assert os.listdir(tmp_path)
        process.send_signal(stop)
        assert (process.communicate()[1], process.returncode) == (b"", 128 + stop)
    assert not os.listdir(tmp_path)


def test_standard_input_and_a_closed_pipe(depot, pb):
    many = pb.Stock(items=[pb.Item(name="bolt")] * 20_000).SerializeToString()
    with subprocess.Popen(
        [sys.executable, "-m", depot.package, "convert", "-", "--tool=stock", "--format=csv"],
        cwd=depot.output,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        process.stdin.write(many)
        process.stdin.close()
        assert process.stdout.readline().startswith(b"Name,")
        assert process.stdout.readline().startswith(b"bolt,0,")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_conversion_imports_nothing_heavy(depot, file):
    result = depot.python("-X", "importtime", "-m", depot.package, "convert", file, cwd=".")
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0 and "orjson" in imported
    assert not imported & {"pyarrow", "pandas", "multiprocessing", "gzip", "difflib"}


@pytest.fixture
def runs(save, pb):
    north = pb.Stock(site="north", items=[pb.Item(name="nut", count=1)])
    south = pb.Stock(site="south", priced=True, items=[pb.Item(name="saw", count=2, price=9.5)])
    save("runs/1/north.stock.pb", north)
    save("runs/2/south.stock.pb.gz", gzip.compress(south.SerializeToString()))
    save("runs/2/south.timeline", south)
    for ignored in "notes.txt", "._south.stock.pb", "south.stock.json":
        save(f"runs/2/{ignored}", b"\xff")
    return "runs"


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_folder_becomes_one_table_despite_a_bad_file(cli, save, runs, jobs):
    save("runs/1/cut.stock.pb", b"\x12\x09")
    result = cli("convert", runs, "--format=csv", "--jobs", jobs)
    assert result.status == 1
    assert result.err.startswith("runs/1/cut.stock.pb: error: stock: the input is truncated")
    assert result.err.count("\n") == 1
    assert [row[:5] for row in rows(result._replace(status=0))] == [
        ["source", "Name", "Units in stock", "Price", "Weight (kg)"],
        ["runs/1/north.stock.pb", "nut", "1", "", "0.0"],
        ["runs/2/south.stock.pb.gz", "saw", "2", "9.5", "0.0"],
    ]


def test_many_files_are_sorted_and_cut_together(cli, runs, file):
    options = ("--format=csv", "--columns=name", "--sort=count", "--limit=3", "-j1")
    assert rows(cli("convert", file, runs, *options))[1:] == [
        ["runs/1/north.stock.pb", "nut"],
        ["runs/2/south.stock.pb.gz", "saw"],
        [file, '\'=saw, "large"'],
    ]


def test_properties_that_differ_become_a_table(cli, runs):
    items, properties, _ = json.loads(cli("convert", runs, "-j1").out)
    assert items["p"] == {"unit": "kg"}
    assert [row["c"][1]["v"] for row in properties["rows"]] == ["north", "south"]


def test_a_folder_for_several_tools(cli, save, runs):
    save("runs/1/a.quotes.pb", b"")
    text = cli("convert", runs, "--format=text", "-j1").out
    assert "quotes.quotes: 1 row" in text and "stock.items: 2 rows" in text
    assert "choose with --tool: quotes, stock" in cli("convert", runs, "--format=csv").err
    assert len(rows(cli("convert", runs, "--format=csv", "--tool=stock", "-j1"))) == 3
    assert len(rows(cli("convert", runs, "--format=csv", "--table=quotes"))) == 2
    assert '"name":"saw"' in cli("convert", runs, "--tool=timeline").out


def test_no_output_if_every_file_is_bad(cli, save):
    files = [save(f"{host}.stock.pb", b"\x12\x09") for host in "ab"]
    result = cli("convert", *files, "-o", "out.csv", "-j1")
    assert (result.status, result.err.count("error:")) == (1, 2)
    assert not os.path.exists("out.csv")


def test_progress_is_for_a_terminal(cli, runs):
    assert "1 of 2 done" in cli("convert", runs, "-j1", width=80).err
    assert cli("convert", runs, "-j1").err == ""


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not text")
def test_a_name_that_is_not_utf_8(cli, save, sample):
    save(os.fsdecode(b"old/caf\xe9.stock.pb"), sample)
    assert rows(cli("convert", "old", "--format=csv"))[1][0] == "old/caf\ufffd.stock.pb"


@pytest.mark.parametrize(
    "name",
    ["stock (1).pb", "stock(2).pb.gz", "stock.pb (1).gz", "stock - Copy.pb", "stock copy 2.pb"],
)
def test_a_second_copy_implies_its_tool_but_is_not_counted_twice(cli, save, sample, name):
    assert cli("convert", save(name, sample)) == cli("convert", save("stock.pb", sample))
    assert name not in cli("convert", ".", "--format=csv").out


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_device_is_no_fault_of_the_input(cli, save, sample):
    result = cli("convert", save("stock.pb", sample), "--format=jsonl", "-o", "/dev/full")
    assert result == (1, "", "error: cannot write /dev/full: No space left on device\n")
