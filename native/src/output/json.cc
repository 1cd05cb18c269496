#include "output/json.h"

#include <cmath>
#include <utility>

namespace prototab {
namespace {

constexpr const char* kOddType = "a well-known type has other fields";

// One outside the years 1 to 9999 keeps its fields.
void add_timestamp(Buffer& out, Value seconds, Value nanos) {
  Wide nanoseconds = seconds.wide() * kBillion + nanos.wide();
  if (nanoseconds < -62135596800 * kBillion || nanoseconds >= 253402300800 * kBillion) {
    out.add("{\"seconds\":\""), add_integer(out, seconds);
    return out.add("\",\"nanos\":"), add_integer(out, nanos), out.put('}');
  }
  Value time = time_at(nanoseconds);
  out.put('"');
  add_time(out, of_int(time.integer, Type::Time), 'T');
  add_fraction(out, time.size);
  out.add("Z\"");
}

void add_in_camel_case(std::string& out, std::string_view path) {
  for (size_t at = 0; at < path.size(); ++at) {
    bool is_hump = path[at] == '_' && at + 1 < path.size() && uint8_t(path[at + 1] - 'a') < 26;
    out += is_hump ? char(path[++at] - 'a' + 'A') : path[at];
  }
}

bool has_64_bits(Scalar type) {
  return type == Scalar::Int64 || type == Scalar::Uint64 || type == Scalar::Sint64 ||
         type == Scalar::Fixed64 || type == Scalar::Sfixed64;
}

// -0.0 is not: protobuf keeps it.
bool is_zero(Value value) { return value.is_string() ? !value.size : !value.integer; }

// (json VALUE HEX-FIELDS)
Value json(Value value, Value hex_fields, Machine& machine) {
  size_t start = machine.scratch.size();
  if (!machine.json) machine.json = std::make_shared<JsonWriter>(machine.host, hex_fields);
  machine.json->set_hex_fields(hex_fields);
  machine.json->add(machine.scratch, value);
  return machine.text_since(start);
}

}  // namespace

const std::vector<Operation> kJson = {
    {"json", binary<json>, 2, 2},
};

WellKnown well_known(const MessageType& type) {
  static constexpr std::string_view kPackage = "google.protobuf.";
  static constexpr std::string_view kNames[] = {"Any",    "Duration",  "FieldMask", "ListValue",
                                                "Struct", "Timestamp", "Value"};
  std::string_view name = type.full_name;
  if (type.is_wrapper) return WellKnown::Wrapper;
  if (name.substr(0, kPackage.size()) != kPackage) return WellKnown::No;
  auto found = std::find(std::begin(kNames), std::end(kNames), name.substr(kPackage.size()));
  return found == std::end(kNames) ? WellKnown::No : WellKnown(found - kNames + 1);
}

bool is_among(const Field& field, Value names) {
  return std::any_of(names.begin(), names.end(), [&](Value name) {
    return name.string() == field.name || name.string() == field.full_name;
  });
}

JsonWriter::JsonWriter(Host& host, Value hex_fields)
    : host_(host),
      hex_fields_(hex_fields),
      notation_(host.signs_exponents ? Notation::SignedJson : Notation::UnsignedJson) {}

void JsonWriter::add(Buffer& out, Value value, bool in_hex) {
  switch (value.type) {
    case Type::Null: return out.add("null");
    case Type::Bool: return value.integer ? out.add("true") : out.add("false");
    case Type::Int:
    case Type::Big: return add_integer(out, value);
    case Type::Float:
    case Type::Single:
      if (!std::isfinite(value.real)) return add_json_string(out, name_of_not_finite(value.real));
      return add_real(out, shown(value), notation_);
    case Type::Text: return add_json_string(out, value.string());
    case Type::Time: return out.put('"'), add_time(out, value, 'T'), out.add("Z\"");
    case Type::Date: return out.put('"'), add_time(out, value, 'T'), out.put('"');
    case Type::Duration: return out.put('"'), add_seconds(out, value.nanoseconds()), out.add("s\"");
    case Type::Bytes:
      return out.put('"'), (in_hex ? add_hex : add_base64)(out, value.string()), out.put('"');
    case Type::Message:
      return structs_ ? add_as_struct(out, value, nullptr) : add_message(out, value, false);
    default: return add_container(out, value, in_hex);
  }
}

void JsonWriter::add_container(Buffer& out, Value container, bool in_hex) {
  require(++depth_ < kMostDepth, kTooDeep);
  bool is_map = container.type == Type::Map;
  out.put(is_map ? '{' : '[');
  for (const Value& item : container) {
    if (&item != container.items) out.put(',');
    if (is_map) add_key(out, item[0]);
    add(out, is_map ? item[1] : item, in_hex);
  }
  out.put(is_map ? '}' : ']');
  --depth_;
}

void JsonWriter::add_key(Buffer& out, Value key) {
  require(key.type == Type::Text || key.is_integer(), "a key is no text or integer");
  std::string_view quote = key.is_integer() ? "\"" : "";
  out.add(quote), add(out, key), out.add(quote), out.put(':');
}

// The value of a pair is mostly a message with one member of a oneof. False for any other.
[[gnu::always_inline]] inline bool JsonWriter::add_lone_scalar(Buffer& out, const MessageType& type,
                                                               std::string_view message) {
  if (message.empty()) return false;
  Wire wire(message);
  const uint32_t tag = wire.tag();
  const Field* field = type.field(tag >> 3);
  if (!field || !field->oneof || field->message || field->wire_type != (tag & 7)) return false;
  const Value value = decode(field->type, tag, wire);
  if (!wire.done()) return false;
  out.add("{\""), out.add_short(field->name), out.add("\":");
  if (value.type == Type::Text) add_json_string(out, value.string());
  else add_single(out, *field, value, *field);
  out.put('}');
  return true;
}

void JsonWriter::add_message(Buffer& out, Value message, bool in_hex) {
  require(++depth_ < kMostDepth, kTooDeep);
  const MessageType& type = host_.schema[message.message];
  if (WellKnown kind = well_known(type); kind == WellKnown::Any) {
    out.add(host_.any_text(message, hex_fields_));
  } else if (kind != WellKnown::No || !add_lone_scalar(out, type, message.string())) {
    size_t first = gather(message);
    if (kind == WellKnown::No) add_object(out, first);
    else add_well_known(out, type, first, in_hex);
    found_.resize(first);
  }
  --depth_;
}

void JsonWriter::add_object(Buffer& out, size_t first) {
  char before = '{';
  for (size_t at = first, next = at, end = found_.size(); at < end; at = next) {
    const Field& field = *found_[at].field;
    while (next < end && found_[next].field == &field) ++next;
    Value last;
    copy_fresh(found_[next - 1].value, last);
    if (!field.is_repeated && !field.has_presence && is_zero(last)) continue;
    out.put(std::exchange(before, ','));
    if (field.is_extension) out.add("\"["), out.add(field.full_name), out.add("]\":");
    else out.put('"'), out.add_short(field.name), out.add("\":");
    if (field.is_repeated) add_repeated(out, field, at, next);
    else add_single(out, field, last, field);
  }
  if (before == '{') out.put('{');
  out.put('}');
}

void JsonWriter::add_well_known(Buffer& out, const MessageType& type, size_t first, bool in_hex) {
  require(!type.fields.empty(), kOddType);
  const Field& field = type.fields[0];
  auto member = [&](size_t place) { return value_of(type, place, first); };
  switch (well_known(type)) {
    case WellKnown::Duration:
      out.put('"'), add_seconds(out, member(0).wide() * kBillion + member(1).wide());
      return out.add("s\"");
    case WellKnown::Timestamp: return add_timestamp(out, member(0), member(1));
    case WellKnown::Wrapper:
      if (in_hex && field.type == Scalar::Bytes) return add(out, member(0), true);
      return add_single(out, field, member(0), field);
    case WellKnown::FieldMask: {
      std::string paths;
      for (size_t at = first; at < found_.size(); ++at) {
        if (at > first) paths += ',';
        add_in_camel_case(paths, found_[at].value.string());
      }
      return add_json_string(out, paths);
    }
    case WellKnown::Value: {
      if (first == found_.size()) return out.add("null");
      auto [kind, value] = found_.back();
      bool is_whole = value.is_real() && std::fabs(value.real) <= 0x1p53 &&
                      value.real == std::trunc(value.real);
      if (is_whole) return add_integer(out, of_int(int64_t(value.real)));
      return add_single(out, *kind, value, *kind);
    }
    default:
      require(type.fields.size() == 1, kOddType);
      return add_repeated(out, field, first, found_.size());
  }
}

void JsonWriter::add_repeated(Buffer& out, const Field& field, size_t first, size_t end) {
  if (field.message && host_.schema[field.message].is_entry) return add_map(out, field, first, end);
  out.put('[');
  for (size_t at = first; at < end; ++at) {
    if (at > first) out.put(',');
    add_single(out, field, found_[at].value, field);
  }
  out.put(']');
}

// In order of key. Of entries with the same key, the last one stands.
void JsonWriter::add_map(Buffer& out, const Field& field, size_t first, size_t end) {
  const MessageType& entry = host_.schema[field.message];
  std::vector<std::pair<Value, Value>> pairs;
  pairs.reserve(end - first);
  for (size_t at = first; at < end; ++at) {
    size_t top = gather(found_[at].value);
    pairs.emplace_back(value_of(entry, 0, top), value_of(entry, 1, top));
    found_.resize(top);
  }
  auto before = [](auto& left, auto& right) {
    return rank(left.first, right.first) == Order::Less;
  };
  if (!std::is_sorted(pairs.begin(), pairs.end(), before)) {
    std::stable_sort(pairs.begin(), pairs.end(), before);
  }
  char mark = '{';
  for (size_t at = 0; at < pairs.size(); ++at) {
    if (at + 1 < pairs.size() && !before(pairs[at], pairs[at + 1])) continue;
    out.put(std::exchange(mark, ','));
    add_key(out, pairs[at].first);
    add_single(out, entry.fields[1], pairs[at].second, field);
  }
  out.add(mark == '{' ? "{}" : "}");
}

// `named` is the map whose value `field` is, or else the field itself.
void JsonWriter::add_single(Buffer& out, const Field& field, Value value, const Field& named) {
  if (structs_) {
    add_in_struct(out, field, value, named);
  } else if (field.message) {
    bool is_wrapper = host_.schema[field.message].is_wrapper;
    add_message(out, value, is_wrapper && is_among(named, hex_fields_));
  } else if (field.enum_type) {
    const std::string* name = field.enum_type->name_of(value.integer);
    if (is_null_value(*field.enum_type)) out.add("null");
    else if (name) add_json_string(out, *name);
    else add(out, value);
  } else if (has_64_bits(field.type)) {
    out.put('"'), add_integer(out, value), out.put('"');
  } else {
    add_scalar(out, field, value, named);
  }
}

void JsonWriter::add_scalar(Buffer& out, const Field& field, Value value, const Field& named) {
  if (field.type == Scalar::Float) value = of_real(value.number(), Type::Single);
  add(out, value, field.type == Scalar::Bytes && is_among(named, hex_fields_));
}

// Puts the values of the message's known fields on the stack, by number, and says where they start.
size_t JsonWriter::gather(Value message) {
  const MessageType& type = host_.schema[message.message];
  const size_t first = found_.size();
  if (!first) found_.reserve(32);
  const Field* last = nullptr;
  bool is_as_written = true;  // By protobuf: in order, and no single field twice.
  uint64_t oneofs = 0;
  for (Wire wire(message.string()); !wire.done();) {
    uint32_t tag = wire.tag();
    const Field* field = type.field(tag >> 3);
    if (!field) {
      wire.skip(tag);
      continue;
    }
    uint64_t oneof = uint64_t(field->oneof != 0) << field->oneof % 64;
    is_as_written &=
        (!last || last < field || (last == field && field->is_repeated)) && !(oneofs & oneof);
    last = field, oneofs |= oneof;
    if (field->wire_type == (tag & 7)) {
      Value value = decode(field->type, tag, wire);
      Found& found = found_.emplace_back();
      found.field = field;
      found.value = field->message ? of_message(value.string(), field->message) : value;
      continue;
    }
    require(field->is_repeated && (tag & 7) == kLength && !field->message,
            "a field holds another type");
    for (Wire packed(wire.delimited()); !packed.done();) {
      found_.push_back({field, decode(field->type, tag, packed)});
    }
  }
  if (!is_as_written) put_in_order(first);
  return first;
}

void JsonWriter::put_in_order(size_t first) {
  std::stable_sort(found_.begin() + ptrdiff_t(first), found_.end(),
                   [](const Found& left, const Found& right) { return left.field < right.field; });
  std::vector<bool> is_set;
  for (size_t at = first; at < found_.size(); ++at) {
    const Field& field = *found_[at].field;
    if (at > first && found_[at - 1].field == &field) {
      require(field.is_repeated || !field.message, "a message is in several parts");
    } else if (field.oneof) {
      is_set.resize(std::max<size_t>(is_set.size(), field.oneof + 1));
      require(!is_set[field.oneof], "a oneof is set twice");
      is_set[field.oneof] = true;
    }
  }
}

// Of the single field at that place in the message that was gathered last.
Value JsonWriter::value_of(const MessageType& type, size_t place, size_t first) const {
  require(place < type.fields.size(), kOddType);
  for (size_t at = found_.size(); at-- > first;) {
    if (found_[at].field == &type.fields[place]) return found_[at].value;
  }
  return type.fields[place].unset;
}

}  // namespace prototab
