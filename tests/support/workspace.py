"""The gRPC repository that docs/existing-repository.md describes."""

import os
import subprocess
import sys

from support.manual import examples, run_shell
from support.trees import proto, write_files

PAGE = "docs/existing-repository.md"
TILL = """
import "base/v1/money.proto";
import "google/api/annotations.proto";
message PayRequest { base.v1.Money amount = 1; }
message PayResponse { string receipt = 1; }
service Till {
  rpc Pay(PayRequest) returns (PayResponse) { option (google.api.http) = {post: "/v1/pay"}; }
}
"""
CALL = """
from concurrent.futures import ThreadPoolExecutor
import grpc

class Till(till_pb2_grpc.TillServicer):
    def Pay(self, request, context):
        return till_pb2.PayResponse(receipt=f"paid {request.amount.cents}")

server = grpc.server(ThreadPoolExecutor())
till_pb2_grpc.add_TillServicer_to_server(Till(), server)
port = server.add_insecure_port("127.0.0.1:0")
server.start()
with grpc.insecure_channel(f"127.0.0.1:{port}") as channel:
    print(pay(channel, 250).receipt)
server.stop(0).wait()
"""


def write_workspace(root, more=()):
    """Commits it as `main`, before it uses prototab."""
    files = {
        "buf.yaml": examples(PAGE, "yaml")[0],
        "pyproject.toml": '[project]\nname = "acme"\ndynamic = ["dependencies"]\n',
        "src/acme/__init__.py": "",
        "proto/api/shop/v1/till.proto": proto(TILL, "shop.v1"),
        "proto/common/base/v1/money.proto": proto("message Money { int64 cents = 1; }", "base.v1"),
    }
    write_files(root, files | dict(more))
    settings = "-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false"
    run_shell(f"git init -q -b main; git add -A; git {settings} commit -qm Start", root)


def call_the_till(root, python=sys.executable, before="", after=""):
    """Runs the page's client against a server on loopback, and gives what is printed."""
    code = "\n".join([before, *examples(PAGE, "python"), CALL, after])
    # The proxy settings of the environment must not apply to loopback.
    variables = os.environ | {"PYTHONPATH": "src", "no_grpc_proxy": "127.0.0.1"}
    done = subprocess.run(
        [python, "-c", code], cwd=root, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
