#include "checker.h"

#include <algorithm>
#include <bitset>

#include "words.h"

namespace prototab {
namespace {

constexpr int kMostDepth = 64;   // Safely below protobuf's 100, however a library counts.
constexpr size_t kSlots = 1024;  // Fields beyond these share one, and Python then looks again.

[[gnu::always_inline]] inline bool is_ascii(std::string_view text) {
  return !(any_word(text, [](uint64_t word) { return word; }) & 0x8080808080808080);
}

bool is_utf8(std::string_view text) {
  static constexpr uint32_t kLeast[] = {0, 0x80, 0x800, 0x10000};
  for (size_t at = 0; at < text.size();) {
    uint32_t first = uint8_t(text[at++]);
    if (first < 0x80) continue;
    size_t more = first >= 0xF0 ? 3 : first >= 0xE0 ? 2 : 1;
    if (first < 0xC0 || first > 0xF4 || more > text.size() - at) return false;
    uint32_t code = first & (0x3F >> more);
    for (char byte : text.substr(at, more)) {
      if ((byte & 0xC0) != 0x80) return false;
      code = code << 6 | (byte & 0x3F);
    }
    at += more;
    if (code < kLeast[more] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return false;
  }
  return true;
}

}  // namespace

Checker::Checker(const Schema& schema) {
  for (size_t id = 1; id <= schema.size(); ++id) {
    const MessageType& type = schema[TypeId(id)];
    Message& message = messages_.emplace_back();
    message.is_strict = type.is_strict;
    for (const Field& field : type.fields) {
      Step& step = message.steps.add(field.number);
      step = {field.type == Scalar::String ? Kind::Text : Kind::Scalar, field.wire_type};
      step.packable = field.is_repeated && field.type < Scalar::String;
      if (field.message) {
        step.kind = field.type == Scalar::Group ? Kind::Group : Kind::Message;
        step.type = field.message - 1u;
      } else if (field.enum_type && field.enum_type->is_closed) {
        step.kind = Kind::Enum, step.type = uint32_t(enums_.size());
        enums_.push_back(field.enum_type);
      }
      if (id == Schema::kInput && !field.is_repeated) {
        size_t slot = field.oneof ? type.fields.size() + field.oneof : type.places[field.number];
        step.slot = uint16_t(1 + slot % (kSlots - 1));
      }
    }
  }
}

[[gnu::always_inline]] inline void Checker::check_scalar(const Step& field, Wire& wire) const {
  if (field.kind == Kind::Scalar) return wire.skip(field.wire_type);
  require(enums_[field.type]->name_of(int64_t(wire.varint())), "a closed enum lacks a value");
}

[[gnu::always_inline]] inline void Checker::check_field(const Message& type, uint32_t tag,
                                                        Wire& wire, int depth, int& flags) const {
  const Step& field = type.steps[tag >> 3];
  if (usually(field.kind == Kind::Scalar && field.wire_type == (tag & 7))) {
    wire.skip(tag);
  } else if (field.kind == Kind::Unknown) {
    // Libraries differ on what an unknown field means in the entry of a map, or in a message set.
    require(tag >> 3, "the input is damaged");
    require(!type.is_strict, "an entry has an unknown field");
    flags |= kHasUnknownField;
    wire.skip(tag);
  } else if (field.wire_type != (tag & 7)) {
    require(field.packable && (tag & 7) == kLength, "a field holds another type");
    for (Wire packed(wire.delimited()); !packed.done();) check_scalar(field, packed);
  } else if (field.kind == Kind::Enum) {
    check_scalar(field, wire);
  } else if (field.kind == Kind::Text) {
    std::string_view text = wire.delimited();
    require(is_ascii(text) || is_utf8(text), "a string is not UTF-8");
  } else if (field.kind == Kind::Group) {
    check(messages_[field.type], wire.group(tag), depth + 1, flags);
  } else {
    wire.prefetch();
    check(messages_[field.type], wire.delimited(), depth + 1, flags);
  }
}

void Checker::check(const Message& type, std::string_view message, int depth, int& flags) const {
  require(depth < kMostDepth, "the input is nested too deeply");
  for (Wire wire(message); !wire.done();) check_field(type, wire.tag(), wire, depth, flags);
}

int Checker::check(std::string_view message) const {
  const Message& type = messages_[0];
  std::bitset<kSlots> seen;
  int flags = 0;
  for (Wire wire(message); !wire.done();) {
    uint32_t tag = wire.tag();
    if (uint16_t slot = type.steps[tag >> 3].slot) {
      if (seen[slot]) flags |= kHasFieldTwice;
      seen[slot] = true;
    }
    check_field(type, tag, wire, 0, flags);
  }
  return flags;
}

}  // namespace prototab
