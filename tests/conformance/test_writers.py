"""Each layer of an input, as its real writer leaves it."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import uuid
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest

import prototab
from conformance.environments import Environment, wheel
from conformance.schema_packages import installed_schemas
from support.framings import framed
from support.projects import REPOSITORY

KAFKA = Environment("kafka", ("confluent-kafka[protobuf]==2.16.2", "grpcio-tools"))
SHOP = """
syntax = "proto3";
package shop;
message Paid { string name = 1; int64 cents = 2; }
message Refunded {
  message Fee { string name = 1; int64 cents = 2; }
  string name = 1; int64 cents = 2;
}
"""
RECORDS = [b"\x0a\x64" + b"x" * 100 + bytes([0x10, n]) for n in (1, 2, 3)]


@pytest.fixture
def schema(tmp_path):
    (tmp_path / "shop.proto").write_text(SHOP)
    return tmp_path / "shop.proto"


def cents(tables):
    return {name: [row.cents for row in table.rows] for name, table in tables.items()}


def test_a_topic_that_confluent_wrote_and_kcat_dumped(schema, tmp_path):
    KAFKA.run("-m", "grpc_tools.protoc", "-I.", "--python_out=.", "shop.proto", cwd=tmp_path)
    KAFKA.run(Path(__file__).parent / "scripts/kafka_topic.py", tmp_path)
    kinds = {"Paid.paid": (0, 1, 2), "Refunded.refunded": (3, 4), "Fee.fee": (5,)}
    expected = {name: [n + 1 for n in range(60) if n % 6 in kinds[name]] for name in kinds}
    for name in "lengths", "both", "lines":
        with pytest.warns(UserWarning, match="1 null value"):
            assert cents(prototab.read(tmp_path / name, schema=schema)) == expected


@pytest.mark.parametrize("compression", [None, True])
def test_the_header_of_aws_glue(schema, compression):
    """Its Python client writes the header; the index after it is that of the Java client's source."""
    source = zipfile.ZipFile(wheel("aws-glue-schema-registry", "1.1.3"))
    exec(source.read("aws_schema_registry/codec.py"), codec := {})
    values = [
        codec["encode"](bytes([rank]) + record, uuid.UUID(int=7), compression)
        for rank, record in enumerate(RECORDS)
    ]
    expected = {"Paid.paid": [1], "Refunded.refunded": [2], "Fee.fee": [3]}
    assert cents(prototab.read(framed("base64", values), schema=schema)) == expected


def response_body(compression):
    """The DATA frames that a server of this process sends, as a relay in between sees them."""
    handlers = {"Get": grpc.unary_stream_rpc_method_handler(lambda *_: iter(RECORDS))}
    server = grpc.server(ThreadPoolExecutor(1), compression=compression)
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("Shop", handlers)])
    port, sent = server.add_insecure_port("127.0.0.1:0"), bytearray()
    server.start()

    def copy(source, target, kept):
        while data := source.recv(2**16):
            kept += data
            target.sendall(data)

    def relay(listener):
        client, upstream = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
        threading.Thread(target=copy, args=(client, upstream, bytearray()), daemon=True).start()
        copy(upstream, client, sent)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, args=[listener], daemon=True).start()
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
            assert list(channel.unary_stream("/Shop/Get")(b"", timeout=30)) == RECORDS
    server.stop(None)
    body, at = b"", 0
    while at + 9 <= len(sent):
        end = at + 9 + int.from_bytes(sent[at : at + 3], "big")
        body, at = body + (b"" if sent[at + 3] else sent[at + 9 : end]), end
    return body


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize("compression", list(grpc.Compression), ids=lambda each: each.name)
def test_a_body_that_grpc_wrote(schema, compression):
    body = response_body(compression)
    assert body[0] == (compression != grpc.Compression.NoCompression)
    assert cents(prototab.read(body, schema=schema, message="Paid")) == {"paid": [1, 2, 3]}


def test_the_dumps_of_a_topic(shared_data):
    folder = shared_data / "fields/kafka"
    for name, counts in ("orders.be32", [80, 20]), ("placed.lines", [80]):
        tables = prototab.read(folder / name, schema=folder / "shop.proto")
        assert [len(table.rows) for table in tables.values()] == counts


def test_the_known_formats_are_projects(tmp_path):
    """Generating one checks that each field which it names is in its schema."""
    shutil.copytree(REPOSITORY / "formats/otlp", tmp_path / "otlp")
    variables = os.environ | {"PYTHONPATH": str(installed_schemas())}
    command = [sys.executable, "-m", "prototab", "generate"]
    done = subprocess.run(command, cwd=tmp_path / "otlp", env=variables, capture_output=True)
    assert done.returncode == 0, done.stderr
