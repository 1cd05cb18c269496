// The Python module. Its one user is `runtime/engine` of a generated package.
#include "python/binding.h"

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

// Null unless all of the input has one census.
std::unique_ptr<Census> census_of(const std::vector<Window>& windows) {
  PyObject* shared = windows.empty() ? nullptr : windows[0].census;
  auto differs = [&](const Window& window) { return window.census != shared; };
  if (!shared || PyByteArray_Size(shared) != Census::kSize) return nullptr;
  if (std::any_of(windows.begin(), windows.end(), differs)) return nullptr;
  auto census = std::make_unique<Census>();
  std::copy_n(PyByteArray_AsString(shared), Census::kSize, census->marks.begin());
  return census;
}

// A list of the records in a tuple of windows, or else the one message in some bytes.
Value input_of(PyObject* input, Arena& arena, std::unique_ptr<Census>& census) {
  if (!PyTuple_Check(input)) return of_message(bytes_of(input), Schema::kInput);
  std::vector<Window> windows = windows_in(input);
  census = census_of(windows);
  size_t count = 0;
  for (const Window& window : windows) count += window.size();
  Value *records = arena.values(count), *next = records;
  for (const Window& window : windows) {
    for (size_t at = 0; at < window.size(); ++at) *next++ = of_message(window[at], Schema::kInput);
  }
  return of_items(records, count);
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

// plan(TEXT, WANTED-CELLS, FOR-ARROW). The last two may be left out, and None wants all cells.
Object plan(PyObject* arguments) {
  PyObject *text, *cells = Py_None;
  int for_arrow = false;
  unpack(arguments, "U|Op", &text, &cells, &for_arrow);
  if (cells == Py_None) return enclosed(std::make_unique<Plan>(text_of(text), nullptr, for_arrow));
  std::vector<size_t> wanted = places_in(cells);
  return enclosed(std::make_unique<Plan>(text_of(text), &wanted, for_arrow));
}

// start(PLAN, SCHEMA, INPUT, BEFORE, CELLS, ORDER, LIMIT, FINE-EPOCH) gives a run.
Object start(PyObject* arguments) {
  PyObject *plan, *described, *input, *cells, *order, *fine_epoch;
  Py_ssize_t before, limit, first, second;
  unpack(arguments, "OOOnOOnO", &plan, &described, &input, &before, &cells, &order, &limit,
         &fine_epoch);
  Selection selection{places_in(cells), {}, uint64_t(limit)};
  for_each(order, [&](PyObject* pair) {
    unpack(pair, "nn", &first, &second);
    selection.order.push_back({size_t(first), second != 0});
  });
  return enclosed(
      std::make_unique<Run>(plan, described, input, before, std::move(selection), fine_epoch));
}

Object records(PyObject* arguments) {
  PyObject* capsule;
  Py_ssize_t most;
  unpack(arguments, "On", &capsule, &most);
  Run& run = opened<Run>(capsule);
  Object list = owned(PyList_New(0));
  auto fill = [&](Rows& rows) {
    std::vector<Value> cells(rows.width());
    for (; most > 0 && rows.next(); --most) {
      for (size_t at = 0; at < cells.size(); ++at) copy_fresh(rows[at], cells[at]);
      Object record = run.objects.object(of_items(cells.data(), rows.width(), Type::Tuple));
      if (PyList_Append(list.get(), record.get())) throw PythonError();
    }
  };
  run.work(fill, true);
  return owned(Py_BuildValue("nO", PyList_Size(list.get()), list.get()));
}

const Exposed kFunctions[] = {
    {"schema", schema}, {"plan", plan}, {"start", start}, {"records", records}};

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

std::vector<size_t> places_in(PyObject* iterable) {
  std::vector<size_t> places;
  for_each(iterable, [&](PyObject* place) { places.push_back(PyLong_AsSize_t(place)); });
  return places;
}

Exposed::Exposed(const char* name, Object (*function)(PyObject*)) {
  functions().push_back({{name, called, METH_VARARGS, nullptr}, function});
}

Run::Run(PyObject* plan, PyObject* described, PyObject* input, int64_t before, Selection selection,
         PyObject* fine_epoch)
    : Host(opened<Described>(described).schema),
      objects(fine_epoch),
      plan_(shared(plan)),
      described_(shared(described)),
      input_(shared(input)),
      rows_(opened<Plan>(plan), *this, input_of(input, arena, census), before,
            std::move(selection)) {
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
