#include "output/arrow.h"

#include "output/filler.h"

namespace prototab {
namespace {

constexpr size_t kAlignment = Blocks::kAlignment;
constexpr uint32_t kBytesOfAField = 16;  // Roughly.

// Each array has one, since a consumer may move a child out and release the rest.
struct Owner {
  std::shared_ptr<char> block;
  const void* buffers[3] = {};
  std::vector<ArrowArray> children;
  std::vector<ArrowArray*> pointers;

  ~Owner() {
    for (ArrowArray& child : children) {
      if (child.release) child.release(&child);
    }
  }
};

void release(ArrowArray* array) {
  delete static_cast<Owner*>(array->private_data);
  array->release = nullptr;
}

size_t rows_of_child(const Column& column, size_t rows) {
  return column.layout == Layout::List ? column.items().length : rows;
}

// At least as much as `Copier` takes.
size_t block_size(const Column& column, size_t rows) {
  size_t size = rows / 8 + rows * column.width() + column.bytes.size() + 4 * kAlignment;
  for (auto& child : column.children) size += block_size(*child, rows_of_child(column, rows));
  return size;
}

bool has_fine_times(const Column& column) {
  return !column.nanoseconds.empty() ||
         std::any_of(column.children.begin(), column.children.end(),
                     [](auto& child) { return has_fine_times(*child); });
}

// Copies columns into one block, as Arrow lays them out.
class Copier {
 public:
  explicit Copier(std::shared_ptr<char> block) : block_(std::move(block)), next_(block_.get()) {}

  // The array can be released as soon as this starts on its children.
  Owner& open(ArrowArray& array, size_t rows, size_t buffers, size_t children) {
    auto owner = std::make_unique<Owner>();
    owner->block = block_;
    owner->children.resize(children);
    for (ArrowArray& child : owner->children) owner->pointers.push_back(&child);
    array = {int64_t(rows),
             0,
             0,
             int64_t(buffers),
             int64_t(children),
             owner->buffers,
             owner->pointers.data(),
             nullptr,
             release,
             owner.get()};
    return *owner.release();
  }

  void copy(Column& column, size_t rows, bool in_nanoseconds, ArrowArray& array) {
    Layout layout = column.layout;
    bool is_string = layout == Layout::Text || layout == Layout::Bytes;
    Owner& owner =
        open(array, rows, layout == Layout::Struct ? 1 : 2 + is_string, column.children.size());
    if (column.null_unless && rows && std::memchr(column.null_unless->present, false, rows)) {
      auto [bits, count] = as_bits(column.null_unless->present, rows);
      owner.buffers[0] = bits, array.null_count = int64_t(rows - count);
    }
    bool is_time = layout == Layout::Time || layout == Layout::Duration;
    if (layout == Layout::Bool) {
      owner.buffers[1] = as_bits(column.slots<bool>(), rows).first;
    } else if (is_time && (in_nanoseconds || column.wants_nanoseconds)) {
      owner.buffers[1] = as_nanoseconds(column, rows);
    } else if (is_string || layout == Layout::List) {
      size_t end = is_string ? column.bytes.size() : column.items().length;
      require(end <= INT32_MAX, "a batch is too large");
      owner.buffers[1] = as_offsets(column.slots<uint32_t>(), rows);
      if (is_string) owner.buffers[2] = as_they_are(column.bytes.data(), end);
    } else if (layout != Layout::Struct) {
      owner.buffers[1] = as_they_are(column.slots<char>(), rows * column.width());
    }
    for (size_t at = 0; at < column.children.size(); ++at) {
      copy(*column.children[at], rows_of_child(column, rows), in_nanoseconds, owner.children[at]);
    }
  }

 private:
  template <class T>
  T* take(size_t count) {
    T* taken = reinterpret_cast<T*>(next_);
    next_ += (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
    return taken;
  }

  const char* as_they_are(const char* bytes, size_t size) {
    char* copy = take<char>(size);
    if (size) std::memcpy(copy, bytes, size);
    return copy;
  }

  // With the number of those that are set.
  std::pair<const uint8_t*, size_t> as_bits(const bool* flags, size_t count) {
    uint8_t* bits = take<uint8_t>(count / 8 + 1);
    size_t set = 0;
    auto pack = [&](size_t at, size_t size) {
      uint64_t word = 0;
      std::memcpy(&word, flags + at * 8, size);
      bits[at] = uint8_t(word * 0x0102040810204080 >> 56);
      set += word * 0x0101010101010101 >> 56;
    };
    for (size_t at = 0; at < count / 8; ++at) pack(at, 8);
    if (count % 8) pack(count / 8, count % 8);
    return {bits, set};
  }

  // An absent row ends where the one before it does.
  const uint32_t* as_offsets(const uint32_t* ends, size_t rows) {
    uint32_t *offsets = take<uint32_t>(rows + 1), end = offsets[0] = 0;
    for (size_t at = 0; at < rows; ++at) offsets[at + 1] = end = std::max(end, ends[at]);
    return offsets;
  }

  const int64_t* as_nanoseconds(Column& column, size_t rows) {
    column.nanoseconds.resize(rows);
    int64_t* counts = take<int64_t>(rows);
    for (size_t at = 0; at < rows; ++at) {
      Wide count = Wide(column.slots<int64_t>()[at]) * 1000 + column.nanoseconds[at];
      require(count > INT64_MIN && count <= INT64_MAX, "a time does not fit in nanoseconds");
      counts[at] = int64_t(count);
    }
    return counts;
  }

  std::shared_ptr<char> block_;
  char* next_;
};

}  // namespace

void fill(Column& table, Rows& rows, size_t size) {
  require(rows.width() + table.flattened == table.children.size(),
          "the schema does not fit the plan");
  std::vector<std::pair<const Value*, Column*>> computed;
  std::vector<DirectColumn> direct_columns;
  for (size_t at = 0; at < rows.width(); ++at) {
    Column* column = table.children[at].get();
    if (const FieldPath* path = rows.path_of(at)) direct_columns.push_back({column, path});
    else computed.emplace_back(&rows[at], column);
  }
  Filler filler(rows.host());
  Machine& machine = rows.machine();
  const Direct* direct = rows.direct();
  for (size_t next_look = 1; rows.next();) {
    size_t row = table.append();
    for (auto [cell, column] : computed) filler.store(*column, row, *cell);
    if (direct) {
      Value message;
      copy_fresh(*machine.slot(direct->message), message);
      machine.count_fields(message.size / kBytesOfAField);
      filler.store_direct(table, row, message, direct_columns, *machine.slot(direct->hex_fields));
    }
    if (table.length < next_look) continue;
    // Measuring takes as long as a row does, so it waits until the size may be near.
    size_t filled = table.size(table.length);
    if (filled > size) break;
    next_look += std::clamp<size_t>(table.length * (size - filled) / filled / 2, 1,
                                    std::min<size_t>(table.length, 256));
  }
}

std::vector<size_t> hand_over(Column& table, Blocks& blocks, bool refines, ArrowArray& batch) {
  const size_t rows = table.length, width = table.children.size() - table.flattened;
  Copier copier(blocks.take(block_size(table, rows)));
  Owner& owner = copier.open(batch, rows, 1, width);
  std::vector<size_t> refined;
  for (size_t at = 0; at < width; ++at) {
    bool is_refined = refines && has_fine_times(*table.children[at]);
    if (is_refined) refined.push_back(at);
    copier.copy(*table.children[at], rows, is_refined, owner.children[at]);
  }
  table.clear(rows);
  return refined;
}

}  // namespace prototab
