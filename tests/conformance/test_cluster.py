"""`--scheduler`, on a Dask cluster of this machine."""

import gzip
import os
import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow
import pytest
from pyarrow import parquet

from conformance.scale_fixtures import *  # noqa: F403
from conformance.scale_fixtures import PATIENCE, new_scheduler, wait_until
from support.convert_fixtures import *  # noqa: F403
from support.manual import examples, run_shell
from support.parcels import PROTO, SCHEMA, by_duckdb, by_pyarrow, files_in, parcel, parcels
from support.projects import REPOSITORY

OUT = Path("out")
# The town `poison` kills the worker that reads it. A town that is a path holds up the first one,
# which leaves the number of its process there, for as long as that file exists.
PROJECT = {
    "pyproject.toml": '[tool.prototab]\npackage = "post"\nversion = "0.1.0"\nhelpers = "helpers.py"',
    "protos/parcel.proto": PROTO,
    "specs/post.yaml": """
tool: post
input: list[Parcel]
tables:
  parcel:
    rows: for parcel in msg
    columns:
      n: visit(parcel.n, parcel.town or "")
      load: parcel.load
      threads: threads()
""",
    "helpers.py": """
import os
import signal
import time
from pathlib import Path

from prototab.runtime.parallel import cores


def threads() -> int:
    return cores()


def visit(n: int, town: str) -> int:
    if town == "poison":
        os.kill(os.getpid(), signal.SIGKILL)
    if os.path.isabs(town) and not os.path.exists(town):
        Path(town).write_text(str(os.getpid()))
        while os.path.exists(town):
            time.sleep(0.05)
    return n
""",
}


@pytest.fixture
def scheduler(cluster):
    cluster.wait_for_workers(2, timeout=PATIENCE)
    return f"--scheduler={cluster.scheduler.address}"


@pytest.fixture
def spread(here, convert, scheduler):
    """Converts these files to out/, and gives what was said."""

    def run(files, *options, status=0):
        here({"parcel.proto": PROTO, **files})
        result = convert(*files, *options, "-o", "out/", scheduler)
        assert result.status == status, result.err
        return result.err

    return run


def numbers():
    found = by_pyarrow("out/parcel", "n")
    assert found == by_duckdb("out/parcel", "n")
    return sorted(n for (n,) in found)


def long_stream(start, last_town):
    """Some of its rows are on disk before the last is read."""
    load = random.Random(1).randbytes
    first = (parcel(n, load=load(2**20)) for n in range(start, start + 30))
    return b"".join([*first, parcel(start + 30, last_town)])


@pytest.mark.parametrize(
    "options",
    ["--shape=tables", "--shape=flat", "--shape=nested", "--columns=town,sent --time-unit=us"],
)
def test_the_parts_are_the_joined_table_with_one_schema(spread, convert, options):
    files = {
        "a.pb": parcels("ab", tags={"size": "s"}, stops="xy", sent=(5, 1000)),
        "b.pb.gz": gzip.compress(parcels("cd", 3, tags={"Size": "l", "to": "x"}, sent=(5, 1))),
        "c.pb": b"",
        "d.pb": parcels([None, None], 5),
    }
    said = spread(files, *SCHEMA, *options.split())
    assert "Converting: 0 of 4 done\n" in said and "Converting: 4 of 4 done" in said
    assert convert(*files, *SCHEMA, *options.split(), "-j1", "-o", "joined/").status == 0
    assert sorted(os.listdir(OUT)) == sorted(file.stem for file in Path("joined").iterdir())
    for folder in OUT.iterdir():
        joined = parquet.read_table(f"joined/{folder.name}.parquet")
        parts = [parquet.read_table(file) for file in sorted(folder.glob("part-*.parquet"))]
        assert all(part.schema.equals(joined.schema, check_metadata=True) for part in parts)
        assert len(joined) and pyarrow.concat_tables(parts) == joined


def test_a_bad_file_adds_no_rows_and_a_rerun_doubles_none(spread):
    files = {"a.pb": parcels("ab"), "b.pb": long_stream(3, "x"), "c.pb": parcels("ab", 34)}
    said = spread(files | {"b.pb": files["b.pb"][:-1]}, *SCHEMA, status=1)
    assert "b.pb: error: " in said and "truncated" in said
    assert numbers() == [1, 2, 34, 35]
    spread(files, *SCHEMA)
    assert numbers() == [*range(1, 36)]
    spread({"b.pb": b"\xff"}, *SCHEMA, status=1)
    assert numbers() == [*range(1, 36)]
    spread({"c.pb": files["c.pb"]}, *SCHEMA)
    assert numbers() == [34, 35]
    assert files_in(OUT) == ["parcel/part-0.parquet", "stops/part-0.parquet"]


