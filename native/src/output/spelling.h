// Numbers, times, bytes and strings as text, to the letter as Python and orjson write them.
#pragma once

#include <charconv>

#include "base/buffer.h"
#include "base/value.h"

namespace prototab {

inline void add_integer(Buffer& out, Value integer) {
  char* at = out.room(20);
  out.keep(integer.type == Type::Big ? std::to_chars(at, at + 20, uint64_t(integer.integer)).ptr
                                     : std::to_chars(at, at + 20, integer.integer).ptr);
}

// 1e+16 and 1e-05 in Python; 1e+16 or 1e16, by orjson's version, and 0.00001 in JSON.
enum class Notation { Python, SignedJson, UnsignedJson };

// The fewest digits that give the number back. In JSON it must be finite.
void add_real(Buffer& out, double real, Notation notation);

// What a Float or Single is in Python: 0.95 for the Single 0.949999988079071.
double shown(Value real);

struct Civil {
  int year, month, day, hour, minute, second, microsecond;
};

Civil civil(Value time);
// 2024-01-31 12:00:00, with microseconds if there are any. A date ends after its day.
void add_time(Buffer& out, Value time, char separator);
// Of a second, with its point and 3, 6 or 9 digits; nothing for 0.
void add_fraction(Buffer& out, uint32_t nanos);
// Such as -1.500.
void add_seconds(Buffer& out, Wide nanoseconds);

void add_base64(Buffer& out, std::string_view bytes);
void add_hex(Buffer& out, std::string_view bytes);

// In quotes.
void add_json_string(Buffer& out, std::string_view text);
// As in ProtoJSON.
std::string_view name_of_not_finite(double real);

}  // namespace prototab
