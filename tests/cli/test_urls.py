"""URLs as input and output, on stores in this process. tests/conformance/test_s3.py has S3."""

import gzip
import io
import json
import os
import pickle
import re
import sys
from contextlib import suppress
from pathlib import Path

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem
from fsspec.utils import infer_storage_options
from pyarrow import parquet

import prototab
from prototab.cli import main
from prototab.runtime.places import named
from support.parcels import PROTO, SCHEMA, by_pyarrow, parcels

LOGIN = "vault://ann:hunter2@host"


class Vault(MemoryFileSystem):
    """It wants a password, counts what it hands out, and quotes the password in its errors."""

    protocol, cachable, fetched, fails_at = "vault", False, 0, None

    def __init__(self, password=None):
        super().__init__()
        if password != "hunter2":
            raise RuntimeError(f"cannot log in to vault://ann:{password}@host with {password}")

    @classmethod
    def _strip_protocol(cls, path):
        return infer_storage_options(path)["path"].rstrip("/")

    @staticmethod
    def _get_kwargs_from_urls(path):
        return {"password": infer_storage_options(path).get("password")}

    def _open(self, path, mode="rb", **options):
        file = super()._open(path, mode, **options)
        if mode == "rb":
            return Counted(file.getvalue())
        Vault.fails_at = Vault.fails_at and Vault.fails_at - 1
        if Vault.fails_at == 0:
            raise ConnectionError("the line is down")
        return file


class Counted(io.BytesIO):
    def read(self, size=-1):
        data = super().read(size)
        Vault.fetched += len(data)
        return data


@pytest.fixture
def store(here, monkeypatch):
    here({"parcel.proto": PROTO})
    fsspec.register_implementation("vault", Vault, clobber=True)
    monkeypatch.setattr(MemoryFileSystem, "store", {})
    monkeypatch.setattr(MemoryFileSystem, "pseudo_dirs", [""])
    monkeypatch.setattr(Vault, "fetched", 0)
    monkeypatch.setattr(Vault, "fails_at", None)
    made = fsspec.filesystem("memory")
    made.pipe({"/in/a.pb": parcels("ab"), "/in/z.pb.gz": gzip.compress(parcels("cd", 3))})
    made.pipe({"/in/b/c.pb": parcels("ef", 5), "/in/.hidden/d.pb": b"\xff", "/in/.e.pb": b"\xff"})
    return made


def rows(convert, *arguments):
    result = convert(*arguments, *SCHEMA, "--table=parcel", "--format=jsonl")
    assert result.status == 0, result.err
    return list(map(json.loads, result.out.splitlines()))


@pytest.mark.parametrize("name", ["in", "in/", "in/*.pb", "in/**", "in/*/c.p?", "in/z.pb.gz"])
def test_a_url_gives_what_the_path_gives(store, here, convert, name):
    here({path[1:]: store.cat(path) for path in store.find("/")})
    local = rows(convert, name, "-j1")
    remote = rows(convert, f"memory://{name}")
    assert local and json.dumps(remote).replace("memory://", "") == json.dumps(local)
    read = prototab.read(f"memory://{name}", schema="parcel.proto", message="Parcel")["parcel"]
    assert [row.n for row in read.rows] == [row["n"] for row in local]


def test_a_file_url_is_a_path(store, here, convert):
    here({"a b.pb": parcels("ab")})
    assert (
        convert(Path("a b.pb").absolute().as_uri(), *SCHEMA, f"-ofile://{os.getcwd()}/t/").status
        == 0
    )
    assert parquet.read_table("t/parcel.parquet")["n"].to_pylist() == [1, 2]


def test_output_inside_the_input_is_not_read_again(store, convert):
    for output in 2 * ["memory://in/all.jsonl", "memory://in/tables/"]:
        result = convert("memory://in", *SCHEMA, "--table=parcel", "-o", output)
        assert result.status == 0, result.err
    assert len(store.cat("/in/all.jsonl").splitlines()) == 6
    assert len(parquet.read_table("/in/tables/parcel.parquet", filesystem=store)) == 6


def test_a_data_set_is_replaced(store, convert):
    for by in "town", "day":
        assert convert("memory://in", *SCHEMA, "-omemory://out/", "--partition-by", by).status == 0
    assert store.find("/out/parcel") == [f"/out/parcel/day=1/part-{n}.parquet" for n in range(3)]
    assert by_pyarrow("/out/parcel", "n", filesystem=store) == [(n,) for n in range(1, 7)]


def test_a_failed_upload_changes_nothing(store, convert):
    store.pipe("/out/parcel.parquet", b"former")
    Vault.fails_at = 2
    result = convert("memory://in/a.pb", *SCHEMA, "-o", f"{LOGIN}/out/")
    assert result.status == 1
    assert "cannot write vault://host/out/" in result.err and "the line is down" in result.err
    assert store.cat(store.find("/out")) == {"/out/parcel.parquet": b"former"}


