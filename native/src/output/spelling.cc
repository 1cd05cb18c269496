#include "output/spelling.h"

#include <cmath>

#include "base/words.h"

namespace prototab {
namespace {

char* padded(char* at, int number, int width) {
  for (int place = width; place--; number /= 10) at[place] = char('0' + number % 10);
  return at + width;
}

template <class... Format>
double reread(Format... number_and_format) {
  char text[32];
  double real = 0;
  std::from_chars(text, std::to_chars(text, text + sizeof text, number_and_format...).ptr, real);
  return real;
}

// Most floats have few decimals, and are spelt sooner as integers. No two numbers of 15 digits
// give the same float, so one that gives this float is its shortest text.
bool add_short_decimal(Buffer& out, double real) {
  double size = std::fabs(real);
  if (size < 1e-4 || size >= 1e12) return false;
  uint32_t scale = size < 1e9 ? 1'000'000 : 1000;
  int64_t scaled = int64_t(size * scale + 0.5);
  if (double(scaled) / scale != size) return false;
  if (real < 0) out.put('-');
  int64_t whole = int64_t(size);
  char* start = out.room(32);
  char* point = std::to_chars(start, start + 16, whole).ptr;
  // The added 1 keeps the leading zeros, and gives way to the point.
  char* end = std::to_chars(point, point + 8, uint32_t(scaled - whole * scale) + scale).ptr;
  *point = '.';
  while (end[-1] == '0') --end;
  out.keep(end);
  return true;
}

}  // namespace

void add_real(Buffer& out, double real, Notation notation) {
  char* start = out.room(32);
  double size = std::fabs(real);
  if (real != real) return out.add("nan");
  if (size < 1e15 && real == double(int64_t(real)) && (real != 0 || !std::signbit(real))) {
    out.keep(std::to_chars(start, start + 32, int64_t(real)).ptr);
    return out.add(".0");
  }
  if (add_short_decimal(out, real)) return;
  if (size == 0 || (size >= (notation == Notation::Python ? 1e-4 : 1e-5) && size < 1e16)) {
    out.keep(std::to_chars(start, start + 32, real, std::chars_format::fixed).ptr);
    if (real == double(int64_t(real))) out.add(".0");
    return;
  }
  char* end = std::to_chars(start, start + 32, real, std::chars_format::scientific).ptr;
  if (notation != Notation::Python) {
    char* sign = std::find(start, end, 'e') + 1;
    if (sign < end && sign[1] == '0') end = std::copy(sign + 2, end, sign + 1);
    if (notation == Notation::UnsignedJson) end = std::remove(start, end, '+');
  }
  out.keep(end);
}

double shown(Value value) {
  double real = value.real;
  if (value.type != Type::Single || !std::isfinite(real) || real == 0) return real;
  // Python tries 6 to 9 digits in turn. That gives the shortest text too, except at a power of two
  // and at extreme sizes.
  int exponent;
  if (std::fabs(std::frexp(real, &exponent)) != 0.5 && std::abs(exponent) < 24) {
    return reread(float(real), std::chars_format::scientific);
  }
  for (int digits = 6;; ++digits) {
    double tried = reread(real, std::chars_format::general, digits);
    if (digits == 9 || float(tried) == real) return tried;
  }
}

Civil civil(Value time) {
  require(time.is_time(), "expected a time");
  // Counted from 1 March of the year 0, a leap day is the last of its year.
  int64_t seconds = time.integer + int64_t(719468) * 86400;
  int days = int(seconds / 86400), clock = int(seconds % 86400);
  int century = (4 * days + 3) / 146097;
  days -= 146097 * century / 4;
  int year = (4 * days + 3) / 1461;
  days -= 1461 * year / 4;
  int month = (5 * days + 2) / 153;
  return {100 * century + year + (month >= 10),
          (month + 2) % 12 + 1,
          days - (153 * month + 2) / 5 + 1,
          clock / 3600,
          clock / 60 % 60,
          clock % 60,
          int(time.size / 1000)};
}

void add_time(Buffer& out, Value time, char separator) {
  Civil parts = civil(time);
  char* at = padded(out.room(29), parts.year, 4);
  for (auto [mark, number] : {std::pair('-', parts.month),
                              {'-', parts.day},
                              {separator, parts.hour},
                              {':', parts.minute},
                              {':', parts.second}}) {
    if (mark == separator && time.type == Type::Date) break;
    *at = mark;
    at = padded(at + 1, number, 2);
  }
  if (time.size % 1000) *at = '.', at = padded(at + 1, int(time.size), 9);
  else if (time.size) *at = '.', at = padded(at + 1, parts.microsecond, 6);
  out.keep(at);
}

void add_fraction(Buffer& out, uint32_t nanos) {
  if (!nanos) return;
  char* at = out.room(10);
  std::to_chars(at, at + 10, nanos + 1'000'000'000);
  *at = '.';
  out.keep(at + (nanos % 1000 ? 10 : nanos % 1'000'000 ? 7 : 4));
}

void add_seconds(Buffer& out, Wide nanoseconds) {
  if (nanoseconds < 0) out.put('-'), nanoseconds = -nanoseconds;
  add_integer(out, of_wide(nanoseconds / kBillion));
  add_fraction(out, uint32_t(nanoseconds % kBillion));
}

void add_base64(Buffer& out, std::string_view bytes) {
  static constexpr char kDigits[] =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  char* at = out.room(bytes.size() / 3 * 4 + 4);
  for (size_t start = 0; start < bytes.size(); start += 3) {
    size_t count = std::min<size_t>(3, bytes.size() - start);
    uint32_t bits = 0;
    for (size_t i = 0; i < count; ++i) bits |= uint32_t(uint8_t(bytes[start + i])) << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) *at++ = i <= count ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  out.keep(at);
}

void add_hex(Buffer& out, std::string_view bytes) {
  char* at = out.room(2 * bytes.size());
  for (char byte : bytes) {
    *at++ = "0123456789abcdef"[uint8_t(byte) >> 4];
    *at++ = "0123456789abcdef"[byte & 15];
  }
  out.keep(at);
}

void add_json_string(Buffer& out, std::string_view text) {
  out.put('"');
  if (!needs_care(text, '\\')) {
    out.add_short(text);
  } else {
    constexpr std::string_view kShort = "\"\\\b\t\n\f\r";
    for (char byte : text) {
      if (uint8_t(byte) >= ' ' && byte != '"' && byte != '\\') out.put(byte);
      else if (size_t at = kShort.find(byte); at != kShort.npos)
        out.put('\\'), out.put("\"\\btnfr"[at]);
      else out.add("\\u00"), add_hex(out, {&byte, 1});
    }
  }
  out.put('"');
}

std::string_view name_of_not_finite(double real) {
  return std::isnan(real) ? "NaN" : real > 0 ? "Infinity" : "-Infinity";
}

}  // namespace prototab
