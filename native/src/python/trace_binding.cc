// The module's functions for traces. Their one user is `runtime/engine/trace.py`.
#include "python/binding.h"

#include "output/trace.h"

namespace prototab {
namespace {

struct Tracing {
  static constexpr const char* kCapsuleName = "prototab_native.Tracing";

  Object run;  // It holds the machine and the plan.
  TraceWriter writer;
};

Object trace_writer(PyObject* arguments) {
  PyObject* run;
  unpack(arguments, "O", &run);
  std::unique_ptr<Tracing> made;
  auto make = [&](Rows& rows) {
    made.reset(new Tracing{shared(run), {rows.machine(), rows.table()}});
  };
  opened<Run>(run).work(make, true);
  return enclosed(std::move(made));
}

// Takes the ids for the last call's question, if it had one. Gives a count, text and a question.
Object trace_events(PyObject* arguments) {
  PyObject *capsule, *answer;
  Py_ssize_t size;
  unpack(arguments, "OnO", &capsule, &size, &answer);
  auto& [held, writer] = opened<Tracing>(capsule);
  Run& run = opened<Run>(held.get());
  Arena arena;
  std::vector<Value> ids;
  if (answer != Py_None) {
    for_each(answer, [&](PyObject* id) {
      ids.push_back(id == Py_None ? Value() : of_int(PyLong_AsLongLong(id)));
    });
  }
  Buffer out;
  size_t count = 0;
  std::optional<TraceWriter::Question> question;
  run.work([&, &writer = writer](Rows&) {
    if (ids.size() == 2) writer.answer({ids[0], ids[1]});
    count = writer.add(out, size_t(size));
    question = writer.question();
  });
  Value asked;
  if (question) {
    asked = arena.list({question->place.pid, question->place.tid, of_string(question->named)});
  }
  return owned(Py_BuildValue("ny#O", Py_ssize_t(count), out.data(), Py_ssize_t(out.size()),
                             run.objects.object(asked).get()));
}

const Exposed kTraceWriter{"trace_writer", trace_writer};
const Exposed kTraceEvents{"trace_events", trace_events};

}  // namespace
}  // namespace prototab
