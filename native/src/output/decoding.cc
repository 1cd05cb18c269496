#include "output/decoding.h"

namespace prototab {
namespace {

using Action = Decoding::Action;

constexpr const char* kMisfit = "the columns do not fit their message";

// Where one field goes.
struct Target {
  Column* column = nullptr;
  bool is_json = false;
};

Action action_for(const Field& field, Layout layout) {
  if (field.enum_type) return Action::Other;
  switch (field.type) {
    case Scalar::String: return layout == Layout::Text ? Action::Text : Action::Other;
    case Scalar::Bytes: return layout == Layout::Bytes ? Action::Text : Action::Other;
    case Scalar::Message: return layout == Layout::Struct ? Action::Struct : Action::Other;
    case Scalar::Int64: return layout == Layout::Int64 ? Action::Int64 : Action::Other;
    case Scalar::Int32: return layout == Layout::Int64 ? Action::Int32 : Action::Other;
    case Scalar::Double: return layout == Layout::Double ? Action::Double : Action::Other;
    case Scalar::Float: return layout == Layout::Float ? Action::Float : Action::Other;
    default: return Action::Other;
  }
}

// Whether a column's zeros stand for the value that protobuf gives if the field is not set.
bool is_zero_if_unset(const Field& field) {
  return !field.enum_type && !field.message &&
         !(field.unset.is_string() ? field.unset.size : field.unset.integer);
}

void aim(Decoding::Step& step, Target target, const Schema& schema) {
  const Field& field = *step.field;
  step.column = target.column;
  if (field.is_repeated) {
    require(step.column->layout == Layout::List, kMisfit);
    step.list = step.column, step.column = &step.list->items();
  }
  step.action = action_for(field, step.column->layout);
  if (target.is_json) {
    require(field.message && step.column->layout == Layout::Text, kMisfit);
    step.action = Action::Json;
  } else if (step.action == Action::Struct && step.list && schema[field.message].is_entry) {
    require(step.column->children.size() == 2, kMisfit);
    step.action = Action::Entry;
  }
}

// There is a target for each field, and `members` has the columns of oneofs.
void set_decoding(Column& column, const Schema& schema, TypeId id,
                  const std::vector<Target>& targets, std::map<uint16_t, Column*> members = {}) {
  const MessageType& type = schema[id];
  auto made = std::make_shared<Decoding>(Decoding{id, well_known(type), {}, {}});
  std::map<uint16_t, int> sizes;
  for (const Field& field : type.fields) ++sizes[field.oneof];
  size_t bits = 0;
  std::map<uint16_t, uint64_t> oneof_bits;
  for (auto [oneof, count] : sizes) {
    if (oneof && (count > 1 || members[oneof])) oneof_bits[oneof] = uint64_t(1) << bits++ % 64;
  }
  for (size_t at = 0; at < targets.size(); ++at) {
    const Field& field = type.fields[at];
    Column* const target = targets[at].column;
    if (!target && !oneof_bits[field.oneof]) continue;
    Decoding::Step& step = made->steps.add(field.number);
    step.tag = field.number << 3 | field.wire_type, step.field = &field;
    step.bit = oneof_bits[field.oneof], step.member = members[field.oneof];
    if (target) aim(step, targets[at], schema);
    else step.action = Action::Skip;
    if (!step.bit && !step.list && (step.action == Action::Text || step.action == Action::Struct)) {
      if (bits < 64) step.bit = uint64_t(1) << bits++;
      else step.action = Action::Other;
    }
    if (target && !step.list && target->null_unless != target && !is_zero_if_unset(field)) {
      made->defaults.push_back(step);
    }
  }
  column.decoding = std::move(made);
}

// The paths of the columns have the same first `depth` numbers, which lead to `message`.
void flatten(Column& table, Column& message, const Schema& schema, TypeId id,
             const std::vector<DirectColumn>& columns, size_t depth) {
  const MessageType& type = schema[id];
  std::vector<Target> targets(type.fields.size());
  std::map<uint16_t, Column*> members;
  std::map<size_t, std::vector<DirectColumn>> inner;
  for (auto [column, path] : columns) {
    const Field* field = type.field(path->numbers[depth]);
    require(field, kMisfit);
    const size_t place = size_t(field - type.fields.data());
    if (depth + 1 < path->numbers.size()) {
      inner[place].push_back({column, path});
    } else if (path->mode == FieldPath::Oneof) {
      require(field->oneof && column->layout == Layout::Text, kMisfit);
      require(members.emplace(field->oneof, column).second, kMisfit);
    } else {
      require(!targets[place].column, kMisfit);
      targets[place] = {column, path->mode == FieldPath::Json};
      if (path->mode == FieldPath::Plain) column->null_unless = &message;
    }
  }
  for (auto& [place, below] : inner) {
    require(!targets[place].column && !type.fields[place].is_repeated, kMisfit);
    targets[place].column = &table.add_flattened();
    flatten(table, *targets[place].column, schema, type.fields[place].message, below, depth + 1);
  }
  set_decoding(message, schema, id, targets, members);
}

}  // namespace

void prepare_column(Column& column, const Schema& schema, TypeId type) {
  const std::vector<Field>& fields = schema[type].fields;
  std::vector<Target> targets;
  if (column.layout == Layout::Struct) {
    require(column.children.size() == fields.size(), kMisfit);
    for (const Field& field : fields) {
      Column* child = column.children[targets.size()].get();
      targets.push_back({child});
      bool may_be_null =
          field.has_presence && (column.is_lossless || !field.has_default || field.oneof);
      if (!may_be_null) child->null_unless = nullptr;
    }
  }
  set_decoding(column, schema, type, targets);
}

void prepare_table(Column& table, const Schema& schema, TypeId type,
                   const std::vector<DirectColumn>& columns) {
  flatten(table, table, schema, type, columns, 0);
}

}  // namespace prototab
