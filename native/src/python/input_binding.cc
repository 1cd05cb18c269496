// Lets Python have an input cut into records, and checked.
#include "input/framings.h"
#include "python/binding.h"

namespace prototab {
namespace {

// The processor cannot tell where a list's later objects lie.
constexpr Py_ssize_t kItemsAhead = 32;

// cut(FRAMING, LINE-FEEDS, WINDOW, START, END) gives the spans, their size in all, and their end.
Object cut(PyObject* arguments) {
  PyObject *framing, *object;
  int line_feeds;
  Py_ssize_t start, end;
  unpack(arguments, "UpSnn", &framing, &line_feeds, &object, &start, &end);
  std::string_view name = text_of(framing), window = bytes_of(object);
  require(0 <= start && start <= end && size_t(end) <= window.size(), "the window is too short");
  std::vector<std::string_view> records;
  {
    WithoutGil released;
    end = start +
          Py_ssize_t(cut_records(name, line_feeds, window.substr(start, end - start), records));
  }
  Object spans = owned(PyBytes_FromStringAndSize(nullptr, records.size() * sizeof(Span)));
  char* at = PyBytes_AsString(spans.get());
  size_t size = 0;
  for (std::string_view record : records) {
    Span span{uint64_t(record.data() - window.data()), record.size()};
    std::memcpy(at, &span, sizeof span), at += sizeof span, size += span.size;
  }
  return owned(Py_BuildValue("Onn", spans.get(), Py_ssize_t(size), end));
}

void add_to(PyObject* bytearray, const Census& census) {
  bool is_new = PyByteArray_Size(bytearray) != Census::kSize;
  if (is_new && PyByteArray_Resize(bytearray, Census::kSize)) throw PythonError();
  char* marks = PyByteArray_AsString(bytearray);
  for (size_t at = 0; at < Census::kSize; ++at)
    marks[at] = census.marks[at] | (is_new ? 0 : marks[at]);
}

// check(SCHEMA, RECORDS) gives an `Inspection`: a list of (MESSAGE, NUMBER, COUNT, BYTES) and its
// two flags. It adds to the census of each window.
Object check(PyObject* arguments) {
  PyObject *capsule, *records;
  unpack(arguments, "OO!", &capsule, &PyTuple_Type, &records);
  const Checker& checker = opened<Described>(capsule).checker;
  std::vector<Window> windows = windows_in(records);
  Inspection found;
  {
    WithoutGil released;
    std::array<char, 4096> padded{};
    for (Window window : windows) {
      const char* readable = window.bytes.data() + window.bytes.size();
      // The checker is slow near the end of what it may read, which is much of a short record.
      if (window.bytes.size() < padded.size() - 32) {
        window.bytes = {padded.data(), window.bytes.copy(padded.data(), padded.size())};
        readable = padded.data() + padded.size();
      }
      for (size_t at = 0; at < window.size(); ++at) {
        checker.check(window[at], readable, found);
      }
    }
  }
  PyObject* last = nullptr;
  for (const Window& window : windows) {
    if (window.census && window.census != last) add_to(last = window.census, found.census);
  }
  Object unknown = owned(PyList_New(0));
  for (auto [field, tally] : found.unknown) {
    Object item = owned(Py_BuildValue("IInn", unsigned(field.first), field.second,
                                      Py_ssize_t(tally.count), Py_ssize_t(tally.bytes)));
    if (PyList_Append(unknown.get(), item.get())) throw PythonError();
  }
  return owned(Py_BuildValue("Oii", unknown.get(), found.has_field_twice, found.starts_unusually));
}

// count_items(RECORDS, NUMBER) gives how many times they have that field.
Object count_items(PyObject* arguments) {
  PyObject* records;
  unsigned number;
  unpack(arguments, "O!I", &PyTuple_Type, &records, &number);
  size_t count = 0;
  for (const Window& window : windows_in(records)) {
    for (size_t at = 0; at < window.size(); ++at) {
      for (Wire wire(window[at]); !wire.done();) {
        uint32_t tag = wire.tag();
        count += tag >> 3 == number;
        wire.skip(tag);
      }
    }
  }
  return owned(PyLong_FromSize_t(count));
}

// size_of(ITEMS) gives the length of all, or None if one is not just bytes or there is none.
Object size_of(PyObject* arguments) {
  PyObject* items;
  unpack(arguments, "O", &items);
  const bool is_list = PyList_Check(items);
  const Py_ssize_t count = is_list ? PyList_Size(items) : PyTuple_Size(items);
  if (count < 0) throw PythonError();
  auto item_at = is_list ? PyList_GetItem : PyTuple_GetItem;
  Py_ssize_t size = 0;
  for (Py_ssize_t at = 0; at < count; ++at) {
    if (at + kItemsAhead < count) __builtin_prefetch(item_at(items, at + kItemsAhead));
    PyObject* item = item_at(items, at);
    if (!PyBytes_CheckExact(item)) return shared(Py_None);
    size += Py_SIZE(item);
  }
  return count ? owned(PyLong_FromSsize_t(size)) : shared(Py_None);
}

const Exposed kFunctions[] = {
    {"size_of", size_of}, {"cut", cut}, {"check", check}, {"count_items", count_items}};

}  // namespace

std::vector<Window> windows_in(PyObject* tuple) {
  std::vector<Window> windows;
  for (Py_ssize_t at = 0, count = PyTuple_Size(tuple); at < count; ++at) {
    PyObject *bytes = PyTuple_GetItem(tuple, at), *spans = Py_None, *census = Py_None;
    if (PyTuple_Check(bytes)) unpack(bytes, "OO|O", &bytes, &spans, &census);
    if (!PyByteArray_Check(census)) census = nullptr;
    if (!PyTuple_Check(bytes)) {
      windows.push_back(
          {bytes_of(bytes), spans == Py_None ? std::string_view() : bytes_of(spans), census});
      continue;
    }
    const Py_ssize_t end = PyTuple_Size(bytes);
    if (count == 1) windows.reserve(size_t(end));
    for (Py_ssize_t item = 0; item < end; ++item) {
      if (item + kItemsAhead < end) __builtin_prefetch(PyTuple_GetItem(bytes, item + kItemsAhead));
      windows.push_back({bytes_of(PyTuple_GetItem(bytes, item)), {}, census});
    }
  }
  return windows;
}

}  // namespace prototab
