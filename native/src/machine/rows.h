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

  size_t width() const { return width_; }
  Host& host() const { return machine_.host; }
  const Schema& schema() const { return machine_.host.schema; }
  // For what walks the plan in its own way, and never calls `next`.
  Machine& machine() { return machine_; }
  const Node& table() const { return table_; }

  // Null unless the plan has direct cells, which `next` gives as null.
  const Direct* direct() const { return direct_; }
  // Null unless that column is one of those.
  const FieldPath* path_of(size_t column) const;

  // The cells of the next row, which are good until the next call; null after the last.
  // It must not be called again once it has thrown.
  const Value* next();

 private:
  const Value* next_in_order();
  bool is_as_before(size_t column) const;
  bool compute();
  void sort();

  const Node& table_;
  const Direct* direct_;
  Machine machine_;
  Selection selection_;
  size_t width_;
  std::vector<Value> cells_;
  std::vector<std::pair<Value*, const Value*>> copied_;
  std::vector<std::pair<Value*, const Node*>> computed_;
  uint64_t count_ = 0;
  bool started_ = false, finished_ = false;

  Arena kept_;
  std::vector<const Value*> sorted_;

  bool is_reshaped_ = false;
  size_t first_cells_ = 0;
  std::deque<Spreader> spreaders_;
  std::vector<size_t> chosen_;
  std::vector<Value> reshaped_, chosen_cells_;
};

}  // namespace prototab
