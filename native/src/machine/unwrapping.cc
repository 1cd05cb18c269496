#include "machine/unwrapping.h"

#include "input/messages.h"

namespace prototab {
namespace {

const Field* field_named(const MessageType& type, std::string_view name) {
  for (const Field& field : type.fields) {
    if (field.name == name && !field.is_extension) return &field;
  }
  return nullptr;
}

// If a list of this message is one of keys and values.
const Field* key_field(const MessageType& type) {
  for (const Field* key : {field_named(type, "key"), field_named(type, "name")}) {
    if (key && key->type == Scalar::String && !key->is_repeated) return key;
  }
  return nullptr;
}

// A float keeps the digits of its 32 bits.
[[gnu::always_inline]] inline Value exact(Scalar type, Value value) {
  return type == Scalar::Float ? of_real(value.real, Type::Single) : value;
}

// Null if the message lacks it.
Value single_field(const Field& field, std::string_view message) {
  Value value;
  for (Wire wire(message); !wire.done();) {
    if (uint32_t tag = wire.tag(); tag >> 3 == field.number) {
      require(value.type != Type::Message, "a message is in several parts");
      value = decode(field.type, tag, wire);
    } else {
      wire.skip(tag);
    }
  }
  return value;
}

}  // namespace

[[gnu::noinline]] Unwrapper::Wrapping Unwrapper::wrapping_of(TypeId id) {
  const MessageType& type = host_.schema[id];
  WellKnown kind = well_known(type);
  if (kind == WellKnown::Timestamp) return Wrapping::Time;
  if (kind == WellKnown::Duration) return Wrapping::Duration;
  const auto& fields = type.fields;
  if (fields.size() == 1) return Wrapping::Field;
  auto is_member = [](const Field& field) { return field.oneof == 1; };
  bool is_choice = !fields.empty() && std::all_of(fields.begin(), fields.end(), is_member);
  return is_choice ? Wrapping::Member : Wrapping::Nothing;
}

[[gnu::always_inline]] inline Value Unwrapper::from_item(const Field& field, Value value) {
  if (field.message) return from_message(of_message(value.string(), field.message));
  if (usually(!field.enum_type)) return exact(field.type, value);
  if (is_null_value(*field.enum_type)) return {};
  const std::string* name = field.enum_type->name_of(value.integer);
  return name ? of_string(*name) : arena.string(std::to_string(value.integer));
}

// Most lists are written as one packed run, or have one item.
[[gnu::always_inline]] inline Value Unwrapper::from_repeated(const Field& field,
                                                             std::string_view message) {
  if (Wire wire(message); !wire.done() && wire.tag() == (field.number << 3 | kLength)) {
    std::string_view bytes = wire.delimited();
    if (usually(wire.done() && !field.message && !field.enum_type)) {
      if (field.wire_type != kLength) return from_packed(field, bytes);
      Value* item = arena.values(1);
      *item = of_string(bytes, field.type == Scalar::String ? Type::Text : Type::Bytes);
      return of_items(item, 1);
    }
  }
  return from_items(field, message);
}

Value Unwrapper::from_message(Value message) {
  const MessageType& type = host_.schema[message.message];
  Wrapping& wrapping = wrappings_[message.message];
  if (!usually(wrapping != Wrapping::NotYetKnown)) wrapping = wrapping_of(message.message);
  std::string_view bytes(message.data, message.size);
  if (wrapping == Wrapping::Member) {
    const Field* member = nullptr;
    Wire wire(bytes);
    uint32_t tag = 0;
    auto finds_member = [&]() __attribute__((always_inline)) {
      for (; !wire.done(); wire.skip(tag)) {
        if ((member = type.field((tag = wire.tag()) >> 3))) return true;
      }
      return false;
    };
    if (!finds_member()) return {};
    const Field& field = *member;
    const Value value = decode(field.type, tag, wire);
    require(usually(wire.done()) || !finds_member(), "a oneof is set twice");
    if (usually(!field.message && !field.enum_type && field.type != Scalar::Float)) return value;
    return from_item(field, value);
  }
  if (wrapping == Wrapping::Field) {
    const Field& field = type.fields[0];
    if (field.is_repeated) {
      Value values = from_repeated(field, bytes);
      return field.is_extension && !values.size ? Value() : values;
    }
    Value value = single_field(field, bytes);
    if (value.is_null() && field.has_presence) return value;
    return from_item(field, value.is_null() ? field.unset : value);
  }
  if (wrapping == Wrapping::Nothing) return message;
  return wrapping == Wrapping::Time ? time_in(bytes) : seconds_in(bytes);
}

Value Unwrapper::from_container(Value container) {
  const size_t start = stack_.size();
  for (const Value& item : container) {
    if (container.type == Type::Map) stack_.push_back(item[0]);
    stack_.push_back(unwrapped(container.type == Type::Map ? item[1] : item));
  }
  return container.type == Type::Map ? by_text(start) : arena.popped(stack_, start);
}

Value Unwrapper::from_packed(const Field& field, std::string_view bytes) {
  Value *items = arena.values(bytes.size() / (field.wire_type == kVarint ? 1 : 4)), *end = items;
  auto read = [&](Scalar type) __attribute__((always_inline)) {
    for (Wire wire(bytes); !wire.done();) *end++ = exact(type, decode(type, 0, wire));
  };
  // The compiler makes a loop for each of the commonest types.
  if (field.type == Scalar::Int64) read(Scalar::Int64);
  else if (field.type == Scalar::Float) read(Scalar::Float);
  else read(field.type);
  return of_items(items, size_t(end - items));
}

Value Unwrapper::from_items(const Field& field, std::string_view message) {
  const size_t start = stack_.size();
  for (Wire wire(message); !wire.done();) {
    uint32_t tag = wire.tag();
    if (tag >> 3 != field.number) {
      wire.skip(tag);
    } else if (field.message) {
      stack_.push_back(of_message(decode(field.type, tag, wire).string(), field.message));
    } else if ((tag & 7) == field.wire_type) {
      stack_.push_back(from_item(field, decode(field.type, tag, wire)));
    } else {
      for (Wire packed(wire.delimited()); !packed.done();) {
        stack_.push_back(from_item(field, decode(field.type, tag, packed)));
      }
    }
  }
  Value items = arena.popped(stack_, start);
  if (!field.message) return items;
  const MessageType& type = host_.schema[field.message];
  if (type.is_entry) {
    for (Value entry : items) {
      auto [key, value] = single_fields<2>(type, entry.string());
      stack_.push_back(key), stack_.push_back(from_item(type.fields[1], value));
    }
    return by_text(start);
  }
  const Field *key = key_field(type), *value = field_named(type, "value");
  return key && value ? from_pairs(type, *key, *value, items) : from_container(items);
}

// A map, unless that would lose a value.
Value Unwrapper::from_pairs(const MessageType& type, const Field& key, const Field& value,
                            Value pairs) {
  require(!key.oneof || key.oneof != value.oneof, "a oneof is set twice");
  const size_t start = stack_.size();
  for (Value pair : pairs) {
    for (Wire wire(pair.string()); !wire.done();) {
      uint32_t tag = wire.tag();
      const Field* field = type.field(tag >> 3);
      if (!field || field == &key || field == &value) {
        wire.skip(tag);
        continue;
      }
      // Protobuf takes a field that is written with nothing in it as absent.
      Value other = decode(field->is_repeated && (tag & 7) == kLength ? Scalar::Bytes : field->type,
                           tag, wire);
      require(field->has_presence || is_true(other), "a field is written that holds nothing");
      stack_.resize(start);
      return pairs;
    }
    Value name = single_field(key, pair.string());
    Value held = value.is_repeated ? from_repeated(value, pair.string())
                                   : single_field(value, pair.string());
    if (!value.is_repeated && !(held.is_null() && value.has_presence)) {
      held = from_item(value, held.is_null() ? value.unset : held);
    }
    stack_.push_back(name.is_null() ? key.unset : name), stack_.push_back(held);
  }
  Value map = by_text(start);
  return map.size == pairs.size ? map : pairs;
}

// A map of the keys and values that take turns on the stack. Of two with one key, the last counts.
Value Unwrapper::by_text(size_t start) {
  const size_t count = (stack_.size() - start) / 2;
  Value *flat = arena.values(2 * count), *entries = arena.values(count);
  std::copy_n(stack_.data() + start, 2 * count, flat);
  stack_.resize(start);
  for (size_t at = 0; at < count; ++at) {
    Value& key = flat[2 * at];
    if (key.type != Type::Text) {
      require(key.is_integer(), "a key is neither text nor an integer");
      Buffer text;
      JsonWriter(host_, of_items(nullptr, 0)).add(text, key);
      key = arena.string(text.view());
    }
    entries[at] = of_items(&key, 2, Type::Tuple);
  }
  auto before = [](Value left, Value right) { return left[0].string() < right[0].string(); };
  stable_sort_few(entries, entries + count, before);
  size_t kept = 0;
  for (size_t at = 0; at < count; ++at) {
    if (at + 1 == count || before(entries[at], entries[at + 1])) entries[kept++] = entries[at];
  }
  return of_items(entries, kept, Type::Map);
}

}  // namespace prototab
