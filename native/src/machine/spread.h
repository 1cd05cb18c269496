// Spread columns: cells of (key, value) pairs, of which each key gets a column.
// `runtime/tables/spread` decides the columns and their types, from what a `Survey` finds.
#pragma once

#include <deque>
#include <set>

#include "base/words.h"
#include "machine/unwrapping.h"

namespace prototab {

class Rows;

// Something for each key of a column. A text that comes again in one row is another key.
template <class T>
class ByKey {
 public:
  struct Text {
    std::string text;
    std::vector<T> keys;  // By the number of times that the row has had it before.
    uint64_t row = 0;     // The last that had it.
    size_t times = 0;
    Text* follower = nullptr;  // The one that came after it then, and likely does again.
  };

  ByKey() : last_(&texts.emplace_back()) { by_text_[last_->text] = last_; }
  ByKey(ByKey&&) = default;

  Text& of(std::string_view text) {
    auto found = by_text_.find(text);
    if (found != by_text_.end()) return *found->second;
    Text& added = texts.emplace_back(Text{std::string(text), {}});
    return *(by_text_[added.text] = &added);
  }

  void start_row() { ++row_; }

  // The next key of the row.
  [[gnu::always_inline]] Text& next(std::string_view text) {
    Text* found = last_->follower;
    if (!usually(found && same_text(found->text, text))) found = last_->follower = &of(text);
    found->times = found->row == row_ ? found->times + 1 : 0;
    found->row = row_;
    if (!usually(found->times < found->keys.size())) found->keys.resize(found->times + 1);
    return *(last_ = found);
  }

  std::deque<Text> texts;

 private:
  std::unordered_map<std::string_view, Text*> by_text_;
  Text* last_;
  uint64_t row_ = 0;
};

// What is known of some unwrapped values, as `Seen` has it in Python.
struct Seen {
  void add(Value value);

  uint32_t types = 0;  // A bit for each `Type`.
  std::set<TypeId> messages;
  std::unique_ptr<Seen> items;
  uint32_t longest = 0;
  int64_t least = 0;
  uint64_t most = 0;
  bool is_binary = false;
};

struct Tally {
  size_t rows = 0;
  Seen seen;
};

// Goes through at most so many further rows, of which the first cells hold pairs. Gives their
// number. `filled` gets a byte for each cell: whether a row has it, and neither null nor empty.
size_t survey(Rows& rows, size_t most, std::vector<ByKey<Tally>>& columns, std::string& filled);

// How a key's unwrapped values become cells, from the outside in. `Settled.steps` names them.
struct Conversion {
  enum Kind : uint8_t { OnlyItem, Each, None, Uint64, Float, Text, JsonOfText, Json, Message };
  struct Step {
    Kind kind;
    uint32_t kept;  // A bit for each `Type` that passes as it is.
  };

  void add_step(std::string_view name, const Schema& schema);

  std::vector<Step> steps;
  TypeId message = 0;
};

struct Spread {
  size_t column;                                     // Its place among the cells.
  std::vector<std::pair<std::string, size_t>> keys;  // Each with the times that it came before.
  // For each key, and then perhaps for the map of all the others.
  std::vector<Conversion> conversions;
  Value hex_fields;
};

// Makes the cells of one spread column. A key or a value that `Spread` does not allow is declined.
class Spreader {
 public:
  Spreader(Spread spread, Host& host);

  size_t column() const { return spread_.column; }
  size_t width() const { return spread_.conversions.size(); }
  // The cells are good until the next call.
  void spread(Value pairs, Value* cells);

 private:
  Value converted(Value value, const Conversion& conversion, size_t step);
  Value changed(Value value, const Conversion& conversion, size_t step);
  Value decoded(Value value);

  Spread spread_;
  ByKey<uint32_t> places_;  // From 1.
  Unwrapper unwrapper_;
  JsonWriter json_;
  Buffer text_;
  std::vector<Value> others_;
};

}  // namespace prototab
