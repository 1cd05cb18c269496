// Gives Python rows as Arrow's batches.
#include "python/binding.h"

namespace prototab {

namespace {

// Builds the batches of one table, in any threads. It keeps its columns' memory from one to the
// next.
struct Builder {
  static constexpr const char* kCapsuleName = "prototab_native.Builder";

  std::unique_ptr<Column> take() {
    if (!spare.empty()) {
      std::unique_ptr<Column> table = std::move(spare.back());
      spare.pop_back();
      return table;
    }
    const ArrowSchema& schema = opened<ArrowSchema>(layout.get());
    require(schema.release && std::string_view(schema.format) == "+s" &&
                size_t(schema.n_children) == lossless.size(),
            "the schema does not fit the plan");
    ArrowSchema without_columns = schema;
    without_columns.n_children = 0;
    auto table = std::make_unique<Column>(without_columns, false);
    for (size_t at = 0; at < lossless.size(); ++at) {
      table->children.push_back(std::make_unique<Column>(*schema.children[at], lossless[at]));
    }
    return table;
  }

  Object described, layout;
  std::vector<bool> lossless;
  std::vector<std::unique_ptr<Column>> spare;
  Blocks blocks;
};

// arrow_builder(SCHEMA, ARROW-SCHEMA, LOSSLESS). LOSSLESS has a flag for each column.
Object arrow_builder(PyObject* arguments) {
  PyObject *described, *layout, *flags;
  unpack(arguments, "OOO", &described, &layout, &flags);
  auto builder = std::make_unique<Builder>();
  builder->described = shared(described), builder->layout = shared(layout);
  for_each(flags, [&](PyObject* flag) { builder->lossless.push_back(flag == Py_True); });
  return enclosed(std::move(builder));
}

// arrow(RUN, BUILDER, SIZE, REFINES) gives the number of rows, their array, and the refined
// columns.
Object arrow(PyObject* arguments) {
  PyObject *run_capsule, *builder_capsule;
  Py_ssize_t size;
  int refines;
  unpack(arguments, "OOnp", &run_capsule, &builder_capsule, &size, &refines);
  Run& run = opened<Run>(run_capsule);
  Builder& builder = opened<Builder>(builder_capsule);
  require(&run.schema == &opened<Described>(builder.described.get()).schema,
          "the schema does not fit the plan");
  Object result = enclosed(std::make_unique<ArrowArray>());
  ArrowArray& batch = opened<ArrowArray>(result.get());
  std::unique_ptr<Column> table = builder.take();
  std::vector<Value> refined;
  run.work([&](Rows& rows) {
    fill(*table, rows, size_t(size));
    if (!table->length) return;
    for (size_t at : hand_over(*table, builder.blocks, refines, batch))
      refined.push_back(of_int(int64_t(at)));
  });
  builder.spare.push_back(std::move(table));
  Object positions = run.objects.object(of_items(refined.data(), refined.size()));
  return owned(Py_BuildValue("LOO", (long long)batch.length, result.get(), positions.get()));
}

const Exposed kFunctions[] = {{"arrow_builder", arrow_builder}, {"arrow", arrow}};

}  // namespace
}  // namespace prototab
