"""The answers of `xplane` on recorded runs, against JAX's reading of them and against XProf."""

import json
import shutil
from collections import Counter

import pytest

from conformance.environments import XPROF
from profile_tables.tools import xplane
from profiler.commands import run_bundled
from support.projects import REPOSITORY

# In ms, from `jax.profiler.ProfileData`: steps, median step, span, busy, communication, overlap.
FIGURES = {
    "runs/base": (20, 51.472, 1009.314, 746.929, 0, 0),
    "runs/base_again": (20, 54.937, 1112.931, 765.728, 0, 0),
    "runs/slower": (20, 180.437, 3541.881, 2821.165, 0, 0),
    "runs/two_devices": (20, 79.575, 1666.397, 1544.635, 442.065, 127.944),
    "profiles/amd_gpu_jax": (0, None, 32.563, 3.846, 0, 0),
    "profiles/tpu_inference": (0, None, 92477.083, 78784.927, 365.076, 0),
}


@pytest.mark.parametrize("run", FIGURES)
def test_steps_and_the_first_device(shared_data, run):
    tables = xplane.tables(shared_data / run / "host.xplane.pb")
    (summary,), device = tables["summary"].rows, tables["devices"].rows[0]
    # JAX cuts each time down to whole nanoseconds.
    assert (*summary[:2], *device[1:]) == pytest.approx(FIGURES[run], abs=0.001)
    shares = [op.share for op in tables["device_ops"].rows if op.device == device.device]
    assert sum(shares) == pytest.approx(1)


@pytest.mark.parametrize("run", ["tpu_inference", "amd_gpu_jax"])
def test_ops_take_the_time_that_xprof_gives_them(shared_data, tmp_path, run):
    path = shutil.copyfile(
        shared_data / "profiles" / run / "host.xplane.pb", tmp_path / "host.xplane.pb"
    )
    command = ("-m", "profile_tables", "convert", path, "--tool=hlo_stats", "--format=jsonl")
    theirs, ours = Counter(), Counter()
    for op in map(json.loads, XPROF.run(*command, path=[REPOSITORY / "generated"]).splitlines()):
        if op["category"] != "IDLE":
            theirs[op["hlo_op_name"]] += op["total_self_time"] / 1000
    for op in xplane.tables(path)["device_ops"].rows:
        if op.module:
            ours[op.op] += op.total_ms
    assert ours and ours == pytest.approx(theirs, rel=1e-6)


def test_compare_passes_a_repeated_run_and_names_what_slowed_another(shared_data):
    def compare(run):
        runs = shared_data / "runs"
        return run_bundled("compare", runs / "base", runs / run, "--fail-above=15", "--format=text")

    assert compare("base_again").returncode == 0
    result = compare("slower")
    assert result.returncode == 1
    assert "median_step_ms" in result.stderr and "ms_per_step" in result.stderr
    assert "sort.0" in next(line for line in result.stdout.splitlines() if "jit_train_step" in line)
