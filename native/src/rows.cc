#include "rows.h"

namespace prototab {

Rows::Rows(const Plan& plan, Host& host, Value input, int64_t before, Selection selection)
    : table_(plan.table),
      machine_(plan, host, input, before),
      selection_(std::move(selection)),
      cells_(width() + 1),
      kept_(host.memory_limit),
      converted_(host.memory_limit) {
  for (size_t at = 0; at < width(); ++at) {
    require(selection_.columns[at] < table_.operands.size(), "the plan lacks a column");
    const Node& node = table_.operands[selection_.columns[at]];
    if (node.evaluate) computed_.emplace_back(&cells_[at], &node);
    else copied_.emplace_back(&cells_[at], machine_.slot(node.slot));
  }
  for (SortKey key : selection_.order) require(key.column < width(), "the plan lacks a column");
  for (auto [at, _] : selection_.conversions) require(at < width(), "the plan lacks a column");
}

const Value* Rows::next() {
  const Value* cells = next_in_order();
  if (!cells || selection_.conversions.empty()) return cells;
  converted_.release({});
  Value* copy = converted_.values(width());
  std::copy_n(cells, width(), copy);
  for (auto [at, function] : selection_.conversions) {
    if (!copy[at].is_null()) copy[at] = machine_.host.call(function, copy[at], converted_);
  }
  return copy;
}

size_t Rows::item_size() const {
  Value item;
  for (const Clause& clause : table_.clauses) {
    if (clause.is_loop()) item = *machine_.slot(clause.slot + 1);
  }
  return item.type == Type::Message ? item.size + 2 : 0;
}

int64_t Rows::outermost_items() const {
  for (const Clause& clause : table_.clauses) {
    if (clause.is_loop()) return machine_.passes(clause);
  }
  return 0;
}

[[gnu::always_inline]] inline const Value* Rows::next_in_order() {
  if (count_ >= selection_.limit) return nullptr;
  if (selection_.order.empty()) return ++count_, compute() ? cells_.data() : nullptr;
  if (!started_) sort();
  return count_ < sorted_.size() ? sorted_[count_++] : nullptr;
}

[[gnu::always_inline]] inline bool Rows::compute() {
  finished_ = finished_ || !machine_.advance(table_, !started_, true);
  started_ = true;
  if (finished_) return false;
  for (auto [cell, slot] : copied_) std::memcpy(static_cast<void*>(cell), slot, sizeof *slot);
  for (auto [cell, node] : computed_) *cell = machine_(*node);
  return true;
}

void Rows::sort() {
  auto before = [this](const Value* first, const Value* second) {
    for (auto [column, descending] : selection_.order) {
      Order order = rank(first[column], second[column], descending);
      if (order != Order::Equal) return order == Order::Less;
    }
    return false;
  };
  auto settle = [&] {
    std::stable_sort(sorted_.begin(), sorted_.end(), before);
    if (sorted_.size() > selection_.limit) sorted_.resize(selection_.limit);
  };
  // Under a limit, a row that cannot come before the last of those kept is never copied.
  const Value* last = nullptr;
  while (compute()) {
    if (last && !before(cells_.data(), last)) continue;
    sorted_.push_back(kept_.copy(of_items(cells_.data(), width())).items);
    if (sorted_.size() / 2 > selection_.limit) settle(), last = sorted_.back();
  }
  settle();
}

}  // namespace prototab
