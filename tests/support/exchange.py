"""Finds what really breaks between two schemas, by writing with each and reading with the other."""

import itertools
import re
from collections import Counter

from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.descriptor import FieldDescriptor as F
from google.protobuf.descriptor_pb2 import EnumDescriptorProto
from google.protobuf.message import DecodeError, EncodeError, Message

from prototab.schemas.descriptors import definitions
from support.schema_pairs import changes_by_case, write_sides
from support.versions import compiled, diff

# These show only with a third schema, in an `Any`, or in a client's retries; docs/versions.md says so.
_RISKS = re.compile(
    r"^(field|enum-value|reservation)-removed|^(package|rpc-idempotency)-changed| to group "
)
_NUMBERS = {
    F.CPPTYPE_INT32: [7, -(2**31), 2**31 - 1],
    F.CPPTYPE_INT64: [7, -(2**63), 2**63 - 1],
    F.CPPTYPE_UINT32: [7, 2**32 - 1],
    F.CPPTYPE_UINT64: [7, 2**64 - 1],
    F.CPPTYPE_FLOAT: [1.5],
    F.CPPTYPE_DOUBLE: [1.5, 1e300],
    F.CPPTYPE_BOOL: [True],
}


def load(folder):
    """The file descriptors of each case that `write_sides` wrote, by its number."""
    pool, cases = descriptor_pool.DescriptorPool(), {}
    for name, file in compiled(folder, "--include_imports").items():
        if name.startswith("p"):
            _add_probes(file)
        added = pool.AddSerializedFile(file.SerializeToString())
        if name.startswith("p"):
            cases.setdefault(int(name.partition("/")[0][1:]), []).append(added)
    return cases


def _add_probes(file):
    """A message for each enum, so that its values travel even if no field has them."""
    for name, enum in list(definitions(file, file.package)):
        if isinstance(enum, EnumDescriptorProto):
            probe = file.message_type.add(
                name=f"Probe{name[len(file.package) :]}".replace(".", "_")
            )
            probe.field.add(
                name="e", number=1, label=F.LABEL_REPEATED, type=F.TYPE_ENUM, type_name=f".{name}"
            )


def what_breaks(old_files, new_files):
    """Out of `wire` and `json`. None if a message requires itself, and so cannot be written."""
    broken = set()
    pairs = list(_namesakes(old_files, new_files, "message_types_by_name"))
    services = _by_name(new_files, "services_by_name")
    for name, service in _by_name(old_files, "services_by_name").items():
        for method in service.methods:
            kept = name in services and services[name].methods_by_name.get(method.name)
            if not kept or _call(method) != _call(kept):
                return {"wire", "json"}
            pairs += [(method.input_type, kept.input_type), (method.output_type, kept.output_type)]
    for old, new in pairs:
        for writer, reader in ((old, new), (new, old)):
            if not (samples := list(_samples(writer))):
                return None
            for message in samples:
                broken |= {kind for kind in ("wire", "json") if not _arrives(message, reader, kind)}
        if any(_parses(old, data) and not _parses(new, data) for data in _bad_texts(old, new)):
            broken.add("wire")
    return broken


def false_labels(root, cases):
    """The cases whose labels differ from what really breaks, and how many broke each way."""
    old, new = write_sides(root, cases)
    labelled, before, after = changes_by_case(diff(old, new)), load(old), load(new)
    wrong, seen = [], Counter()
    for number in range(len(cases)):
        changes = labelled.get(number, [])
        if (real := what_breaks(before[number], after[number])) is not None:
            seen[" ".join(sorted(real))] += 1
            certain = [
                each for each in changes if not _RISKS.search(f"{each['rule']} {each['message']}")
            ]
            if not _labels(certain) <= real <= _labels(changes):
                wrong.append((number, real, changes))
    return wrong, seen


def _labels(changes):
    return {kind for change in changes for kind in change["breaks"]} & {"wire", "json"}


def _by_name(files, kind):
    return {name: each for file in files for name, each in getattr(file, kind).items()}


def _namesakes(old_files, new_files, kind):
    after = _by_name(new_files, kind)
    return ((old, after[name]) for name, old in _by_name(old_files, kind).items() if name in after)


def _call(method):
    return method.full_name, method.client_streaming, method.server_streaming


def _new(descriptor):
    return message_factory.GetMessageClass(descriptor)()


def _fields(descriptor):
    return [*descriptor.fields, *descriptor.file.pool.FindAllExtensions(descriptor)]


def _is_map(field):
    return field.message_type is not None and field.message_type.GetOptions().map_entry


def _get(message, field):
    return message.Extensions[field] if field.is_extension else getattr(message, field.name)


