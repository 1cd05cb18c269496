"""`--spec`, `--tool`, `--watch` and `prototab compare`: a spec runs as it is, with no `generate`."""

import json
import shutil
import signal
import subprocess
import sys

import pytest

from prototab.app import rounds
from support.projects import Project
from support.shop import LEDGER, SHOP, SIZES

ROWS = {"sizes": [{"id": 7, "lines": 2}]}


@pytest.fixture(autouse=True)
def _shop(here):
    here({"shop.proto": SHOP, "data": LEDGER, "sizes.yaml": SIZES})


@pytest.fixture
def shop():
    specs = {"specs/sizes.yaml": SIZES + "formerly: [counts]", "specs/other.yaml": "tool: other"}
    return Project("shop", {"protos/shop.proto": SHOP, **specs})


def test_a_spec_needs_no_project(tables):
    assert tables("-", "--spec=sizes.yaml", "--schema=shop.proto", stdin=LEDGER) == ROWS


def test_a_tool_needs_no_generating_and_minds_no_fault_of_another(shop, tables, convert):
    assert tables("-C", "shop", "../data", "--tool=sizes") == ROWS
    assert tables("-C", "shop", "../data", "--spec=../sizes.yaml") == ROWS
    shop.write({"protos/shop.proto": SHOP.replace("int64 id", "sint64 id")})
    renamed = convert("data", "--schema=shop", "--tool=counts", "--format=csv")
    assert renamed.out == "id,lines\r\n-4,2\r\n" and "now called 'sizes'" in renamed.err
    assert not shop.output.exists()


def test_faults_are_shown_where_they_are(shop, convert):
    assert "did you mean `sizes`?" in convert("data", "--schema=shop", "--tool=size").err
    shop.write({"specs/sizes.yaml": SIZES.replace("order.id", "order.idd")})
    result = convert("data", "--schema=shop", "--tool=sizes")
    assert result.status == 1 and result.err.startswith("shop/specs/sizes.yaml:8:")
    assert "    id: order.idd\n" in result.err


def test_compare(here, convert):
    here({"more": LEDGER + LEDGER[5:]})
    options = "--schema=shop.proto", "--by=id", "--values=lines", "--fail-above=50", "--format=json"
    result = convert("data", "more", "--spec=sizes.yaml", *options, command="compare")
    (found,) = json.loads(result.out)["comparisons"]
    assert (result.status, found["old"], found["new"]) == (1, 2, 4)
    inferred = "--schema=shop.proto", "--table=orders", "--values=id", "--fail-above=100"
    assert convert("data", "more", *inferred, command="compare").status == 0


def test_workers_need_no_cache(here, tables, tmp_path, monkeypatch):
    monkeypatch.setenv("PROTOTAB_CACHE_DIR", str(tmp_path / "cache"))
    here({"logs/a": LEDGER, "logs/b": LEDGER})
    run_all = rounds.run_all

    def without_the_cache(*arguments, **options):
        shutil.rmtree(tmp_path / "cache")
        return run_all(*arguments, **options)

    monkeypatch.setattr(rounds, "run_all", without_the_cache)
    found = tables("logs", "--spec=sizes.yaml", "--schema=shop.proto", "-j2")
    assert [row["source"] for row in found["sizes"]] == ["logs/a", "logs/b"]


@pytest.mark.slow
def test_watching_follows_the_spec_and_the_protos_and_outlives_faults(here):
    command = [sys.executable, "-m", "prototab", "convert", "data", "--watch", "--format=csv"]
    process = subprocess.Popen(
        [*command, "--spec=sizes.yaml", "--schema=shop.proto"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )

    def after(files):
        here(files)
        return "".join(iter(lambda: next(process.stdout).removesuffix(waiting), ""))

    waiting = "watching for changes; Ctrl-C stops\n"
    with process:
        try:
            assert after({}) == "id,lines\n7,2\n"
            for files, expected in [
                ({"sizes.yaml": SIZES.replace("order.id", "order.idd")}, "sizes.yaml:8:"),
                ({"sizes.yaml": SIZES.replace("order.id", "order.id + 1")}, "8,2"),
                ({"shop.proto": SHOP.replace("int64 id", "sint64 id")}, "-3,2"),
            ]:
                # A file may be seen half written, which costs one more run.
                assert expected in after(files) or expected in after({})
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130
