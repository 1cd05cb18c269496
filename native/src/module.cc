// The Python module. Its one user is `runtime/engine` of a generated package.
#include "objects.h"

#include "arrow.h"
#include "lines.h"
#include "schema.h"

namespace prototab {
namespace {

PyObject* declined_error;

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

template <class T>
constexpr const char* kCapsule = nullptr;

template <class T>
T& opened(PyObject* capsule) {
  void* pointer = PyCapsule_GetPointer(capsule, kCapsule<T>);
  if (!pointer) throw PythonError();
  return *static_cast<T*>(pointer);
}

template <class T>
Object enclosed(std::unique_ptr<T> thing) {
  Object capsule = owned(PyCapsule_New(thing.get(), kCapsule<T>, [](PyObject* capsule) {
    T* thing = &opened<T>(capsule);
    if constexpr (std::is_same_v<T, ArrowArray>) {
      if (thing->release) thing->release(thing);
    }
    delete thing;
  }));
  thing.release();
  return capsule;
}

template <class... Targets>
void unpack(PyObject* tuple, const char* format, Targets*... targets) {
  if (!PyArg_ParseTuple(tuple, format, targets...)) throw PythonError();
}

// The messages of a tuple of bytes, which keeps them alive and unchanged.
std::vector<Value> messages_in(PyObject* tuple) {
  std::vector<Value> messages;
  for (Py_ssize_t at = 0, count = PyTuple_Size(tuple); at < count; ++at) {
    messages.push_back(of_string(bytes_of(PyTuple_GetItem(tuple, at)), Type::Message));
  }
  return messages;
}

// One pass over the rows of a table.
class Run : public Host {
 public:
  Run(PyObject* plan, PyObject* input, int64_t before, PyObject* functions, Selection selection,
      PyObject* fine_epoch)
      : objects(fine_epoch),
        plan_(shared(plan)),
        input_(shared(input)),
        functions_(shared(functions)),
        rows_(opened<Plan>(plan), *this,
              PyTuple_Check(input) ? arena_.list(messages_in(input))
                                   : of_string(bytes_of(input), Type::Message),
              before, std::move(selection)) {}

  // Taking the GIL back for each call of a function could mean waiting for it each time.
  template <class Work>
  void work(Work work, bool needs_gil = false) {
    require(ready_, "the run has failed, or is in use");
    ready_ = false;
    {
      WithoutGil released(!needs_gil && !function_count_);
      work(rows_);
    }
    ready_ = true;
  }

  void pause() override {
    PyGILState_STATE state = PyGILState_Ensure();
    int interrupted = PyErr_CheckSignals();
    PyGILState_Release(state);
    if (interrupted) throw PythonError();
  }

  Value call(size_t function, Value argument, Arena& arena) override {
    require(function < function_count_, "the plan calls an unknown function");
    PyObject* callable = PyTuple_GetItem(functions_.get(), Py_ssize_t(function));
    Object result =
        owned(PyObject_CallFunctionObjArgs(callable, objects.object(argument).get(), nullptr));
    return objects.value(result.get(), arena);
  }

  Objects objects;

