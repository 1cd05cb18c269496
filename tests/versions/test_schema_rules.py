import pytest

from prototab.model.rules import RULES
from support.random_schemas import edited_pair
from support.schema_pairs import PAIRS, changes_by_case, write_sides
from support.trees import write_files
from support.versions import compiled, diff, summary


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
