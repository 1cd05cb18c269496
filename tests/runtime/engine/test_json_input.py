"""The engine reads JSON records itself, with the messages, errors and warnings of Python."""

import gzip
import json
import os
import random
import warnings
from unittest import mock

import pytest
from google.protobuf import json_format

import prototab
from prototab.api.schemas import load_schema
from prototab.runtime.engine.checker import Checker
from prototab.runtime.inputs import Feed, Inferred, Input, read
from prototab.runtime.inputs.decoder import Decoder
from prototab.runtime.inputs.unparsed import Unparsed
from support import json_texts, port, round_trips, zoo
from support.messages import FLOATS, NOT_FINITE, TEXTS, Filler
from support.native import WAYS, engine_off, engine_on
from support.projects import Project

pytestmark = pytest.mark.usefixtures("engine")
SEED = int(os.environ.get("PROTOTAB_SEED", 0))
COUNT = int(os.environ.get("PROTOTAB_JSON_COUNT", 50))
PROTO = """
    syntax = "proto3";
    package all;
    import "google/protobuf/struct.proto";
    import "google/protobuf/wrappers.proto";
    message Loose {
      map<string, google.protobuf.Value> values = 1;
      google.protobuf.Value value = 2;
      google.protobuf.ListValue list = 3;
      google.protobuf.NullValue none = 4;
      repeated google.protobuf.BytesValue seals = 5;
      map<bool, bytes> marks = 6;
      google.protobuf.FloatValue share = 7;
      map<uint32, Loose> inner = 8;
      int32 ab_c = 9;
      int32 a_bc = 10;
      string renamed = 11 [json_name = "@id"];
      Hiding hiding = 13;
    }
    message Hiding { int32 ClearField = 1; repeated int32 counts = 2; }
    message Holder { Loose loose = 1; }
"""


@pytest.fixture(scope="module")
def types(tmp_path_factory):
    files = zoo.FILES | port.PROTOS | {"protos/all.proto": PROTO}
    made = Project(tmp_path_factory.mktemp("json"), files).generate()
    names = "zoo.Animal zoo.Oddities ledger.Entry port.Ship papers.Papers all.Loose all.Holder"
    pairs = (name.split(".") for name in names.split())
    return {name: getattr(made.load(f"protos.{file}_pb2"), name) for file, name in pairs}


def outcome(input_, data, **options):
    warned, found = [], []
    try:
        got = read(input_, Feed(data, warn=warned.append, **options))
        for message in got if input_.many else [got]:
            found.append(message.SerializePartialToString(deterministic=True))
    except ValueError as error:
        return found, str(error), warned
    return found, None, warned


def compare(input_, data, **options):
    """Gives the outcome, and how many records the engine has left to Python."""
    with engine_off():
        expected = outcome(input_, data, **options)
    in_python = mock.patch.object(Decoder, "_value", autospec=True, side_effect=Decoder._value)
    with engine_on(), in_python as left:
        assert outcome(input_, data, **options) == expected, (data[:2000], options)
    return expected, left.call_count


def random_text(chance, message_type):
    density = chance.choice([0.1, 0.3, 0.6])
    filler = Filler(chance, density, 2, FLOATS + NOT_FINITE, TEXTS, ["a"], {}, bad_times=False)
    while True:
        try:
            value = json_format.MessageToDict(
                filler.make(message_type, depth=6),
                preserving_proto_field_name=chance.random() < 0.3,
                use_integers_for_enums=chance.random() < 0.3,
            )
        except (json_format.Error, ValueError, TypeError):  # JSON has no spelling for it.
            filler.filled = 0
            continue
        return json.dumps(
            value, ensure_ascii=chance.random() < 0.5, indent=chance.choice([None, None, 1])
        )


