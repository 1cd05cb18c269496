// Which fields occur in some checked records. A plan need not look for the others.
#pragma once

#include <array>

#include "input/schema.h"

namespace prototab {

// Fields may share a mark, so it is sure only of those that do not occur.
struct Census {
  static constexpr size_t kSize = 4096;

  static uint16_t place(TypeId type, uint32_t number) { return (type * 37 + number) % kSize; }

  bool may_have(TypeId type, uint32_t number) const { return !type || marks[place(type, number)]; }

  std::array<bool, kSize> marks{};
};

}  // namespace prototab
