// Writes records from columns that `api/encoding` has fitted to their message. It is the quick twin
// of `wire.py` there, whose `Layout` says how each field is written.
#include "python/binding.h"

#include "input/json_reader.h"
#include "input/wire_writing.h"

namespace prototab {
namespace {

constexpr int kDeepest = 400;
constexpr Py_ssize_t kBlock = 32;  // So many records are written side by side, a field at a time.
constexpr size_t kRoom = 32;       // For two tags and a number.

// A row draws on more buffers than the processor follows by itself.
inline const char* fetching_ahead(const char* place) {
  __builtin_prefetch(reinterpret_cast<const void*>(uintptr_t(place) + 256));
  return place;
}

// An Arrow array with no null and no child, as `__arrow_c_array__` gives it.
class Array {
 public:
  Array() = default;
  explicit Array(PyObject* array) {
    capsules_ = owned(PyObject_CallMethod(array, "__arrow_c_array__", nullptr));
    PyObject *schema_capsule, *array_capsule;
    unpack(capsules_.get(), "OO", &schema_capsule, &array_capsule);
    const ArrowSchema& schema = opened<ArrowSchema>(schema_capsule);
    const ArrowArray& data = opened<ArrowArray>(array_capsule);
    require(schema.release && data.release, "a column was released");
    format = schema.format[0];
    require(format && std::strchr("biIlLfguzUZ", format) && !schema.format[1] && !schema.dictionary,
            "a column has an unknown type");
    require(!data.null_count && data.n_buffers == 2 + is_string(), "a column is not plain");
    length = data.length, first_ = data.offset;
    values_ = static_cast<const char*>(data.buffers[1]);
    if (!is_string() || !length) return;
    bytes_ = static_cast<const char*>(data.buffers[2]);
    // The interface has no sizes of buffers, so only Arrow can tell that the last offset is right.
    owned(PyObject_CallMethod(array, "validate", nullptr));
    byte_count_ = is_short() ? at<int32_t>(length) : at<int64_t>(length);
  }

  // Of strings: whether their offsets have 32 bits.
  bool is_short() const { return format == 'u' || format == 'z'; }
  bool is_string() const { return is_short() || format == 'U' || format == 'Z'; }

  template <class T>
  T at(int64_t row) const {
    T value;
    std::memcpy(&value, fetching_ahead(values_ + size_t(first_ + row) * sizeof(T)), sizeof(T));
    return value;
  }

  // An integer with its sign extended, or the bits of a float.
  template <class T>
  uint64_t bits(int64_t row) const {
    if constexpr (!std::is_same_v<T, bool>) return uint64_t(at<T>(row));
    size_t place = size_t(first_ + row);
    return uint8_t(values_[place / 8]) >> place % 8 & 1;
  }

  // The offsets at a row and the next, into something that has `count` items.
  template <class Offset = int64_t>
  std::pair<int64_t, int64_t> range(int64_t row, int64_t count) const {
    int64_t start = at<Offset>(row), end = at<Offset>(row + 1);
    require(0 <= start && start <= end && end <= count, "an offset is out of range");
    return {start, end};
  }

  std::string_view string(int64_t row) const {
    auto [start, end] = is_short() ? range<int32_t>(row, byte_count_) : range(row, byte_count_);
    return {fetching_ahead(bytes_ + start), size_t(end - start)};
  }

  // Whether `size` bytes can be read from the start of one of its strings.
  bool has_after(std::string_view string, int64_t size) const {
    return byte_count_ - (string.data() - bytes_) >= size;
  }

  char format = 0;
  int64_t length = 0;

 private:
  Object capsules_;
  const char *values_ = nullptr, *bytes_ = nullptr;
  int64_t first_ = 0, byte_count_ = 0;
};

// A few bytes that can be copied in one move.
class Tag {
 public:
  Tag() = default;
  explicit Tag(std::string_view bytes) : size_(bytes.size()) {
    require(size_ <= sizeof bytes_, "a tag is too long");
    bytes.copy(bytes_, size_);
  }

  char* put(char* at) const {
    std::memcpy(at, bytes_, sizeof bytes_);
    return at + size_;
  }
  void add_to(Buffer& out) const { out.keep(put(out.room(sizeof bytes_))); }

