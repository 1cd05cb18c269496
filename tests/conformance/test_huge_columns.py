"""A column may hold more text than the 2 GiB that Arrow's offsets reach, also in nested cells."""

import subprocess
import sys

import pytest

from conformance.native_engine import engine_folder
from support.framings import varint

_PROTO = """syntax = "proto3";
message Book { repeated Page pages = 1; }
message Page { string text = 1; }
"""
_BOOKS, _LETTERS = 2100, 2**20
_SCRIPT = """
import sys, duckdb, prototab, pyarrow.compute as compute
from prototab.cli import main

books = prototab.read("books.pb", schema="book.proto", shape="nested")["book"].to_arrow()
books.validate()
texts = [chunk.flatten().field("text") for chunk in books["pages"].chunks]
print(len(books), sum(compute.sum(compute.binary_length(text)).as_py() for text in texts))
del books, texts
with open("books.pb", "rb") as file:
    records = [file.read(2**20 + 11)[3:], None] * 2100
structs = prototab.Decoder("book.proto", "Book")(records)
assert [cell.is_valid for cell in structs] == [True, False] * 2100
del structs
assert not main("convert books.pb --schema book.proto --shape nested -o books.parquet".split())
duckdb.execute("SET enable_progress_bar = false")
print(*duckdb.sql("SELECT count(*), sum(strlen(pages[1].text)) FROM 'books.parquet'").fetchall()[0])
"""


def _field(payload):
    return b"\x0a" + varint(len(payload)) + payload


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("huge")
    (folder / "book.proto").write_text(_PROTO)
    book = _field(_field(b"a" * _LETTERS))
    with (folder / "books.pb").open("wb") as file:
        file.writelines([varint(len(book)) + book] * _BOOKS)
    yield folder
    (folder / "books.pb").unlink()


@pytest.mark.parametrize("native", ["1", "0"])
def test_nested_text_of_over_2_gib(folder, monkeypatch, native):
    monkeypatch.setenv("PROTOTAB_NATIVE", native)
    monkeypatch.setenv("PYTHONPATH", str(engine_folder()))
    done = subprocess.run(
        [sys.executable, "-c", _SCRIPT], cwd=folder, capture_output=True, text=True
    )
    assert done.stdout == f"{_BOOKS} {_BOOKS * _LETTERS}\n" * 2, done.stderr
    assert "Python computes" not in done.stderr
