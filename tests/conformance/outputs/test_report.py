"""The report in headless Chromium."""

import subprocess

import pytest

from conformance.environments import EXTRAS
from support.depot import HOSTILE, SAMPLE


@pytest.fixture
def browse(in_browser):
    return lambda check, *pages: in_browser(f"browser_checks.{check}", *pages)


@pytest.fixture
def report(depot, tmp_path):
    def make(*inputs, options=(), status=0, name="report.html"):
        files = [tmp_path / f"{number}.stock.pb" for number in range(len(inputs))]
        for file, content in zip(files, inputs, strict=True):
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        page = tmp_path / name
        command = [EXTRAS.python, "-m", depot.package, "convert", *files, "-o", page, *options]
        assert subprocess.run(command, env=EXTRAS.variables([depot.output])).returncode == status
        return page

    return make


def test_charts_sorting_filtering_and_hostile_names(browse, report):
    more = f"""
        items {{ name: "{HOSTILE}" count: 50 weight: 2 serial: {2**64 - 2} }}
        items {{ name: '<a href="x">%{{y}}</a>' count: 60 weight: 3 serial: 9 }}
    """
    browse("small_table", report(SAMPLE.replace("Zürich", HOSTILE) + more))


def test_the_search(browse, report):
    more = (
        'items { name: "Größe 3" count: 32 weight: 0.666666 } items { name: "endless" weight: inf }'
    )
    browse("searching", report(SAMPLE + more))


@pytest.mark.parametrize("check", ["going_back", "in_the_dark", "on_a_phone"])
def test_ways_to_read(browse, report, check):
    browse(check, report(SAMPLE + f'items {{ name: "{"a long name/" * 20}" count: 1 weight: 1 }}'))


def test_a_chart_says_what_limit_cut(browse, report):
    pages = [report(SAMPLE, options=[f"--limit={n}"], name=f"{n}.html") for n in (0, 2)]
    browse("cut_by_limit", *pages)


def test_many_files_are_side_by_side(browse, report):
    inputs = SAMPLE, 'items { name: "nut" count: 1 }', b"\x12\x7f\x0a"
    browse("many_files", report(*inputs, status=1))


def test_a_large_scatter_is_sampled_evenly(browse, report, depot):
    items = [{"name": "a", "count": 1 + n % 1000, "weight": n + 1} for n in range(20_000)]
    stock = depot.load("protos.depot_pb2").Stock(items=items)
    browse("even_scatter", report(stock.SerializeToString(), options=["--table=items"]))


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


@pytest.fixture
def bundled_report(installed, profiles, tmp_path):
    def make(file, *options, with_csv=False):
        page = tmp_path / f"{len(list(tmp_path.iterdir()))}.html"
        result = installed.convert(profiles / file, "-o", page, *options)
        assert (result.returncode, result.stderr) == (0, "")
        if with_csv:
            folder = f"{page.with_suffix('')}/"
            installed.convert(profiles / file, "-o", folder, "--format=csv", "--raw", check=True)
        return page

    return make


def test_the_bundled_tools_have_their_charts(browse, bundled_report):
    files = [
        "gpu_input_bound/localhost.overview_page.pb",
        "nvidia_gpu/worker.0.example.kernel_stats.pb",
        "tf1_mlp/log_memory.log",
        "tf1_mlp/step_stats.pb",
        "keras_cpu/host.xplane.pb",
        "tpu_inference/host.xplane.pb",
    ]
    browse("has_charts", *map(bundled_report, files))


def test_top_ops_do_not_depend_on_the_order(browse, bundled_report):
    file, table = "gpu_input_bound/localhost.tensorflow_stats.pb", "--table=without_idle"
    orders = [], ["--sort=operation"]
    browse("top_ops", *(bundled_report(file, table, *order, with_csv=True) for order in orders))


def test_the_roofline(browse, bundled_report):
    browse("roofline", bundled_report("tpu_inference/host.roofline_model.pb", with_csv=True))


def test_a_bar_is_all_of_an_ops_time(browse, bundled_report):
    browse("whole_ops", bundled_report("tpu_inference/host.xplane.pb", with_csv=True))


def test_conclusions_and_advice(browse, bundled_report):
    files = [f"gpu_input_bound/localhost.{tool}.pb" for tool in ("overview_page", "input_pipeline")]
    browse("advice", *map(bundled_report, files))


def test_units_read_as_in_the_terminal(browse, report):
    browse("units", report(SAMPLE, options=["--table=volumes"]))
