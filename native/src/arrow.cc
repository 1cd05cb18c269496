#include "arrow.h"

namespace prototab {
namespace {

constexpr const char* kMisfit = "a value does not fit its column";
constexpr size_t kRowsToJudgeBy = 256;

class Column {
 public:
  explicit Column(const ArrowSchema& schema) {
    static const std::map<std::string_view, Layout> kLayouts = {
        {"b", Bool},   {"l", Int64},      {"L", Uint64},     {"tdD", Date}, {"f", Float},
        {"g", Double}, {"tsu:UTC", Time}, {"tsn:UTC", Time}, {"u", Text},   {"z", Bytes},
        {"+l", List},  {"+m", List},      {"+s", Struct},    {"tDu", Time}, {"tDn", Time},
    };
    auto found = kLayouts.find(schema.format);
    require(found != kLayouts.end() && !schema.dictionary, "a column has an unknown type");
    layout_ = found->second;
    wants_nanoseconds_ = found->first == "tsn:UTC" || found->first == "tDn";
    copied_ = layout_ == Int64 ? Type::Int : layout_ == Double ? Type::Float : Type(-1);
    require(layout_ == Struct || schema.n_children == (layout_ == List), kMisfit);
    for (int64_t at = 0; at < schema.n_children; ++at) {
      children_.push_back(std::make_unique<Column>(*schema.children[at]));
    }
    if (layout_ >= Text && layout_ <= List) values_.put(int32_t(0));
  }

  void add_cells(const Value* cells) {
    for (auto& child : children_) child->add_quickly(*cells++);
    ++length_;
  }

  size_t size() const {
    size_t size = values_.size() + bytes_.size();
    for (auto& child : children_) size += child->size();
    return size;
  }

  // Growing step by step would copy each byte twice.
  void expect(size_t times_as_many) {
    for (Buffer* buffer : {&values_, &bytes_}) {
      buffer->room(std::min<size_t>(buffer->size() * times_as_many, 1 << 26));
    }
    for (auto& child : children_) child->expect(times_as_many);
  }

  // Of a table. Gives the columns that now hold nanoseconds, though their fields do not say so.
  std::vector<size_t> settle_times(bool refines) {
    std::vector<size_t> refined;
    for (size_t at = 0; at < children_.size(); ++at) {
      bool is_refined = refines && children_[at]->has_fine_times();
      if (is_refined) refined.push_back(at);
      children_[at]->count_nanoseconds(is_refined);
    }
    return refined;
  }

  // Each array owns its column, since a consumer may move a child out and release the rest.
  static void hand_over(std::unique_ptr<Column> owned, ArrowArray& array) {
    Column& column = *owned;
    column.arrays_.resize(column.children_.size());
    for (size_t at = 0; at < column.children_.size(); ++at) {
      column.pointers_.push_back(&column.arrays_[at]);
      hand_over(std::move(column.children_[at]), column.arrays_[at]);
    }
    column.finish_buffers();
    array = {int64_t(column.length_),
             int64_t(column.nulls_),
             0,
             column.layout_ == Struct                            ? 1
             : column.layout_ == Text || column.layout_ == Bytes ? 3
                                                                 : 2,
             int64_t(column.arrays_.size()),
             column.buffers_,
             column.pointers_.data(),
             nullptr,
             release,
             owned.release()};
  }

  ~Column() {
    for (ArrowArray& array : arrays_) {
      if (array.release) array.release(&array);
    }
  }

 private:
  enum Layout { Bool, Int64, Uint64, Float, Double, Time, Date, Text, Bytes, List, Struct };

  static void release(ArrowArray* array) {
    delete static_cast<Column*>(array->private_data);
    array->release = nullptr;
  }

  bool has_fine_times() const {
    return !nanoseconds_.empty() ||
           std::any_of(children_.begin(), children_.end(),
                       [](auto& child) { return child->has_fine_times(); });
  }

  void count_nanoseconds(bool everywhere) {
    for (auto& child : children_) child->count_nanoseconds(everywhere);
    if (layout_ != Time || !(everywhere || wants_nanoseconds_)) return;
    nanoseconds_.resize(length_);
    auto* times = reinterpret_cast<int64_t*>(values_.data());
    for (size_t at = 0; at < length_; ++at) {
      Wide count = Wide(times[at]) * 1000 + nanoseconds_[at];
      require(count > INT64_MIN && count <= INT64_MAX, "a time does not fit in nanoseconds");
      times[at] = int64_t(count);
    }
  }

  [[gnu::always_inline]] void add_quickly(const Value& value) {
    values_.prefetch();
    if (usually(value.type == copied_)) values_.put(value.integer), ++length_;
    else if (value.type == Type::Text && layout_ == Text) add_string(value), ++length_;
    else add(value);
  }

