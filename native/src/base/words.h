// Tests the bytes of a text eight at a time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace prototab {

// The union of what `test` gives for words that between them hold every byte, and no others.
// Words overlap, which costs less than the branches that the processor would guess wrongly.
template <class Test>
[[gnu::always_inline]] inline uint64_t any_word(std::string_view text, Test test) {
  const size_t size = text.size();
  auto load = [&](size_t at, size_t width) {
    uint64_t word = 0;
    std::memcpy(&word, text.data() + std::min(at, size - width), width);
    return word;
  };
  if (size > 16) {
    uint64_t found = 0;
    for (size_t at = 0; at < size; at += 32) {
      found |= test(load(at, 8)) | test(load(at + 8, 8));
      found |= test(load(at + 16, 8)) | test(load(at + 24, 8));
    }
    return found;
  }
  if (size >= 4) return test(load(0, 4) << 32 | load(4, 4)) | test(load(8, 4) << 32 | load(12, 4));
  if (!size) return 0;
  return test((load(0, 1) * 0x0101 << 16 | load(1, 1) << 8 | load(2, 1)) * 0x100000001);
}

inline bool same_text(std::string_view left, std::string_view right) {
  const size_t size = left.size();
  if (size != right.size()) return false;
  if (size - 4 > 12) return left == right;
  uint32_t difference = 0;
  for (size_t at : {size_t(0), size / 8 * 4, size - 4 - size / 8 * 4, size - 4}) {
    uint32_t first, second;
    std::memcpy(&first, left.data() + at, 4), std::memcpy(&second, right.data() + at, 4);
    difference |= first ^ second;
  }
  return !difference;
}

// Tests of eight bytes at once. Each leaves a high bit set if some byte passes.
constexpr uint64_t kOnes = 0x0101010101010101;
inline uint64_t any_below(uint64_t word, uint8_t byte) {
  return (word - kOnes * byte) & ~word & kOnes << 7;
}
inline uint64_t any_is(uint64_t word, char byte) {
  return any_below(word ^ kOnes * uint8_t(byte), 1);
}

// Whether the text has a control character, a quote or `other`.
inline bool needs_care(std::string_view text, char other) {
  return any_word(text, [other](uint64_t word) {
    return any_below(word, ' ') | any_is(word, '"') | any_is(word, other);
  });
}

}  // namespace prototab
