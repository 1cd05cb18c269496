// Checks a whole input, also the fields that no table reads, since Python would refuse damage
// there.
#pragma once

#include <string>

#include "wire.h"

namespace prototab {

class Schema {
 public:
  // A form for each message, the input's first: `(message (NUMBER KIND DETAIL...)...)`, with
  // `strict` in place of `message` if it may have no unknown field. The details are the place of a
  // field's message among the forms, or the numbers of its enum if that is closed.
  explicit Schema(std::string_view text);

  // Declines unless every protobuf library would parse the message, and find no field of another
  // type than the schema's, and no number that a closed enum lacks.
  void check(std::string_view message) const { check(messages_[0], message, 0); }

  // Checks the message, and encodes it with only the first items of each field of the kind `cut`.
  // Gives false if the result would be longer than `most`.
  bool abridge(std::string_view message, size_t most, std::string& out) const {
    return abridge(messages_[0], message, 0, most, out);
  }

 private:
  enum class Kind : uint8_t { Unknown, Scalar, Enum, Text, Group, Message, Cut };
  struct Field {
    Kind kind = Kind::Unknown;
    uint8_t wire_type = 0;
    bool packable = false;
    uint32_t type = 0;  // The place of its message or enum.
  };
  struct Message {
    ByNumber<Field> fields;
    bool is_strict = false;
  };

  void check(const Message& type, std::string_view message, int depth) const;
  void check_field(const Message& type, uint32_t tag, Wire& wire, int depth) const;
  void check_scalar(const Field& field, Wire& wire) const;
  bool abridge(const Message& type, std::string_view message, int depth, size_t most,
               std::string& out) const;

  std::vector<Message> messages_;
  std::vector<std::vector<int64_t>> enums_;
};

}  // namespace prototab
