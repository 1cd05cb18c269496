"""Files that need no schema: the known formats, and installed packages."""

import gzip
import json
import shutil
import sys

import pytest
from google.protobuf import json_format, text_format
from google.protobuf.message_factory import GetMessageClass

import prototab
from prototab.api.offers import known_formats
from support import projects
from support.framings import framed, varint
from support.manual import examples
from support.shop import LEDGER, SHOP, SIZES

FORMATS = projects.REPOSITORY / "formats"
NAMES = sorted(path.name for path in FORMATS.iterdir())


def message(tool, content):
    (found,) = (c for each in known_formats() for c in each.candidates if c.offer.name == tool)
    parse = text_format.Parse if isinstance(content, str) else json_format.ParseDict
    return parse(content, GetMessageClass(found.message)())


def sample(name):
    return next(FORMATS.glob(f"*/samples/{name}")).read_text()


def one_line(tool, name):
    return json_format.MessageToJson(message(tool, sample(name)), indent=None) + "\n"


def example(label, tool="tf_example", **more):
    features = {"feature": {"label": {"int64_list": {"value": [label]}}}}
    return message(tool, {"features" if tool == "tf_example" else "context": features, **more})


def run(*losses):
    values = ({"summary": {"value": [{"tag": "loss", "simple_value": x}]}} for x in losses)
    events = [{"file_version": "brain.Event:2"}, *values]
    return framed("tfrecord", [message("tensorboard", {"wall_time": 1, **e}) for e in events])


def column(table, id_):
    at = [each.id for each in table.columns].index(id_)
    return [record[at] for record in table.records()]


@pytest.mark.parametrize("name", NAMES)
def test_a_format_is_specs_with_goldens(name, request):
    update = ["--update"] * request.config.getoption("--update")
    result = projects.prototab("-C", FORMATS / name, "test", *update)
    assert (result.status, result.err) == (0, ""), result.out
    assert not list((FORMATS / name).rglob("*.py"))
    assert f"formats/{name}/" in (projects.REPOSITORY / "NOTICE").read_text()


def test_the_content_tells_the_tool(here, convert):
    profile = gzip.compress(message("pprof", sample("cpu.txtpb")).SerializeToString())
    write = message("prometheus", sample("write.txtpb"))
    for tool, data, table in [
        ("pprof", profile, "functions"),
        ("prometheus", write.SerializeToString(), "samples"),
        ("otlp_logs", framed("be32", [message("otlp_logs", sample("logs.txtpb"))] * 2), "logs"),
        ("tf_example", framed("tfrecord", [example(1), example(2)]), "examples"),
    ]:
        here({"data": data})
        result = convert("data", "--format=csv")
        assert (result.status, result.err) == (0, f"note: read as {tool}\n")
        assert convert("-", "--format=csv", stdin=data) == result
        assert convert("data", "--format=csv", "--tool", tool).out == result.out
        assert prototab.read("data")[table].rows == prototab.read(data)[table].rows != []
    assert column(prototab.read([example(5).SerializeToString()])["examples"], "label") == [5]
    assert "feature.label" in convert("data", "--shape=flat", "--format=csv").out


@pytest.mark.parametrize(
    "data",
    [
        LEDGER,
        # These have the fields of an event, a profile and a remote write, but not their marks.
        framed("tfrecord", [b"\x09" + bytes(7) + b"\x40\x10\x05"] * 9),
        b"\x0a\x04\x08\x01\x10\x02" * 20,
        b"\x0a\x08\x0a\x06\x0a\x01a\x12\x01b" * 20,
        b'{"features": [{"type": "Feature"}]}',
    ],
)
def test_another_file_is_taken_for_none(here, convert, data):
    here({"other": data})
    result = convert("other")
    assert (result.status, result.out) == (1, "")
    assert "--schema" in result.err and "`prototab inspect other`" in result.err
    with pytest.raises(prototab.ConversionError, match="schema=.*prototab inspect"):
        prototab.read("other")


def test_a_cut_download_is_called_so(here, convert):
    here({"cpu": gzip.compress(message("pprof", sample("cpu.txtpb")).SerializeToString())[:-60]})
    assert "truncated" in (result := convert("cpu")).err and result.status == 1


