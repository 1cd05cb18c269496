"""Small conversions, all through public interfaces, that between them reach all of the engine."""

import importlib
import io
import re
import shutil
import warnings
from collections.abc import Callable
from functools import partial
from hashlib import sha256
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import orjson
import pyarrow.parquet
import yaml
from google.protobuf import json_format, text_format
from google.protobuf.message_factory import GetMessageClass

import profile_tables
import prototab
from prototab.api.schemas import load_schema
from prototab.runtime.inputs import binary
from prototab.runtime.inputs.framings import _lengths
from support import port, projects, round_trips, work
from support.framings import FRAMES, framed
from support.messages import FLOATS, NOT_FINITE, TEXTS, Filler
from support.native import WAYS
from support.projects import REPOSITORY, Project

_PACKAGE = "fuzzed"
_LARGEST_RECORD = 1500
_LONG_STREAM = 4 * 2**20
_TRACED = "step_stats", "trace_viewer", "xplane"
_SHAPES = "nested", "flat", "tables"
_WAYS = "arrow", "jsonl", "csv", "arrow", "rows", "json", "pandas"
_FRAMINGS = [name for name in FRAMES if name != "confluent"]


class Workload(NamedTuple):
    name: str
    convert: Callable[[bytes], object]
    draw: Callable[[], list[bytes]]
    """Gives the records of a new input."""
    framing: str | None = None
    message: type | None = None
    """The class of the records, where they are binary."""

    def content(self, records):
        return framed(self.framing, records) if self.framing else b"".join(records)

    def outcome(self, content):
        """The result or the error, and the warnings."""
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            result = _attempt(self.convert, content)
        return result, list(dict.fromkeys(str(warning.message) for warning in warned))


def prepare(folder, chance):
    """Does what needs no sanitizer, and would be slow under one. Gives the folder to import from."""
    files = port.written_specs() | work.FILES
    for tool in range(30):
        tables = {f"t{number}": port.random_table(chance) for number in range(5)}
        files |= port.spec(f"probe{tool}", port.USED_TABLES | tables)
    project = Project(folder, files, _PACKAGE)
    # Now and then a random table breaks a rule of the language.
    for faulty in set(re.findall(r"^specs/probe\d+\.yaml", project.run("generate").err, re.M)):
        (folder / faulty).unlink()
    return project.generate().output


def workloads(chance):
    """Writes schemas into the current folder."""
    # The engine would otherwise leave all of so short a stream for Python to cut.
    _lengths.CHUNK = _lengths._FIRST_LOOK = 16
    # Its batches then differ from Python's, which must not change how their bytes are counted.
    binary._AUDITED = 2**14
    for source in _specs, _profiles, _known_formats, _random_schemas, _json_spans:
        yield from source(chance)