 private:
  char bytes_[8] = {};
  size_t size_ = 0;
};

// It may write past its end, and so needs no branch on the size, which is hard to foresee.
[[gnu::always_inline]] inline char* put_varint_roughly(char* at, uint64_t number) {
  if (number >> 56) return put_varint(at, number);
  unsigned more = unsigned(63 - __builtin_clzll(number | 1)) * 37 >> 8;  // Divided by 7.
  number = (number & 0xFFFFFFF) | (number >> 28) << 32;
  number = (number & 0x3FFF'00003FFF) | (number & 0xFFFC000'0FFFC000) << 2;
  number = (number & 0x7F'007F'007F'007F) | (number & 0x3F80'3F80'3F80'3F80) << 1;
  number |= 0x80808080'80808080 & ((uint64_t(1) << 8 * more) - 1);
  std::memcpy(at, &number, sizeof number);
  return at + more + 1;
}

class Messages;

class FieldColumn {
 public:
  FieldColumn(PyObject* field, int64_t rows, int depth);

  // Each row goes to the next buffer.
  void add_to(Buffer* out, int64_t row, int64_t end) const { add_rows_(*this, out, row, end); }

 private:
  template <auto add_items>
  [[gnu::flatten]] static void add_rows(const FieldColumn& __restrict field, Buffer* out,
                                        int64_t row, int64_t end) {
    if (!field.offsets_.format) {
      do add_items(field, *out++, row, row + 1);
      while (++row < end);
      return;
    }
    do {
      auto [item, after] = field.offsets_.range(row, field.item_count_);
      if (item < after) add_items(field, *out, item, after);
    } while (++out, ++row < end);
  }

  // Each of these writes at least one item.
  static void add_messages(const FieldColumn& field, Buffer& out, int64_t item, int64_t end);
  static void add_strings(const FieldColumn& field, Buffer& out, int64_t item, int64_t end);
  template <class T>
  static void add_numbers(const FieldColumn& field, Buffer& out, int64_t item, int64_t end);
  char* put_number(char* at, uint64_t bits) const;

  void (*add_rows_)(const FieldColumn& field, Buffer* out, int64_t row, int64_t end);
  Tag head_, tail_;
  int wire_type_, is_zigzag_, is_packed_, omits_default_;
  Array offsets_, values_;
  std::unique_ptr<Messages> messages_;  // In place of the values.
  int64_t item_count_;
};

class Messages {
 public:
  Messages(PyObject* messages, int depth) {
    require(depth < kDeepest && PyTuple_Check(messages), "the columns are no tree of messages");
    PyObject* fields;
    unpack(messages, "nO", &length, &fields);
    require(length >= 0, "a length is negative");
    for_each(fields, [&](PyObject* field) { fields_.emplace_back(field, length, depth); });
  }

  void add_to(Buffer* out, int64_t row, int64_t end) const {
    for (const FieldColumn& field : fields_) field.add_to(out, row, end);
  }

  Py_ssize_t length;

