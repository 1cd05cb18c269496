// The small messages that stand for a value or an entry of a map, read from their bytes.
#pragma once

#include <algorithm>
#include <array>

#include "input/schema.h"
#include "operations/numbers.h"

namespace prototab {

// The values of a message that has just so many fields, none of them repeated.
template <size_t kCount>
[[gnu::always_inline]] inline void read_fields(const MessageType& type, std::string_view message,
                                               std::array<Value, kCount>& values) {
  for (size_t at = 0; at < kCount; ++at) values[at] = type.fields[at].unset;
  for (Wire wire(message); !wire.done();) {
    uint32_t tag = wire.tag(), place = type.places[tag >> 3] - 1;
    if (place >= kCount) {
      wire.skip(tag);
      continue;
    }
    const Field& field = type.fields[place];
    if (field.type == Scalar::String) {
      values[place] = of_string(wire.delimited());
    } else if (field.message) {
      require(!values[place].size, "a message is in several parts");
      values[place] = of_message(decode(field.type, tag, wire).string(), field.message);
    } else {
      values[place] = decode(field.type, tag, wire);
    }
  }
}

template <size_t kCount>
std::array<Value, kCount> single_fields(const MessageType& type, std::string_view message) {
  std::array<Value, kCount> values;
  read_fields(type, message, values);
  return values;
}

// The two fields of a Timestamp or a Duration, as they are written.
inline std::pair<int64_t, int32_t> seconds_and_nanos(std::string_view message) {
  int64_t seconds = 0;
  int32_t nanos = 0;
  for (Wire wire(message); !wire.done();) {
    uint32_t tag = wire.tag();
    if (tag == 1 << 3) seconds = int64_t(wire.varint());
    else if (tag == 2 << 3) nanos = int32_t(wire.varint());
    else wire.skip(tag);
  }
  return {seconds, nanos};
}

inline Value time_in(std::string_view timestamp) {
  auto [seconds, nanos] = seconds_and_nanos(timestamp);
  if (usually(uint64_t(seconds) < uint64_t(1) << 37 && uint32_t(nanos) < kBillion)) {
    return make_value(Type::Time, size_t(nanos), seconds);
  }
  return time_at(seconds * kBillion + nanos);
}

inline Value seconds_in(std::string_view duration) {
  auto [seconds, nanos] = seconds_and_nanos(duration);
  return of_real(quotient(seconds * kBillion + nanos, kBillion));
}

inline Value duration_in(std::string_view duration) {
  auto [seconds, nanos] = seconds_and_nanos(duration);
  return duration_of(seconds * kBillion + nanos);
}

// Most maps have few entries, for which `std::stable_sort` takes longer to get its memory.
template <class T, class Before>
void stable_sort_few(T* first, T* end, Before before) {
  if (end - first > 16) return std::stable_sort(first, end, before);
  for (T* next = first; next != end; ++next) {
    for (T* at = next; at != first && before(at[0], at[-1]); --at) std::swap(at[0], at[-1]);
  }
}

}  // namespace prototab
