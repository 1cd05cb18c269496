// The messages that an input can hold. docs/native.md gives the grammar of their text.
#pragma once

#include <string>
#include <unordered_map>

#include "input/wire.h"

namespace prototab {

// The place of a message in its schema, from 1. With 0, the type is not known.
using TypeId = uint16_t;

struct Enum {
  std::string full_name;
  bool is_closed = false;
  // In order of number. Of several names for one number, the first declared comes first.
  std::vector<std::pair<int64_t, std::string>> values;

  // Null for a number that it lacks.
  const std::string* name_of(int64_t number) const;
};

struct Field {
  uint32_t number = 0;
  Scalar type = Scalar::None;  // An enum is Int32.
  WireType wire_type = kVarint;
  TypeId message = 0;  // Of a message or group. A map is a list of its entries.
  const Enum* enum_type = nullptr;
  bool is_repeated = false, has_presence = false, has_default = false, is_extension = false;
  bool is_packed = false;  // Whether protobuf writes it so.
  uint16_t oneof = 0;      // The number of its oneof in the message, from 1.
  Value unset;  // What protobuf gives if it is not set: its default, or an empty message.
  std::string name, json_name, full_name;
};

struct MessageType {
  std::string full_name;
  bool is_entry = false;      // Of a map: its fields are the key and the value.
  bool is_wrapper = false;    // Such as google.protobuf.Int32Value.
  bool is_strict = false;     // Whether libraries differ on what an unknown field in it means.
  std::vector<Field> fields;  // With the known extensions, in order of number.
  ByNumber<uint32_t> places;  // Of each field among those, from 1.

  // Null for an unknown number.
  const Field* field(uint32_t number) const {
    uint32_t place = places[number];
    return place ? &fields[place - 1] : nullptr;
  }
};

class Schema {
 public:
  static constexpr TypeId kInput = 1;

  explicit Schema(std::string_view text);
  Schema(const Schema&) = delete;

  size_t size() const { return messages_.size(); }
  const MessageType& operator[](TypeId id) const {
    require(id && id <= size(), "a message is of an unknown type");
    return messages_[id - 1];
  }
  // Each of these gives 0 if there is none.
  TypeId named(const std::string& full_name) const;
  TypeId inner(TypeId outer, uint32_t number) const {
    const Field* field = outer ? (*this)[outer].field(number) : nullptr;
    return field ? field->message : 0;
  }

 private:
  std::vector<MessageType> messages_;
  std::vector<Enum> enums_;
  std::unordered_map<std::string, TypeId> by_name_;
  Arena defaults_;
};

}  // namespace prototab
