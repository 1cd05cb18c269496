// Conditions, comparisons and null.
#include "machine/machine.h"

namespace prototab {
namespace {

Value choose(const Node& node, Machine& machine) {
  return machine(node.operands[is_true(machine(node.operands[0])) ? 1 : 2]);
}

// The first operand that passes the test, or else the last.
template <bool (*test)(Value)>
Value first(const Node& node, Machine& machine) {
  Value value;
  for (const Node& operand : node.operands) {
    if (test(value = machine(operand))) break;
  }
  return value;
}

bool is_false(Value value) { return !is_true(value); }
bool is_present(Value value) { return !value.is_null(); }

template <bool (*test)(Value)>
Value ask(const Node& node, Machine& machine) {
  return of_bool(test(machine(node.operands[0])));
}

template <bool wanted>
Value equality(const Node& node, Machine& machine) {
  return of_bool(equal(machine(node.operands[0]), machine(node.operands[1])) == wanted);
}

template <Order one, Order other = one>
Value is_ordered(Value left, Value right, Machine&) {
  Order order = compare(left, right);
  return of_bool(order == one || order == other);
}

Value with(const Node& node, Machine& machine) {
  return machine.advance(node, true, false) ? machine(node.operands[0]) : Value();
}

// (occurs MESSAGE NUMBER) is false only if no message of that type in the input has the field.
Value occurs(Value message, Value number, Machine& machine) {
  const Census* census = machine.host.census.get();
  return of_bool(!census || census->may_have(message.message, uint32_t(number.wide())));
}

Value give_up(const Node&, Machine&) { decline("the plan leaves this case to Python"); }

}  // namespace

const std::vector<Operation> kLogic = {
    {"if", choose, 3, 3},
    {"and", first<is_false>, 1, kMany},
    {"or", first<is_true>, 1, kMany},
    {"coalesce", first<is_present>, 1, kMany},
    {"not", ask<is_false>, 1, 1},
    {"true?", ask<is_true>, 1, 1},
    {"present?", ask<is_present>, 1, 1},
    {"==", equality<true>, 2, 2},
    {"!=", equality<false>, 2, 2},
    {"<", binary<is_ordered<Order::Less>>, 2, 2},
    {"<=", binary<is_ordered<Order::Less, Order::Equal>>, 2, 2},
    {">", binary<is_ordered<Order::Greater>>, 2, 2},
    {">=", binary<is_ordered<Order::Greater, Order::Equal>>, 2, 2},
    {"with", with, 1, 1},
    {"occurs", binary<occurs>, 2, 2},
    {"decline", give_up, 0, 0},
};

}  // namespace prototab
