// Gives Python rows as text.
#include "output/lines.h"
#include "python/binding.h"

namespace prototab {
namespace {

// From pairs of a message's full name and the names of its fields.
StructNames struct_names(const Schema& schema, PyObject* pairs) {
  StructNames made(schema.size() + 1);
  for_each(pairs, [&](PyObject* pair) {
    PyObject *message, *names;
    unpack(pair, "UO", &message, &names);
    TypeId type = schema.named(std::string(text_of(message)));
    require(type, "the style does not fit the schema");
    for_each(names, [&](PyObject* name) { made[type].emplace_back(text_of(name)); });
  });
  return made;
}

// lines(RUN, SIZE, FORMAT, SEPARATOR, HEX-FIELDS, COLUMNS, STRUCTS) gives the number of rows, their
// text, and how many cells were guarded.
Object lines(PyObject* arguments) {
  PyObject *capsule, *hex_fields, *columns, *structs;
  Py_ssize_t size;
  int format, separator;
  unpack(arguments, "OniCOOO", &capsule, &size, &format, &separator, &hex_fields, &columns,
         &structs);
  require(format >= 0 && format <= TextStyle::Csv && separator < 128, "the format is unknown");
  Run& run = opened<Run>(capsule);
  Arena arena;
  TextStyle style{TextStyle::Format(format),
                  char(separator),
                  texts_of(hex_fields, arena),
                  {},
                  struct_names(run.schema, structs)};
  for_each(columns, [&](PyObject* column) {
    PyObject* key;
    int hex, guarded, lossless;
    unpack(column, "Uppp", &key, &hex, &guarded, &lossless);
    style.columns.push_back({std::string(text_of(key)), bool(hex), bool(guarded), bool(lossless)});
  });
  Buffer out;
  Written written;
  out.room(size_t(size) + size_t(size) / 8);
  run.work([&](Rows& rows) { written = add_lines(rows, style, size_t(size), out); });
  return owned(Py_BuildValue("ny#n", Py_ssize_t(written.rows), out.data(), Py_ssize_t(out.size()),
                             Py_ssize_t(written.guarded)));
}

const Exposed kLines{"lines", lines};

}  // namespace
}  // namespace prototab
