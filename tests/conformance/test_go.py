"""protoc-gen-go as a plugin: its structs compile, and read what Python wrote.

Needs Debian's protoc-gen-go, golang-go and golang-google-protobuf-dev.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from profile_tables.protos.tensorflow.core.grappler.costs import op_performance_data_pb2 as costs
from support.projects import REPOSITORY
from support.trees import snapshot

DEBIAN_LIBRARIES = Path("/usr/share/gocode")
CONFIG = """
[tool.prototab.plugins.go]
out = "go/src/profiletables"
options = ["paths=source_relative"]
"""
READER = """\
package main

import (
	"fmt"
	"io"
	"os"

	"google.golang.org/protobuf/proto"
	"profiletables/tensorflow/core/grappler/costs"
)

func main() {
	data, _ := io.ReadAll(os.Stdin)
	var list costs.OpPerformanceList
	if err := proto.Unmarshal(data, &list); err != nil {
		panic(err)
	}
	var performance *costs.OpPerformance = list.OpPerformance[0]
	var op *costs.OpInfo = performance.Op
	fmt.Println(op.Op, op.Attr["transpose"].GetB(), op.Inputs[0].Dtype,
		op.Inputs[0].Shape.Dim[0].Size, performance.ComputeCost, performance.ComputeEfficiency)
}
"""


@pytest.mark.skipif(
    not (shutil.which("go") and shutil.which("protoc-gen-go") and DEBIAN_LIBRARIES.is_dir()),
    reason="Debian's Go packages are not installed",
)
def test_go_reads_what_python_wrote(project):
    protos = snapshot(REPOSITORY / "protos/tensorflow")
    files = {f"protos/tensorflow/{name}": data for name, data in protos.items()}
    made = project({**files, "reader.go": READER}, config=CONFIG).generate()
    assert made.run("generate", "--check").status == 0

    written = costs.OpPerformanceList()
    performance = written.op_performance.add(compute_cost=2**40, compute_efficiency=0.5)
    performance.op.op = "MatMul"
    performance.op.attr["transpose"].b = True
    performance.op.inputs.add(dtype="DT_HALF").shape.dim.add(size=-1)
    done = subprocess.run(
        ["go", "run", "reader.go"],
        input=written.SerializeToString(),
        cwd=made.root,
        capture_output=True,
        env=os.environ
        | {"GO111MODULE": "off", "GOFLAGS": "", "GOPATH": f"{made.root / 'go'}:{DEBIAN_LIBRARIES}"},
    )
    assert done.stdout == b"MatMul true DT_HALF -1 1099511627776 0.5\n", done.stderr.decode()