def test_workers_open_no_file_of_the_project(spread, here, cluster):
    def watch(dask_worker):
        dask_worker.opened = opened = set()
        sys.addaudithook(lambda event, given: event == "open" and opened.add(str(given[0])))

    here(PROJECT)
    cluster.run(watch)
    for options in SCHEMA, ["--tool=post"]:
        spread({"a.pb": parcels("ab")}, *options)
    opened = set().union(*cluster.run(lambda dask_worker: set(dask_worker.opened)).values())
    ours = os.getcwd(), os.environ["PROTOTAB_CACHE_DIR"]
    read = {name for name in opened if name.startswith(ours) and "/out/" not in name}
    assert read == {os.path.abspath("a.pb")} and numbers() == [1, 2]


def test_files_that_are_converted_at_once_share_the_cores(spread, here, tables, monkeypatch):
    here(PROJECT)
    spread(files := {"a.pb": parcels("a"), "b.pb": parcels("b")}, "--tool=post")
    assert by_pyarrow("out/parcel", "threads") == [(1,), (1,)]
    monkeypatch.delenv("PROTOTAB_THREADS", raising=False)
    monkeypatch.setattr("prototab.app.rounds.usable_cores", lambda: 7)
    for jobs, threads in ("-j1", 7), ("-j4", 3):
        rows = tables(*files, "--tool=post", jobs)["parcel"]
        assert [row["threads"] for row in rows] == [threads, threads]


def test_another_worker_takes_over_from_one_that_is_killed_midway(spread, here, tmp_path):
    def kill():
        wait_until(lambda: sign.exists() and sign.read_text())
        sizes = [draft.stat().st_size for draft in OUT.glob(".*/*")]
        os.kill(int(sign.read_text()), signal.SIGKILL)
        return max(sizes)

    here(PROJECT)
    sign = tmp_path / "waiting"
    with ThreadPoolExecutor() as threads:
        written = threads.submit(kill)
        spread({"a.pb": parcels("ab"), "b.pb": long_stream(3, str(sign))}, "--tool=post")
    assert written.result() > 2**20 and numbers() == [*range(1, 34)]
    assert files_in(OUT) == ["parcel/part-0.parquet", "parcel/part-1.parquet"]


def test_a_file_that_kills_each_worker_costs_no_other(spread, here):
    here(PROJECT)
    files = {f"{n}.pb": parcels("ab", 2 * n + 1) for n in range(4)}
    poison = {"poison.pb": parcels(["a", "poison"], 99)}
    said = spread(poison | files, "--tool=post", status=1)
    assert said.count("error") == 1 and "poison.pb: error: each worker that read it was" in said
    assert numbers() == [*range(1, 9)]


def test_a_rerun_mends_what_a_killed_command_left(spread, here, cluster, scheduler, tmp_path):
    here(PROJECT)
    sign = tmp_path / "waiting"
    spread({"a.pb": parcels("ab", 100)}, "--tool=post")
    here(files := {"a.pb": parcels("ab"), "b.pb": long_stream(3, str(sign))})
    command = [sys.executable, "-m", "prototab", "convert", *files, "--tool=post", "-oout/"]
    with subprocess.Popen([*command, scheduler]) as process:
        wait_until(lambda: sign.exists() or process.poll() is not None)
        process.kill()
    sign.unlink()
    wait_until(
        lambda: not any(cluster.run(lambda dask_worker: len(dask_worker.active_keys)).values())
    )
    assert numbers() == [100, 101] and len(os.listdir(OUT)) == 2
    sign.touch()
    spread(files, "--tool=post")
    assert numbers() == [*range(1, 34)] and os.listdir(OUT) == ["parcel"]