  // The fields of a null value are all zero, so it takes the same way as any other.
  [[gnu::noinline]] void add(Value value) {
    if (value.is_null()) note_null();
    switch (layout_) {
      case Bool: put<char>(value, value.type == Type::Bool); break;
      case Int64: put<int64_t>(value, is_int(value)); break;
      case Uint64:
        put<uint64_t>(value, is_int(value) ? value.integer >= 0 : value.type == Type::Big);
        break;
      case Float: values_.put(value.is_null() ? 0.f : float(value.number())); break;
      case Double: values_.put(value.is_null() ? 0. : value.number()); break;
      case Date:
        put<int32_t>(of_int(value.integer / 86400, value.type), value.type == Type::Date);
        break;
      case Time:
        require(value.type == Type::Time || value.type == Type::Duration || value.is_null(),
                kMisfit);
        values_.put(int64_t(value.integer * 1'000'000 + value.size / 1000));
        if (value.size % 1000) {
          if (nanoseconds_.size() <= length_) nanoseconds_.resize(2 * length_ + 64);
          nanoseconds_[length_] = uint16_t(value.size % 1000);
        }
        break;
      case Text:
      case Bytes:
        require(value.type == (layout_ == Text ? Type::Text : Type::Bytes) || value.is_null(),
                kMisfit);
        add_string(value);
        break;
      default: add_nested(value);
    }
    ++length_;
  }

  static bool is_int(Value value) { return value.type == Type::Int; }

  template <class T>
  void put(Value value, bool fits) {
    require(fits || value.is_null(), kMisfit);
    values_.put(T(value.integer));
  }

  [[gnu::always_inline]] void add_string(Value value) {
    bytes_.prefetch();
    bytes_.add({value.data, value.size});
    add_offset(bytes_.size());
  }

  void add_offset(size_t offset) {
    require(offset <= INT32_MAX, "a batch is too large");
    values_.put(int32_t(offset));
  }

  void add_nested(Value value) {
    if (layout_ == List) {
      for (size_t at = 0; at < value.size; ++at) children_[0]->add(value[at]);
      return add_offset(children_[0]->length_);
    }
    require(value.is_null() || value.size == children_.size(), kMisfit);
    for (size_t at = 0; at < children_.size(); ++at) {
      // The host gives a struct as a map from the names of its fields.
      children_[at]->add(value.is_null()           ? value
                         : value.type == Type::Map ? value[at][1]
                                                   : value[at]);
    }
  }

  void note_null() {
    if (valid_.size() <= length_ / 8) valid_.resize(length_ / 4 + 8, 0xFF);
    valid_[length_ / 8] &= uint8_t(~(1 << length_ % 8));
    ++nulls_;
  }

  void finish_buffers() {
    if (layout_ == Bool) {  // From a byte each to a bit each, in place.
      char* bits = values_.data();
      for (size_t at = 0; at < length_; ++at) {
        bits[at / 8] = char((at % 8 ? bits[at / 8] : 0) | bits[at] << at % 8);
      }
    }
    if (nulls_) valid_.resize(length_ / 8 + 1, 0xFF);
    values_.shrink(), bytes_.shrink();
    buffers_[0] = nulls_ ? valid_.data() : nullptr;
    buffers_[1] = values_.data();
    buffers_[2] = bytes_.data();
  }

  Layout layout_;
  Type copied_;  // The type, if any, whose eight bytes are right as they are.
  size_t length_ = 0, nulls_ = 0;
  Buffer values_, bytes_;
  std::vector<uint8_t> valid_;
  bool wants_nanoseconds_;
  std::vector<uint16_t> nanoseconds_;  // Beyond the microseconds. Empty while no time has any.
  std::vector<std::unique_ptr<Column>> children_;

  const void* buffers_[3];
  std::vector<ArrowArray> arrays_;
  std::vector<ArrowArray*> pointers_;
};

}  // namespace

std::vector<size_t> arrow_batch(Rows& rows, const ArrowSchema& schema, size_t size, bool refines,
                                ArrowArray& batch) {
  require(std::string_view(schema.format) == "+s" && size_t(schema.n_children) == rows.width(),
          "the schema does not fit the plan");
  auto table = std::make_unique<Column>(schema);
  const Value* cells;
  for (size_t count = 1, read = 0; (cells = rows.next()); ++count) {
    table->add_cells(cells);
    if (count <= kRowsToJudgeBy) read += rows.item_size();
    if (count % 16) continue;
    size_t filled = table->size() + 1;
    if (filled > size) break;
    if (count == kRowsToJudgeBy) {
      table->expect(std::min(size / filled, rows.input_size() / (read ? read : filled)) * 9 / 8);
    }
  }
  std::vector<size_t> refined = table->settle_times(refines);
  Column::hand_over(std::move(table), batch);
  return refined;
}

}  // namespace prototab
