import sysconfig

import pytest

from prototab.project.rules import RULES
from support.exchange import false_labels
from support.random_schemas import edited_pair
from support.schema_pairs import PAIRS, changes_by_case, write_sides
from support.trees import write_files
from support.versions import compiled, diff, protoc, summary


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    return write_sides(tmp_path_factory.mktemp("pairs"), PAIRS)


@pytest.fixture(scope="module")
def found(sides):
    return changes_by_case(diff(*sides))


@pytest.mark.parametrize("number", range(len(PAIRS)))
def test_pair(found, number):
    changes = found.get(number, [])
    assert summary({"changes": changes}) == sorted(PAIRS[number].changes)
    for change in changes:
        assert change["bump"] == str(RULES[change["rule"]].bump)
        assert bool(change["breaks"]) == (change["bump"] == "major")


def test_labels_say_what_writing_and_reading_show(tmp_path):
    wrong, seen = false_labels(tmp_path, PAIRS)
    assert not wrong
    assert seen.keys() == {"", "wire", "json", "json wire"}


def test_a_retired_field_may_leave_its_name_to_another(tmp_path):
    text = 'syntax = "proto3"; message M { %s }'
    old = write_files(tmp_path / "old", {"a.proto": text % "string a = 1;"})
    new = write_files(tmp_path / "new", {"a.proto": text % "string old_a = 1; M a = 2;"})
    assert summary(diff(old, new)) == ["field-added M.a", "field-renamed M.a json python"]


@pytest.mark.slow
def test_equal_inputs_are_silent(tmp_path):
    cases = [*PAIRS, *map(edited_pair, range(60))]
    for side in write_sides(tmp_path, cases):
        compiled(side, "--include_imports")
        assert diff(side, side.with_suffix(".binpb")) == {"bump": "none", "changes": []}


def test_a_changed_package_hides_no_other_change(tmp_path):
    text = 'syntax = "proto3"; package %s; message M { M next = 1; %s }'
    old = write_files(tmp_path / "old", {"a.proto": text % ("v1", "int32 a = 2;")})
    new = write_files(tmp_path / "new", {"a.proto": text % ("v2", "")})
    assert summary(diff(old, new)) == [
        "field-removed v1.M.a wire json python",
        "package-changed a.proto wire json python",
    ]


def test_custom_options_count_by_value_and_not_by_order(tmp_path):
    text = """
        syntax = "proto3";
        import "google/protobuf/descriptor.proto";
        extend google.protobuf.FieldOptions { int32 x = 50001; int32 y = 50002; }
        message M { int32 a = 1 [%s]; int32 b = 2 [(x) = %d]; }
    """
    old = write_files(tmp_path / "old", {"a.proto": text % ("(x) = 1, (y) = 2", 1)})
    new = write_files(tmp_path / "new", {"a.proto": text % ("(y) = 2, (x) = 1", 2)})
    assert summary(diff(old, new)) == ["option-changed M.b"]


API = """
    syntax = "proto3";
    import "google/api/annotations.proto";
    import "rules.proto";
    message M { string a = 1 [%s]; }
    service S { rpc Get(M) returns (M) { option (google.api.http) = { %s }; } }
"""
RULES_PROTO = """
    syntax = "proto2";
    import "google/protobuf/descriptor.proto";
    message Rules { optional int32 min_len = 1; repeated string in = 2; map<string, int32> by = 3; }
    extend google.protobuf.FieldOptions { optional Rules rules = 50001; }
"""


def test_custom_options_are_shown_by_name_with_their_values(project):
    before = API % ('(rules) = { min_len: 1 by { key: "k" value: 1 } }', 'get: "/v1/m"')
    made = project(
        {"protos/a.proto": before, "lib/rules.proto": RULES_PROTO}, "demo", 'include = ["lib"]'
    )
    stored = made.generate().output / "demo/contract.json"
    made.write(
        {"protos/a.proto": API % ('(rules) = { min_len: 5 in: ["x", "y"] }', 'get: "/v2/m"')}
    )
    assert [change["message"] for change in diff("-C", made.root, stored)["changes"]] == [
        "option (rules).by['k'] changed from 1 to unset;"
        ' option (rules).in changed from unset to ["x", "y"];'
        " option (rules).min_len changed from 1 to 5",
        'option (google.api.http).get changed from "/v1/m" to "/v2/m"',
    ]


def test_an_option_without_its_definition_is_shown_by_number(tmp_path):
    for name, length in (("old", 1), ("new", 2)):
        text = API % (f"(rules).min_len = {length}", "")
        made = write_files(tmp_path / name, {"a.proto": text, "rules.proto": RULES_PROTO})
        protoc(made, "--python_out=.", f"-I{sysconfig.get_path('purelib')}")
    (change,) = diff(tmp_path / "old/a_pb2.py", tmp_path / "new/a_pb2.py")["changes"]
    assert change["message"] == "option (50001) changed, and its definition was not found"


def test_how_an_option_was_encoded_is_no_change(tmp_path):
    text = """
        syntax = "proto3";
        import "google/protobuf/descriptor.proto";
        extend google.protobuf.FieldOptions { repeated int32 x = 50001 [packed = %s]; }
        message M { int32 a = 1 [(x) = 300, (x) = -1]; }
    """
    sides = [write_files(tmp_path / word, {"a.proto": text % word}) for word in ("true", "false")]
    assert summary(diff(*sides)) == ["option-changed x"]


def test_a_field_is_required_in_an_edition_as_in_proto2(tmp_path):
    edition = 'edition = "2023"; message M { %s }'
    texts = {
        "proto2": 'syntax = "proto2"; message M { required int32 a = 1; }',
        "required": edition % "int32 a = 1 [features.field_presence = LEGACY_REQUIRED];",
        "without": edition % "reserved 1; reserved a;",
    }
    sides = [write_files(tmp_path / name, {"a.proto": text}) for name, text in texts.items()]
    assert diff(*sides[:2])["bump"] == "patch"
    assert summary(diff(*sides[1:])) == ["field-removed M.a wire json python"]
