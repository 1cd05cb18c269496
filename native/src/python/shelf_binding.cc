// Lets the runs on one input share a shelf.
#include "python/binding.h"

namespace prototab {
namespace {

struct Shared {
  static constexpr const char* kCapsuleName = "prototab_native.Shelf";

  std::shared_ptr<Shelf> shelf = std::make_shared<Shelf>();
};

Object new_shelf(PyObject*) { return enclosed(std::make_unique<Shared>()); }

// Gives the run back. Its plan, input and schema must go with those of the shelf's other runs.
Object with_shelf(PyObject* arguments) {
  PyObject *run, *shelf;
  unpack(arguments, "OO", &run, &shelf);
  opened<Run>(run).work([&](Rows& rows) { rows.host().shelf = opened<Shared>(shelf).shelf; }, true);
  return shared(run);
}

const Exposed kNewShelf{"new_shelf", new_shelf}, kWithShelf{"with_shelf", with_shelf};

}  // namespace
}  // namespace prototab
