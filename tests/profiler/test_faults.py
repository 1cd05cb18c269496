import csv
import io

import pytest

import profile_tables
from profile_tables.tools import dcn_collective_stats, kernel_stats
from profiler.faults import FAULTS, FORMULAS, KERNELS_NAMED_LIKE_FORMULAS, SLOW_PIPELINE
from profiler.inputs import parse


@pytest.mark.parametrize("fault", FAULTS.values(), ids=list(FAULTS))
def test_a_fault_of_the_plugin_is_corrected(fault):
    output = profile_tables.tool(fault.tool).to_json(parse(fault.tool, fault.text))
    assert fault.found_in(output) == fault.ours


@pytest.mark.parametrize(("raw", "guard"), [(False, "'"), (True, "")])
def test_a_name_does_not_run_as_a_formula_unless_raw(raw, guard):
    text = kernel_stats.to_csv(parse("kernel_stats", KERNELS_NAMED_LIKE_FORMULAS), raw=raw)
    names = [row["Kernel Name"] for row in csv.DictReader(io.StringIO(text, newline=""))]
    assert names == [guard + name for name in FORMULAS]


def test_another_tools_file_is_refused():
    data = parse("tf_data_bottleneck_analysis", SLOW_PIPELINE).SerializeToString()
    with pytest.raises(profile_tables.ConversionError, match="dcn_.*DcnSlackAnalysis"):
        dcn_collective_stats.to_json(data)
