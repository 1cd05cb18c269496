"""Messages with every type of field, for tests of nested cells."""

from google.protobuf import text_format

from support.projects import Project

PACKAGE = "zoo_tables"
FILES = {
    "protos/zoo.proto": """
        syntax = "proto3";
        package zoo;
        import "google/protobuf/any.proto";
        import "google/protobuf/duration.proto";
        import "google/protobuf/empty.proto";
        import "google/protobuf/field_mask.proto";
        import "google/protobuf/struct.proto";
        import "google/protobuf/timestamp.proto";
        import "google/protobuf/wrappers.proto";

        enum Diet { PLANTS = 0; MEAT = 1; }
        message Animal {
          message Tag { bytes chip_id = 1; optional int32 year = 2; }
          string name = 1;
          sint64 born = 2;
          fixed64 serial = 3;
          float share = 4;
          double weight = 5;
          Diet diet = 6;
          Tag tag = 7;
          repeated Tag old_tags = 8;
          map<int32, string> meals = 9;
          map<string, Tag> friends = 10;
          google.protobuf.Timestamp fed_at = 11;
          google.protobuf.Duration nap = 12;
          google.protobuf.UInt64Value visitors = 13;
          google.protobuf.Struct notes = 14;
          google.protobuf.Any extra = 15;
          Family family = 16;
          google.protobuf.Empty nothing = 17;
          oneof home { string cage = 18; bool free = 19; }
          repeated int32 teeth = 20;
        }
        message Family { string name = 1; repeated Family children = 2; }
        message Oddities {
          map<bool, double> odds = 1;
          google.protobuf.FieldMask mask = 2;
          repeated google.protobuf.Value values = 3;
          optional google.protobuf.NullValue none = 4;
          repeated float floats = 5;
          repeated google.protobuf.Timestamp times = 6;
          repeated google.protobuf.Duration spans = 7;
          repeated google.protobuf.Any packed = 8;
          repeated Diet diets = 9;
        }
        message Zoo { repeated Animal animals = 1; }
    """,
    "protos/ledger.proto": """
        syntax = "proto2";
        package ledger;
        message Entry {
          optional string text = 1;
          optional int32 count = 2 [default = 7];
          map<string, int32> totals = 3;
          optional group Part = 4 { optional int32 size = 5; }
          extensions 100 to 199;
        }
        extend Entry { optional string clerk = 100; repeated int32 marks = 101; }
    """,
    "protos/unused.proto": 'syntax = "proto3"; package unused; message Note { string text = 1; }',
    # Only a package with a tool has the code for tables.
    "specs/names.yaml": "tool: names\ninput: zoo.Animal\ntables: {t: {columns: {name: msg.name}}}",
}

LION = """
    name: "lion" born: -5 serial: 18446744073709551615 share: 0.95 weight: 190.5 diet: MEAT
    tag { chip_id: "\\x01\\xff" } old_tags { year: 0 }
    meals { key: 10 value: "late" } meals { key: 9 value: "early" }
    friends { key: "b" value { year: 2 } } friends { key: "a" value {} }
    fed_at { seconds: 1700000000 nanos: 5000000 } nap { seconds: 1 nanos: 500000000 }
    visitors {} notes { fields { key: "age" value { number_value: 3 } } }
    family { name: "cats" children { name: "cubs" } } nothing {} cage: "" teeth: [1, 2]
"""


def zoo_project(root):
    return Project(root, FILES, PACKAGE).generate()


def lion(pb):
    return text_format.Parse(LION, pb.Animal())
