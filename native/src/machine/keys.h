// Telling values apart by hashing, and putting them in order.
#pragma once

#include "base/value.h"

namespace prototab {

// Gives each distinct key a number, from 0 in the order in which they are met.
class Numbering {
 public:
  uint32_t add(Value key);
  // Takes back the key that has just been given a new number.
  void drop_last() { keys.pop_back(), slots[last_slot_] = {}; }

  // Most other keys are told apart by their hash, which spares a wait for their memory.
  struct Slot {
    uint32_t number = 0;  // Plus 1.
    uint32_t hash = 0;
  };

  std::vector<Value> keys;
  std::vector<Slot> slots = std::vector<Slot>(8);  // A hash table. Its size is a power of two.

 private:
  size_t last_slot_ = 0;
};

// The positions of the keys in a stable sort, with null and NaN last in either direction.
std::vector<uint32_t> sorted_positions(const std::vector<Value>& keys, bool descending = false);

}  // namespace prototab
