"""Records in a column and back, with the real Polars, DuckDB and Spark, and on many random schemas."""

import shutil
from collections import Counter

import pyarrow
import pytest
import tomllib
from pyarrow import parquet

import prototab
from conformance.environments import Environment
from support.manual import examples, run_shell
from support.projects import REPOSITORY
from support.round_trips import check_round_trip

_NEEDS = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
_LIBRARIES = "duckdb==2.0.1", "pandas==3.1.2", "polars==2.2.0", "pyarrow==27.0.0", "pyspark==4.3.0"
FRAMES = Environment("frames", (*_NEEDS, *_LIBRARIES, "hypothesis==6.177.3"))
SOURCE = [REPOSITORY / "codegen", REPOSITORY / "tests"]
PAGE = "docs/columns.md"
EXAMPLES = dict(
    zip(["read", "polars", "duckdb", "spark", "encode"], examples(PAGE, "python"), strict=True)
)
_LOCAL_SPARK = (
    "--master local[1] --conf spark.ui.enabled=false --conf spark.sql.shuffle.partitions=1"
    " --conf spark.driver.bindAddress=127.0.0.1 --conf spark.driver.host=127.0.0.1 pyspark-shell"
)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.proto").write_text(*examples(PAGE, "proto"))
    first = b"\n\1a\x10\xde\2\x1a\2\x08\1\x22\1t\x2a\6\n\1k\x12\1v"
    topic = {
        "key": [b"a", b"x", b"b"],
        "value": [first, None, b"\n\1b\x10\x78"],
        "offset": [0, 1, 2],
    }
    parquet.write_table(pyarrow.table(topic), "orders.parquet")
    return tmp_path


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples(folder, name):
    variables = FRAMES.variables(SOURCE) | {
        "PYSPARK_PYTHON": str(FRAMES.python),
        "PYSPARK_SUBMIT_ARGS": _LOCAL_SPARK,
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    assert "assert" in EXAMPLES[name]
    FRAMES.run("-c", EXAMPLES[name], env=variables)


def test_the_commands(folder):
    run_shell("".join(examples(PAGE, "sh")), folder)
    assert (folder / "orders.csv").read_text().startswith("key,offset,")
    orders = prototab.read("orders.tfrecord", schema="shop.proto")["order"]
    assert [row.cents for row in orders.rows] == [350, 0, 120]


def test_a_pickled_decoder_needs_no_files(folder):
    make = "import pickle, prototab; open('d', 'wb').write(pickle.dumps(prototab.Decoder('shop.proto')))"
    FRAMES.run("-c", make, path=SOURCE)
    (folder / "shop.proto").unlink()
    use = "import pickle; print(pickle.load(open('d', 'rb'))([b'\\x10\\x07'])[0]['cents'])"
    variables = FRAMES.variables(SOURCE) | {"PROTOTAB_CACHE_DIR": str(folder / "empty")}
    assert FRAMES.run("-c", use, env=variables) == "7\n"


@pytest.mark.parametrize("seed", range(3, 33))
def test_nested_and_back_gives_equal_messages(folder, seed):
    check_round_trip(seed)


_THROUGH_OTHERS = """
import duckdb, polars, prototab
from support.round_trips import check_round_trip

for seed in range(3, 9):
    check_round_trip(seed, polars.DataFrame)
    check_round_trip(seed, lambda table: polars.DataFrame(table).to_struct())
    check_round_trip(seed, lambda table: table.to_pandas())

for topic in polars.read_parquet("orders.parquet"), duckdb.read_parquet("orders.parquet"):
    table = prototab.read(topic, schema="shop.proto", from_column="value", shape="nested")["order"]
    frame = polars.DataFrame(table).drop_nulls("id").drop("key", "offset").with_columns(
        polars.col("id").cast(polars.Categorical),
        polars.col("tags").cast(polars.List(polars.Categorical)),
        polars.col("cents") / 2,
        polars.col("at").dt.cast_time_unit("ms").dt.replace_time_zone(None),
    )
    print([record.hex() for record in prototab.encode(frame, "shop.proto")])
"""


def test_tables_that_went_through_polars_and_pandas(folder):
    wanted = ["0a016110af011a0208012201742a060a016b120176", "0a0162103c"]
    assert FRAMES.run("-c", _THROUGH_OTHERS, path=SOURCE).splitlines() == [str(wanted)] * 2


def test_a_kafka_topic(shared_data, folder):
    kafka = shared_data / "fields" / "kafka"
    tables = prototab.read(
        kafka / "orders.parquet", schema=kafka / "shop.proto", from_column="value"
    )
    placed, refunded = (table.to_arrow().to_pylist() for table in tables.values())
    assert Counter(row["amount_cents"] for row in placed) == {1000: 80, None: 1}
    assert len(refunded) == 20 and placed[2]["offset"] == 2 and placed[2]["order_id"] is None
    source = parquet.read_table(kafka / "orders.parquet").to_pylist()
    for row in placed + refunded:
        own = source[row["offset"]]
        assert row["key"] == own["key"] and (row["order_id"] or "").encode() in (
            own["value"] or b""
        )


@pytest.mark.parametrize(
    ("name", "column"), [("placed.sqlite", "t.payload"), ("placed.csv", "payload")]
)
def test_an_export(shared_data, folder, name, column):
    kafka = shared_data / "fields" / "kafka"
    options = {"schema": kafka / "shop.proto", "message": "OrderPlaced", "from_column": column}
    (table,) = prototab.read(shutil.copy(kafka / name, folder), **options).values()
    assert [(row.id, row.order_id) for row in table.rows] == [
        (n, f"o{n + n // 4}") for n in range(80)
    ]
