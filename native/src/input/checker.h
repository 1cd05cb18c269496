// Checks a whole input, also the fields that no table reads, since Python would refuse damage
// there.
#pragma once

#include <array>
#include <bitset>
#include <optional>

#include "input/census.h"

namespace prototab {

// What some sound records have.
struct Inspection {
  struct Tally {
    size_t count = 0, bytes = 0;
  };

  Census census;
  std::map<std::pair<TypeId, uint32_t>, Tally> unknown;  // By the message and the field's number.
  bool has_field_twice = false;                          // Among a record's own single fields.
  bool starts_unusually = false;  // Whether one starts otherwise than with the fields 1 to 3.
};

class Checker {
 public:
  explicit Checker(const Schema& schema);

  // Declines unless every protobuf library would parse the message, and find no field of another
  // type than the schema's, and no number that a closed enum lacks.
  // It is quicker if the memory after the message can be read too, up to `readable`.
  void check(std::string_view message, const char* readable, Inspection& inspection) const;

 private:
  // Each single field of the input's message has a slot, and a oneof has one for all its members.
  // Beyond this many, fields share them, and Python then looks again.
  static constexpr size_t kSlots = 1024;

  enum class Action : uint8_t { Careful, Varint, Fixed, Bytes, Text, Message, Varints, Fixeds };
  // What to do after a tag of one byte, which nearly all are.
  struct alignas(8) Step {
    Action action = Action::Careful;
    uint8_t width = 0;
    TypeId message = 0;
    uint16_t slot_bit = 0;
    uint16_t mark = 0;  // In a census.
  };
  using Steps = std::array<Step, 128>;
  struct Findings {
    Inspection& inspection;
    std::optional<std::bitset<kSlots>> slots{};  // Of the fields that `check_field` has taken.
  };

  // `id` is 0 for the input's own message.
  void check(TypeId id, std::string_view message, const char* readable, int depth,
             Findings& found) const;
  const char* check_field(TypeId id, Wire wire, const char* readable, int depth,
                          Findings& found) const;

  const Schema& schema_;
  std::vector<Steps> steps_;  // By type.
  ByNumber<uint16_t> slots_;
};

}  // namespace prototab
