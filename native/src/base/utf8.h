#pragma once

#include <cstdint>
#include <string_view>

#include "base/words.h"

namespace prototab {

// How many of the first bytes are valid UTF-8.
inline size_t utf8_size(std::string_view text) {
  static constexpr uint32_t kLeast[] = {0, 0x80, 0x800, 0x10000};
  for (size_t at = 0; at < text.size(); ++at) {
    uint32_t first = uint8_t(text[at]);
    if (first < 0x80) continue;
    size_t more = first >= 0xF0 ? 3 : first >= 0xE0 ? 2 : 1;
    if (first < 0xC0 || first > 0xF4 || more >= text.size() - at) return at;
    uint32_t code = first & (0x3F >> more);
    for (char byte : text.substr(at + 1, more)) {
      if ((byte & 0xC0) != 0x80) return at;
      code = code << 6 | (byte & 0x3F);
    }
    if (code < kLeast[more] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return at;
    at += more;
  }
  return text.size();
}

inline bool is_utf8(std::string_view text) {
  bool is_ascii = !(any_word(text, [](uint64_t word) { return word; }) & kOnes << 7);
  return is_ascii || utf8_size(text) == text.size();
}

}  // namespace prototab
