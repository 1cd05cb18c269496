// JSON cells.
#include "machine.h"

namespace prototab {
namespace {

Value call(Value function, Value argument, Machine& machine) {
  return machine.host.call(size_t(function.wide()), argument, machine.arena);
}

}  // namespace

const std::vector<Operation> kJson = {
    {"host", binary<call>, 2, 2},
};

}  // namespace prototab
