// Which column each field of a message goes to, as `Filler` decodes it.
#pragma once

#include "output/column.h"
#include "output/json.h"

namespace prototab {

struct Decoding {
  enum class Action : uint8_t {
    Other,
    Text,
    Struct,
    Int64,
    Int32,
    Double,
    Float,
    Entry,
    Json,
    Skip,  // A member of a oneof, which has no column but may replace one that has.
  };
  struct Step {
    uint32_t tag = 0;  // With the wire type of one value.
    Action action = Action::Other;
    uint64_t bit = 0;          // Of a field or a oneof that must not come twice.
    Column* column = nullptr;  // Of one value.
    Column* list = nullptr;    // If the field is repeated.
    Column* member = nullptr;  // That of its oneof, which takes the field's name.
    const Field* field = nullptr;
  };

  TypeId type;
  WellKnown kind;
  ByNumber<Step> steps;
  std::vector<Step> defaults;  // The fields that are neither null nor zero if they are absent.
};

struct DirectColumn {
  Column* column;
  const FieldPath* path;
};

// Gives a column its decoding. A struct has a child for each field.
void prepare_column(Column& column, const Schema& schema, TypeId type);
// Gives a table the decoding of its rows' message.
void prepare_table(Column& table, const Schema& schema, TypeId type,
                   const std::vector<DirectColumn>& columns);

}  // namespace prototab