def test_partitions_from_a_store_to_a_store(store, bucket, here, convert, scheduler):
    here({"parcel.proto": PROTO})
    towns = ["a/b", "..", "", None, "Oslo", "oslo", "a/b"]
    files = {f"{bucket}/in/{n}.pb": parcel(n, t, tags={f"k{n}": "v"}) for n, t in enumerate(towns)}
    store.files.pipe(files)
    options = "--shape=flat", "--partition-by=town", f"-os3://{bucket}/out/", scheduler
    result = convert(f"s3://{bucket}/in/*.pb", *SCHEMA, *options)
    assert result.status == 0, result.err
    store.files.get(f"{bucket}/out", "out", recursive=True)
    expected = [(n, town, "v" if n == 6 else None) for n, town in enumerate(towns)]
    for read in by_duckdb, by_pyarrow:
        assert read("out/parcel", "n", "town", "tags.k6") == expected
    assert sorted(os.listdir(OUT)) == ["parcel", "stops"]


def test_a_package_s_command_needs_the_package_on_the_workers(here, cluster, scheduler):
    row = "without_idle { tf_stats_record { rank: 1 %s } }"
    here({"logs/cpu.tensorflow_stats.pb": row % ""})
    here(
        {
            "logs/gpu.tensorflow_stats.pb": f'device_type: "GPU" {row % "gpu_tensorcore_utilization: 1"}'
        }
    )
    folder = str(REPOSITORY / "generated")

    def run():
        command = [sys.executable, "-m", "profile_tables", "convert", "logs", "-oout/", scheduler]
        variables = os.environ | {"PYTHONPATH": folder}
        return subprocess.run(command, env=variables, capture_output=True, text=True)

    assert "on a worker of the cluster: No module named 'profile_tables'" in run().stderr
    assert not OUT.exists()
    cluster.run(lambda: sys.path.append(folder))
    assert run().returncode == 0
    assert by_duckdb("out/without_idle", "rank", "gpu_tensorcore_utilization") == [
        (1, 1),
        (1, None),
    ]


def test_a_folder_that_workers_cannot_reach_fails_the_run(spread, monkeypatch):
    monkeypatch.setattr("prototab.app.atomic._new_staging", lambda folder, _: folder / "elsewhere")
    said = spread({"a.pb": parcels("ab")}, *SCHEMA, status=1)
    assert "error: on a worker of the cluster: cannot write out/" in said and not OUT.exists()


def test_a_worker_with_another_release_is_refused(spread, monkeypatch):
    monkeypatch.setattr("prototab.app.cluster._release", lambda: "another")
    assert "and this command has another" in spread({"a.pb": parcels("ab")}, *SCHEMA, status=1)
    assert not OUT.exists()


def test_a_cluster_without_workers_and_then_without_a_scheduler(here, tmp_path):
    here({"parcel.proto": PROTO, "a.pb": parcels("ab")})
    command = [sys.executable, "-m", "prototab", "convert", "a.pb", *SCHEMA, "-oout/"]
    with (
        new_scheduler(tmp_path) as (scheduler, address),
        subprocess.Popen(
            [*command, "--scheduler", address], stderr=subprocess.PIPE, text=True
        ) as process,
    ):
        assert any("note: the cluster has no workers" in line for line in process.stderr)
        scheduler.kill()
        said = process.stderr.read()
    assert "error: the cluster failed: " in said and "Traceback" not in said
    assert process.returncode == 1 and not OUT.exists()


def test_the_manual(store, here, cluster):
    order = 'orders { id: %d address { city: "%s" } lines { item: "tea" } }'
    ledgers = {
        "ledgers/a.txtpb": 'currency: "EUR" ' + order % (7, "Oslo") + order % (8, "Rio de Janeiro"),
        "ledgers/b.txtpb": order % (9, "Oslo"),
    }
    here({"shop.proto": examples("docs/convert.md", "proto")[0], **ledgers})
    store.files.mkdir("shop")
    store.files.put("ledgers", "shop/ledgers", recursive=True)
    (commands,) = examples("docs/scale.md", "sh")
    run_shell(commands.replace("tcp://scheduler:8786", cluster.scheduler.address), ".")
    assert store.files.exists("shop/tables/orders.parquet")
    assert by_pyarrow("shop/parts/orders", "id", filesystem=store.files) == [(7,), (8,), (9,)]
    assert all(map(os.path.isfile, examples("docs/scale.md", "text")[0].split()))
    for code in examples("docs/scale.md", "python"):
        exec(code, names := {})
        assert sorted(names["orders"]["id"].to_pylist()) == [7, 8, 9]
    assert len(names["oslo"]) == 2
