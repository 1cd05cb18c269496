#include "machine/shelf.h"

#include "base/words.h"
#include "machine/keys.h"
#include "machine/machine.h"

namespace prototab {
namespace {

// As `Arena::copy`, but rows share the text that they take from an outer loop or a map.
class Copier {
 public:
  explicit Copier(Arena& arena) : arena_(arena) {}

  Value operator()(Value value) {
    if (value.type == Type::Text) {
      Value& recent = recent_[(uintptr_t(value.data) + value.size) % recent_.size()];
      bool is_known = !recent.is_null() && same_text(recent.string(), value.string());
      return is_known ? recent : recent = arena_.copy(value);
    }
    if (!value.is_container()) return arena_.copy(value);
    Value* items = arena_.values(value.size);
    for (uint32_t at = 0; at < value.size; ++at) {
      const Value& item = value.items[at];
      items[at] = item.type < Type::Text ? item : (*this)(item);
    }
    return of_items(items, value.size, value.type);
  }

 private:
  Arena& arena_;
  std::vector<Value> recent_ = std::vector<Value>(4093);
};

void sort_by_column(std::vector<Value>& rows, size_t column, bool descending) {
  std::vector<Value> keys, sorted;
  for (Value row : rows) keys.push_back(row[column]);
  for (uint32_t at : sorted_positions(keys, descending)) sorted.push_back(rows[at]);
  rows = std::move(sorted);
}

// (rows NAME (each CLAUSE... ROW) (list (tuple COLUMN DESCENDING)...))
Value rows_of(const Node& node, Machine& machine) {
  std::string_view name = machine(node.operands[0]).string();
  if (Value known = machine.host.shelf->find(name); !known.is_null()) return known;
  const Node& loop = node.operands[1];
  require(loop.operands.size() == 1, "expected a loop");
  Arena memory(machine.host.memory_limit);
  Copier copied(memory);
  std::vector<Value> rows;
  machine.passing.push_back(&loop);
  for (bool first = true; machine.advance(loop, first, true); first = false) {
    rows.push_back(copied(machine(loop.operands[0])));
  }
  machine.passing.pop_back();
  Value order = machine(node.operands[2]);
  for (size_t at = order.size; at--;) {
    sort_by_column(rows, size_t(order[at][0].wide()), is_true(order[at][1]));
  }
  Value list = memory.list(rows);
  return machine.host.shelf->keep(name, list, std::move(memory));
}

}  // namespace

Value Shelf::find(std::string_view name) {
  std::lock_guard locked(lock_);
  auto found = tables_.find(name);
  return found == tables_.end() ? Value() : found->second.first;
}

Value Shelf::keep(std::string_view name, Value rows, Arena memory) {
  std::lock_guard locked(lock_);
  return tables_.try_emplace(std::string(name), rows, std::move(memory)).first->second.first;
}

const std::vector<Operation> kShelf = {
    {"rows", rows_of, 3, 3},
};

}  // namespace prototab
