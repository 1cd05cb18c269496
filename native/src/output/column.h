// A column that is being filled. Its memory is zero ahead of the rows, so a value is stored at its
// row in any order of fields, and one that is absent costs nothing. It serves batch after batch.
#pragma once

#include "base/buffer.h"
#include "input/schema.h"

struct ArrowSchema;

namespace prototab {

enum class Layout {
  Bool,
  Int64,
  Uint64,
  Float,
  Double,
  Date,
  Time,
  Duration,
  Text,
  Bytes,
  List,
  Struct
};

struct Decoding;

class Column {
 public:
  // `is_lossless` is as in `Style` of `runtime/tables/structs.py`.
  Column(const ArrowSchema& schema, bool is_lossless);
  Column(const Column&) = delete;
  ~Column();

  // Of a table, or of the items of a list: adds rows, and gives the first.
  [[gnu::always_inline]] size_t append(size_t count = 1) {
    if (!usually((length += count) <= capacity_)) reserve(length + length / 2 + 16);
    return length - count;
  }

  template <class T>
  [[gnu::always_inline]] void store(size_t row, T number) {
    slots<T>()[row] = number;
    present[row] = true;
  }

  [[gnu::always_inline]] void store_string(size_t row, std::string_view string) {
    bytes.add_short(string);
    store(row, uint32_t(bytes.size()));
  }

  // Of a list: its row ends with the items that it now has.
  [[gnu::always_inline]] void end_list(size_t row) { store(row, uint32_t(items().length)); }

  // Of a time or a duration.
  [[gnu::always_inline]] void store_time(size_t row, int64_t seconds, uint32_t nanos) {
    store<int64_t>(row, seconds * 1'000'000 + nanos / 1000);
    if (usually(nanos % 1000 == 0)) return;
    if (nanoseconds.size() <= row) nanoseconds.resize(2 * row + 64);
    nanoseconds[row] = uint16_t(nanos % 1000);
  }

  // Of a table: adds a child that is no column, for a message whose fields are columns of their
  // own.
  Column& add_flattened();

  template <class T>
  T* slots() const {
    return static_cast<T*>(slots_);
  }
  Column& items() const { return *children[0]; }
  size_t width() const;
  // About how many bytes so many rows take.
  size_t size(size_t rows) const;
  // Gives up so many rows, which must be all.
  void clear(size_t rows);

  Layout layout;
  bool is_lossless, wants_nanoseconds;
  // Its cells are null where that one is absent, and else zero or empty if they are absent.
  const Column* null_unless = this;
  size_t length = 0;  // Not of the members of a struct, which have its rows.
  bool* present = nullptr;
  Buffer bytes;
  std::vector<uint16_t> nanoseconds;  // Beyond the microseconds. Empty while no row has any.
  std::vector<std::unique_ptr<Column>> children;
  size_t flattened = 0;                // How many of those, at the end, `add_flattened` has added.
  std::shared_ptr<Decoding> decoding;  // Once it has been given a message.

 private:
  void reserve(size_t rows);

  // A number for each row. For text and lists that is where the row ends, or 0 if it is absent.
  void* slots_ = nullptr;
  size_t capacity_ = 0;
};

}  // namespace prototab
