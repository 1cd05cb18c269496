// Stores values in columns. A message goes straight from its bytes into those of its struct, with
// the meaning that `runtime/tables/structs.py` gives it.
#pragma once

#include <array>

#include "output/decoding.h"

namespace prototab {

class Filler {
 public:
  explicit Filler(Host& host)
      : schema_(host.schema), json_(host, of_items(nullptr, 0)), hex_json_(host, {}) {}

  // A value that does not fit the column is declined.
  [[gnu::always_inline]] void store(Column& column, size_t row, const Value& value) {
    if (value.type == Type::Int && usually(column.layout == Layout::Int64)) {
      column.store(row, value.integer);
    } else if (value.type == Type::Text && usually(column.layout == Layout::Text)) {
      column.store_string(row, {value.data, value.size});
    } else if (value.is_real() && column.layout == Layout::Double) {
      column.store(row, value.real);
    } else if (value.is_real() && column.layout == Layout::Float) {
      column.store(row, float(value.real));
    } else if (!value.is_null()) {
      store_other(column, row, value);
    }
  }

  // Fills those of a table's columns that show fields of the row's message.
  void store_direct(Column& table, size_t row, const Value& message,
                    const std::vector<DirectColumn>& columns, const Value& hex_fields) {
    require(message.type == Type::Message, kMisfit);
    if (!usually(bool(table.decoding))) prepare_table(table, schema_, message.message, columns);
    hex_json_.set_hex_fields(hex_fields);
    store_struct(table, row, message.string(), message.message);
  }

 private:
  // Of a map, which is stored once all its entries are known.
  struct Entry {
    const Decoding::Step* step;
    std::array<Value, 2> parts;  // The key and the value.
  };

  static constexpr const char* kMisfit = "a value does not fit its column";

  void store_other(Column& column, size_t row, Value value);

  const Decoding& decoding_of(Column& column, TypeId type) const;
  void store_message(Column& column, size_t row, Value message);
  void store_struct(Column& column, size_t row, std::string_view message, TypeId type);
  void store_packed(const Decoding::Step& step, size_t row, std::string_view values);
  void store_field(Column& column, size_t row, const Field& field, Value value);
  void store_maps(size_t first, size_t row);

  const Schema& schema_;
  JsonWriter json_, hex_json_;  // For what lies inside a cell, and for a direct cell.
  std::vector<Entry> entries_;  // A stack: those of each message that is being stored.
};

}  // namespace prototab
