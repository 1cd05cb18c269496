"""Every table of the known formats and of an XSpace runs in the engine, on data that fills it."""

import pytest

import prototab
from profile_tables.tools import xplane
from profiler.xspaces import dispatching, space
from support.native import QUICK_WAYS, WAYS, compare, engine_off, watching
from support.projects import REPOSITORY

pytestmark = pytest.mark.usefixtures("engine")
SAMPLES = {
    "otlp_logs": "logs.txtpb",
    "otlp_metrics": "metrics.txtpb",
    "otlp_traces": "checkout.json",
    "pprof": "cpu.txtpb",
    "prometheus": "write.txtpb",
    "tensorboard": "events.out.tfevents.run",
    "tf_example": "pets.jsonl",
    "tf_sequence_example": "clips.jsonl",
}


def test_each_format_has_a_sample():
    assert set(SAMPLES) == {path.name for path in REPOSITORY.glob("formats/*/goldens/*")}


@pytest.mark.parametrize("tool", SAMPLES)
def test_a_known_format(tool):
    (sample,) = REPOSITORY.glob(f"formats/*/samples/{SAMPLES[tool]}")
    with engine_off():
        tables = prototab.read(sample, tool=tool)
        expected = {(name, way): WAYS[way](tables[name]) for name in tables for way in QUICK_WAYS}
        assert all(table.rows for table in tables.values())
    with watching() as watched:
        tables = prototab.read(sample, tool=tool)
        for (name, way), result in expected.items():
            before = watched.starts
            assert WAYS[way](tables[name]) == result
            assert watched.starts > before and not watched.declines, (name, way)


@pytest.mark.parametrize("kind", ["GPU", "TPU"])
def test_an_xspace(kind):
    data = space(dispatching(kind, [3, 5])).SerializeToString()
    assert not compare(xplane, data, QUICK_WAYS).declines
    for name in "ops", "steps", "device_ops":
        with watching() as watched:
            assert xplane.tables(data)[name].rows
        assert watched.starts == 1