def _values(field, depth):
    if field.message_type:
        return list(_samples(field.message_type, depth + 1))
    if field.enum_type:
        return [value.number for value in field.enum_type.values]
    if field.cpp_type == F.CPPTYPE_STRING:
        return ["seven!"] if field.type == F.TYPE_STRING else [b"\xff\x00"]
    return _NUMBERS[field.cpp_type]


def _put(message, field, value):
    """A repeated field gets the value twice, which neither a single field nor a map can hold."""
    if _is_map(field):
        if isinstance(value.value, Message):
            _get(message, field)[value.key].CopyFrom(value.value)
        else:
            _get(message, field)[value.key] = value.value
    elif field.is_repeated:
        _get(message, field).extend([value, value])
    elif field.message_type:
        _get(message, field).SetInParent()
        _get(message, field).CopyFrom(value)
    elif field.is_extension:
        message.Extensions[field] = value
    else:
        setattr(message, field.name, value)


def _samples(descriptor, depth=0):
    """The least message, one for each value of each field, and one for each two fields."""
    if depth > 3:
        return
    required = [field for field in descriptor.fields if field.is_required]
    fields = _fields(descriptor) if depth < 2 else required
    values = {field: _values(field, depth) for field in fields}
    if not all(values[field] for field in required):
        return
    each = [[(field, value)] for field in fields for value in values[field]]
    last = [(field, values[field][-1]) for field in fields if values[field] and not depth]
    for settings in ([], *each, *itertools.combinations(last, 2)):
        message = _new(descriptor)
        for field, value in [*((field, values[field][0]) for field in required), *settings]:
            _put(message, field, value)
        if message.IsInitialized():
            yield message


def _arrives(message, reader, kind):
    read = _new(reader)
    try:
        if kind == "wire":
            read.ParseFromString(message.SerializeToString())
        else:
            json_format.Parse(json_format.MessageToJson(message), read, ignore_unknown_fields=True)
    except (DecodeError, EncodeError, json_format.Error):
        return False
    return read.IsInitialized() and _same(message, read)


def _partner(item, own, others):
    """The field or the enum value of the same name, or else one that is only renamed."""
    names = {each.name for each in own}
    renamed = (each for each in others if each.number == item.number and each.name not in names)
    return next((each for each in others if each.name == item.name), None) or next(renamed, None)


def _same(written, read):
    own, others = _fields(written.DESCRIPTOR), _fields(read.DESCRIPTOR)
    is_set = {field for message in (written, read) for field, _ in message.ListFields()}
    for field in own:
        other = _partner(field, own, others)
        if other is None or (field.message_type and is_set.isdisjoint([field, other])):
            continue
        if is_set.isdisjoint([field, other]) and field.cpp_type != other.cpp_type:
            continue
        ours, theirs = _items(written, field), _items(read, other)
        if _has_unknown_value(field, other, ours):
            continue
        if len(ours) != len(theirs) or (field.message_type and other not in is_set):
            return False
        if not all(_same_value(field, a, other, b) for a, b in zip(ours, theirs, strict=True)):
            return False
    return True


def _has_unknown_value(field, other, items):
    """An enum value that only the writer has is like a field that only it has."""
    if _is_map(field) and _is_map(other):
        field, other = field.message_type.fields[1], other.message_type.fields[1]
        items = [entry.value for entry in items]
    if not (field.enum_type and other.enum_type):
        return False
    return not all(_counterparts(field, item, other) for item in items)


def _counterparts(field, number, other):
    own, others = field.enum_type.values, other.enum_type.values
    partners = (_partner(value, own, others) for value in own if value.number == number)
    return {partner.number for partner in partners if partner}


def _items(message, field):
    value = _get(message, field)
    if not _is_map(field):
        return list(value) if field.is_repeated else [value]
    entry = message_factory.GetMessageClass(field.message_type)
    return [entry(key=key, value=item) for key, item in value.items()]


def _same_value(field, written, other, read):
    if field.message_type and other.message_type:
        return _same(written, read)
    if field.enum_type and other.enum_type:
        return _counterparts(field, written, other) == {read}
    return written == read or (written != written and read != read)


def _bad_texts(old, new):
    """Python cannot put other bytes than UTF-8 into a string, but C++ can."""
    least = _new(old)
    for field in _fields(old):
        other = _partner(field, _fields(old), _fields(new))
        text = field.message_type.fields[0] if _is_map(field) else field
        if other and text.type == F.TYPE_STRING:
            least.Clear()
            _put(least, field, _values(field, 0)[1] if _is_map(field) else "seven!")
            yield least.SerializePartialToString().replace(b"seven!", b"seven\xff")


def _parses(descriptor, data):
    try:
        _new(descriptor).MergeFromString(data)
    except DecodeError:
        return False
    return True
