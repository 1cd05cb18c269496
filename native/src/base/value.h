// The values that plans compute with, and the memory that they live in.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#ifdef PROTOTAB_SANITIZED
#include <sanitizer/asan_interface.h>
#endif

namespace prototab {

// Thrown for whatever is rare or wrong. Python then gives the result or the error.
struct Declined {
  const char* reason;
};

[[noreturn, gnu::cold]] inline void decline(const char* reason) { throw Declined{reason}; }

[[gnu::always_inline]] inline bool usually(bool condition) {
  return __builtin_expect(condition, 1);
}

inline void require(bool condition, const char* reason) {
  if (!condition) decline(reason);
}

using Wide = __int128;
constexpr Wide kBillion = 1'000'000'000;

enum class Type : uint16_t {
  Null,
  Bool,
  Int,
  Big,  // An integer from 2^63 to 2^64 - 1.
  Float,
  Single,    // A float that is spelt with the digits of its 32 bits.
  Time,      // Seconds since 1970, with nanoseconds in `size`.
  Date,      // A time at midnight.
  Duration,  // Seconds, rounded down, with nanoseconds in `size`.
  Text,
  Bytes,
  Message,  // Still encoded.
  List,
  Tuple,
  Map,  // Tuples of a key and a value, in order of key.
};

// It fits two registers, and owns nothing: it points into the input, the plan or an arena.
struct Value {
  Type type = Type::Null;
  uint16_t message = 0;  // Which of the schema's messages it is, if it is one.
  uint32_t size = 0;
  union {
    int64_t integer = 0;
    double real;
    const char* data;
    const Value* items;
  };

  bool is_null() const { return type == Type::Null; }
  bool is_integer() const { return type >= Type::Bool && type <= Type::Big; }
  bool is_real() const { return type == Type::Float || type == Type::Single; }
  bool is_time() const { return type == Type::Time || type == Type::Date; }
  bool is_string() const { return type >= Type::Text && type <= Type::Message; }
  bool is_container() const { return type >= Type::List; }

  // A plan is not trusted, so each of these checks the type.
  Wide wide() const {
    require(is_integer(), "expected an integer");
    return type == Type::Big ? Wide(uint64_t(integer)) : Wide(integer);
  }
  double number() const {
    if (is_real()) return real;
    require(is_integer(), "expected a number");
    return type == Type::Big ? double(uint64_t(integer)) : double(integer);
  }
  Wide nanoseconds() const {
    require(is_time() || type == Type::Duration, "expected a time");
    return integer * kBillion + size;
  }
  std::string_view string() const {
    require(is_string(), "expected text or bytes");
    return {data, size};
  }
  const Value* begin() const {
    require(is_container(), "expected a list");
    return items;
  }
  const Value* end() const { return begin() + size; }
  const Value& operator[](size_t at) const {
    require(is_container() && at < size, "expected a longer tuple");
    return items[at];
  }
};

// Written as two whole words: a load that spans two recent stores stalls the processor.
template <class Payload>
Value make_value(Type type, size_t size, Payload payload, uint16_t message = 0) {
  uint64_t words[2] = {uint64_t(type) | uint64_t(message) << 16 | uint64_t(size) << 32, 0};
  std::memcpy(&words[1], &payload, sizeof payload);
  Value value;
  std::memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}

// For a value that has just been written, which the compiler would load in one piece.
[[gnu::always_inline]] inline void copy_fresh(const Value& from, Value& to) {
  uint64_t head;
  std::memcpy(&head, &from, sizeof head);
  asm("" : "+r"(head));
  std::memcpy(static_cast<void*>(&to), &head, sizeof head);
  to.integer = from.integer;
}

inline Value of_int(int64_t integer, Type type = Type::Int) { return make_value(type, 0, integer); }

inline Value of_bool(bool truth) { return of_int(truth, Type::Bool); }

inline Value of_unsigned(uint64_t integer) {
  return of_int(int64_t(integer), integer >> 63 ? Type::Big : Type::Int);
}

inline Value of_wide(Wide integer) {
  require(integer >= INT64_MIN && integer <= Wide(UINT64_MAX), "an integer needs over 64 bits");
  return of_int(int64_t(integer), integer > INT64_MAX ? Type::Big : Type::Int);
}

inline Value of_real(double real, Type type = Type::Float) { return make_value(type, 0, real); }

// A time outside the years 1 to 9999 is left to Python, which warns of it.
inline Value time_at(Wide nanoseconds) {
  if (uint64_t count = uint64_t(nanoseconds); count == nanoseconds) {  // Wide division is slow.
    return make_value(Type::Time, count % 1'000'000'000, count / 1'000'000'000);
  }
  Wide first = -62135596800 * kBillion, since = nanoseconds - first;
  require(since >= 0 && nanoseconds < 253402300800 * kBillion, "a time is out of range");
  int64_t seconds = int64_t(since / kBillion + first / kBillion);
  return make_value(Type::Time, size_t(since % kBillion), seconds);
}

// One of over 10,000 years is left to Python, which warns of it.
inline Value duration_of(Wide nanoseconds) {
  constexpr Wide kLongest = 315'576'000'001 * kBillion;
  require(nanoseconds > -kLongest && nanoseconds < kLongest, "a time is out of range");
  Wide since = nanoseconds + kLongest;
  int64_t seconds = int64_t(since / kBillion - kLongest / kBillion);
  return make_value(Type::Duration, size_t(since % kBillion), seconds);
}

inline Value of_string(std::string_view string, Type type = Type::Text) {
  require(string.size() <= INT32_MAX, "a text is too long");
  return make_value(type, string.size(), string.data());
}

inline Value of_message(std::string_view bytes, uint16_t message) {
  require(bytes.size() <= INT32_MAX, "a message is too long");
  return make_value(Type::Message, bytes.size(), bytes.data(), message);
}

inline Value of_items(const Value* items, size_t size, Type type = Type::List) {
  require(size <= INT32_MAX, "a list is too long");
  return make_value(type, size, items);
}

// As a condition in Python.
inline bool is_true(Value value) {
  if (value.type <= Type::Big) return value.integer != 0;
  if (value.is_real()) return value.real != 0;
  if (value.type == Type::Duration) return value.nanoseconds() != 0;
  return value.size != 0 || value.is_time() || value.type == Type::Message;
}

enum class Order { Less, Equal, Greater, None };

// Of two numbers, texts, bytes or times, exactly. NaN has no order.
Order compare(Value left, Value right);
// Python's `==`.
bool equal(Value left, Value right);
// Which comes first in sorting. Null and NaN come last in either direction, also inside tuples.
Order rank(Value left, Value right, bool descending = false);

inline bool is_missing(Value value) {
  return value.is_null() || (value.is_real() && value.real != value.real);
}

// Memory that is given back in the reverse of the order in which it was taken.
class Arena {
 public:
  struct Mark {
    size_t blocks;
    char *free, *end;  // Of the last block.
  };

