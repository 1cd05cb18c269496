// Lists and tuples.
#include "machine/machine.h"

namespace prototab {
namespace {

template <Type type>
Value display(const Node& node, Machine& machine) {
  Value* items = machine.arena.values(node.operands.size());
  for (size_t at = 0; at < node.operands.size(); ++at) items[at] = machine(node.operands[at]);
  return of_items(items, node.operands.size(), type);
}

Value each(const Node& node, Machine& machine) {
  size_t start = machine.stack.size();
  for (bool first = true; machine.advance(node, first, false); first = false) {
    machine.stack.push_back(machine(node.operands[0]));
  }
  return machine.list_since(start);
}

Value at(Value items, Value index, Machine&) {
  if (usually(index.type == Type::Int && uint64_t(index.integer) < items.size))
    return items[size_t(index.integer)];
  Wide position = index.wide() + (index.wide() < 0 ? items.size : 0);
  return position >= 0 && position < items.size ? items[size_t(position)] : Value();
}

Value range(Value start, Value stop, Machine& machine) {
  Wide count = std::max<Wide>(stop.wide() - start.wide(), 0);
  require(count <= 1 << 20, "a range is too long");
  Value* items = machine.arena.values(size_t(count));
  for (int at = 0; at < count; ++at) items[at] = of_wide(start.wide() + at);
  return of_items(items, size_t(count));
}

Value count(Value items, Machine&) { return of_int(items.size); }

// (slice LIST-OR-TEXT START STOP), with null for an end that is left out.
Value slice(const Node& node, Machine& machine) {
  Value items = machine(node.operands[0]);
  if (items.is_null()) return items;
  std::vector<uint32_t> starts;  // Of each character and of the end, unless it is ASCII.
  auto continues = [](char byte) { return (byte & 0xC0) == 0x80; };
  if (items.type == Type::Text && std::any_of(items.data, items.data + items.size, continues)) {
    for (uint32_t at = 0; at <= items.size; ++at) {
      if (at == items.size || !continues(items.data[at])) starts.push_back(at);
    }
  }
  Wide size = starts.empty() ? items.size : starts.size() - 1;
  auto bound = [&](const Node& operand, Wide otherwise) {
    Value given = machine(operand);
    Wide place = given.is_null() ? otherwise : given.wide();
    size_t at = size_t(std::clamp<Wide>(place < 0 ? place + size : place, 0, size));
    return starts.empty() ? at : starts[at];
  };
  size_t start = bound(node.operands[1], 0), stop = std::max(start, bound(node.operands[2], size));
  return items.is_string() ? of_string(items.string().substr(start, stop - start), items.type)
                           : of_items(items.begin() + start, stop - start);
}

}  // namespace

const std::vector<Operation> kContainers = {
    {"list", display<Type::List>, 0, kMany},
    {"tuple", display<Type::Tuple>, 0, kMany},
    {"each", each, 1, 1},
    {"at", binary<at>, 2, 2},
    {"range", binary<range>, 2, 2},
    {"count", unary<count>, 1, 1},
    {"slice", slice, 3, 3},
};

}  // namespace prototab
