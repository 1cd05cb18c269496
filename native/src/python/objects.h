// Values as Python's objects. All of this needs the GIL.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "base/value.h"

namespace prototab {

// Thrown when Python's error indicator is set.
struct PythonError {};

struct Decref {
  void operator()(PyObject* object) const { Py_DECREF(object); }
};
using Object = std::unique_ptr<PyObject, Decref>;

// Takes over what a function of Python's API returned.
inline Object owned(PyObject* object) {
  if (!object) throw PythonError();
  return Object(object);
}

inline Object shared(PyObject* object) {
  Py_XINCREF(object);
  return owned(object);
}

template <class Function>
void for_each(PyObject* iterable, Function function) {
  Object iterator = owned(PyObject_GetIter(iterable));
  while (Object item{PyIter_Next(iterator.get())}) function(item.get());
  if (PyErr_Occurred()) throw PythonError();
}

std::string_view bytes_of(PyObject* bytes);
std::string_view text_of(PyObject* text);

class Objects {
 public:
  // `fine_epoch` is 1970 in the subclass of datetime that has a `nanosecond`.
  explicit Objects(PyObject* fine_epoch) : fine_epoch_(shared(fine_epoch)) {}

  // A message becomes its bytes.
  Object object(Value value);

 private:
  Object text(std::string_view text);
  void import_times();

  // Rows share the text that they take from an outer loop or a map, as they do in Python.
  Object recent_texts_[1024];
  Object epoch_, fine_epoch_, timedelta_;
};

}  // namespace prototab