  explicit Arena(size_t limit = SIZE_MAX) : limit_(limit) {}

  Mark mark() const { return top_; }
  void release(Mark mark) {
    forbid_from(mark);
    // Most often nothing was taken, and copying a mark that was just made would stall.
    if (top_.free != mark.free) top_ = mark;
  }

  char* allocate(size_t size) {
    size_t taken = (size + 7) & ~size_t(7);
    if (!usually(taken < size_t(top_.end - top_.free))) open_block(taken);
    top_.free += taken;
    return allowed(top_.free - taken, size);
  }
  Value* values(size_t count) { return reinterpret_cast<Value*>(allocate(count * sizeof(Value))); }

  Value string(std::string_view string, Type type = Type::Text);
  Value list(const std::vector<Value>& items, Type type = Type::List);
  // Moves the top of a stack, from `start` on, to a list.
  Value popped(std::vector<Value>& stack, size_t start) {
    size_t count = stack.size() - start;
    Value* items = values(count);
    std::copy_n(stack.data() + start, count, items);
    stack.resize(start);
    return of_items(items, count);
  }
  // The value, with all that it points to.
  Value copy(Value value);

 private:
  struct Block {
    std::unique_ptr<char[]> data;
    size_t size = 0;
  };

  void open_block(size_t size);

  // These tell AddressSanitizer which parts of the blocks are in use.
#ifdef PROTOTAB_SANITIZED
  static char* allowed(char* data, size_t size) {
    return __asan_unpoison_memory_region(data, size), data;
  }
  void forbid_from(Mark mark) {
    for (size_t count = mark.blocks + !mark.blocks; count <= top_.blocks; ++count) {
      const Block& block = blocks_[count - 1];
      char* start = count == mark.blocks ? mark.free : block.data.get();
      __asan_poison_memory_region(start, size_t(block.data.get() + block.size - start));
    }
  }
#else
  static char* allowed(char* data, size_t) { return data; }
  void forbid_from(Mark) {}
#endif

  std::vector<Block> blocks_;
  Mark top_{};
  size_t limit_, total_ = 0;
};

}  // namespace prototab
