#include "machine/rows.h"

namespace prototab {

Rows::Rows(const Plan& plan, Host& host, Value input, int64_t before, Selection selection)
    : table_(plan.table),
      direct_(plan.direct ? &*plan.direct : nullptr),
      machine_(plan, host, input, before),
      selection_(std::move(selection)),
      values_(selection_.columns.size()),
      sorted_row_(values_.size()),
      kept_(host.memory_limit) {
  for (size_t at = 0; at < values_.size(); ++at) {
    require(selection_.columns[at] < table_.operands.size(), "the plan lacks a column");
    const Node& node = table_.operands[selection_.columns[at]];
    if (node.evaluate) computed_.emplace_back(&values_[at], &node);
    own_cells_.push_back(node.evaluate ? &values_[at] : machine_.slot(node.slot));
    cells_.push_back(selection_.order.empty() ? own_cells_.back() : &sorted_row_[at]);
  }
  for (SortKey key : selection_.order) require(key.column < width(), "the plan lacks a column");
  require(!direct_ || selection_.order.empty(), "direct cells are sorted");
}

const FieldPath* Rows::path_of(size_t column) const {
  if (!direct_ || column < first_cells_.size()) return nullptr;
  auto found = direct_->paths.find(selection_.columns[column - first_cells_.size()]);
  return found == direct_->paths.end() ? nullptr : &found->second;
}

void Rows::reshape(Value first_cells, std::vector<Spread> spreads,
                   const std::vector<size_t>& chosen) {
  require(!is_reshaped_, "the rows are reshaped twice");
  require(!direct_ || (spreads.empty() && chosen.empty()), "direct cells are moved");
  is_reshaped_ = true;
  first_cells_.assign(first_cells.begin(), first_cells.end());
  std::vector<const Value*> all;
  for (const Value& cell : first_cells_) all.push_back(&cell);
  auto spread = spreads.begin();
  for (size_t at = 0; at < width(); ++at) {
    if (spread == spreads.end() || spread->column != at) {
      all.push_back(cells_[at]);
      continue;
    }
    Spreading& added = spreading_.emplace_back(std::move(*spread++), host());
    added.pairs = cells_[at];
    for (size_t key = 0; key < added.spreader.width(); ++key) all.push_back(&added.cells[key]);
  }
  require(spread == spreads.end(), "the plan lacks a column");
  for (size_t place : chosen) require(place < all.size(), "the plan lacks a column");
  cells_ = chosen.empty() ? all : std::vector<const Value*>();
  for (size_t place : chosen) cells_.push_back(all[place]);
}

// Whether the cell comes from an outer loop, which is still at the item of the row before.
bool Rows::is_as_before(size_t column) const {
  const Node& node = table_.operands[selection_.columns[column]];
  bool is_name = !node.evaluate || node.evaluate == Machine::force;
  return is_name && node.slot < machine_.first_renewed && selection_.order.empty();
}

void Rows::spread() {
  for (auto& [spreader, pairs, cells] : spreading_) {
    if (!is_as_before(spreader.column())) spreader.spread(*pairs, cells.data());
  }
}

bool Rows::advance() {
  finished_ = finished_ || !machine_.advance(table_, !started_, true);
  started_ = true;
  last_loop_ = finished_ ? nullptr : machine_.last_loop(table_);
  return !finished_;
}

bool Rows::next_sorted() {
  if (!started_) sort();
  if (count_ >= sorted_.size()) return false;
  std::copy_n(sorted_[count_], sorted_row_.size(), sorted_row_.begin());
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
    for (size_t at = 0; at < own_cells_.size(); ++at) copy_fresh(*own_cells_[at], sorted_row_[at]);
    if (last && !before(sorted_row_.data(), last)) continue;
    sorted_.push_back(kept_.copy(of_items(sorted_row_.data(), sorted_row_.size())).items);
    if (sorted_.size() / 2 > selection_.limit) settle(), last = sorted_.back();
  }
  settle();
}

}  // namespace prototab
