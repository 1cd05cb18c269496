// Reading numbers from text, and text or numbers from bytes.
#include <charconv>
#include <cmath>

#include "base/utf8.h"
#include "machine/machine.h"
#include "output/spelling.h"

namespace prototab {
namespace {

constexpr const char* kRare = "a number may be written in a rare way";

// Python also takes spaces around a number, `_` in it, and the digits of any script.
bool may_be_rare_number(std::string_view text, std::string_view letters) {
  if (text.find_first_not_of("+-_ ") == text.npos) return false;
  return std::all_of(text.begin(), text.end(), [&](char letter) {
    return uint8_t(letter) <= ' ' || uint8_t(letter) > 127 || letters.find(letter) != letters.npos;
  });
}

template <class Number>
bool is_all(std::string_view text, Number& number) {
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

Value parse_int(Value written, Machine&) {
  std::string_view text = written.string();
  if (int64_t integer; is_all(text, integer)) return of_int(integer);
  if (uint64_t integer; is_all(text, integer)) return of_unsigned(integer);
  require(!may_be_rare_number(text, "0123456789+-_"), kRare);
  return {};
}

Value parse_float(Value written, Machine&) {
  std::string_view text = written.string();
  if (double real; is_all(text, real) && text.back() != ')') return of_real(real);  // Not nan(1).
  require(!may_be_rare_number(text, "0123456789+-_.eEinfatyINFATY"), kRare);
  return {};
}

// Each byte that is not UTF-8 becomes `\xe9` or the like.
Value decode(Value bytes, Machine& machine) {
  std::string_view rest = bytes.string();
  size_t start = machine.scratch.size();
  for (size_t valid; (valid = utf8_size(rest)) < rest.size(); rest.remove_prefix(valid + 1)) {
    machine.scratch.add(rest.substr(0, valid));
    machine.scratch.add("\\x");
    add_hex(machine.scratch, rest.substr(valid, 1));
  }
  if (rest.size() == bytes.size) return of_string(rest);
  machine.scratch.add(rest);
  return machine.text_since(start);
}

template <class Stored>
Value as_stored(Stored number) {
  if constexpr (std::is_floating_point_v<Stored>) return of_real(number);
  else return of_wide(number);
}

Value as_bool(uint8_t byte) { return of_bool(byte != 0); }

Value as_float16(uint16_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double size = std::ldexp(fraction + (exponent ? 1024 : 0), std::max(exponent, 1) - 25);
  if (exponent == 31) size = fraction ? NAN : INFINITY;
  return of_real(bits >> 15 ? -size : size);
}

Value as_bfloat16(uint16_t bits) {
  uint32_t wide = uint32_t(bits) << 16;
  float real;
  std::memcpy(&real, &wide, sizeof real);
  return of_real(real);
}

// Null if the last number is cut short.
template <class Stored, Value (*value_of)(Stored) = as_stored<Stored>>
Value packed(Value bytes, Machine& machine) {
  if (bytes.string().size() % sizeof(Stored)) return {};
  size_t count = bytes.size / sizeof(Stored);
  Value* items = machine.arena.values(count);
  Wire wire(bytes.string());
  std::generate_n(items, count, [&] { return value_of(wire.fixed<Stored>()); });
  return of_items(items, count);
}

}  // namespace

const std::vector<Operation> kReadings = {
    {"parse-int", unary<parse_int>, 1, 1},
    {"parse-float", unary<parse_float>, 1, 1},
    {"decode", unary<decode>, 1, 1},
    {"packed-float16", unary<packed<uint16_t, as_float16>>, 1, 1},
    {"packed-bfloat16", unary<packed<uint16_t, as_bfloat16>>, 1, 1},
    {"packed-float32", unary<packed<float>>, 1, 1},
    {"packed-float64", unary<packed<double>>, 1, 1},
    {"packed-int8", unary<packed<int8_t>>, 1, 1},
    {"packed-int16", unary<packed<int16_t>>, 1, 1},
    {"packed-int32", unary<packed<int32_t>>, 1, 1},
    {"packed-int64", unary<packed<int64_t>>, 1, 1},
    {"packed-uint8", unary<packed<uint8_t>>, 1, 1},
    {"packed-uint16", unary<packed<uint16_t>>, 1, 1},
    {"packed-uint32", unary<packed<uint32_t>>, 1, 1},
    {"packed-uint64", unary<packed<uint64_t>>, 1, 1},
    {"packed-bool", unary<packed<uint8_t, as_bool>>, 1, 1},
};

}  // namespace prototab
