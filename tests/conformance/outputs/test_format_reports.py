"""Each known format's report answers its usual question at the top."""

import sys

import pytest

from conformance.environments import EXTRAS
from support.projects import REPOSITORY, prototab

INPUTS = {
    "loss_curves": "tensorboard",
    "slowest_spans": "otlp/spans.pb",
    "errors_by_service": "otlp/logs.be32",
    "hottest_functions": REPOSITORY / "formats/pprof/samples/cpu.txtpb",
}


@pytest.mark.parametrize("check", INPUTS)
def test_the_top_of_the_page(check, in_browser, shared_data, tmp_path, monkeypatch):
    (with_plotly,) = EXTRAS.python.parents[1].glob("lib/*/site-packages")
    monkeypatch.setattr(sys, "path", [*sys.path, str(with_plotly)])
    page = tmp_path / "report.html"
    result = prototab("convert", shared_data / "fields" / INPUTS[check], "-o", page)
    assert result.status == 0, result.err
    in_browser(f"format_checks.{check}", page)