def long_streams(chance):
    """Conversions that are long enough for threads. Each gives a digest of what it wrote."""
    for shape, format_ in ("nested", "parquet"), ("flat", "jsonl"), ("tables", "csv"):
        seed = chance.randrange(10**6)
        Path(path := f"long{seed}.proto").write_text(round_trips.schema_text(seed))
        root = load_schema([path])[0].message("Root")
        few = framed("varint", [_valid_record(chance, root) for _ in range(20)])
        Path("long.pb").write_bytes(few * (_LONG_STREAM // len(few)))
        options = f"--message=Root --framing=varint --shape={shape} --format={format_}"
        yield partial(_digests, "long.pb", "--schema", path, *options.split())


def _digests(*arguments):
    said = projects.prototab("convert", *arguments, "-o", "long/")
    assert said.status == 0, said.err
    digests = {path.name: sha256(path.read_bytes()).hexdigest() for path in Path("long").iterdir()}
    shutil.rmtree("long")
    return digests


def _attempt(work, *arguments):
    try:
        return work(*arguments)
    except ValueError as error:
        return type(error).__name__, str(error)


def _to(way, tables_of):
    def convert(content):
        tables = tables_of(content)
        return {name: _attempt(WAYS[way], tables[name]) for name in tables}

    return convert


def _random_record(chance, message, words=("a", "b")):
    density = 0.8
    while True:
        filler = Filler(chance, density, 2, FLOATS + NOT_FINITE, TEXTS, words, {}, False)
        record = filler.make(message, 2).SerializeToString()
        if len(record) < _LARGEST_RECORD:
            return record
        density *= 0.85


def _drawn(count, *makers, chance):
    return lambda: [chance.choice(makers)() for _ in range(count)]


def _specs(chance):
    """Written and random tables, and traces."""
    ports, works = (importlib.import_module(f"{_PACKAGE}.protos.{n}_pb2") for n in ("port", "work"))
    ways, framings = cycle(_WAYS), cycle(_FRAMINGS)
    for name, tool in importlib.import_module(_PACKAGE).TOOLS.items():
        message, is_stream = tool._CONVERTER.input.message, tool._CONVERTER.input.many
        makers = [partial(_random_record, chance, message)]
        if message is ports.Port:
            makers = [partial(_port_with_ships, chance, ports)]
        elif message is works.Work:
            makers.append(partial(work.random_work, works, chance))
        for turn in range(2 if name.startswith("probe") else 7):
            way, framing = next(ways), next(framings) if is_stream or turn % 3 == 1 else None
            draw = _drawn(3 if framing else 1, *makers, chance=chance)
            if f"specs/{name}.yaml" in work.FILES:
                way, convert = "a trace", partial(tool.to_trace, framing=framing)
            else:
                convert = _to(way, partial(tool.tables, framing=framing))
            yield Workload(f"{name} to {way}", convert, draw, framing, message)


def _port_with_ships(chance, pb):
    made = pb.Port.FromString(_random_record(chance, pb.Port))
    while len(made.ships) < 2:
        made.ships.add().ParseFromString(_random_record(chance, pb.Ship))
    return made.SerializeToString()


def _profiles(chance):
    ways = cycle(_WAYS)
    for path in sorted(REPOSITORY.glob("tests/profiler/*/*.textproto")):
        tool = profile_tables.TOOLS[path.name.partition(".")[0]]
        draw = _like_samples(chance, 1, tool._CONVERTER.input.message, [path])
        yield Workload(f"{path.name} to {(way := next(ways))}", _to(way, tool.tables), draw)
        if tool.NAME in _TRACED:
            yield Workload(f"{path.name} to a trace", tool.to_trace, draw)


def _known_formats(chance):
    """Each by its own tool, and in each shape."""
    ways = cycle(_WAYS)
    for path in sorted(REPOSITORY.glob("formats/*/specs/*.yaml")):
        folder, spec = path.parents[1], yaml.safe_load(path.read_text())
        if "tool" not in spec:
            continue
        name = spec["input"].removeprefix("list[").removesuffix("]")
        message = load_schema([folder / "protos"])[0].message(name)
        framing = spec.get("framing", chance.choice(_FRAMINGS)) if name != spec["input"] else None
        draw = _like_samples(chance, 2 if framing else 1, message, sorted(folder.glob("samples/*")))
        choices = [{"tool": spec["tool"]}] * 4
        choices += [{"schema": folder / "protos", "message": name, "shape": s} for s in _SHAPES]
        for options in [*choices, chance.choice(choices)]:
            way, read = next(ways), partial(prototab.read, framing=framing or "single", **options)
            yield Workload(
                f"{options} to {way}", _to(way, read), draw, framing, GetMessageClass(message)
            )
        for options in choices[-len(_SHAPES) :]:
            convert = _to(way := next(ways), partial(_read_apart, **options))
            yield Workload(f"{options} as a list to {way}", convert, draw, "be32")


def _read_apart(content, **options):
    records, at = [], 0
    while at < len(content):
        start, at = at + 4, at + 4 + int.from_bytes(content[at : at + 4], "big")
        records.append(content[start:at])
    return prototab.read(records, **options)


def _like_samples(chance, count, message, paths):
    """The samples' records, and random ones that use the samples' words."""
    class_ = GetMessageClass(getattr(message, "DESCRIPTOR", message))
    samples = [sample for path in paths for sample in _messages_in(path, class_)]
    words = [word for sample in samples for word in re.findall(r'"([\w./ -]+)"', str(sample))]
    makers = [sample.SerializeToString for sample in samples]
    makers.append(partial(_random_record, chance, message, ["a", *words]))
    return _drawn(count, *makers, chance=chance)


def _messages_in(path, class_):
    """Those of a file of text format or JSON, if they are of this class."""
    text = path.read_text(errors="replace")
    parse = json_format.Parse if ".json" in path.suffix else text_format.Parse
    try:
        parts = text.splitlines() if path.suffix == ".jsonl" else [text]
        return [parse(part, class_()) for part in parts]
    except (json_format.ParseError, text_format.ParseError):
        return []


def _random_schemas(chance):
    """One in each syntax: every shape, output and framing, JSON as input, and the way back."""
    first, framings = chance.randrange(10**6), cycle(_FRAMINGS)
    for seed in range(first, first + 3):
        Path(path := f"trip{seed}.proto").write_text(round_trips.schema_text(seed))
        root = load_schema([path])[0].message("Root")
        record = partial(_valid_record, chance, root)
        encoded = _drawn(3, lambda record=record: record().SerializeToString(), chance=chance)
        lines = _drawn(2, partial(_json_line, chance, record), chance=chance)
        for shape in _SHAPES:
            read = partial(prototab.read, schema=path, message="Root", shape=shape)
            for way in _WAYS:
                options = {"framing": next(framings), "skip_bad": chance.random() < 0.3}
                options["time_unit"] = chance.choice([None, None, "us", "ns"])
                name, convert = f"{path}, {shape}, {options}", _to(way, partial(read, **options))
                yield Workload(
                    f"{name} to {way}", convert, encoded, options["framing"], GetMessageClass(root)
                )
            for way in "arrow", "jsonl":
                yield Workload(f"{path}, {shape}, JSON to {way}", _to(way, read), lines)
            command = partial(_to_parquet, "--schema", path, "--message", "Root", "--shape", shape)
            yield Workload(f"{path}, {shape}, to Parquet", command, encoded, "varint")
        for _ in range(4):
            yield Workload(f"{path} and back", partial(_and_back, path, root), encoded, "varint")
        tree = root.file.message_types_by_name["Tree"]
        cells = _drawn(
            3, partial(_json_line, chance, partial(_valid_record, chance, tree)), chance=chance
        )
        yield Workload(f"{path}, from cells of JSON", partial(_of_cells, tree), cells)


def _valid_record(chance, root):
    while True:
        (made,) = round_trips.records(root, chance.random(), 1)
        if 10 < made.ByteSize() < _LARGEST_RECORD / 2:
            return made


def _json_line(chance, record):
    while True:
        made = record()
        style = {"preserving_proto_field_name": chance.random() < 0.5}
        style |= {"use_integers_for_enums": chance.random() < 0.3}
        try:
            fields = json_format.MessageToDict(
                made, descriptor_pool=made.DESCRIPTOR.file.pool, **style
            )
        except (TypeError, ValueError):  # An Any of an unknown type, or a Value that is not finite.
            continue
        return orjson.dumps(fields) + b"\n"


def _json_spans(chance):
    """What random schemas' JSON lacks: ids in hex, unknown fields, and lists of records."""
    sample = orjson.loads((REPOSITORY / "formats/otlp/samples/checkout.json").read_bytes())
    records = [orjson.dumps(sample), orjson.dumps(sample | {"later": {"é": [1.5, None, "\n"]}})]
    convert = _to("jsonl", partial(prototab.read, tool="otlp_traces"))
    for texts in [record + b"\n" for record in records], [b"[%b]" % b",".join(records)]:
        for text in texts:
            yield Workload("spans in JSON", convert, partial(list, [text, chance.choice(texts)]))


def _to_parquet(*arguments):
    """The command writes all tables at once. The last argument is the input's content."""
    Path("input.pb").write_bytes(arguments[-1])
    said = projects.prototab("convert", "input.pb", *arguments[:-1], "-o", "tables/")
    written = {}
    for path in sorted(Path("tables").glob("*.parquet")):
        table = pyarrow.parquet.ParquetFile(io.BytesIO(path.read_bytes())).read(use_threads=False)
        written[path.name] = str(table.schema), repr(table.to_pydict())
        path.unlink()
    return said.status, written


def _of_cells(tree, content):
    cells = content.decode(errors="ignore").split("\n")[:-1]
    return prototab.encode(pyarrow.table({"children": [cells]}), tree)


def _and_back(path, root, content):
    options = {"schema": path, "message": "Root", "shape": "nested", "framing": "varint"}
    (table,) = prototab.read(content, **options).values()
    return prototab.encode(table.to_arrow(), root)
