"""A stand-in for S3 and a Dask cluster, both on loopback."""

import json
import logging
import os
import subprocess
import sys
import threading
import time
import uuid
from contextlib import contextmanager

import pytest
import s3fs
from distributed import Client
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

HOST = "127.0.0.1"
PATIENCE = 300


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Store:
    """moto with short pages. It denies the requests for which `denies(method, url)` holds."""

    def __init__(self):
        self.requests, self.denies = [], None
        self._moto = DomainDispatcherApplication(create_backend_app)
        self._lock = threading.Lock()  # moto's buckets are not made for threads.

    def __call__(self, request, respond):
        method, url = request["REQUEST_METHOD"], f"{request['PATH_INFO']}?{request['QUERY_STRING']}"
        self.requests.append((method, url))
        if self.denies and self.denies(method, url):
            request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0))
            respond("403 Forbidden", [])
            return [b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"]
        with self._lock:
            return list(self._moto(request, respond))


@pytest.fixture(scope="module")
def store():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server(HOST, 0, made := Store(), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    endpoint = f"http://{HOST}:{server.port}"
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        for name, value in {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "MOTO_S3_DEFAULT_MAX_KEYS": "5",
            "no_proxy": HOST,
        }.items():
            patch.setenv(name, value)
        s3fs.S3FileSystem.clear_instance_cache()
        made.files = s3fs.S3FileSystem(
            key="dummy", secret="dummy", endpoint_url=endpoint, use_listings_cache=False
        )
        yield made
        s3fs.S3FileSystem.clear_instance_cache()
    server.shutdown()


@pytest.fixture
def bucket(store):
    """The name of an empty one."""
    store.requests, store.denies = [], None
    store.files.mkdir(name := uuid.uuid4().hex)
    return name


@contextmanager
def _dask(folder, *arguments):
    """A process with a folder and a cache of its own, and none of our paths."""
    variables = os.environ | {
        "PYTHONPATH": "",
        "PROTOTAB_THREADS": "",
        "PROTOTAB_CACHE_DIR": str(folder / "cache"),
        "DASK_TEMPORARY_DIRECTORY": str(folder),
        "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1",
        "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": f"{PATIENCE}s",
    }
    hidden = f"--host={HOST}", "--no-dashboard", f"--dashboard-address={HOST}:0"
    command = [sys.executable, "-m", "dask", *arguments, *hidden]
    with subprocess.Popen(command, cwd=folder, env=variables) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def new_scheduler(folder):
    """Its process and its address."""
    note = folder / "scheduler.json"
    with _dask(folder, "scheduler", "--port=0", f"--scheduler-file={note}") as process:
        wait_until(lambda: note.exists() and note.read_text().rstrip().endswith("\n}"))
        yield process, json.loads(note.read_text())["address"]


@pytest.fixture(scope="module")
def cluster(store, tmp_path_factory):
    """The client of two workers, which know the store."""
    folder = tmp_path_factory.mktemp("cluster")
    with (
        new_scheduler(folder) as (_, address),
        _dask(folder, "worker", address, "--nworkers=2", "--nthreads=1", "--memory-limit=0"),
        Client(address, set_as_default=False, timeout=PATIENCE) as client,
    ):
        client.wait_for_workers(2, timeout=PATIENCE)
        yield client
