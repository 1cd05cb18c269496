// Bytes that grow at the end. Unlike std::string, it can be written before its size is known.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string_view>

namespace prototab {

class Buffer {
 public:
  Buffer() { grow(64); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { std::free(start_); }

  char* data() const { return start_; }
  size_t size() const { return size_t(end_ - start_); }
  std::string_view view() const { return {start_, size()}; }
  void truncate(size_t size) { end_ = start_ + size; }

  // Where up to `size` bytes can be written. `keep` then takes the place after the last.
  char* room(size_t size) {
    if (__builtin_expect(size > size_t(limit_ - end_), 0)) grow(size);
    return end_;
  }
  void keep(char* end) { end_ = end; }

  void add(std::string_view bytes) {
    if (!bytes.empty()) std::memcpy(room(bytes.size()), bytes.data(), bytes.size());
    end_ += bytes.size();
  }
  // The same, without a call if there are few bytes. Moves that overlap spare a loop.
  [[gnu::always_inline]] void add_short(std::string_view bytes) {
    const size_t size = bytes.size();
    const char* from = bytes.data();
    char* to = room(size);
    end_ = to + size;
    if (size - 4 <= 12) {
      size_t inner = size / 8 * 4;
      for (size_t at : {size_t(0), inner, size - 4 - inner, size - 4})
        std::memcpy(to + at, from + at, 4);
    } else if (size > 16) {
      std::memcpy(to, from, size);
    } else if (size) {
      for (size_t at : {size_t(0), size / 2, size - 1}) to[at] = from[at];
    }
  }
  template <class T>
  void put(T number) {
    std::memcpy(room(sizeof number), &number, sizeof number);
    end_ += sizeof number;
  }

 private:
  void grow(size_t more) { resize(size() + std::max(more, size())); }

  [[gnu::noinline]] void resize(size_t capacity) {
    size_t used = size();
    char* start = static_cast<char*>(std::realloc(start_, capacity));
    if (!start) throw std::bad_alloc();
    start_ = start, end_ = start + used, limit_ = start + capacity;
  }

  char *start_ = nullptr, *end_ = nullptr, *limit_ = nullptr;
};

}  // namespace prototab
