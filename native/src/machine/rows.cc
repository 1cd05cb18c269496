#include "machine/rows.h"

namespace prototab {

Rows::Rows(const Plan& plan, Host& host, Value input, int64_t before, Selection selection)
    : table_(plan.table),
      direct_(plan.direct ? &*plan.direct : nullptr),
      machine_(plan, host, input, before),
      selection_(std::move(selection)),
      width_(selection_.columns.size()),
      cells_(width_ + 1),
      kept_(host.memory_limit) {
  for (size_t at = 0; at < width(); ++at) {
    require(selection_.columns[at] < table_.operands.size(), "the plan lacks a column");
    const Node& node = table_.operands[selection_.columns[at]];
    if (node.evaluate) computed_.emplace_back(&cells_[at], &node);
    else if (!path_of(at)) copied_.emplace_back(&cells_[at], machine_.slot(node.slot));
  }
  for (SortKey key : selection_.order) require(key.column < width(), "the plan lacks a column");
  require(!direct_ || selection_.order.empty(), "direct cells are sorted");
}

const FieldPath* Rows::path_of(size_t column) const {
  if (!direct_ || column < first_cells_) return nullptr;
  auto found = direct_->paths.find(selection_.columns[column - first_cells_]);
  return found == direct_->paths.end() ? nullptr : &found->second;
}

void Rows::reshape(Value first_cells, std::vector<Spread> spreads,
                   const std::vector<size_t>& chosen) {
  require(!is_reshaped_, "the rows are reshaped twice");
  require(!direct_ || (spreads.empty() && chosen.empty()), "direct cells are moved");
  size_t count = first_cells.size + width(), next = 0;
  for (Spread& spread : spreads) {
    require(spread.column >= next && spread.column < width(), "the plan lacks a column");
    next = spread.column + 1;
    count += spreaders_.emplace_back(std::move(spread), host()).width() - 1;
  }
  reshaped_.assign(first_cells.begin(), first_cells.end());
  reshaped_.resize(count + 1);
  for (size_t place : chosen) require(place < count, "the plan lacks a column");
  chosen_ = chosen, chosen_cells_.resize(chosen.size());
  width_ = chosen.empty() ? count : chosen.size();
  is_reshaped_ = true, first_cells_ = first_cells.size;
}

// Whether the cell comes from an outer loop, which is still at the item of the row before.
bool Rows::is_as_before(size_t column) const {
  const Node& node = table_.operands[selection_.columns[column]];
  bool is_name = !node.evaluate || node.evaluate == Machine::force;
  return is_name && node.slot < machine_.first_renewed && selection_.order.empty();
}

const Value* Rows::next() {
  const Value* cells = next_in_order();
  if (!cells || !is_reshaped_) return cells;
  Value* to = reshaped_.data() + first_cells_;
  const Value* from = cells;
  for (Spreader& spreader : spreaders_) {
    to = std::copy(from, cells + spreader.column(), to);
    if (!is_as_before(spreader.column())) spreader.spread(cells[spreader.column()], to);
    to += spreader.width(), from = cells + spreader.column() + 1;
  }
  std::copy(from, cells + selection_.columns.size(), to);
  for (size_t at = 0; at < chosen_.size(); ++at) chosen_cells_[at] = reshaped_[chosen_[at]];
  return (chosen_.empty() ? reshaped_ : chosen_cells_).data();
}

[[gnu::always_inline]] inline const Value* Rows::next_in_order() {
  if (count_ >= selection_.limit) return nullptr;
  if (selection_.order.empty()) return ++count_, compute() ? cells_.data() : nullptr;
  if (!started_) sort();
  return count_ < sorted_.size() ? sorted_[count_++] : nullptr;
}

[[gnu::always_inline]] inline bool Rows::compute() {
  if (started_) machine_.first_renewed = UINT32_MAX;
  finished_ = finished_ || !machine_.advance(table_, !started_, true);
  started_ = true;
  if (finished_) return false;
  for (auto [cell, slot] : copied_) copy_fresh(*slot, *cell);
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
    sorted_.push_back(kept_.copy(of_items(cells_.data(), cells_.size() - 1)).items);
    if (sorted_.size() / 2 > selection_.limit) settle(), last = sorted_.back();
  }
  settle();
}

}  // namespace prototab
