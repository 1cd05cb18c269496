"""Seeded random schemas, each with a copy that has had a few random edits."""

import copy
import random
from dataclasses import dataclass, field

INTEGERS = "int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64".split()
TYPES = [*INTEGERS, *"bool string bytes float double A B E E F Box.E group".split()]
LABELS = ["", "", "optional", "required", "repeated", "map", "oneof x", "oneof y"]
SYNTAXES = ['syntax = "proto2"', 'syntax = "proto3"', 'edition = "2023"']


@dataclass
class Member:
    """A field or an enum value. Rendering drops whatever the syntax does not allow."""

    name: str
    number: int
    type: str = ""
    label: str = ""
    default: int | None = None
    json_name: str = ""


@dataclass
class Holder:
    members: list[Member]
    numbers: set[int] = field(default_factory=set)
    names: set[str] = field(default_factory=set)


@dataclass
class Schema:
    syntax: str
    package: str
    holders: dict[str, Holder]
    methods: dict[str, list[str]]


def edited_pair(seed):
    """The text of a file before and after. `PKG` stands for its package."""
    rng = random.Random(seed)
    holders = {name: Holder([_field(rng, n) for n in range(1, 5)], {9}, {"z"}) for name in "AB"}
    holders["extend"] = Holder([_field(rng, 100)])
    for name in ("E", "F", "Box.E"):
        holders[name] = Holder([Member(f"{name[-1]}{n}", n) for n in range(3)], {9}, {"Z"})
    before = Schema(rng.choice(SYNTAXES), "PKG", holders, {"Get": ["A", "B", ""]})
    after = copy.deepcopy(before)
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        _edit(rng, after)
    return _render(before), _render(after)


def _field(rng, number):
    default = rng.choice([None, None, 0, 1, 2])
    return Member(f"f_{number}", number, rng.choice(TYPES), rng.choice(LABELS), default)


def _edit(rng, schema):
    name = rng.choice(["A", "A", "A", "B", "B", "E", "E", "Box.E", "extend"])
    holder, is_enum = schema.holders[name], name.endswith("E")
    if len(holder.members) < (2 if is_enum else 1):
        return
    member = rng.choice(holder.members)
    fresh = rng.randrange(10, 99) + (100 if name == "extend" else 0)
    edits = "add remove remove rename renumber swap type type type label label default json"
    match rng.choice([*edits.split(), "unreserve", "reorder", "other"]):
        case "add" if is_enum:
            holder.members.append(Member(f"E{fresh}", rng.choice([fresh, member.number])))
        case "add":
            holder.members.append(_field(rng, fresh))
        case "remove":
            holder.members.remove(member)
            holder.numbers |= {member.number} if rng.random() < 0.7 else set()
            holder.names |= {member.name} if rng.random() < 0.6 else set()
        case "rename":
            member.name += "x"
        case "renumber":
            holder.numbers |= {member.number} if rng.random() < 0.5 else set()
            member.number = fresh
        case "swap":
            other = rng.choice(holder.members)
            member.number, other.number = other.number, member.number
        case "type":
            akin = [other for other in TYPES if other[-1:] == member.type[-1:]]
            member.type = rng.choice(rng.choice([TYPES, akin or TYPES]))
        case "label":
            member.label = rng.choice(LABELS)
        case "default":
            member.default = rng.choice([None, 0, 1, 2])
        case "json":
            member.json_name = rng.choice([f"j{member.number}", member.name.replace("_", "")])
        case "unreserve":
            rng.choice([holder.numbers, holder.names]).clear()
        case "reorder":
            rng.shuffle(holder.members)
        case "other":
            _edit_file(rng, schema)


def _edit_file(rng, schema):
    match rng.choice(["syntax", "syntax", "package", "method", "method", "no method"]):
        case "syntax":
            schema.syntax = rng.choice(SYNTAXES)
        case "package":
            schema.package = "PKG.v2"
        case "method":
            options = ["", "option idempotency_level = IDEMPOTENT;", "option deprecated = true;"]
            sides = [rng.choice(["A", "A", "stream A"]), rng.choice(["B", "B", "A"])]
            schema.methods["Get"] = [*sides, rng.choice(options)]
        case "no method":
            schema.methods.clear()


