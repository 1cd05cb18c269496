// Runs a loop together with the scans inside it, each over the item of the one before. The
// processor cannot foresee where short lists end, and recovers far sooner here than among a plan's
// clauses.
#pragma once

#include "machine/cursor.h"

namespace prototab {

class Loop {
 public:
  [[gnu::always_inline]] void start(const Clause& clause, Value source, int64_t position,
                                    const Schema& schema) {
    if (usually(clause.inner_tags.empty())) {
      return innermost_.start(source, clause.tag, position, schema);
    }
    tags_ = clause.inner_tags.data(), schema_ = &schema;
    outer_.resize(clause.inner_tags.size());
    outer_[0].start(source, clause.tag, position, schema);
    innermost_ = {}, open_ = 1, offset_ = 2 * outer_.size();
  }

  // Writes the next position and item of each loop that goes on; false after the last.
  // It counts the items that it has looked for in `steps`.
  [[gnu::always_inline]] bool next(Value* bound, int64_t& steps) {
    ++steps;
    return innermost_.next(bound + offset_) || (open_ && next_of_outer(bound, steps));
  }

 private:
  [[gnu::always_inline]] bool next_of_outer(Value* bound, int64_t& steps) {
    Cursor* const outer = outer_.data();
    const size_t depth = offset_ / 2;
    for (size_t open = open_; open; ++steps) {
      Value* own = bound + 2 * (open - 1);
      if (!outer[open - 1].next(own)) {
        --open;
      } else if (open < depth) {
        outer[open].start(own[1], tags_[open - 1], 0, *schema_), ++open;
      } else {
        innermost_.start(own[1], tags_[open - 1], 0, *schema_);
        if (innermost_.next(own + 2)) return open_ = open, true;
      }
    }
    open_ = 0;
    return false;
  }

  Cursor innermost_;
  size_t offset_ = 0;  // Of what the innermost binds.
  size_t open_ = 0;    // How many of the outer ones have been started, and have not ended.
  std::vector<Cursor> outer_;
  const uint32_t* tags_ = nullptr;
  const Schema* schema_ = nullptr;
};

}  // namespace prototab