@pytest.mark.parametrize("held", [0, 2**26])
def test_a_stream_is_fetched_once_for_all_its_tables(store, convert, monkeypatch, held):
    monkeypatch.setattr("prototab.api.reading._HELD_BYTES", held)
    store.pipe("/long/a.pb", data := parcels("a" * 800, load=b"\xff" * 10_000, stops=["x"]))
    tables = prototab.read(f"{LOGIN}/long", schema="parcel.proto", message="Parcel")
    assert [len(table.to_arrow()) for table in tables.values()] == [800, 800]
    assert len(data) <= Vault.fetched < 1.5 * len(data)
    Vault.fetched = 0
    assert convert(f"{LOGIN}/long/a.pb", *SCHEMA, "-o", "out/").status == 0
    assert len(data) <= Vault.fetched < 1.5 * len(data)


def test_credentials_reach_no_output_message_or_cache(store, convert):
    store.pipe("/in/bad.pb", parcels("ab")[:-1])
    results = [
        convert(f"{LOGIN}/in", f"{LOGIN}/no.pb", *SCHEMA, "-j1", "-o", "all.html"),
        convert(f"{LOGIN}/in/*.pb", *SCHEMA, "-j1", "--format=csv"),
        convert(f"{LOGIN}/in/a.pb?token=hunter2", *SCHEMA, "-o", f"{LOGIN}/in"),
        convert("vault://ann:hunter2x@host/in/a.pb", *SCHEMA),
        convert(f"{LOGIN}/in/a.pb"),
        convert(f"{LOGIN}/in/a.pb", command="inspect"),
        convert(f"{LOGIN}/in/a.pb", f"{LOGIN}/in/b/c.pb", *SCHEMA, "--values=n", command="compare"),
    ]
    assert "vault://host/in/bad.pb: error: " in results[0].err
    assert "vault://host/no.pb: error: No such file" in results[0].err
    assert "\nvault://host/in/a.pb," in results[1].out and "cannot log in" in results[3].err
    assert [result.status for result in results[-2:]] == [0, 0]
    with pytest.raises(FileNotFoundError, match="vault://host/no.pb") as raised:
        prototab.read(f"{LOGIN}/no.pb", schema="parcel.proto")
    files = [Path("all.html"), *Path(os.environ["PROTOTAB_CACHE_DIR"]).glob("convert/*")]
    for each in [*results, raised.value, *map(Path.read_bytes, files)]:
        assert not re.findall(".{,60}hunter2", repr(each))


@pytest.mark.parametrize("option", ["--schema", "--spec", "--format", "--no-such"])
def test_a_url_in_the_wrong_place_keeps_its_password(store, capsys, option):
    with suppress(SystemExit):
        main(["convert", "memory://in", option, f"{LOGIN}/a.proto"])
    said = capsys.readouterr().err
    assert "vault://host/a.proto" in said and "hunter2" not in said


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("s3://key:se/cr@et@bucket/a@b.pb", "s3://bucket/a@b.pb"),
        ("HTTPS://token@host:8443/a@b.pb?X-Amz-Signature=1/2#top", "https://host:8443/a@b.pb"),
        ("http://host:80/a@b.pb?secret", "http://host:80/a@b.pb"),
        ("zip://*.pb::ftp://ann:pw@host/a.zip", "zip://*.pb::ftp://host/a.zip"),
        ("az://data/a.pb?sv=1&sig=abc", "az://data/a.pb"),
        (
            "abfs://data@acme.dfs.core.windows.net/a?.pb",
            "abfs://data@acme.dfs.core.windows.net/a?.pb",
        ),
    ],
)
def test_how_a_url_is_shown(given, shown):
    assert [f"{named(given)}", repr(named(given))] == [shown, repr(shown)]


def test_urls_that_differ_in_their_queries_are_different_files(store):
    first, second = (named(f"{LOGIN}/get?id={number}") for number in (1, 2))
    assert len({first, second, pickle.loads(pickle.dumps(first))}) == 2


def test_a_missing_library_is_named(store, convert, monkeypatch):
    monkeypatch.setitem(sys.modules, "gcsfs", None)
    for arguments in ["gs://bucket/a.pb"], ["memory://in", "-o", "gs://bucket/out/"]:
        result = convert(*arguments, *SCHEMA)
        assert (result.status, result.err) == (
            1,
            "error: gs:// needs gcsfs: run `pip install gcsfs`\n",
        )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["memory://in/*.none"], "memory://in/*.none: error: No such file"),
        (["nosuch://in/a.pb"], "Protocol not known: nosuch"),
        (["memory://in", "-omemory://in/a.pb", "--format=csv"], "it is an input"),
        (["memory://in", "-omemory://in/b", "--format=csv"], "it is a folder"),
        (["memory://in", "-omemory://[o]ut/"], "its folder has a wildcard"),
    ],
)
def test_faults(store, convert, arguments, message):
    result = convert(*arguments, *SCHEMA)
    assert result.status == 1 and message in result.err