def test_runs_are_named_and_may_be_unfinished(here, convert):
    here({"logs/a/events.out.tfevents.1": run(4), "logs/a/events.out.tfevents.2": run(3)})
    here({"logs/b/events.out.tfevents.1": run(2, 1)[:-3], "logs/b/checkpoint": b"\0" * 99})
    with pytest.warns(UserWarning, match="still being written"):
        scalars = prototab.read("logs")["scalars"]
    assert column(scalars, "source") == ["logs/a", "logs/a", "logs/b"]
    assert column(scalars, "value") == [4, 3, 2]
    result = convert("logs", "--format=jsonl", "-j1")
    assert result.status == 0 and "logs/b/checkpoint" in result.err
    assert [json.loads(row)["source"] for row in result.out.splitlines()][1:] == [
        "logs/a",
        "logs/b",
    ]


def test_a_run_may_end_anywhere_but_not_be_damaged(here, convert):
    whole, ends = run(2, 1), [len(run(2)), len(run(2, 1))]
    for size in range(0, len(whole) + 1, 7):
        here({"tfevents": whole[:size]})
        result = convert("tfevents", "--format=jsonl")
        assert result.status == 0, (size, result.err)
        assert len(result.out.splitlines()) == sum(end <= size for end in ends)
    here({"tfevents": whole[:-1] + bytes([whole[-1] ^ 1])})
    assert "checksum" in (result := convert("tfevents")).err and result.status == 1


def test_shards_beside_other_files(here, convert):
    shards = {f"set/a.tfrecord-{n}": framed("tfrecord", [example(n)]) for n in (1, 2)}
    here({**shards, "set/a.tfrecord-0": b"", "set/dataset_info.json": '{"name": "a"}'})
    assert column(prototab.read("set")["examples"], "label") == [1, 2]
    here({"set/a.tfrecord-0": b"damaged" * 20})
    result = convert("set", "-j1")
    assert result.status == 1 and "set/a.tfrecord-0: error" in result.err


@pytest.mark.slow
def test_a_sequence_is_never_read_as_an_example(here, convert):
    steps = {"feature_list": {"t": {"feature": [{"int64_list": {"value": [1]}}] * 2}}}
    sequence = example(1, "tf_sequence_example", feature_lists=steps)
    here({"soon": framed("tfrecord", [example(0), sequence])})
    assert column(prototab.read("soon")["examples"], "t") == [None, [1, 1]]
    here({"late": framed("tfrecord", [example(0)]) * 30_000 + framed("tfrecord", [sequence])})
    for arguments in ["late"], ["soon", "--tool=tf_example"]:
        result = convert(*arguments, "-o", "out.csv")
        assert result.status == 1 and "--tool tf_sequence_example" in result.err


@pytest.mark.parametrize("before", [100, 1500])
def test_a_sequence_is_told_after_many_examples(here, convert, before):
    steps = {"feature_list": {"t": {"feature": [{"int64_list": {"value": [1]}}]}}}
    sequence = example(1, "tf_sequence_example", feature_lists=steps)
    examples = framed("tfrecord", [example(0)]) * before
    for tool, end in ("tf_example", []), ("tf_sequence_example", [sequence]):
        here({"data": examples + framed("tfrecord", end)})
        assert convert("data", "--format=csv").err == f"note: read as {tool}\n"


def test_a_package_is_seen_as_soon_as_it_is_installed(here, convert):
    sys.path.append("site")
    here({"site/shelf-1.dist-info/METADATA": "Name: shelf\n"})
    for name in "first", "second":
        here({"site/shelf-1.dist-info/entry_points.txt": f"[prototab.packages]\nshelf = {name}"})
        assert f"the installed package {name} is damaged" in convert(command="list").err
    shutil.rmtree("site")
    assert convert(command="list").err == ""


def test_lines_of_all_three_signals(here, convert, tables):
    spans = json.dumps(json.loads(sample("checkout.json"))) + "\n"
    lines = spans * 80 + one_line("otlp_metrics", "metrics.txtpb")
    lines += one_line("otlp_logs", "logs.txtpb").replace("MDEyMzQ1Njc4OWFiY2RlZg==", "ab" * 16)
    here({"all.jsonl": lines})
    sizes = {"spans": 240, "logs": 3, "points": 6}
    found = prototab.read("all.jsonl")
    assert {name: len(found[name].rows) for name in sizes} == sizes
    found = tables("-", stdin=lines.encode())
    assert {name: len(found[name]) for name in sizes} == sizes
    assert convert("all.jsonl", "--format=trace").out.count('"ph":"X"') == 240
    result = convert("all.jsonl", "--table=logs", "--format=jsonl")
    assert len(result.out.splitlines()) == 3 and "passed over" not in result.err
    result = convert("all.jsonl", "--tool=otlp_logs", "--format=jsonl")
    assert len(result.out.splitlines()) == 3 and "passed over 81 records" in result.err