 private:
  std::vector<FieldColumn> fields_;
};

FieldColumn::FieldColumn(PyObject* field, int64_t rows, int depth) {
  PyObject *head, *tail, *offsets, *items;
  unpack(field, "(SSippp)OO", &head, &tail, &wire_type_, &is_zigzag_, &is_packed_, &omits_default_,
         &offsets, &items);
  head_ = Tag(bytes_of(head)), tail_ = Tag(bytes_of(tail));
  if (PyTuple_Check(items)) messages_ = std::make_unique<Messages>(items, depth + 1);
  else values_ = Array(items);
  item_count_ = messages_ ? messages_->length : values_.length;
  require(!is_packed_ || !(messages_ || values_.is_string()), "only numbers can be packed");
  if (offsets != Py_None) offsets_ = Array(offsets);
  require(offsets == Py_None ? item_count_ == rows
                             : offsets_.format == 'l' && offsets_.length - 1 == rows,
          "the columns differ in length");
  switch (values_.format) {
    case 0: add_rows_ = add_rows<add_messages>; break;
    case 'u':
    case 'z':
    case 'U':
    case 'Z': add_rows_ = add_rows<add_strings>; break;
    case 'b': add_rows_ = add_rows<add_numbers<bool>>; break;
    case 'i': add_rows_ = add_rows<add_numbers<int32_t>>; break;
    case 'I':
    case 'f': add_rows_ = add_rows<add_numbers<uint32_t>>; break;
    default: add_rows_ = add_rows<add_numbers<uint64_t>>;
  }
}

void FieldColumn::add_messages(const FieldColumn& field, Buffer& out, int64_t item, int64_t end) {
  do {
    field.head_.add_to(out);
    if (field.wire_type_ == kGroup) field.messages_->add_to(&out, item, item + 1);
    else add_delimited(out, [&] { field.messages_->add_to(&out, item, item + 1); });
    field.tail_.add_to(out);
  } while (++item < end);
}

void FieldColumn::add_strings(const FieldColumn& field, Buffer& out, int64_t item, int64_t end) {
  constexpr size_t kShort = 32;
  do {
    std::string_view bytes = field.values_.string(item);
    if (field.omits_default_ && bytes.empty()) continue;
    char* at = field.head_.put(out.room(bytes.size() + kShort + kRoom));
    if (field.wire_type_ != kGroup) at = put_varint(at, bytes.size());
    if (bytes.size() <= kShort && field.values_.has_after(bytes, kShort)) {
      std::memcpy(at, bytes.data(), kShort);
    } else {
      std::copy(bytes.begin(), bytes.end(), at);
    }
    out.keep(field.tail_.put(at + bytes.size()));
  } while (++item < end);
}

[[gnu::always_inline]] inline char* FieldColumn::put_number(char* at, uint64_t bits) const {
  if (wire_type_ == kVarint) {
    return put_varint_roughly(at, is_zigzag_ ? bits << 1 ^ -(bits >> 63) : bits);
  }
  std::memcpy(at, &bits, sizeof bits);
  return at + (wire_type_ == kFixed64 ? 8 : 4);
}

template <class T>
void FieldColumn::add_numbers(const FieldColumn& field, Buffer& out, int64_t item, int64_t end) {
  if (field.is_packed_) {
    field.head_.add_to(out);
    return add_delimited(out, [&] {
      do out.keep(field.put_number(out.room(kRoom), field.values_.bits<T>(item)));
      while (++item < end);
    });
  }
  do {
    uint64_t bits = field.values_.bits<T>(item);
    char *start = out.room(kRoom), *after = field.put_number(field.head_.put(start), bits);
    out.keep(start + (after - start) * ((bits != 0) | !field.omits_default_));
  } while (++item < end);
}

// Takes `(length, [(layout, offsets, items), ...])`, whose items are an array or such a pair again.
Object encode(PyObject* arguments) {
  Messages messages(arguments, 0);
  Object records = owned(PyList_New(messages.length));
  Buffer outs[kBlock];
  for (Py_ssize_t row = 0; row < messages.length;) {
    const Py_ssize_t end = row + std::min(kBlock, messages.length - row);
    messages.add_to(outs, row, end);
    for (Buffer* out = outs; row < end; ++row, out++->truncate(0)) {
      Object record = owned(PyBytes_FromStringAndSize(out->data(), Py_ssize_t(out->size())));
      PyList_SetItem(records.get(), row, record.release());
    }
  }
  return records;
}

// encode_json(SCHEMA, HEX-FIELDS, TEXTS) gives the buffers of an Arrow array of large binaries: the
// message that each ProtoJSON text stands for, or null where that is declined.
Object encode_json(PyObject* arguments) {
  PyObject *described, *hex_fields, *array;
  unpack(arguments, "OOO", &described, &hex_fields, &array);
  const Array texts(array);
  require(texts.is_string(), "a column is not text");
  Arena arena;
  const Value none = arena.list(std::vector<Value>());
  JsonReader reader(opened<Described>(described).schema,
                    {texts_of(hex_fields, arena), none, none, {}, true});
  std::string validity(size_t(texts.length + 7) / 8, char(255));
  Buffer offsets, out;
  offsets.put(int64_t(0));
  for (int64_t row = 0; row < texts.length; ++row) {
    const std::string_view text = texts.string(row);
    const size_t start = out.size();
    try {
      require(reader.read_first(text, Schema::kInput, out) == text.size(), "the JSON goes on");
    } catch (const Declined&) {
      out.truncate(start);
      validity[size_t(row / 8)] ^= char(1 << row % 8);
    }
    offsets.put(int64_t(out.size()));
  }
  return owned(Py_BuildValue("y#y#y#", validity.data(), Py_ssize_t(validity.size()), offsets.data(),
                             Py_ssize_t(offsets.size()), out.data(), Py_ssize_t(out.size())));
}

const Exposed kFunctions[] = {{"encode", encode}, {"encode_json", encode_json}};

}  // namespace
}  // namespace prototab
