#include "output/column.h"

#include "output/arrow.h"

namespace prototab {
namespace {

void* with_zeros(void* memory, size_t size, size_t new_size) {
  auto* grown = static_cast<char*>(std::realloc(memory, new_size + 1));
  if (!grown) throw std::bad_alloc();
  std::memset(grown + size, 0, new_size - size);
  return grown;
}

}  // namespace

Column::Column(const ArrowSchema& schema, bool is_lossless) : is_lossless(is_lossless) {
  static const std::map<std::string_view, Layout> kLayouts = {
      {"b", Layout::Bool},       {"l", Layout::Int64},      {"L", Layout::Uint64},
      {"f", Layout::Float},      {"g", Layout::Double},     {"tdD", Layout::Date},
      {"tsu:UTC", Layout::Time}, {"tsn:UTC", Layout::Time}, {"tDu", Layout::Duration},
      {"tDn", Layout::Duration}, {"u", Layout::Text},       {"z", Layout::Bytes},
      {"+l", Layout::List},      {"+m", Layout::List},      {"+s", Layout::Struct},
  };
  auto found = kLayouts.find(schema.format);
  require(found != kLayouts.end() && !schema.dictionary, "a column has an unknown type");
  layout = found->second;
  wants_nanoseconds = found->first == "tsn:UTC" || found->first == "tDn";
  require(layout == Layout::Struct || schema.n_children == (layout == Layout::List),
          "a column has an unknown type");
  for (int64_t at = 0; at < schema.n_children; ++at) {
    children.push_back(std::make_unique<Column>(*schema.children[at], is_lossless));
  }
}

Column::~Column() { std::free(present), std::free(slots_); }

Column& Column::add_flattened() {
  ArrowSchema schema{};
  schema.format = "+s";
  Column& added = *children.emplace_back(std::make_unique<Column>(schema, false));
  added.reserve(capacity_), ++flattened;
  return added;
}

size_t Column::width() const {
  if (layout == Layout::Struct) return 0;
  if (layout == Layout::Bool) return 1;
  return layout == Layout::Float || layout == Layout::Date || layout >= Layout::Text ? 4 : 8;
}

size_t Column::size(size_t rows) const {
  size_t size = rows * std::max<size_t>(width(), 1) + bytes.size();
  for (size_t at = 0; at + flattened < children.size(); ++at) {
    size += children[at]->size(layout == Layout::List ? items().length : rows);
  }
  return size;
}

void Column::clear(size_t rows) {
  if (!rows) return;
  std::memset(present, 0, rows), std::memset(slots_, 0, rows * width());
  for (auto& child : children) child->clear(layout == Layout::List ? child->length : rows);
  bytes.truncate(0), nanoseconds.clear();
  length = 0;
}

[[gnu::noinline]] void Column::reserve(size_t rows) {
  present = static_cast<bool*>(with_zeros(present, capacity_, rows));
  slots_ = with_zeros(slots_, capacity_ * width(), rows * width());
  for (size_t at = 0; layout == Layout::Struct && at < children.size(); ++at) {
    children[at]->reserve(rows);
  }
  capacity_ = rows;
}

}  // namespace prototab
