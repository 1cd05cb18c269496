// Arithmetic as in Python, with null where Python would raise.
#include "operations/numbers.h"

#include <cmath>
#include <functional>

#include "machine/machine.h"
#include "output/spelling.h"

namespace prototab {
namespace {

bool are_integers(Value left, Value right) { return left.is_integer() && right.is_integer(); }

Wide times(Wide left, Wide right) {
  Wide product;
  require(!__builtin_mul_overflow(left, right, &product), "an integer needs over 64 bits");
  return product;
}

template <class Operator>
Value additive(Value left, Value right, Machine&) {
  auto is_small = [](Value value) {
    return value.type == Type::Int && uint64_t(value.integer) >> 62 == 0;
  };
  if (is_small(left) && is_small(right)) return of_int(Operator()(left.integer, right.integer));
  return are_integers(left, right) ? of_wide(Operator()(left.wide(), right.wide()))
                                   : of_real(Operator()(left.number(), right.number()));
}

Value multiply(Value left, Value right, Machine&) {
  return are_integers(left, right) ? of_wide(times(left.wide(), right.wide()))
                                   : of_real(left.number() * right.number());
}

Value divide(Value left, Value right, Machine&) {
  if (!is_true(right)) return {};
  return of_real(are_integers(left, right) ? quotient(left.wide(), right.wide())
                                           : left.number() / right.number());
}

// The remainder takes the sign of the divisor.
template <bool remainder>
Value floor_divide(Value left, Value right, Machine&) {
  if (!is_true(right)) return {};
  if (are_integers(left, right)) {
    Wide top = left.wide(), bottom = right.wide();
    Wide whole = top / bottom - (top % bottom != 0 && (top < 0) != (bottom < 0));
    return of_wide(remainder ? top - whole * bottom : whole);
  }
  double top = left.number(), bottom = right.number();
  double rest = std::fmod(top, bottom), whole = (top - rest) / bottom;
  if (rest == 0) rest = std::copysign(0.0, bottom);
  else if ((rest < 0) != (bottom < 0)) rest += bottom, whole -= 1;
  if (remainder) return of_real(rest);
  if (whole == 0) return of_real(std::copysign(0.0, top / bottom));
  double floor = std::floor(whole);
  return of_real(whole - floor > 0.5 ? floor + 1 : floor);
}

Value power(Value base, Value exponent, Machine&) {
  require(exponent.wide() >= 0 && exponent.wide() <= 64, "an exponent is out of range");
  Wide result = 1;
  for (int64_t count = exponent.integer; count--;) result = times(result, base.wide());
  return of_wide(result);
}

// 2.0 ** exponent, which unlike other powers is exact.
Value power_of_two(Value exponent, Machine&) {
  double real = std::ldexp(1.0, int(std::clamp<Wide>(exponent.wide(), -2000, 2000)));
  return std::isfinite(real) ? of_real(real) : Value();
}

template <class Operator>
Value bitwise(Value left, Value right, Machine&) {
  Value result = of_wide(Operator()(left.wide(), right.wide()));
  if (left.type == Type::Bool && right.type == Type::Bool) result.type = Type::Bool;
  return result;
}

template <bool to_the_left>
Value shift(Value number, Value count, Machine&) {
  require(count.wide() >= 0 && count.wide() < 127, "a shift is out of range");
  return of_wide(to_the_left ? times(number.wide(), Wide(1) << count.integer)
                             : number.wide() >> count.integer);
}

Value negate(Value value, Machine&) {
  return value.is_real() ? of_real(-value.real) : of_wide(-value.wide());
}

Value absolute(Value value, Machine&) {
  if (value.is_real()) return of_real(std::fabs(value.real));
  return of_wide(value.wide() < 0 ? -value.wide() : value.wide());
}

template <double (*to_whole)(double)>
Value integral(Value value, Machine&) {
  if (!value.is_real()) return of_wide(value.wide());
  if (!std::isfinite(value.real)) return {};
  require(std::fabs(value.real) < 0x1p64, "an integer needs over 64 bits");
  return of_wide(Wide(to_whole(value.real)));
}

Value to_float(Value value, Machine&) {
  return of_real(value.is_real() ? shown(value) : value.number());
}

// To so many decimal places, by way of the exact digits.
Value round_to(Value number, Value places, Machine&) {
  require(places.wide() >= 0 && places.wide() <= 400, "a number has too many places");
  if (!number.is_real()) return of_wide(number.wide());
  char digits[768];
  double real = number.real;
  char* end = std::to_chars(digits, digits + sizeof digits, real, std::chars_format::fixed,
                            int(places.integer))
                  .ptr;
  std::from_chars(digits, end, real);
  return of_real(real);
}

Value to_single(Value value, Machine&) { return of_real(float(value.number()), Type::Single); }

Value square_root(Value value, Machine&) {
  return value.number() < 0 ? Value() : of_real(std::sqrt(value.number()));
}

}  // namespace

double quotient(Wide top, Wide bottom) {
  __uint128_t above = __uint128_t(top < 0 ? -top : top);
  uint64_t below = uint64_t(bottom < 0 ? -bottom : bottom);
  if (!above || (above | below) >> 53 == 0) return double(int64_t(top)) / double(bottom);
  // The quotient gets at least 63 bits, and its last one tells of a remainder, so it rounds
  // rightly.
  int scale =
      above >> 64 ? __builtin_clzll(uint64_t(above >> 64)) : 64 + __builtin_clzll(uint64_t(above));
  above <<= scale;
  double size = std::ldexp(double(above / below | (above % below != 0)), -scale);
  return (top < 0) != (bottom < 0) ? -size : size;
}

const std::vector<Operation> kNumbers = {
    {"+", binary<additive<std::plus<>>>, 2, 2},
    {"-", binary<additive<std::minus<>>>, 2, 2},
    {"*", binary<multiply>, 2, 2},
    {"/", binary<divide>, 2, 2},
    {"//", binary<floor_divide<false>>, 2, 2},
    {"%", binary<floor_divide<true>>, 2, 2},
    {"**", binary<power>, 2, 2},
    {"two-to", unary<power_of_two>, 1, 1},
    {"&", binary<bitwise<std::bit_and<>>>, 2, 2},
    {"|", binary<bitwise<std::bit_or<>>>, 2, 2},
    {"^", binary<bitwise<std::bit_xor<>>>, 2, 2},
    {"<<", binary<shift<true>>, 2, 2},
    {">>", binary<shift<false>>, 2, 2},
    {"negate", unary<negate>, 1, 1},
    {"abs", unary<absolute>, 1, 1},
    {"int", unary<integral<std::trunc>>, 1, 1},
    {"round", unary<integral<std::nearbyint>>, 1, 1},
    {"round-to", binary<round_to>, 2, 2},
    {"floor", unary<integral<std::floor>>, 1, 1},
    {"ceil", unary<integral<std::ceil>>, 1, 1},
    {"float", unary<to_float>, 1, 1},
    {"single", unary<to_single>, 1, 1},
    {"sqrt", unary<square_root>, 1, 1},
};

}  // namespace prototab