@pytest.mark.parametrize("name", ["Animal", "Oddities", "Entry", "Ship", "Papers", "Loose"])
def test_random_and_mutated_records(types, name):
    chance, records, left = random.Random(f"{SEED} {name}"), 0, 0
    for _ in range(COUNT):
        texts = [random_text(chance, types[name]) for _ in range(chance.randint(1, 3))]
        for _ in range(chance.randrange(3)):
            texts[at] = json_texts.mutated(chance, texts[(at := chance.randrange(len(texts)))])
        names = [
            chance.sample(["chip_id", "id", "seals", "marks"], chance.randrange(2)) for _ in "12"
        ]
        input_ = Input(types[name], many=chance.random() < 0.8, hex_fields=names[0])
        data = json_texts.as_file(chance, texts)
        if input_.many and chance.random() < 0.15:
            data = [text.encode(errors="surrogateescape") for text in texts]
        options = {chance.choice(["hex_fields", "base64_fields"]): names[1]}
        left += compare(input_, data, skip_bad=chance.random() < 0.5, **options)[1]
        records += len(texts)
    assert left < 0.6 * records


@pytest.mark.parametrize(
    ("name", "template"),
    [
        *(("Ship", f'{{"{key}":?}}') for key in "i32 u64 s64 single real flag id state".split()),
        *(("Animal", f'{{"{key}":?}}') for key in "name fedAt nap visitors tag teeth".split()),
        *(("Loose", f'{{"{key}":?}}') for key in "value list none share values".split()),
        ("Animal", '{"meals":{?:""}}'),
        ("Animal", '{"name":"a","other":?}'),
        ("Oddities", '{"none":?}'),
        ("Papers", '{"grades":[?]}'),
    ],
)
def test_each_value(types, name, template):
    texts = [
        template.replace("?", value).encode(errors="surrogateescape")
        for value in json_texts.VALUES
        if len(value) < 1000
    ]
    (found, _, _), left = compare(
        Input(types[name], many=True), b"\n".join([b"{}"] * 256 + texts), skip_bad=True
    )
    assert len(found) > 256 and left < len(texts)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Animal", '{"name":"é\\ud83d\\ude00","born":"-5","serial":18446744073709551615}'),
        ("Animal", '{"fed_at":"2024-02-29T12:00:00.5+05:30","nap":"-1.5s","visitors":0}'),
        ("Animal", '{"OldTags":[{"ChipId":"_w"}],"diet":"MEAT","cage":null,"free":false}'),
        ("Animal", '{"notes":{"a":[1,null,{},[]]},"share":NaN,"weight":"-Infinity"}'),
        ("Animal", '{"name":"a","tag":{"colour":["é",1.50]},"age":3}'),
        ("Papers", '{"visa":{"entry":[{"day":1.0}]},"grades":[2,"FIRST"]}'),
    ],
)
def test_usual_records_need_no_python(types, name, text):
    (found, error, _), left = compare(Input(types[name], many=True), f"{text}\n{text}".encode())
    assert (len(found), error, left) == (2, None, 0)


@pytest.mark.parametrize("form", ["lines", "list", "one", "gzip", "utf-16"])
def test_long_input_is_read_across_its_chunks(types, form):
    animals = [{"name": "é" * (n % 50), "born": n + 1, "old": n} for n in range(5000)]
    animals[4000]["name"] = "x" * 300_000
    texts = [json.dumps(animal, ensure_ascii=False) for animal in animals]
    data = {
        "lines": "\n".join(texts).encode(),
        "list": f"[{', '.join(texts)}]".encode(),
        "one": json.dumps({"family": {"children": [{"name": t} for t in texts]}}).encode(),
        "gzip": gzip.compress("\n".join(texts).encode(), 1),
        "utf-16": "\r\n".join(texts).encode("utf-16"),
    }[form]
    input_ = Input(types["Animal"], many=form != "one")
    (found, error, _), left = compare(input_, data)
    assert (len(found), error) == (5000 if input_.many else 1, None)
    assert left < 5  # A chunk may end inside a word.
    assert compare(input_, data[:-9], skip_bad=True)[0] != (found, None, [])


def test_a_zero_does_not_replace_a_value_when_records_are_merged(types):
    data = b'{"born":5,"tag":{"chipId":"QQ=="}}\n{"born":0,"tag":{"chipId":""}}'
    with engine_on():
        merged = read(Input(types["Animal"], batched=[["old_tags"]]), data + b"\n{}" * 20_000)
    assert (merged.born, merged.tag.chip_id) == (5, b"A")


