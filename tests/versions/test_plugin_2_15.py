"""A real patch release that should have been a minor one."""

import pytest

from support.versions import diff, plugin_project, summary

pytestmark = pytest.mark.slow

FIELDS = [
    *(f"sc_{part}_time_ms_avg" for part in ("idle", "infeed", "outfeed")),
    "sc_step_time_ms_average",
    *(f"fw_max_{part}_pl{n}_power_watts" for part in ("hbm", "vdd_core") for n in range(1, 5)),
]
ADDITIONS = [
    "column-added dcn_collective_stats.collectives.dataTransmittedSize",
    "column-added dcn_collective_stats.collectives.requiredBandwidth",
    "column-added dcn_collective_stats.collectives.totalStallDuration",
    "column-added input_pipeline_analyzer.steps.stepTimeMs",
    "column-added overview_page.steps.stepTimeMs",
    *(f"field-added tensorflow.profiler.OverviewPageAnalysis.{name}" for name in sorted(FIELDS)),
]


def test_the_changes_from_2_15_0_to_2_15_2(tmp_path, golden):
    _, new = (plugin_project(tmp_path / version, version) for version in ("2.15.0", "2.15.2"))
    sides = ("-C", tmp_path, "2.15.0", "2.15.2")
    report = diff(*sides)
    assert summary(report) == [*ADDITIONS, "tool-renamed framework_op_stats"]
    assert report["bump"] == "minor"
    golden("versions/diff/plugin_2_15.txt", new.run("diff", *sides).out)

    spec = new.root / "specs/framework_op_stats.yaml"
    spec.write_text(spec.read_text().replace("formerly: [tensorflow_stats]\n", ""))
    report = diff(*sides)
    assert summary(report) == [
        *ADDITIONS,
        "tool-added framework_op_stats",
        "tool-removed tensorflow_stats python tables",
    ]
    assert report["bump"] == "major"