 private:
  Object plan_, input_, functions_;
  size_t function_count_ = size_t(PyTuple_Size(functions_.get()));
  Arena arena_;
  Rows rows_;
  bool ready_ = true;
};

template <>
constexpr const char* kCapsule<Schema> = "prototab_native.Schema";
template <>
constexpr const char* kCapsule<Plan> = "prototab_native.Plan";
template <>
constexpr const char* kCapsule<Run> = "prototab_native.Run";
template <>
constexpr const char* kCapsule<ArrowSchema> = "arrow_schema";
template <>
constexpr const char* kCapsule<ArrowArray> = "arrow_array";

template <class T>
Object parsed(PyObject* arguments) {
  PyObject* text;
  unpack(arguments, "U", &text);
  return enclosed(std::make_unique<T>(text_of(text)));
}

Object check(PyObject* arguments) {
  PyObject *capsule, *records;
  unpack(arguments, "OO!", &capsule, &PyTuple_Type, &records);
  const Schema& schema = opened<Schema>(capsule);
  std::vector<Value> messages = messages_in(records);
  int flags = 0;
  {
    WithoutGil released;
    for (Value message : messages) flags |= schema.check(message.string());
  }
  return owned(PyLong_FromLong(flags));
}

Object start(PyObject* arguments) {
  PyObject *plan, *input, *functions, *columns, *order, *conversions, *fine_epoch;
  Py_ssize_t before, limit, first, second;
  unpack(arguments, "OOnO!OOnOO", &plan, &input, &before, &PyTuple_Type, &functions, &columns,
         &order, &limit, &conversions, &fine_epoch);
  Selection selection;
  selection.limit = uint64_t(limit);
  for_each(columns,
           [&](PyObject* column) { selection.columns.push_back(PyLong_AsSize_t(column)); });
  for_each(order, [&](PyObject* pair) {
    unpack(pair, "nn", &first, &second);
    selection.order.push_back({size_t(first), second != 0});
  });
  for_each(conversions, [&](PyObject* pair) {
    unpack(pair, "nn", &first, &second);
    selection.conversions.emplace_back(first, second);
  });
  return enclosed(
      std::make_unique<Run>(plan, input, before, functions, std::move(selection), fine_epoch));
}

Object lines(PyObject* arguments) {
  PyObject *run, *columns;
  Py_ssize_t size;
  int format, separator, signs_exponents;
  unpack(arguments, "OniCpO", &run, &size, &format, &separator, &signs_exponents, &columns);
  require(format >= 0 && format <= TextStyle::Csv && separator < 128, "the format is unknown");
  TextStyle style{TextStyle::Format(format), char(separator), bool(signs_exponents), {}};
  for_each(columns, [&](PyObject* column) {
    PyObject* key;
    int hex, guarded;
    unpack(column, "Upp", &key, &hex, &guarded);
    style.columns.push_back({std::string(text_of(key)), bool(hex), bool(guarded)});
  });
  Buffer out;
  Written written;
  out.room(size_t(size) + size_t(size) / 8);
  opened<Run>(run).work([&](Rows& rows) { written = add_lines(rows, style, size_t(size), out); });
  return owned(Py_BuildValue("ny#n", Py_ssize_t(written.rows), out.data(), Py_ssize_t(out.size()),
                             Py_ssize_t(written.guarded)));
}

Object arrow(PyObject* arguments) {
  PyObject *run, *capsule;
  Py_ssize_t size;
  int refines;
  unpack(arguments, "OnOp", &run, &size, &capsule, &refines);
  const ArrowSchema& schema = opened<ArrowSchema>(capsule);
  require(schema.release, "the schema was released");
  Object result = enclosed(std::make_unique<ArrowArray>());
  ArrowArray& batch = opened<ArrowArray>(result.get());
  std::vector<Value> refined;
  opened<Run>(run).work([&](Rows& rows) {
    for (size_t at : arrow_batch(rows, schema, size_t(size), refines, batch)) {
      refined.push_back(of_int(int64_t(at)));
    }
  });
  Object positions = opened<Run>(run).objects.object(of_items(refined.data(), refined.size()));
  return owned(Py_BuildValue("LOO", (long long)batch.length, result.get(), positions.get()));
}

Object records(PyObject* arguments) {
  PyObject* capsule;
  Py_ssize_t most;
  unpack(arguments, "On", &capsule, &most);
  Run& run = opened<Run>(capsule);
  Object list = owned(PyList_New(0));
  auto fill = [&](Rows& rows) {
    for (const Value* cells; most-- > 0 && (cells = rows.next());) {
      Object record = run.objects.object(of_items(cells, rows.width(), Type::Tuple));
      if (PyList_Append(list.get(), record.get())) throw PythonError();
    }
  };
  run.work(fill, true);
  return owned(Py_BuildValue("nO", PyList_Size(list.get()), list.get()));
}

Object outermost_items(PyObject* arguments) {
  PyObject* run;
  unpack(arguments, "O", &run);
  int64_t count = 0;
  opened<Run>(run).work([&](Rows& rows) { count = rows.outermost_items(); }, true);
  return owned(PyLong_FromLongLong(count));
}

template <Object (*function)(PyObject*)>
PyObject* exposed(PyObject*, PyObject* arguments) {
  try {
    return function(arguments).release();
  } catch (const Declined& declined) {
    PyErr_SetString(declined_error, declined.reason);
  } catch (const std::exception&) {
    PyErr_SetString(declined_error, "out of memory");
  } catch (const PythonError&) {
  }
  return nullptr;
}

PyMethodDef functions[] = {
    {"schema", exposed<parsed<Schema>>, METH_VARARGS, nullptr},
    {"plan", exposed<parsed<Plan>>, METH_VARARGS, nullptr},
    {"check", exposed<check>, METH_VARARGS, nullptr},
    {"start", exposed<start>, METH_VARARGS, nullptr},
    {"lines", exposed<lines>, METH_VARARGS, nullptr},
    {"arrow", exposed<arrow>, METH_VARARGS, nullptr},
    {"records", exposed<records>, METH_VARARGS, nullptr},
    {"outermost_items", exposed<outermost_items>, METH_VARARGS, nullptr},
    {},
};

PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    "prototab_native",
    "The engine of packages that prototab generates. It has no public interface.",
    -1,
    functions,
    nullptr,
    nullptr,
    nullptr,
    nullptr};

}  // namespace
}  // namespace prototab

PyMODINIT_FUNC PyInit_prototab_native() {
  using namespace prototab;
  Object module(PyModule_Create(&definition));
  if (!module) return nullptr;
  declined_error = PyErr_NewException("prototab_native.Declined", nullptr, nullptr);
  if (PyModule_AddObjectRef(module.get(), "Declined", declined_error) ||
      PyModule_AddIntConstant(module.get(), "VERSION", kPlanVersion)) {
    return nullptr;
  }
  return module.release();
}
