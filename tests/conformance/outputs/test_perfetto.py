"""Perfetto's own trace processor loads our traces whole."""

import itertools
import json
from math import inf, nan
from pathlib import Path

import pytest

from conformance.environments import EXTRAS, wheel
from profile_tables import TOOLS
from support.outputs import slices
from support.projects import REPOSITORY, prototab
from support.traces import IDS, jobs_project, trace_of


@pytest.fixture
def perfetto(chromium, tmp_path):
    def load(*traces):
        paths = [tmp_path / f"{number}.json" for number in range(len(traces))]
        for path, trace in zip(paths, traces, strict=True):
            path.write_text(trace)
        script = Path(__file__).with_name("perfetto_query.py")
        wheels = wheel("viztracer", "1.1.1"), wheel("perfetto", "0.59.1")
        return json.loads(EXTRAS.run(script, chromium, *wheels, *paths))

    return load


def test_any_ids_and_times(perfetto, tmp_path):
    places = list(itertools.product(IDS, IDS))
    jobs = [(*place, n, 0.5) for n, place in enumerate(places)]
    jobs += [(1, 1, nan, 1), (1, 1, 100, inf)]
    (seen,) = perfetto(trace_of(jobs_project(tmp_path / "project"), jobs))
    assert seen["errors"] == seen["losses"] == []
    assert [name for name, *_ in seen["slices"]] == [f"{p} {t}" for p, t in [*places, (1, 1)]]
    assert len({thread for _, _, thread in seen["slices"]}) == len(places)
    assert len({process for _, process, _ in seen["slices"]}) == len(IDS)


def test_spans_that_overlap(perfetto, shared_data, tmp_path):
    sample = REPOSITORY / "formats/otlp/samples/checkout.json"
    for file in sample, shared_data / "fields/otlp/spans.pb":
        assert prototab("convert", file, "-o", tmp_path / f"{file.stem}.trace").status == 0
    seen = perfetto(*((tmp_path / f"{name}.trace").read_text() for name in ("checkout", "spans")))
    assert [(len(each["slices"]), each["errors"] + each["losses"]) for each in seen] == [
        (3, []),
        (333, []),
    ]


def test_the_bundled_traces(perfetto, profiles):
    files = {"step_stats": "tf1_mlp/step_stats.pb", "xplane": "tpu_inference/host.xplane.pb"}
    traces = [TOOLS[tool].to_trace(profiles / file) for tool, file in files.items()]
    for trace, seen in zip(traces, perfetto(*traces), strict=True):
        assert seen["errors"] == seen["losses"] == []
        assert len(seen["slices"]) == len(slices(trace))
        threads = {(event["pid"], event["tid"]) for event in slices(trace)}
        assert len({thread for _, _, thread in seen["slices"]}) == len(threads)
