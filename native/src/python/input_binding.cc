// Lets Python have an input cut into records, and checked.
#include "input/framings.h"
#include "python/binding.h"

namespace prototab {
namespace {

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

// check(SCHEMA, RECORDS) gives the checker's flags, and adds to the census of each window.
Object check(PyObject* arguments) {
  PyObject *capsule, *records;
  unpack(arguments, "OO!", &capsule, &PyTuple_Type, &records);
  const Checker& checker = opened<Described>(capsule).checker;
  std::vector<Window> windows = windows_in(records);
  int flags = 0;
  Census census;
  {
    WithoutGil released;
    for (const Window& window : windows) {
      for (size_t at = 0; at < window.size(); ++at) {
        flags |= checker.check(window[at], window.bytes.data() + window.bytes.size(), census);
      }
    }
  }
  for (const Window& window : windows) {
    if (window.census) add_to(window.census, census);
  }
  return owned(PyLong_FromLong(flags));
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

const Exposed kFunctions[] = {{"cut", cut}, {"check", check}, {"count_items", count_items}};

}  // namespace

std::vector<Window> windows_in(PyObject* tuple) {
  std::vector<Window> windows;
  for (Py_ssize_t at = 0, count = PyTuple_Size(tuple); at < count; ++at) {
    PyObject *bytes = PyTuple_GetItem(tuple, at), *spans = nullptr, *census = Py_None;
    if (PyTuple_Check(bytes)) unpack(bytes, "SS|O", &bytes, &spans, &census);
    windows.push_back({bytes_of(bytes), spans ? bytes_of(spans) : std::string_view(),
                       PyByteArray_Check(census) ? census : nullptr});
  }
  return windows;
}

}  // namespace prototab
