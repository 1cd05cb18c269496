// Telling values apart by hashing, and putting them in order.
#pragma once

#include "value.h"

namespace prototab {

// Gives each distinct key a number, from 0 in the order in which they are met.
class Numbering {
 public:
  uint32_t add(Value key);

  std::vector<Value> keys;
  // A hash table, of the number of each key plus 1. Its size is a power of two.
  std::vector<uint32_t> slots = std::vector<uint32_t>(8);
};

// The positions of the keys in a stable sort, with null and NaN last in either direction.
std::vector<uint32_t> sorted_positions(const std::vector<Value>& keys, bool descending = false);

}  // namespace prototab
