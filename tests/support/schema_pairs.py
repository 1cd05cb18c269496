"""A before-and-after pair for each rule about schemas, and for each way that it can turn out."""

from pathlib import Path
from typing import NamedTuple


class Pair(NamedTuple):
    """A side is the text of `a.proto`, or a dict of files. `PKG` stands for the pair's package."""

    before: str | dict[str, str]
    after: str | dict[str, str]
    changes: tuple[str, ...]
    """Each as `rule subject breaks...`, with the subject relative to the package."""


def pair(before, after, *changes):
    return Pair(before, after, changes)


def fields(before, after, *changes, head=""):
    return pair(f"{head} message M {{ {before} }}", f"{head} message M {{ {after} }}", *changes)


def values(before, after, *changes):
    return pair(f"enum E {{ Z = 0; {before} }}", f"enum E {{ Z = 0; {after} }}", *changes)


def held_values(head, field, *changes):
    """A value is added to the enum of a field."""
    text = f"{head} message M {{ {field} }} enum E {{ Z = 0; %s }}"
    return pair(text % "", text % "A = 1;", *changes)


def methods(before, after, *changes):
    head = "message A {} message C {} service S"
    return pair(f"{head} {{ {before} }}", f"{head} {{ {after} }}", *changes)


def retyped(before, after, breaks):
    head = """
        message A { A next = 1; } message B { bool next = 1; } message C { C next = 1; }
        message D { D rest = 1; } enum E { Z = 0; Y = 1; }
    """
    change = f"field-type-changed M.a {breaks}"
    return fields(f"{before} a = 1;", f"{after} a = 1;", change, head=head)


P2 = 'syntax = "proto2"; package PKG;'
ED = 'edition = "2023"; package PKG;'
ED24 = 'edition = "2024"; package PKG;'
OPEN = f"{P2} message M {{ extensions 10 to 20; }}"
ALIAS = "option allow_alias = true;"
REQUIRED = "[features.field_presence = LEGACY_REQUIRED]"
ALL = "wire json python"
RPC = "rpc Get(A) returns (A)"

