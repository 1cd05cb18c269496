// The rows of a table, sorted and limited.
#pragma once

#include "machine.h"

namespace prototab {

struct SortKey {
  size_t column;
  bool descending;
};

struct Selection {
  std::vector<size_t> columns;  // Which of the plan's cells to compute.
  std::vector<SortKey> order;   // By place among `columns`.
  uint64_t limit = UINT64_MAX;
  // Places among `columns`, each with the host's function that its cells go through last.
  std::vector<std::pair<size_t, size_t>> conversions;
};

class Rows {
 public:
  Rows(const Plan& plan, Host& host, Value input, int64_t before, Selection selection);

  size_t width() const { return selection_.columns.size(); }
  Host& host() const { return machine_.host; }
  const Schema& schema() const { return machine_.host.schema; }
  size_t input_size() const { return machine_.input_size; }
  // For what walks the plan in its own way, and never calls `next`.
  Machine& machine() { return machine_; }
  const Node& table() const { return table_; }
  // Of the message that the last row came from, if that is known, and else 0.
  size_t item_size() const;

  // The cells of the next row, which are good until the next call; null after the last.
  // It must not be called again once it has thrown.
  const Value* next();

  // After the last row: how many items the outermost loop had.
  int64_t outermost_items() const;

 private:
  const Value* next_in_order();
  bool compute();
  void sort();

  const Node& table_;
  Machine machine_;
  Selection selection_;
  std::vector<Value> cells_;
  std::vector<std::pair<Value*, const Value*>> copied_;
  std::vector<std::pair<Value*, const Node*>> computed_;
  uint64_t count_ = 0;
  bool started_ = false, finished_ = false;

  Arena kept_, converted_;
  std::vector<const Value*> sorted_;
};

}  // namespace prototab