@pytest.mark.parametrize(
    ("last", "is_refused"),
    [
        ('{"chipId":"00"}', True),
        ('{"chipId":"QQ=="}', False),
        ('{"chipId":"QQ==","colour":1}', False),
        ('{"chipId":"QQ==","year":"x"}', False),
    ],
)
def test_undeclared_hex(types, last, is_refused):
    data = f'{{"tag":{{"chipId":"0011223344556677"}}}}\n{{"tag":{last}}}'.encode()
    (_, error, _), _ = compare(Input(types["Animal"], many=True), data, skip_bad=True)
    assert ("look like hex" in (error or "")) == is_refused


@pytest.mark.parametrize(
    "other",
    [
        '{"odds":{}}',
        '{"children":[],"name":"cats"}',
        '{"unheard":1}',
        '{"name":"a","traceEvents":[{"ph":"X"}]}',
        '{"name":"a","foreign":1}',
    ],
)
def test_records_of_other_messages(types, other):
    inferred = Inferred(is_named=True, foreign={("zoo.Animal", "foreign"): "stranger"})
    data = f'{{"born":1}}\n{other}\n{{"born":2}}'.encode()
    (found, _, warned), _ = compare(
        Input(types["Animal"], many=True), data, skip_bad=True, inferred=inferred
    )
    assert len(found) == 2 and len(warned) == 1


def test_a_message_that_holds_the_input(types):
    input_ = Input(types["Loose"], many=True, inside=[(types["Holder"], "loose")])
    data = b'{"loose":{"abC":1}}\n{}\n{"loose":{"aBc":2}}'
    (found, _, warned), left = compare(input_, data, skip_bad=True)
    assert (found, left) == ([b"\x48\x01", b"\x50\x02"], 0) and "without `loose`" in warned[0]


@pytest.mark.parametrize("passes", [True, False])
def test_only_checked_records_stay_unparsed(types, engine, passes):
    checker = Checker(engine, types["Animal"].DESCRIPTOR)
    inspect = checker.inspect if passes else lambda records: None
    with engine_on(), mock.patch.object(checker, "inspect", side_effect=inspect) as inspected:
        data = b'{"born":1}\n' * 20_000
        batches = list(read(Input(types["Animal"], many=True), data, checker=checker).batches())
    assert {isinstance(batch.messages, Unparsed) for batch in batches} == {passes}
    assert sum(len(call.args[0]) for call in inspected.call_args_list) == 20_000
    assert [animal.born for batch in batches for animal in batch.messages] == [1] * 20_000


def jumbled(chance, value):
    """With its keys in any order, and without the Anys and extensions that Python would read."""
    if isinstance(value, list):
        return [jumbled(chance, item) for item in value if "'@type'" not in str(item)]
    if not isinstance(value, dict):
        return value
    pairs = chance.sample(list(value.items()), len(value))
    return {
        key: jumbled(chance, item)
        for key, item in pairs
        if not (key.startswith("[") or (isinstance(item, dict) and "@type" in item))
    }


@pytest.mark.parametrize("seed", range(SEED, SEED + max(COUNT // 16, 3)))
def test_tables_of_random_schemas(tmp_path, seed):
    """The engine's records have fields and map entries in the order of the text, and not protobuf's."""
    (path := tmp_path / "trip.proto").write_text(round_trips.schema_text(seed))
    root, chance, lines = load_schema([path])[0].message("Root"), random.Random(seed), []
    for message in round_trips.records(root, seed, 12):
        try:
            value = json_format.MessageToDict(message, descriptor_pool=root.file.pool)
        except (TypeError, ValueError):  # JSON has no spelling for it.
            continue
        lines.append(json.dumps(jumbled(chance, value)))
    shape = ("nested", "flat", "tables")[(seed + seed // 3) % 3]

    def tables():
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            made = prototab.read(
                "\n".join(lines).encode(), schema=path, message="Root", shape=shape
            )
            ways = WAYS["arrow"], WAYS["jsonl"]
            found = {name: [way(made[name]) for way in ways] for name in made}
        return found, {str(warning.message) for warning in warned}

    with engine_off():
        expected = tables()
    as_streams = mock.patch("prototab.runtime.inputs.stream.SHORT_BYTES", 0)
    in_batches = mock.patch("prototab.runtime.inputs.records._BATCH_RECORDS", 1)
    with engine_on(), as_streams, in_batches:
        assert tables() == expected
