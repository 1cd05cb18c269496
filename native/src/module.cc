// The Python module. Its one user is `runtime/engine` of a generated package.
#include "binding.h"

namespace prototab {
namespace {

PyObject* declined_error;

struct Function {
  PyMethodDef method;
  Object (*work)(PyObject*);
};

std::vector<Function>& functions() {
  static std::vector<Function> all;
  return all;
}

// `place` is that of the function among all.
PyObject* called(PyObject* place, PyObject* arguments) {
  try {
    return functions()[PyLong_AsSize_t(place)].work(arguments).release();
  } catch (const Declined& declined) {
    PyErr_SetString(declined_error, declined.reason);
  } catch (const std::exception&) {
    PyErr_SetString(declined_error, "out of memory");
  } catch (const PythonError&) {
  }
  return nullptr;
}

// The messages of a tuple of bytes, which keeps them alive and unchanged.
std::vector<Value> messages_in(PyObject* tuple) {
  std::vector<Value> messages;
  for (Py_ssize_t at = 0, count = PyTuple_Size(tuple); at < count; ++at) {
    messages.push_back(of_message(bytes_of(PyTuple_GetItem(tuple, at)), Schema::kInput));
  }
  return messages;
}

Object schema(PyObject* arguments) {
  PyObject *text, *any_text = nullptr;
  int signs_exponents = true;
  unpack(arguments, "U|pO", &text, &signs_exponents, &any_text);
  auto described = std::make_unique<Described>(text_of(text));
  described->signs_exponents = signs_exponents;
  if (any_text) described->any_text = shared(any_text);
  return enclosed(std::move(described));
}

Object plan(PyObject* arguments) {
  PyObject* text;
  unpack(arguments, "U", &text);
  return enclosed(std::make_unique<Plan>(text_of(text)));
}

Object check(PyObject* arguments) {
  PyObject *capsule, *records;
  unpack(arguments, "OO!", &capsule, &PyTuple_Type, &records);
  const Checker& checker = opened<Described>(capsule).checker;
  std::vector<Value> messages = messages_in(records);
  int flags = 0;
  {
    WithoutGil released;
    for (Value message : messages) flags |= checker.check(message.string());
  }
  return owned(PyLong_FromLong(flags));
}

Object start(PyObject* arguments) {
  PyObject *plan, *described, *input, *functions, *columns, *order, *conversions, *fine_epoch;
  Py_ssize_t before, limit, first, second;
  unpack(arguments, "OOOnO!OOnOO", &plan, &described, &input, &before, &PyTuple_Type, &functions,
         &columns, &order, &limit, &conversions, &fine_epoch);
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
  return enclosed(std::make_unique<Run>(plan, described, input, before, functions,
                                        std::move(selection), fine_epoch));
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

const Exposed kFunctions[] = {
    {"schema", schema},
    {"plan", plan},
    {"check", check},
    {"start", start},
    {"arrow", arrow},
    {"records", records},
    {"outermost_items", outermost_items},
};

PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    "prototab_native",
    "The engine of packages that prototab generates. It has no public interface.",
    -1,
    nullptr,
    nullptr,
    nullptr,
    nullptr,
    nullptr};

}  // namespace

Exposed::Exposed(const char* name, Object (*function)(PyObject*)) {
  functions().push_back({{name, called, METH_VARARGS, nullptr}, function});
}

Run::Run(PyObject* plan, PyObject* described, PyObject* input, int64_t before, PyObject* functions,
         Selection selection, PyObject* fine_epoch)
    : Host(opened<Described>(described).schema),
      objects(fine_epoch),
      plan_(shared(plan)),
      described_(shared(described)),
      input_(shared(input)),
      functions_(shared(functions)),
      rows_(opened<Plan>(plan), *this,
            PyTuple_Check(input) ? arena_.list(messages_in(input))
                                 : of_message(bytes_of(input), Schema::kInput),
            before, std::move(selection)) {
  signs_exponents = opened<Described>(described).signs_exponents;
}

void Run::pause() {
  WithGil held;
  if (PyErr_CheckSignals()) throw PythonError();
}

std::string Run::any_text(Value packed, Value hex_fields) {
  WithGil held;
  PyObject* function = opened<Described>(described_.get()).any_text.get();
  if (!function) return Host::any_text(packed, hex_fields);
  Object names = owned(PySequence_Tuple(objects.object(hex_fields).get()));
  Object text = owned(
      PyObject_CallFunctionObjArgs(function, objects.object(packed).get(), names.get(), nullptr));
  return std::string(text_of(text.get()));
}

Value Run::call(size_t function, Value argument, Arena& arena) {
  require(function < function_count_, "the plan calls an unknown function");
  PyObject* callable = PyTuple_GetItem(functions_.get(), Py_ssize_t(function));
  Object result =
      owned(PyObject_CallFunctionObjArgs(callable, objects.object(argument).get(), nullptr));
  return objects.value(result.get(), arena);
}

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
  for (size_t at = 0; at < functions().size(); ++at) {
    PyMethodDef& method = functions()[at].method;
    Object place(PyLong_FromSize_t(at));
    Object function(place ? PyCFunction_New(&method, place.get()) : nullptr);
    if (PyModule_AddObjectRef(module.get(), method.ml_name, function.get())) return nullptr;
  }
  return module.release();
}