PAIRS = [
    # Files
    pair({"a": "", "b": ""}, "", "file-removed b.proto python"),
    pair("", {"a": "", "b": "enum E { Z = 0; }"}, "file-added b.proto", "enum-added E"),
    pair(
        "message A {} message M { A a = 1; }",
        'syntax = "proto3"; package PKG.v2; message A {} message M { A a = 1; }',
        f"package-changed a.proto {ALL}",
    ),
    pair(
        {"a": 'import public "PKG/b.proto";', "b": ""},
        {"a": 'import "PKG/b.proto";', "b": ""},
        "public-import-removed a.proto python",
    ),
    pair(
        {"a": "message M { message N {} }", "b": ""},
        {"a": "", "b": "message M { message N {} }"},
        "definition-moved M python",
    ),
    pair(
        {"a": "message M {}", "b": ""},
        {"a": 'import public "PKG/b.proto";', "b": "message M {}"},
        "public-import-added a.proto",
    ),
    pair("", 'option go_package = "x";', "option-changed a.proto"),
    pair("message M {} message N {}", "message N {} /* reordered */ message M {}"),
    # Definitions
    pair("message M { int32 a = 1; message N {} }", "", "message-removed M python"),
    pair("message M {}", "message N {}", "message-removed M python", "message-added N"),
    pair("enum E { Z = 0; }", "", "enum-removed E python"),
    pair("service S {}", "", "service-removed S python"),
    pair("", "service S {}", "service-added S"),
    pair(f"{OPEN} extend M {{ optional int32 x = 10; }}", OPEN, "extension-removed x python"),
    pair(OPEN, f"{OPEN} extend M {{ optional int32 x = 10; }}", "extension-added x"),
    pair(
        f"{OPEN} extend M {{ optional int32 x = 10; }}",
        f"{OPEN} extend M {{ optional string y = 10; }}",
        "field-renamed x json python",
        f"field-type-changed x {ALL}",
    ),
    fields("extensions 1 to 9;", "extensions 1 to 5;", "extension-range-removed M python", head=P2),
    fields("extensions 1 to 5;", "extensions 1 to max;", "extension-range-added M", head=P2),
    pair(
        "message M {} enum E { Z = 0; }",
        f"{P2} message M {{}} enum E {{ Z = 0; }}",
        "json-support-dropped M",
        "json-support-dropped E",
        "enum-closed E python",
        "option-changed a.proto",
    ),
    pair(
        f"{ED} enum E {{ Z = 0; }}",
        f"{ED} enum E {{ option features.enum_type = CLOSED; Z = 0; }}",
        "enum-closed E python",
        "option-changed E",
    ),
    pair(f"{ED24} message M {{}}", f"{ED24} local message M {{}}", "definition-hidden M python"),
    fields("enum E { Z = 0; }", "export enum E { Z = 0; }", "definition-exported M.E", head=ED24),
    pair(
        f"{ED} message M {{ message N {{}} message O {{}} }}",
        f"{ED24} message M {{ message N {{}} export message O {{}} }}",
        "definition-hidden M.N python",
        "option-changed a.proto",
    ),
    # Fields
    fields("", "int32 a = 1;", "field-added M.a"),
    fields("", "map<string, int32> a = 1;", "field-added M.a"),
    fields("", "required int32 a = 1;", "required-field-added M.a wire json", head=P2),
    fields("int32 a = 1;", "", f"field-removed M.a {ALL}"),
    fields("int32 a = 1;", 'reserved "a";', "field-removed M.a wire python"),
    fields("int32 a = 1;", "reserved 1;", "field-removed M.a json python"),
    fields("int32 a = 1;", 'reserved 1; reserved "a";', "field-removed M.a python"),
    fields(
        "required int32 a = 1;", 'reserved 1; reserved "a";', f"field-removed M.a {ALL}", head=P2
    ),
    fields("int64 host_temp = 1;", "int64 temp = 1;", "field-renamed M.host_temp json python"),
    fields("int32 a = 1;", 'int32 b = 1 [json_name = "a"];', "field-renamed M.a python"),
    fields("int32 a = 1;", "int32 a = 2;", "field-renumbered M.a wire"),
    fields("int32 a = 1;", "int32 a = 2; reserved 1;", "field-renumbered M.a wire"),
    fields(
        "int32 a = 1; int32 b = 2;",
        "int32 a = 2; int32 b = 1;",
        "field-renumbered M.a wire",
        "field-renumbered M.b wire",
    ),
    fields(
        "bool gone = 1; string name = 2; int64 size = 3;",
        "string name = 1; int64 size = 2;",
        f"field-removed M.gone {ALL}",
        "field-renumbered M.name wire",
        "field-renumbered M.size wire",
    ),
    pair(
        f"{OPEN} extend M {{ optional int32 x = 10; }}",
        f"{OPEN} extend M {{ optional int32 x = 11; }}",
        "field-renumbered x wire",
    ),
    fields(
        "string a = 1 [features.utf8_validation = NONE];",
        "string a = 1;",
        "field-utf8-checked M.a wire",
        "option-changed M.a",
        head=ED,
    ),
    pair(
        f"{P2} message M {{ map<string, int32> a = 1; }}",
        "message M { map<string, int32> a = 1; }",
        "field-utf8-checked M.a wire",
        "option-changed a.proto",
    ),
    fields("int32 a = 1;", 'int32 a = 1 [json_name = "b"];', "field-json-name-changed M.a json"),
    fields("int32 a_b = 1;", 'int32 a_b = 1 [json_name = "aB"];'),
    retyped("int32", "string", ALL),
    retyped("int32", "sint32", "wire"),
    retyped("int32", "int64", "wire json"),
    retyped("int64", "int32", ALL),
    retyped("int32", "uint32", ALL),
    retyped("bool", "int32", ALL),
    retyped("sint32", "sint64", "wire json"),
    retyped("fixed64", "sfixed64", ALL),
    retyped("float", "double", "wire json"),
    retyped("string", "bytes", ALL),
    retyped("bytes", "string", ALL),
    retyped("E", "int32", "json python"),
    retyped("A", "B", ALL),
    retyped("A", "C", "python"),
    retyped("A", "D", "json python"),
    pair(
        'import "google/protobuf/duration.proto"; message M { google.protobuf.Duration a = 1; }',
        "message M { message T { int64 seconds = 1; int32 nanos = 2; } T a = 1; }",
        "field-type-changed M.a json python",
        "message-added M.T",
    ),
    retyped("A", "bytes", ALL),
    retyped("map<string, int32>", "map<string, int64>", "wire json"),
    retyped("map<string, A>", "map<int32, A>", ALL),
    pair(
        "enum E { Z = 0; } message M { E a = 1; }",
        "message M { enum E { Z = 0; Y = 1; } E a = 1; }",
        "field-type-changed M.a python",
        "enum-removed E python",
        "enum-added M.E",
    ),
    fields(
        "M a = 1;",
        "M a = 1 [features.message_encoding = DELIMITED];",
        "field-type-changed M.a wire",
        "option-changed M.a",
        head=ED,
    ),
    fields(
        "map<string, int32> a = 1;",
        "map<string, int32> b = 1;",
        "field-renamed M.a json python",
    ),
    fields("int32 a = 1;", "repeated int32 a = 1;", f"field-cardinality-changed M.a {ALL}"),
    fields(
        "optional int32 a = 1;",
        "required int32 a = 1;",
        "field-cardinality-changed M.a wire json",
        head=P2,
    ),
    fields(
        "message AEntry { string key = 1; int32 value = 2; } repeated AEntry a = 1;",
        "map<string, int32> a = 1;",
        f"field-cardinality-changed M.a {ALL}",
    ),
    fields("int32 a = 1;", "optional int32 a = 1;", "field-presence-added M.a"),
    fields("optional int32 a = 1;", "int32 a = 1;", "field-presence-removed M.a python"),
    fields("M a = 1;", "optional M a = 1;"),
    fields("int32 a = 1;", "oneof o { int32 a = 1; }", "oneof-added M.a"),
    fields(
        "int32 a = 1; oneof o { int32 b = 2; }",
        "oneof o { int32 a = 1; int32 b = 2; }",
        "field-oneof-changed M.a wire json",
    ),
    fields(
        "oneof o { int32 a = 1; int32 b = 2; }",
        "int32 a = 1; oneof o { int32 b = 2; }",
        f"field-oneof-changed M.a {ALL}",
    ),
    fields("oneof o { int32 a = 1; }", "optional int32 a = 1;", "field-oneof-changed M.a python"),
    fields(
        "oneof o { int32 a = 1; }", "oneof p { int32 a = 1; }", "field-oneof-changed M.a python"
    ),
    fields("oneof o { int32 a = 1; }", "oneof o { int32 a = 1; bool b = 2; }", "field-added M.b"),
    fields(
        "optional int32 a = 1 [default = 5];",
        "optional int32 a = 1;",
        "field-default-changed M.a wire json",
        head=P2,
    ),
    fields(
        "required int32 a = 1 [default = 5];",
        "required int32 a = 1;",
        "field-default-changed M.a python",
        head=P2,
    ),
    fields("optional int32 a = 1;", "optional int32 a = 1 [default = 0];", head=P2),
    fields("optional float a = 1 [default = nan];", "optional float a = 1 [default=nan];", head=P2),
    fields(
        "enum E { A = 1; B = 2; } optional E a = 1;",
        "enum E { B = 2; A = 1; } optional E a = 1;",
        "field-default-changed M.a wire json",
        head=P2,
    ),
    fields("int32 a = 1;", "int32 a = 1 [deprecated = true];", "deprecated M.a"),
    fields("int32 a = 1 [deprecated = true];", "int32 a = 1;", "option-changed M.a"),
    fields("repeated int32 a = 1;", "repeated int32 a = 1 [packed = false];", "option-changed M.a"),
    fields("", "option deprecated = true;", "deprecated M"),
    # Reservations
    fields("reserved 1 to 9;", "reserved 1 to 4, 6 to 9;", "reservation-removed M wire"),
    fields("reserved 1 to 9;", "reserved 5 to 9, 1 to 4;"),
    fields('reserved "a";', "int32 a = 1;", "reservation-removed M json", "field-added M.a"),
    fields("", "reserved 7;", "reservation-added M"),
    values("reserved 3 to 5;", "reserved 3 to 4;", "reservation-removed E wire"),
    # Enum values
    values("", "A = 1;", "enum-value-added E.A"),
    values("A = 1;", "", f"enum-value-removed E.A {ALL}"),
    values("A = 1;", "reserved 1;", "enum-value-removed E.A json python"),
    values("A = 1;", 'reserved 1; reserved "A";', "enum-value-removed E.A python"),
    values("A = 1;", "B = 1;", "enum-value-renamed E.A json python"),
    values("A = 1;", "A = 2;", "enum-value-renumbered E.A wire"),
    values(
        "A = 1; B = 2;", "B = 1;", f"enum-value-removed E.A {ALL}", "enum-value-renumbered E.B wire"
    ),
    values("A = 1;", f"{ALIAS} A = 1; B = 1;", "enum-value-added E.B"),
    values(f"{ALIAS} A = 1; B = 1;", "A = 1;", "enum-value-removed E.B json python"),
    values("A = 1;", f"{ALIAS} B = 1; A = 1;", "enum-alias-first E.A json tables"),
    values(f"{ALIAS} A = 1; B = 1;", f"{ALIAS} B = 1; A = 1;", "enum-alias-first E.A tables"),
    held_values(P2, "required E e = 1;", "required-enum-value-added E.A wire json"),
    held_values(P2, "optional E e = 1;", "enum-value-added E.A"),
    held_values(ED, f"E e = 1 {REQUIRED};", "required-enum-value-added E.A json"),
    held_values(
        f"{ED} option features.enum_type = CLOSED;",
        f"E e = 1 {REQUIRED};",
        "required-enum-value-added E.A wire json",
    ),
    values("A = 1;", "A = 1 [deprecated = true];", "deprecated E.A"),
    # Methods
    methods("", f"{RPC};", "rpc-added S.Get"),
    methods(f"{RPC};", "", f"rpc-removed S.Get {ALL}"),
    methods(f"{RPC};", f"{RPC} {{}}"),
    methods(f"{RPC};", "rpc Get(C) returns (A);", "rpc-signature-changed S.Get python"),
    pair(
        f"message A {{ bool n = 1; }} message B {{ bytes n = 1; }} service S {{ {RPC}; }}",
        "message A { bool n = 1; } message B { bytes n = 1; } service S { rpc Get(B) returns (A); }",
        f"rpc-signature-changed S.Get {ALL}",
    ),
    pair(f"message A {{}} service S {{ {RPC}; }}", "message A {}", f"service-removed S {ALL}"),
    methods(f"{RPC};", "rpc Get(A) returns (stream A);", f"rpc-signature-changed S.Get {ALL}"),
    methods(
        f"{RPC};",
        f"{RPC} {{ option idempotency_level = IDEMPOTENT; }}",
        "rpc-idempotency-changed S.Get wire json",
    ),
]


def write_sides(root, cases):
    """Writes case `n` below `old/p<n>` and `new/p<n>`, so that one run compares them all."""
    folders = Path(root, "old"), Path(root, "new")
    for number, case in enumerate(cases):
        for folder, side in zip(folders, case, strict=False):
            for name, text in ({"a": side} if isinstance(side, str) else side).items():
                if not text.lstrip().startswith(("syntax", "edition")):
                    text = f'syntax = "proto3"; package PKG; {text}'
                path = folder / f"p{number}" / f"{name}.proto"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text.replace("PKG", f"p{number}"), "utf-8")
    return folders


def changes_by_case(report):
    """The changes of a JSON report by the number of their case, with relative subjects."""
    found = {}
    for change in report["changes"]:
        package, _, subject = change["subject"].replace("/", ".").partition(".")
        found.setdefault(int(package[1:]), []).append({**change, "subject": subject})
    return found
