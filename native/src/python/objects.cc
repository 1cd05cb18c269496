#include "python/objects.h"

#include "output/spelling.h"

namespace prototab {

std::string_view bytes_of(PyObject* bytes) {
  char* data;
  Py_ssize_t size;
  if (PyBytes_AsStringAndSize(bytes, &data, &size)) throw PythonError();
  return {data, size_t(size)};
}

std::string_view text_of(PyObject* text) {
  Py_ssize_t size;
  const char* data = PyUnicode_AsUTF8AndSize(text, &size);
  if (!data && !PyErr_ExceptionMatches(PyExc_UnicodeError)) throw PythonError();
  if (!data) PyErr_Clear(), decline("a text has a lone surrogate");
  return {data, size_t(size)};
}

void Objects::import_times() {
  if (epoch_) return;
  Object module = owned(PyImport_ImportModule("datetime"));
  Object zones = owned(PyObject_GetAttrString(module.get(), "timezone"));
  Object utc = owned(PyObject_GetAttrString(zones.get(), "utc"));
  timedelta_ = owned(PyObject_GetAttrString(module.get(), "timedelta"));
  epoch_ = owned(
      PyObject_CallMethod(module.get(), "datetime", "iiiiiiiO", 1970, 1, 1, 0, 0, 0, 0, utc.get()));
}

Object Objects::text(std::string_view text) {
  uint64_t hash = (uintptr_t(text.data()) + text.size()) * uint64_t(0x9E3779B97F4A7C15);
  Object& recent = recent_texts_[hash >> 54];
  if (!recent || text_of(recent.get()) != text) {
    Object made = owned(PyUnicode_DecodeUTF8(text.data(), Py_ssize_t(text.size()), nullptr));
    // Comparing with other text than ASCII would make Python keep a copy of it.
    if (size_t(PyUnicode_GetLength(made.get())) != text.size()) return made;
    recent = std::move(made);
  }
  return shared(recent.get());
}

Object Objects::object(Value value) {
  switch (value.type) {
    case Type::Null: return shared(Py_None);
    case Type::Bool: return shared(value.integer ? Py_True : Py_False);
    case Type::Int: return owned(PyLong_FromLongLong(value.integer));
    case Type::Big: return owned(PyLong_FromUnsignedLongLong(uint64_t(value.integer)));
    case Type::Float:
    case Type::Single: return owned(PyFloat_FromDouble(shown(value)));
    case Type::Text: return text(value.string());
    case Type::Bytes:
    case Type::Message: return owned(PyBytes_FromStringAndSize(value.data, value.size));
    case Type::Time:
    case Type::Date: {
      import_times();
      Object since = owned(PyObject_CallFunction(timedelta_.get(), "iLi", 0,
                                                 (long long)value.integer, int(value.size / 1000)));
      long nanosecond = value.size % 1000;
      Object time = owned(PyNumber_Add((nanosecond ? fine_epoch_ : epoch_).get(), since.get()));
      if (nanosecond && PyObject_SetAttrString(time.get(), "nanosecond",
                                               owned(PyLong_FromLong(nanosecond)).get())) {
        throw PythonError();
      }
      if (value.type == Type::Time) return time;
      return owned(PyObject_CallMethod(time.get(), "date", nullptr));
    }
    case Type::Duration:
      return owned(Py_BuildValue("LI", (long long)value.integer, unsigned(value.size)));
    case Type::Map: {
      Object dict = owned(PyDict_New());
      for (Value entry : value) {
        Object key = object(entry[0]), item = object(entry[1]);
        if (PyDict_SetItem(dict.get(), key.get(), item.get())) throw PythonError();
      }
      return dict;
    }
    default: {
      bool is_list = value.type == Type::List;
      Object made = owned((is_list ? PyList_New : PyTuple_New)(value.size));
      for (uint32_t at = 0; at < value.size; ++at) {
        (is_list ? PyList_SetItem : PyTuple_SetItem)(made.get(), at, object(value[at]).release());
      }
      return made;
    }
  }
}

}  // namespace prototab
