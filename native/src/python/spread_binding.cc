// Gives Python what the rows have in their spread columns, and takes what is to become of them.
#include "python/binding.h"

namespace prototab {
namespace {

// (TYPES, ITEMS, LONGEST, LEAST, MOST, IS-BINARY). A message's type is its full name after a dot.
Value described(const Seen& seen, const Schema& schema, Arena& arena) {
  static constexpr std::pair<Type, std::string_view> kNames[] = {
      {Type::Bool, "bool"},   {Type::Int, "int"},      {Type::Big, "int"},
      {Type::Float, "float"}, {Type::Single, "float"}, {Type::Time, "datetime"},
      {Type::Date, "date"},   {Type::Text, "str"},     {Type::Bytes, "bytes"},
      {Type::Map, "dict"}};
  std::vector<Value> types;
  for (auto [type, name] : kNames) {
    if (seen.types >> int(type) & 1) types.push_back(of_string(name));
  }
  for (TypeId id : seen.messages) types.push_back(arena.string("." + schema[id].full_name));
  return arena.list(
      {arena.list(types), seen.items ? described(*seen.items, schema, arena) : Value(),
       of_int(seen.longest), of_int(seen.least), of_unsigned(seen.most), of_bool(seen.is_binary)});
}

// survey(RUN, COLUMNS, MOST-ROWS) gives the number of rows; for each of the first columns a
// list of (TEXT, TIMES, ROWS, SEEN); and for each column a byte that says if it holds something.
Object surveyed(PyObject* arguments) {
  PyObject* capsule;
  Py_ssize_t width, most;
  unpack(arguments, "Onn", &capsule, &width, &most);
  Run& run = opened<Run>(capsule);
  std::vector<ByKey<Tally>> columns(width);
  size_t count = 0;
  std::string filled;
  run.work([&](Rows& rows) { count = survey(rows, size_t(most), columns, filled); });
  Arena arena;
  std::vector<Value> found;
  for (const ByKey<Tally>& column : columns) {
    std::vector<Value> keys;
    for (auto& text : column.texts) {
      for (const Tally& tally : text.keys) {
        keys.push_back(
            arena.list({of_string(text.text), of_int(&tally - text.keys.data()),
                        of_unsigned(tally.rows), described(tally.seen, run.schema, arena)}));
      }
    }
    found.push_back(arena.list(keys));
  }
  return owned(Py_BuildValue("nOy#", Py_ssize_t(count), run.objects.object(arena.list(found)).get(),
                             filled.data(), Py_ssize_t(filled.size())));
}

// reshape(RUN, FIRST-CELLS, SPREADS, CHOSEN, HEX-FIELDS) changes the rows that the run is still to
// give. Each spread is (COLUMN, KEYS, CONVERSIONS), in the order of the columns.
Object reshape(PyObject* arguments) {
  PyObject *capsule, *first_cells, *spreads, *chosen, *hex_fields;
  unpack(arguments, "OOOOO", &capsule, &first_cells, &spreads, &chosen, &hex_fields);
  Run& run = opened<Run>(capsule);
  Value first = texts_of(first_cells, run.arena), in_hex = texts_of(hex_fields, run.arena);
  std::vector<Spread> all;
  for_each(spreads, [&](PyObject* item) {
    PyObject *keys, *conversions, *text;
    Py_ssize_t number;
    unpack(item, "nOO", &number, &keys, &conversions);
    Spread& spread = all.emplace_back(Spread{size_t(number), {}, {}, in_hex});
    for_each(keys, [&](PyObject* key) {
      unpack(key, "Un", &text, &number);
      spread.keys.emplace_back(text_of(text), number);
    });
    for_each(conversions, [&](PyObject* steps) {
      Conversion& conversion = spread.conversions.emplace_back();
      for_each(steps, [&](PyObject* step) { conversion.add_step(text_of(step), run.schema); });
    });
  });
  std::vector<size_t> places = places_in(chosen);
  run.work([&](Rows& rows) { rows.reshape(first, std::move(all), places); }, true);
  return shared(Py_None);
}

const Exposed kFunctions[] = {{"survey", surveyed}, {"reshape", reshape}};

}  // namespace
}  // namespace prototab
