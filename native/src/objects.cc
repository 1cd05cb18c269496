#include "objects.h"

#include "spelling.h"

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

Value Objects::value(PyObject* object, Arena& arena) {
  if (object == Py_None) return {};
  if (PyUnicode_Check(object)) return arena.string(text_of(object));
  if (PyBytes_Check(object)) return arena.string(bytes_of(object), Type::Bytes);
  if (PyBool_Check(object)) return of_bool(object == Py_True);
  if (PyFloat_Check(object)) return of_real(PyFloat_AsDouble(object));
  if (PyLong_Check(object)) {
    int overflow;
    int64_t small = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (!overflow) return of_int(small);
    uint64_t large = PyLong_AsUnsignedLongLong(object);
    if (PyErr_Occurred()) PyErr_Clear(), decline("an integer needs over 64 bits");
    return of_unsigned(large);
  }
  if (bool is_dict = PyDict_Check(object);
      is_dict || PyList_Check(object) || PyTuple_Check(object)) {
    std::vector<Value> items;
    Object iterable = is_dict ? owned(PyDict_Items(object)) : shared(object);
    for_each(iterable.get(), [&](PyObject* item) { items.push_back(value(item, arena)); });
    return arena.list(items, is_dict ? Type::Map : PyList_Check(object) ? Type::List : Type::Tuple);
  }
  import_times();
  bool is_fine = Py_TYPE(object) == Py_TYPE(fine_epoch_.get());
  require(is_fine || Py_TYPE(object) == Py_TYPE(epoch_.get()), "a value is of an unknown type");
  Object since = owned(PyNumber_Subtract(object, epoch_.get()));
  auto part = [](PyObject* whole, const char* name) {
    return PyLong_AsLongLong(owned(PyObject_GetAttrString(whole, name)).get());
  };
  Wide seconds = Wide(part(since.get(), "days")) * 86400 + part(since.get(), "seconds");
  return time_at(seconds * kBillion + part(since.get(), "microseconds") * 1000 +
                 (is_fine ? part(object, "nanosecond") : 0));
}

}  // namespace prototab
