"""A project's own additions to its command line."""

import json

import pytest

GVIZ = {
    "cols": [
        {"id": "n", "label": "N", "type": "number"},
        {"id": "at", "label": "At", "type": "datetime"},
        {"id": "odd", "label": "Odd", "type": "number"},
    ],
    "rows": [{"c": [{"v": 2}, {"v": "Date(2024,0,31,12,0,0)"}, {"v": "n/a"}]}, {"c": [None]}],
}


@pytest.fixture
def extended(depot, cli, pb):
    finished = depot.load("_runtime.app.extension").Finished

    class Archives:
        def tools(self):
            return {"map": "A plan of the site.", "audit": "Tables from elsewhere."}

        def tools_for(self, path):
            return ["stock", "map", "audit"] if path.suffix == ".timeline" else []

        def prepare(self, tool, paths, options):
            if "fail" in options:
                raise ValueError(f"the archive says {options['fail']}")
            if tool == "stock":
                return pb.Stock(items=[pb.Item(name=p.stem) for p in paths]).SerializeToString()
            if tool == "map":
                return finished(b"<p>map</p>", "html")
            return finished(json.dumps([{}, GVIZ]).encode())

    return lambda *arguments, **options: cli(*arguments, **options, extension=Archives())


@pytest.fixture(autouse=True)
def archives(save, pb):
    for name in "logs/1/a", "logs/1/b", "logs/2/c", "logs/3/d":
        save(f"{name}.timeline", b"")
    save("logs/3/d.stock.pb", pb.Stock(items=[pb.Item(name="saved")]))


def names(result):
    assert result.status == 0, result.err
    return result.out.splitlines()[1:]


def test_files_are_taken_together(extended):
    options = ("--tool=stock", "--format=csv", "--columns=name")
    files = ("logs/1/a.timeline", "logs/2/c.timeline")
    assert names(extended("convert", *files, *options)) == ["a", "c"]
    assert sorted(names(extended("convert", "logs", *options))) == [
        "logs/1,a",
        "logs/1,b",
        "logs/2/c.timeline,c",
        "logs/3/d.stock.pb,saved",
    ]


def test_finished_output(extended):
    assert extended("convert", "logs/1", "--tool=map") == (0, "<p>map</p>", "")
    assert "use --format html" in extended("convert", "logs/1", "--tool=map", "--format=csv").err
    assert "does not read" in extended("convert", "logs/3/d.stock.pb", "--tool=map").err


def test_finished_tables_can_take_any_format(extended):
    assert json.loads(extended("convert", "logs/1", "--tool=audit").out) == [{}, GVIZ]
    result = extended("convert", "logs/1", "--tool=audit", "--format=csv")
    assert names(result) == ["2,2024-01-31 12:00:00,n/a", ",,"]


def test_options_and_errors(extended):
    result = extended("convert", "logs/2/c.timeline", "--tool=stock", "--option", "fail=a=b")
    assert result == (1, "", "logs/2/c.timeline: error: the archive says a=b\n")


def test_list_includes_its_tools(extended):
    assert "map\n  A plan of the site.\n" in extended("list").out
    assert "  c: timeline; derived: audit, map, stock\n" in extended("list", "logs").out
