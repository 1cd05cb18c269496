"""URLs on a stand-in for S3, whose listings come in pages of five."""

import gzip
import io
import random
from pathlib import Path

import pytest
from pyarrow import parquet

import prototab
from conformance.scale_fixtures import *  # noqa: F403
from support.convert_fixtures import *  # noqa: F403
from support.parcels import PROTO, SCHEMA, by_pyarrow, parcel, parcels

OPTIONS = (*SCHEMA, "-j1")


@pytest.fixture(autouse=True)
def _schema(here):
    here({"parcel.proto": PROTO})


@pytest.mark.parametrize("name", ["in", "in/", "in/*/*.pb*", "in/**"])
def test_every_page_of_a_listing_is_read(store, bucket, tables, name):
    files = {f"{bucket}/in/day={n % 2}/é {n}%20#.pb": parcel(n) for n in range(1, 13)}
    files[f"{bucket}/in/day=1/z.pb.gz"] = gzip.compress(parcel(13))
    store.files.pipe(files | {f"{bucket}/in2/other.pb": parcel(99)})
    url, expected = (
        f"s3://{bucket}/{name}",
        [(f"s3://{path}", n) for n, path in enumerate(files, 1)],
    )
    rows = tables(url, *OPTIONS)["parcel"]
    assert [(row["source"], row["n"]) for row in rows] == sorted(expected)
    assert any("continuation-token" in url for _, url in store.requests)
    read = prototab.read(url, schema="parcel.proto")["parcel"]
    assert [(row.source, row.n) for row in read.rows] == sorted(expected)


def test_a_second_read_sees_what_has_changed(store, bucket):
    for count in 1, 2:
        store.files.pipe({f"{bucket}/in/{n}.pb": parcels("a" * count) for n in range(count)})
        read = prototab.read(f"s3://{bucket}/in", schema="parcel.proto", message="Parcel")
        assert len(read["parcel"].rows) == count * count


@pytest.mark.parametrize("ending", ["txt", "json", "jsonl", "csv.gz", "parquet", "html"])
def test_each_format_is_as_on_disk(store, bucket, here, convert, ending):
    here({"a.pb": parcels("ab")})
    for output in f"out.{ending}", f"s3://{bucket}/out.{ending}":
        assert convert("a.pb", *OPTIONS, "-o", output).status == 0
    on_disk = Path(f"out.{ending}").read_bytes()
    assert store.files.cat(store.files.find(bucket)) == {f"{bucket}/out.{ending}": on_disk}


def test_a_long_upload_is_whole_or_leaves_nothing(store, bucket, convert, monkeypatch):
    load, path = random.Random(1).randbytes, f"{bucket}/out.parquet"
    stream = b"".join(parcel(n, load=load(2**20)) for n in range(1, 41))
    monkeypatch.setenv("PROTOTAB_THREADS", "1")  # Threads would read all of it ahead.
    store.files.pipe({f"{bucket}/cut.pb": stream[:-1], f"{bucket}/a.pb": stream, path: b"former"})
    before = store.files.find(bucket)

    def run(name):
        store.requests.clear()
        # With a unit of time, rows need not wait for the end of the input.
        options = "--table=parcel", "--time-unit=us", f"-os3://{path}"
        result = convert(f"s3://{bucket}/{name}", *OPTIONS, *options)
        assert any("partNumber=1" in url for _, url in store.requests)
        assert store.files.find(bucket) == before
        assert not store.files.list_multipart_uploads(bucket)
        return result.status, result.err, store.files.cat(path)

    status, said, content = run("cut.pb")
    assert (status, content) == (1, b"former") and "truncated" in said
    store.denies = lambda _, url: "partNumber=2" in url
    assert run("a.pb") == (1, f"error: cannot write s3://{path}: Access Denied\n", b"former")
    store.denies = None
    status, _, content = run("a.pb")
    assert status == 0 and parquet.read_table(io.BytesIO(content))["n"].to_pylist() == [
        *range(1, 41)
    ]


def test_a_rerun_mends_a_data_set_that_was_half_replaced(store, bucket, here, convert):
    here({"a.pb": parcels([*"abcdefg", "x/y", "..", "", None]), "b.pb": parcels("ah", 20)})

    def run(*names):
        return convert(*names, *OPTIONS, f"-os3://{bucket}/", "--partition-by=town").status

    assert run("a.pb", "b.pb") == 0
    towns = by_pyarrow(f"{bucket}/parcel", "town", filesystem=store.files)
    assert len(towns) == 13 and {("x/y",), ("..",), ("",), (None,)} < set(towns)
    store.denies = lambda method, url: method == "PUT" and "town=h" in url
    assert run("b.pb") == 1
    store.denies = None
    assert run("b.pb") == 0
    assert store.files.find(bucket) == [
        f"{bucket}/{folder}/part-0.parquet"
        for folder in ("parcel/town=a", "parcel/town=h", "stops")
    ]
    assert by_pyarrow(f"{bucket}/parcel", "n", filesystem=store.files) == [(20,), (21,)]


def test_a_file_that_is_denied_is_one_bad_file(store, bucket, convert):
    store.files.pipe({f"{bucket}/in/{n}.pb": parcel(n) + parcel(n) for n in (1, 2)})
    store.denies = lambda method, url: method == "GET" and "/in/1.pb" in url
    result = convert(f"s3://{bucket}/in", *OPTIONS, "--columns=n", "--format=csv")
    assert (result.status, result.err) == (1, f"s3://{bucket}/in/1.pb: error: Access Denied\n")
    assert result.out.splitlines()[1:] == [f"s3://{bucket}/in/2.pb,2"] * 2


def test_drafts_that_cannot_be_removed_are_named(store, bucket, convert):
    store.denies = lambda method, url: method == "DELETE" or "?delete" in url
    options = "--table=parcel", f"-os3://{bucket}/a.csv"
    result = convert("-", *OPTIONS, *options, stdin=parcels("ab"))
    draft, output = store.files.find(bucket)
    warning = f"s3://{draft.rpartition('/')[0]}: warning: these drafts could not be removed\n"
    assert (result.status, result.err, output) == (0, warning, f"{bucket}/a.csv")


def test_signed_links_are_read_and_their_signatures_kept_back(store, bucket, convert):
    store.files.pipe(f"{bucket}/a.pb", parcels("ab"))
    links = [store.files.url(f"{bucket}/{name}") for name in ("a.pb", "none.pb")]
    (good, mark, _), (missing, _, _) = (link.partition("?") for link in links)
    result = convert(*links, *OPTIONS, "--columns=n", "--format=csv")
    assert mark and result.out.splitlines()[1:] == [f"{good},1", f"{good},2"]
    assert result.err == f"{missing}: error: the server answered 404 NOT FOUND\n"


def test_a_missing_bucket_is_not_made(store, bucket, convert):
    result = convert("-", *OPTIONS, "-o", f"s3://{bucket}-not/out/", stdin=parcels("ab"))
    assert result.status == 1 and f"cannot write s3://{bucket}-not/out/" in result.err
    assert f"{bucket}-not" not in store.files.ls("")


def test_records_go_to_a_store_and_back(store, bucket, convert):
    store.files.pipe(f"{bucket}/a.pb", stream := parcels("ab"))
    table, back = f"s3://{bucket}/a.parquet", f"s3://{bucket}/back.pb"
    assert convert(f"s3://{bucket}/a.pb", *SCHEMA, "--shape=nested", "-o", table).status == 0
    result = convert(table, *SCHEMA, "-o", back, command="encode")
    assert (result.err, store.files.cat(back)) == ("", stream)