def test_profiles_and_spans_are_compared(here, convert):
    for name, before, after, grown in [
        ("cpu.txtpb", "[3, 30]", "[3, 90]", "hash"),
        ("checkout.json", "400100000000", "400300000000", "checkout"),
    ]:
        here({"old": sample(name), "new": sample(name).replace(before, after)})
        assert convert("old", "old", "--fail-above=1", command="compare").status == 0
        result = convert("old", "new", "--fail-above=1", command="compare")
        assert result.status == 1 and grown in result.err


def test_a_project_keeps_its_own_files(here, convert):
    shutil.copytree(FORMATS / "pprof/protos", "protos")
    here({"pyproject.toml": '[tool.prototab]\npackage = "own"', "cpu": sample("cpu.txtpb")})
    here({"run": run(1)})
    assert "read as perftools.profiles.Profile" in convert("cpu").err
    assert "read as tensorboard" in convert("run").err
    assert "flat" in convert("cpu", "--tool=pprof").out
    assert "no tool `pprog`" in convert("cpu", "--tool=pprog").err


def test_a_project_s_string_does_not_swallow_a_known_format(here, convert):
    def field(number, value):
        return bytes([number << 3 | 2]) + varint(len(value)) + value

    span = field(1, b"\xff" * 16) + field(2, b"\xfe" * 8) + field(5, b"get") + b"\x39" + b"\x01" * 8
    here({"spans": field(1, field(2, field(2, span) * 99))})
    projects.Project(".", {"protos/a.proto": 'syntax = "proto3"; message A { string s = 1; }'})
    assert "read as otlp_traces" in convert("spans").err


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Two packages of one schema. The names of files imply only the first."""
    folder, made = tmp_path_factory.mktemp("site"), []
    for spec in f'files: ["*.ledger.pb"]\n{SIZES}', SIZES.replace("tool: sizes", "tool: other"):
        files = {"protos/shop.proto": SHOP, "specs/s.yaml": spec}
        made.append(project := projects.Project(folder / str(len(made)), files).generate())
        settings = (project.output / "pyproject.toml").read_text()
        entry = settings.split('[project.entry-points."prototab.packages"]')[1].split("\n\n")[0]
        (info := project.output / f"{project.package}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {project.package}\n")
        (info / "entry_points.txt").write_text("[prototab.packages]" + entry.replace('"', ""))
    return made


@pytest.mark.slow
def test_installed_packages_add_their_tools(here, convert, site):
    first, second = site
    sys.path += [str(project.output) for project in site]
    here({"a.ledger.pb": LEDGER, "b.ledger.pb": LEDGER, "unnamed": LEDGER})
    listing = convert(command="list").out
    assert f"Package {first.package}:\nsizes" in listing and "\notlp_traces\n" in listing
    assert first.package not in sys.modules
    result = convert("a.ledger.pb", "--format=jsonl")
    assert (result.status, json.loads(result.out)) == (0, {"id": 7, "lines": 2})
    assert first.package in sys.modules and second.package not in sys.modules
    assert prototab.read("a.ledger.pb")["sizes"].rows == [(7, 2)]
    assert prototab.read("*.pb")["sizes"].to_arrow()["id"].to_pylist() == [7, 7]
    assert "several tools read it; choose with --tool" in convert("unnamed").err
    assert convert("unnamed", "--format=jsonl", f"--tool={second.package}.other").out == result.out
    assert prototab.read(LEDGER, tool="other")["sizes"].rows == [(7, 2)]


@pytest.mark.filterwarnings("error")
def test_the_manual(here, convert):
    here({"spans.json": sample("checkout.json")})
    for line in examples("docs/formats.md", "sh")[0].splitlines():
        _, command, *arguments = line.split()
        assert convert(*arguments, command=command).status == 0
    exec(examples("docs/formats.md", "python")[0], names := {})
    assert column(names["spans"], "duration_ms") == [100, 30, 40]


def test_faults_in_what_tells_a_spec_s_files(project):
    spec = f"marks: [orders.id | orders.linez]\ngrowing: true\n{SIZES}"
    err = project({"protos/shop.proto": SHOP, "specs/s.yaml": spec}).run("generate").err
    assert "`orders` has no field `linez`" in err and "only a stream of records" in err


def test_a_span_without_an_id_is_not_its_own_child():
    span = {"name": "lone", "start_time_unix_nano": 10**6, "end_time_unix_nano": 3 * 10**6}
    data = message("otlp_traces", {"resource_spans": [{"scope_spans": [{"spans": [span]}]}]})
    slowest = prototab.read(data.SerializeToString(), tool="otlp_traces")["slowest"]
    assert column(slowest, "self_ms") == [2]
