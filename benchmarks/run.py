"""Runs the benchmarks. Each peer gets an environment of its own, which the first run installs."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from functools import cached_property, partial
from pathlib import Path

import first_look
import generator
import inputs
import json_input
import plans
import scaling
import streams
import traces
from records import Records
from timing import in_turn, ratios, report, spread

from conformance.environments import EXTRAS, JAX, PLUGIN_2_15, TENSORFLOW, Environment
from conformance.example_projects import generated_example
from conformance.native_engine import engine_folder

HERE = Path(__file__).parent
ARROW = Environment(
    "arrow-peers",
    (
        "protarrow==0.16.0",
        "ptars==0.0.25",
        "pyarrow==27.0.0",
        "protobuf==6.33.5",
        "google-crc32c==1.7.1",
        "orjson==3.10.18",
    ),
)
JAX_WITH_ARROW = Environment("jax-arrow", (*JAX.requirements, "pyarrow==27.0.0"))
_WITH_TENSORFLOW = """
import sys
from tensorboard_plugin_profile.convert import raw_to_tool_data
data = open(sys.argv[1], "rb").read()
print(raw_to_tool_data.tool_proto_to_tool_data(data, "kernel_stats", {}))
"""


class Benchmarks:
    def __init__(self, scratch: Path, rounds: int, stream_gib: float) -> None:
        self.scratch, self.rounds, self.stream_gib = scratch, rounds, stream_gib
        self._made = False

    @cached_property
    def _records(self) -> Records:
        return Records(self.scratch, self.rounds)

    def to_arrow(self) -> None:
        self._records.to_arrow()

    def to_parquet(self) -> None:
        self._records.to_parquet()

    def cores(self) -> None:
        self._records.cores()

    def many_files(self) -> None:
        self._records.many_files()

    def encode(self) -> None:
        self._records.encode()

    def converters(self) -> None:
        print("CPU seconds from bytes, against tensorboard-plugin-profile 2.15.2")
        self._converter_part(PLUGIN_2_15, "plugin")

    def peers(self) -> None:
        print("CPU seconds from bytes, against other libraries")
        self._converter_part(JAX, "jax")
        self._converter_part(ARROW, "arrow")

    def native(self) -> None:
        print("CPU seconds from bytes, with the native engine")
        path = [HERE.parent / "generated", engine_folder(by_clang=False)]
        for environment, part in (
            (ARROW, "op_stats"),
            (JAX_WITH_ARROW, "jax"),
            (PLUGIN_2_15, "plugin"),
        ):
            # These are short, so more rounds cost little.
            rounds = self.rounds * (3 if part == "op_stats" else 1)
            command = [environment.python, HERE / "native.py", part, self._inputs(), str(rounds)]
            subprocess.run(command, env=environment.variables(path), check=True)

    def memory(self) -> None:
        print("Growth of peak memory while writing JSON, against the plugin")
        for tool in "framework_op_stats", "trace_viewer":
            sides = [partial(self._mebibytes, side, tool, tool) for side in ("ours", "theirs")]
            report(tool, *in_turn(sides, self.rounds // 2 + 1), "MiB")

    def growth(self) -> None:
        print("At ten times the size")
        self._converter_part(PLUGIN_2_15, "growth")
        for tool in inputs.TOOLS:
            sizes = [partial(self._mebibytes, "ours", tool, n) for n in (f"{tool}.tenth", tool)]
            small, large = in_turn(sizes, self.rounds // 2 + 1)
            print(f"  {tool + ', JSON':<34} memory {spread(ratios(large, small), 'x')}", flush=True)

    def startup(self) -> None:
        print("CPU seconds of a whole process on a small file, against the plugin with TensorFlow")
        path = self.scratch / "small.kernel_stats.pb"
        path.write_bytes(inputs.make("kernel_stats", 0.001))
        commands = [("-m", "profile_tables", "convert", "--format=json"), ("-c", _WITH_TENSORFLOW)]
        ours, theirs = (json.loads(self._run(TENSORFLOW, *command, path)) for command in commands)
        if ours != theirs:
            sys.exit("startup: the outputs differ")
        sides = [partial(self._process_seconds, *command, path) for command in commands]
        report("kernel_stats, 50 rows", *in_turn(sides, self.rounds))

    def generator(self) -> None:
        generator.measure(self.scratch, 2 * self.rounds - 1)

    def scaling(self) -> None:
        scaling.measure(self.scratch, self.rounds // 2 + 1)

    def reports(self) -> None:
        print("Seconds until Chromium shows a report's rows and charts")
        for tool, scale in ("framework_op_stats", 2), ("xplane", 1):
            (self.scratch / f"{tool}.for_report").write_bytes(inputs.make(tool, scale))
        print(self._run(EXTRAS, HERE / "reports.py", self.scratch, self.rounds), end="")

    def plans(self) -> None:
        plans.measure(self.scratch, self.rounds)

    def analyses(self) -> None:
        print("CPU seconds from bytes to rows, against plain Python")
        python = generated_example("formats/otlp", self.scratch)
        print(python(HERE / "analyses.py", self.rounds).stdout, end="")

    def first_look(self) -> None:
        first_look.measure(self.scratch, self.rounds // 2 + 1)

    def streams(self) -> None:
        streams.measure(self.scratch, self.stream_gib)

    def traces(self) -> None:
        traces.measure(self.scratch, self.rounds // 2 + 1)

    def json_input(self) -> None:
        json_input.measure(self.scratch, self.rounds // 2 + 1)

    def _inputs(self) -> Path:
        for tool in () if self._made else inputs.TOOLS:
            (self.scratch / tool).write_bytes(inputs.make(tool))
            (self.scratch / f"{tool}.tenth").write_bytes(inputs.make(tool, 0.1))
        self._made = True
        return self.scratch

    def _run(self, environment: Environment, *arguments: object) -> str:
        # Both sides get to keep their bytecode, as they would after `pip install`.
        variables = environment.variables([HERE.parent / "generated"]) | {
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(self.scratch / "bytecode"),
        }
        return environment.run(*arguments, env=variables)

    def _converter_part(self, environment: Environment, part: str) -> None:
        command = [
            environment.python,
            HERE / "converters.py",
            part,
            self._inputs(),
            str(self.rounds),
        ]
        subprocess.run(command, env=environment.variables([HERE.parent / "generated"]), check=True)

    def _mebibytes(self, side: str, tool: str, name: str) -> float:
        return float(self._run(PLUGIN_2_15, HERE / "memory.py", side, tool, self._inputs() / name))

    def _process_seconds(self, *arguments: object) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        self._run(TENSORFLOW, *arguments)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parts = [
        "to_arrow",
        "to_parquet",
        "cores",
        "many_files",
        "encode",
        "converters",
        "peers",
        "native",
        "memory",
        "growth",
        "startup",
        "generator",
        "scaling",
        "plans",
        "analyses",
        "reports",
        "streams",
        "traces",
        "json_input",
        "first_look",
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--stream-gib", type=float, default=5, help="the size for `streams`")
    arguments = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks = Benchmarks(Path(scratch), arguments.rounds, arguments.stream_gib)
        for part in arguments.only or parts:
            getattr(benchmarks, part)()


if __name__ == "__main__":
    main()
