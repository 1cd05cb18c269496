// Timestamps and durations.
#include <cmath>

#include "machine/machine.h"
#include "operations/numbers.h"
#include "output/spelling.h"

namespace prototab {
namespace {

Value timestamp(Value seconds, Value nanos, Machine&) {
  // Most need no division, which is slow on 128 bits.
  bool is_usual = seconds.wide() >= 0 && seconds.wide() >> 37 == 0;
  if (is_usual && nanos.wide() >= 0 && nanos.wide() < kBillion) {
    return make_value(Type::Time, size_t(nanos.integer), seconds.integer);
  }
  return time_at(seconds.wide() * kBillion + nanos.wide());
}

// (time COUNT NANOSECONDS-IN-A-UNIT)
Value from_units(Value count, Value unit, Machine&) {
  require(unit.wide() > 0 && unit.wide() <= kBillion, "a unit is out of range");
  return time_at(count.wide() * unit.wide());
}

Value duration(Value seconds, Value nanos, Machine&) {
  return of_real(quotient(seconds.wide() * kBillion + nanos.wide(), kBillion));
}

Value exact_duration(Value seconds, Value nanos, Machine&) {
  return duration_of(seconds.wide() * kBillion + nanos.wide());
}

Value between(Value later, Value earlier, Machine&) {
  return of_real(quotient(later.nanoseconds() - earlier.nanoseconds(), kBillion));
}

Value seconds(Value time, Machine&) {
  require(time.is_time(), "expected a time");
  return of_int(time.integer);
}

// To the nearest nanosecond, or microsecond if the float is too large to hold those.
Value shift(Value time, Value seconds, Machine&) {
  if (seconds.is_integer()) return time_at(time.nanoseconds() + seconds.wide() * kBillion);
  if (!std::isfinite(seconds.number())) return {};
  require(std::fabs(seconds.real) < 1e15, "a time is out of range");
  double whole, fraction = std::modf(seconds.real, &whole);
  int step = std::fabs(seconds.real) * 1e9 < 0x1p23 * 1e9 ? 1 : 1000;
  return time_at(time.nanoseconds() + Wide(whole) * kBillion +
                 Wide(std::nearbyint(fraction * (1e9 / step))) * step);
}

// Cut to whole microseconds.
Value coarse(Value time, Machine&) {
  require(time.is_time(), "expected a time");
  return make_value(time.type, time.size / 1000 * 1000, time.integer);
}

Value date(Value time, Machine&) {
  require(time.is_time(), "expected a time");
  return of_int(time.integer - (time.integer % 86400 + 86400) % 86400, Type::Date);
}

template <int Civil::* part>
Value part_of(Value time, Machine&) {
  return of_int(civil(time).*part);
}

}  // namespace

const std::vector<Operation> kTimes = {
    {"timestamp", binary<timestamp>, 2, 2},
    {"time", binary<from_units>, 2, 2},
    {"duration", binary<duration>, 2, 2},
    {"exact-duration", binary<exact_duration>, 2, 2},
    {"between", binary<between>, 2, 2},
    {"shift", binary<shift>, 2, 2},
    {"coarse", unary<coarse>, 1, 1},
    {"date", unary<date>, 1, 1},
    {"seconds", unary<seconds>, 1, 1},
    {"year", unary<part_of<&Civil::year>>, 1, 1},
    {"month", unary<part_of<&Civil::month>>, 1, 1},
    {"day", unary<part_of<&Civil::day>>, 1, 1},
    {"hour", unary<part_of<&Civil::hour>>, 1, 1},
    {"minute", unary<part_of<&Civil::minute>>, 1, 1},
    {"second", unary<part_of<&Civil::second>>, 1, 1},
    {"microsecond", unary<part_of<&Civil::microsecond>>, 1, 1},
};

}  // namespace prototab
