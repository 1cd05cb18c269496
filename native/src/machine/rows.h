// The rows of a table, sorted and limited.
#pragma once

#include "machine/spread.h"

namespace prototab {

struct SortKey {
  size_t column;
  bool descending;
};

struct Selection {
  std::vector<size_t> columns;  // Which of the plan's cells to compute.
  std::vector<SortKey> order;   // By place among `columns`.
  uint64_t limit = UINT64_MAX;
};

class Rows {
 public:
  Rows(const Plan& plan, Host& host, Value input, int64_t before, Selection selection);

  // Puts some cells before each row's own, and gives each spread column a cell for each key.
  // Of all these, it then gives only those `chosen`, if any are.
  void reshape(Value first_cells, std::vector<Spread> spreads, const std::vector<size_t>& chosen);

  size_t width() const { return cells_.size(); }
  Host& host() const { return machine_.host; }
  const Schema& schema() const { return machine_.host.schema; }
  // For what walks the plan in its own way, and never calls `next`.
  Machine& machine() { return machine_; }
  const Node& table() const { return table_; }

  // Null unless the plan has direct cells, which `next` gives as null.
  const Direct* direct() const { return direct_; }
  // Null unless that column is one of those.
  const FieldPath* path_of(size_t column) const;

  // Moves to the next row; false after the last. It must not be called again once it has thrown.
  [[gnu::always_inline]] bool next() {
    if (count_ >= selection_.limit || !(selection_.order.empty() ? compute() : next_sorted())) {
      return false;
    }
    if (!spreading_.empty()) spread();
    return ++count_, true;
  }
  // A cell of that row. It lies in the same place for each.
  const Value& operator[](size_t column) const { return *cells_[column]; }

 private:
  struct Spreading {
    Spreading(Spread spread, Host& host) : spreader(std::move(spread), host) {}

    Spreader spreader;
    const Value* pairs = nullptr;
    std::vector<Value> cells = std::vector<Value>(spreader.width() + 1);
  };

  [[gnu::always_inline]] bool compute() {
    if (started_) machine_.first_renewed = UINT32_MAX;
    if (!(last_loop_ && machine_.go_on(*last_loop_, true)) && !advance()) return false;
    for (auto [cell, node] : computed_) *cell = machine_(*node);
    return true;
  }
  bool advance();
  bool next_sorted();
  void sort();
  bool is_as_before(size_t column) const;
  void spread();

  const Node& table_;
  const Direct* direct_;
  Machine machine_;
  Selection selection_;
  std::vector<const Value*> own_cells_;  // Those of the selection: in slots, or in `values_`.
  std::vector<const Value*> cells_;      // Those that it gives.
  std::vector<Value> values_, sorted_row_, first_cells_;
  std::vector<std::pair<Value*, const Node*>> computed_;
  Machine::LoopState* last_loop_ = nullptr;  // Null before the first row and after the last.
  uint64_t count_ = 0;
  bool started_ = false, finished_ = false, is_reshaped_ = false;

  Arena kept_;
  std::vector<const Value*> sorted_;
  std::deque<Spreading> spreading_;
};

}  // namespace prototab
