#include "output/filler.h"

namespace prototab {

[[gnu::noinline]] void Filler::store_other(Column& column, size_t row, Value value) {
  if (value.type == Type::Message) return store_message(column, row, value);
  switch (column.layout) {
    case Layout::Bool:
      require(value.type == Type::Bool, kMisfit);
      return column.store(row, bool(value.integer));
    case Layout::Uint64:
      require(value.type == Type::Int ? value.integer >= 0 : value.type == Type::Big, kMisfit);
      return column.store(row, value.integer);
    case Layout::Float: return column.store(row, float(value.number()));
    case Layout::Double: return column.store(row, value.number());
    case Layout::Date:
      require(value.type == Type::Date, kMisfit);
      return column.store(row, int32_t(value.integer / 86400));
    case Layout::Time:
    case Layout::Duration:
      require(value.type == (column.layout == Layout::Time ? Type::Time : Type::Duration), kMisfit);
      return column.store_time(row, value.integer, value.size);
    case Layout::Bytes:
      require(value.type == Type::Bytes, kMisfit);
      return column.store_string(row, value.string());
    case Layout::List: {
      const Value* items = value.begin();
      Column& inner = column.items();
      for (size_t at = 0, first = inner.append(value.size); at < value.size; ++at) {
        store(inner, first + at, items[at]);
      }
      return column.end_list(row);
    }
    case Layout::Struct:
      require(value.is_container() && value.size == column.children.size(), kMisfit);
      for (size_t at = 0; at < value.size; ++at) store(*column.children[at], row, value.items[at]);
      column.present[row] = true;
      return;
    default: decline(kMisfit);
  }
}

}  // namespace prototab
