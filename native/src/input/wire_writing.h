// Writes protobuf's wire format.
#pragma once

#include "base/buffer.h"
#include "input/wire.h"

namespace prototab {

inline char* put_varint(char* at, uint64_t number) {
  for (; number > 127; number >>= 7) *at++ = char(number | 128);
  *at++ = char(number);
  return at;
}

inline void add_varint(Buffer& out, uint64_t number) { out.keep(put_varint(out.room(10), number)); }

inline void add_tag(Buffer& out, uint32_t number, uint32_t wire_type) {
  add_varint(out, number << 3 | wire_type);
}

// What `add_content` writes, after its length. That mostly takes one byte.
template <class Function>
void add_delimited(Buffer& out, Function add_content) {
  out.put('\0');
  size_t start = out.size();
  add_content();
  size_t size = out.size() - start;
  if (size > 127) {
    size_t more = size_t(63 - __builtin_clzll(size)) / 7;
    out.keep(out.room(more) + more);
    std::memmove(out.data() + start + more, out.data() + start, size);
  }
  put_varint(out.data() + start - 1, size);
}

}  // namespace prototab
