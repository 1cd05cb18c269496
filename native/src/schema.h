// Checks a whole input, also the fields that no table reads, since Python would refuse damage
// there.
#pragma once

#include "wire.h"

namespace prototab {

class Schema {
 public:
  // A form for each message, the input's first: `(message (NUMBER KIND DETAIL...)...)`, with
  // `strict` in place of `message` if it may have no unknown field. The details are the place of a
  // field's message among the forms, or the numbers of its enum if that is closed. The last
  // form is `(once (NUMBER...)...)`: the input's single fields, with those of a oneof together.
  explicit Schema(std::string_view text);

  // Declines unless every protobuf library would parse the message, and find no field of another
  // type than the schema's, and no number that a closed enum lacks. Gives these flags.
  int check(std::string_view message) const;
  static constexpr int kHasUnknownField = 1, kHasFieldTwice = 2;

 private:
  enum class Kind : uint8_t { Unknown, Scalar, Enum, Text, Group, Message };
  struct Field {
    Kind kind = Kind::Unknown;
    uint8_t wire_type = 0;
    bool packable = false;
    uint32_t type = 0;  // The place of its message or enum.
    uint16_t slot = 0;  // Set for a single field of the input's message.
  };
  struct Message {
    ByNumber<Field> fields;
    bool is_strict = false;
  };

  void check(const Message& type, std::string_view message, int depth, int& flags) const;
  void check_field(const Message& type, uint32_t tag, Wire& wire, int depth, int& flags) const;
  void check_scalar(const Field& field, Wire& wire) const;

  std::vector<Message> messages_;
  std::vector<std::vector<int64_t>> enums_;
};

}  // namespace prototab