def _render(schema):
    holders = schema.holders
    is_proto3 = "proto3" in schema.syntax
    extensions = "".join(_render_field(schema, m, True) for m in _unique(holders["extend"]))
    methods = (f"rpc {n}({a}) returns ({b}) {{ {o} }}" for n, (a, b, o) in schema.methods.items())
    return "\n".join(
        [
            f"{schema.syntax}; package {schema.package};",
            *(f"message {name} {{\n{_render_fields(schema, holders[name])}}}" for name in "AB"),
            *(f"enum {name} {{ {_render_values(schema, holders[name])} }}" for name in "EF"),
            f"message Box {{ enum E {{ {_render_values(schema, holders['Box.E'])} }}",
            "}" if is_proto3 else "extensions 100 to 199; }",
            f"extend Box {{ {extensions} }}" if extensions and not is_proto3 else "",
            f"service S {{ {' '.join(methods)} }}",
        ]
    )


def _unique(holder):
    return {member.number: member for member in holder.members}.values()


def _render_reserved(schema, holder, members):
    quote = "" if "edition" in schema.syntax else '"'
    numbers = sorted(holder.numbers - {member.number for member in members})
    names = sorted(holder.names - {member.name for member in members} - {_prefix(members) + "Z0"})
    return "".join(f"reserved {item}; " for item in [*numbers, *(quote + n + quote for n in names)])


def _prefix(members):
    return members[0].name[0] if members else ""


def _values(schema, holder):
    """An open enum must start with 0."""
    members = list({member.name: member for member in holder.members}.values())
    if "proto2" in schema.syntax or members[0].number == 0:
        return members
    zeros = [member for member in members if member.number == 0]
    rest = [member for member in members if member.number != 0]
    return [*(zeros or [Member(_prefix(members) + "Z0", 0)]), *rest]


def _render_values(schema, holder):
    members = _values(schema, holder)
    has_alias = len({member.number for member in members}) < len(members)
    values = "".join(f"{member.name} = {member.number}; " for member in members)
    option = "option allow_alias = true; " if has_alias else ""
    return option + values + _render_reserved(schema, holder, members)


def _render_fields(schema, holder):
    members = list(_unique(holder))
    text = "".join(_render_field(schema, m) for m in members if not m.label.startswith("oneof"))
    for label in ("oneof x", "oneof y"):
        if inner := "".join(_render_field(schema, m) for m in members if m.label == label):
            text += f"{label} {{ {inner} }}\n"
    return text + _render_reserved(schema, holder, members)


def _render_field(schema, member, is_extension=False):
    is_proto2, is_edition = "proto2" in schema.syntax, "edition" in schema.syntax
    label, type_, options = member.label, member.type, []
    if is_extension and label != "repeated":
        label = "optional"
    values = _values(schema, schema.holders[type_]) if type_[-1] in "EF" else []
    if label == "map" and values and values[0].number != 0:
        label = "repeated"
    is_message = type_ in ("A", "B", "group")
    if type_ == "group" and (label == "map" or not is_proto2):
        type_ = "B"
        if is_edition and label != "map":
            options.append("features.message_encoding = DELIMITED")
    implicit = label == "" and not is_proto2 and not is_message
    if is_edition and (implicit or label == "required"):
        options.append(f"features.field_presence = {'IMPLICIT' if implicit else 'LEGACY_REQUIRED'}")
    singular = label not in ("map", "repeated") and not is_message and not implicit
    if member.default is not None and singular and (is_proto2 or is_edition):
        options.append(f"default = {_default(type_, member.default, values)}")
    if member.json_name and not is_extension:
        options.append(f'json_name = "{member.json_name}"')

    if label == "map":
        prefix, type_ = "", f"map<string, {type_}>"
    elif label == "repeated":
        prefix = label
    elif label.startswith("oneof") or is_edition:
        prefix = ""
    elif is_proto2:
        prefix = label or "optional"
    else:
        prefix = "optional" if label else ""
    ending = f"= {member.number}" + (f" [{', '.join(options)}]" if options else "")
    if type_ == "group":
        return f"{prefix} group {member.name.capitalize()} {ending} {{}}\n"
    return f"{prefix} {type_} {member.name} {ending};\n"


def _default(type_, number, values):
    if values:
        return values[number % len(values)].name
    if type_ in ("string", "bytes"):
        return f'"{number or ""}"'
    if type_ == "bool":
        return "true" if number else "false"
    return "0.1" if number == 2 and type_ in ("float", "double") else number
