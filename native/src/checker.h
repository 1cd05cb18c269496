// Checks a whole input, also the fields that no table reads, since Python would refuse damage
// there.
#pragma once

#include "schema.h"

namespace prototab {

class Checker {
 public:
  explicit Checker(const Schema& schema);

  // Declines unless every protobuf library would parse the message, and find no field of another
  // type than the schema's, and no number that a closed enum lacks. Gives these flags.
  int check(std::string_view message) const;
  static constexpr int kHasUnknownField = 1, kHasFieldTwice = 2;

 private:
  enum class Kind : uint8_t { Unknown, Scalar, Enum, Text, Group, Message };
  // What is needed of a field, in few enough bytes to stay in the processor's cache.
  struct Step {
    Kind kind = Kind::Unknown;
    uint8_t wire_type = 0;
    bool packable = false;
    uint16_t slot = 0;  // Set for a single field of the input's message. A oneof has one.
    uint32_t type = 0;  // The place of its message or enum.
  };
  struct Message {
    ByNumber<Step> steps;
    bool is_strict = false;
  };

  void check(const Message& type, std::string_view message, int depth, int& flags) const;
  void check_field(const Message& type, uint32_t tag, Wire& wire, int depth, int& flags) const;
  void check_scalar(const Step& field, Wire& wire) const;

  std::vector<Message> messages_;
  std::vector<const Enum*> enums_;
};

}  // namespace prototab
