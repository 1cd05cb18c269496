// What a file needs to give the Python module a function.
#pragma once

#include "python/objects.h"

#include "input/checker.h"
#include "output/arrow.h"

namespace prototab {

class WithoutGil {
 public:
  explicit WithoutGil(bool release = true) : state_(release ? PyEval_SaveThread() : nullptr) {}
  WithoutGil(const WithoutGil&) = delete;
  ~WithoutGil() {
    if (state_) PyEval_RestoreThread(state_);
  }

 private:
  PyThreadState* state_;
};

class WithGil {
 public:
  WithGil() : state_(PyGILState_Ensure()) {}
  WithGil(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_;
};

// The name of the capsules in which Python holds a `T`.
template <class T>
inline constexpr const char* kCapsule = T::kCapsuleName;
template <>
inline constexpr const char* kCapsule<Plan> = "prototab_native.Plan";
template <>
inline constexpr const char* kCapsule<ArrowSchema> = "arrow_schema";
template <>
inline constexpr const char* kCapsule<ArrowArray> = "arrow_array";

template <class T>
void dispose(T* thing) {
  delete thing;
}
inline void dispose(ArrowArray* array) {
  if (array->release) array->release(array);
  delete array;
}

template <class T>
T& opened(PyObject* capsule) {
  void* pointer = PyCapsule_GetPointer(capsule, kCapsule<T>);
  if (!pointer) throw PythonError();
  return *static_cast<T*>(pointer);
}

template <class T>
Object enclosed(std::unique_ptr<T> thing) {
  Object capsule = owned(PyCapsule_New(thing.get(), kCapsule<T>,
                                       [](PyObject* capsule) { dispose(&opened<T>(capsule)); }));
  thing.release();
  return capsule;
}

template <class... Targets>
void unpack(PyObject* tuple, const char* format, Targets*... targets) {
  if (!PyArg_ParseTuple(tuple, format, targets...)) throw PythonError();
}

// A list of the texts in an iterable.
inline Value texts_of(PyObject* iterable, Arena& arena) {
  std::vector<Value> texts;
  for_each(iterable, [&](PyObject* text) { texts.push_back(arena.string(text_of(text))); });
  return arena.list(texts);
}

// Where a record lies in a window, as `Spans` in `runtime/inputs/spans.py` has it.
struct Span {
  uint64_t start, size;
};

// Bytes that are one record, or that hold those at some spans.
struct Window {
  size_t size() const { return spans.data() ? spans.size() / sizeof(Span) : 1; }
  std::string_view operator[](size_t at) const {
    if (!spans.data()) return bytes;
    Span span;
    std::memcpy(&span, spans.data() + at * sizeof span, sizeof span);
    require(span.start <= bytes.size() && span.size <= bytes.size() - span.start,
            "the window is too short");
    return {bytes.data() + span.start, span.size};
  }

  std::string_view bytes, spans;
  PyObject* census;  // Null, or a bytearray that has the marks of a `Census` once it is checked.
};

// Each item is bytes, (BYTES, SPANS, CENSUS) or (TUPLE-OF-BYTES, None, CENSUS). The tuple keeps
// them alive.
std::vector<Window> windows_in(PyObject* tuple);

std::vector<size_t> places_in(PyObject* iterable);

// What the module's `schema` gives.
struct Described {
  static constexpr const char* kCapsuleName = "prototab_native.Schema";

  explicit Described(std::string_view text) : schema(text), checker(schema) {}

  Schema schema;
  Checker checker;
  bool signs_exponents = true;
  Object any_text;  // Null, or a function of the bytes of an Any and a tuple of hex fields.
};

// One pass over the rows of a table.
class Run : public Host {
 public:
  static constexpr const char* kCapsuleName = "prototab_native.Run";

  Run(PyObject* plan, PyObject* described, PyObject* input, int64_t before, Selection selection,
      PyObject* fine_epoch);

  template <class Work>
  void work(Work work, bool needs_gil = false) {
    require(ready_, "the run has failed, or is in use");
    ready_ = false;
    {
      WithoutGil released(!needs_gil);
      work(rows_);
    }
    ready_ = true;
  }

  void pause() override;
  std::string any_text(Value packed, Value hex_fields) override;

  Objects objects;
  Arena arena;  // For what must last as long as the rows.

 private:
  Object plan_, described_, input_;
  Rows rows_;
  bool ready_ = true;
};

// A variable of this type adds a function to the module. What it throws becomes `Declined`.
struct Exposed {
  Exposed(const char* name, Object (*function)(PyObject* arguments));
};

}  // namespace prototab
