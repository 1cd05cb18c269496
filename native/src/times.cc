// Timestamps and durations.
#include "machine.h"
#include "numbers.h"
#include "spelling.h"

namespace prototab {
namespace {

Wide nanoseconds_of(Value time) {
  require(time.type == Type::Time, "expected a time");
  return time.integer * kBillion + time.size;
}

Value timestamp(Value seconds, Value nanos, Machine&) {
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

Value between(Value later, Value earlier, Machine&) {
  return of_real(quotient(nanoseconds_of(later) - nanoseconds_of(earlier), kBillion));
}

Value seconds(Value time, Machine&) {
  require(time.type == Type::Time, "expected a time");
  return of_int(time.integer);
}

template <int Civil::*part>
Value part_of(Value time, Machine&) {
  return of_int(civil(time).*part);
}

}  // namespace

const std::vector<Operation> kTimes = {
    {"timestamp", binary<timestamp>, 2, 2},
    {"time", binary<from_units>, 2, 2},
    {"duration", binary<duration>, 2, 2},
    {"between", binary<between>, 2, 2},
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
