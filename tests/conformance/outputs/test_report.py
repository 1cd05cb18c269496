"""The report in headless Chromium."""

from pathlib import Path

import pytest

from conformance.environments import EXTRAS
from support.depot import HOSTILE, SAMPLE


@pytest.fixture
def browse(chromium):
    script = Path(__file__).with_name("browser_checks.py")
    return lambda check, *pages: EXTRAS.run(script, chromium, check, *pages)


@pytest.fixture
def report(depot, tmp_path):
    def make(*inputs):
        files = [tmp_path / f"{number}.stock.pb" for number in range(len(inputs))]
        for file, content in zip(files, inputs, strict=True):
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        page = tmp_path / "report.html"
        EXTRAS.run("-m", depot.package, "convert", *files, "-o", page, path=[depot.output])
        return page

    return make


def test_charts_sorting_filtering_and_hostile_names(browse, report):
    more = f"""
        items {{ name: "{HOSTILE}" count: 50 weight: 2 serial: {2**64 - 2} }}
        items {{ name: '<a href="x">%{{y}}</a>' count: 60 weight: 3 serial: 9 }}
    """
    browse("small_table", report(SAMPLE.replace("Zürich", HOSTILE) + more))


def test_charts_show_one_of_many_files(browse, report):
    browse("many_files", report(SAMPLE, 'items { name: "nut" count: 1 }'))


def test_100_000_rows(browse, report, depot):
    stock = depot.load("protos.depot_pb2").Stock()
    for n in range(100_000):
        count = 1_000_000 if n == 54_321 else 1 + n * 7919 % 1000
        stock.items.add(
            name=f"item {n}", count=count, weight=n + 1, serial=n, seen_at={"seconds": n}
        )
    browse("large_table", report(stock.SerializeToString()))


def test_without_the_chart_library(browse, depot, tmp_path):
    page = tmp_path / "report.html"
    hide = "import runpy, sys; sys.modules['plotly'] = None"
    command = f"{hide}; runpy.run_module('{depot.package}', run_name='__main__')"
    result = depot.python("-c", command, "convert", "-", "--tool=stock", "-o", page, input=SAMPLE)
    assert result.returncode == 0, result.stderr
    browse("without_charts", page)


def test_the_bundled_tools_have_their_charts(browse, installed, profiles, tmp_path):
    files = [
        "gpu_input_bound/localhost.input_pipeline.pb",
        "gpu_input_bound/localhost.overview_page.pb",
        "gpu_input_bound/localhost.tensorflow_stats.pb",
        "nvidia_gpu/worker.0.example.kernel_stats.pb",
        "tf1_mlp/log_memory.log",
        "tf1_mlp/step_stats.pb",
        "tpu_inference/host.roofline_model.pb",
        "tpu_inference/host.xplane.pb",
    ]
    pages = [tmp_path / f"{Path(file).name}.html" for file in files]
    for file, page in zip(files, pages, strict=True):
        result = installed.convert(profiles / file, "-o", page)
        assert (result.returncode, result.stderr) == (0, "")
    browse("has_charts", *pages)
