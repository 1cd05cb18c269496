// The part of `Filler` that decodes messages.
#include "input/messages.h"
#include "output/filler.h"

namespace prototab {
namespace {

using Action = Decoding::Action;

constexpr const char* kTwice = "a message is in several parts, or has a field or a oneof twice";

}  // namespace

[[gnu::always_inline]] inline const Decoding& Filler::decoding_of(Column& column,
                                                                  TypeId type) const {
  if (!usually(bool(column.decoding))) prepare_column(column, schema_, type);
  require(column.decoding->type == type, kMisfit);
  return *column.decoding;
}

void Filler::store_message(Column& column, size_t row, Value message) {
  if (column.layout == Layout::Struct) {
    return store_struct(column, row, message.string(), message.message);
  }
  WellKnown kind = decoding_of(column, message.message).kind;
  if (kind == WellKnown::Timestamp) {
    store(column, row, time_in(message.string()));
  } else if (kind == WellKnown::Duration) {
    store(column, row,
          (column.layout == Layout::Duration ? duration_in : seconds_in)(message.string()));
  } else if (kind == WellKnown::Wrapper) {
    store(column, row, single_fields<1>(schema_[message.message], message.string())[0]);
  } else {
    require(column.layout == Layout::Text, kMisfit);
    json_.add(column.bytes, message);
    column.store_string(row, {});
  }
}

void Filler::store_struct(Column& column, size_t row, std::string_view message, TypeId type) {
  const Decoding& decoding = decoding_of(column, type);
  column.present[row] = true;
  uint64_t seen = 0;
  size_t first_entry = SIZE_MAX;
  for (Wire wire(message); !wire.done();) {
    uint32_t tag = wire.tag();
    const Decoding::Step& step = decoding.steps[tag >> 3];
    if (!usually(step.tag == tag && tag)) {
      if (step.list && (tag & 7) == kLength) store_packed(step, row, wire.delimited());
      else wire.skip(tag);
      continue;
    }
    require(!(seen & step.bit), kTwice);
    seen |= step.bit;
    if (step.member) step.member->store_string(row, step.field->name);
    Column* const target = step.column;
    size_t at = row;
    if (step.list) {
      if (step.action == Action::Entry) {
        first_entry = std::min(first_entry, entries_.size());
        Entry& entry = entries_.emplace_back();
        entry.step = &step;
        read_fields(schema_[step.field->message], wire.delimited(), entry.parts);
        continue;
      }
      at = target->append();
      step.list->end_list(row);
    }
    if (step.action == Action::Text) {
      target->store_string(at, wire.delimited());
    } else if (step.action == Action::Struct) {
      store_struct(*target, at, wire.delimited(), step.field->message);
    } else if (step.action == Action::Int64) {
      target->store(at, int64_t(wire.varint()));
    } else if (step.action == Action::Int32) {
      target->store(at, int64_t(int32_t(wire.varint())));
    } else if (step.action == Action::Double) {
      target->store(at, wire.fixed<double>());
    } else if (step.action == Action::Float) {
      target->store(at, wire.fixed<float>());
    } else if (step.action == Action::Skip) {
      wire.skip(tag);
    } else if (step.action == Action::Json) {
      require(!target->present[at], kTwice);
      const std::string_view inner = (tag & 7) == kLength ? wire.delimited() : wire.group(tag);
      hex_json_.add_message(target->bytes, of_message(inner, step.field->message));
      target->store(at, uint32_t(target->bytes.size()));
    } else {
      require(!target->present[at], kTwice);
      store_field(*target, at, *step.field, decode(step.field->type, tag, wire));
    }
  }
  for (const Decoding::Step& step : decoding.defaults) {
    if (!step.column->present[row]) store_field(*step.column, row, *step.field, step.field->unset);
  }
  if (first_entry != SIZE_MAX) store_maps(first_entry, row);
}

void Filler::store_packed(const Decoding::Step& step, size_t row, std::string_view values) {
  Column& items = *step.column;
  if (step.action == Action::Double || step.action == Action::Float) {
    size_t width = items.width(), count = values.size() / width, first = items.append(count);
    if (!count) return;
    std::memcpy(items.slots<char>() + first * width, values.data(), count * width);
    std::memset(items.present + first, true, count);
  } else if (step.action == Action::Int64 || step.action == Action::Int32) {
    for (Wire wire(values); !wire.done();) {
      uint64_t bits = wire.varint();
      items.store(items.append(), step.action == Action::Int32 ? int32_t(bits) : int64_t(bits));
    }
  } else {
    for (Wire wire(values); !wire.done();) {
      store_field(items, items.append(), *step.field, decode(step.field->type, 0, wire));
    }
  }
  step.list->end_list(row);
}

[[gnu::always_inline]] inline void Filler::store_field(Column& column, size_t row,
                                                       const Field& field, Value value) {
  if (field.message) return store_message(column, row, of_message(value.string(), field.message));
  if (!field.enum_type) return store(column, row, value);
  const std::string* name = field.enum_type->name_of(value.integer);
  if (usually(name)) store(column, row, of_string(*name));
  else store(column, row, of_string(std::to_string(value.integer)));
}

// In the order of the keys. Of several entries with one key, the last counts.
void Filler::store_maps(size_t first, size_t row) {
  const size_t end = entries_.size();
  auto before = [](const Entry& left, const Entry& right) {
    if (left.step != right.step) return std::less<>()(left.step, right.step);
    const Value &first = left.parts[0], &second = right.parts[0];
    if (first.type != Type::Text) return compare(first, second) == Order::Less;
    // Most differ in their first byte.
    if (first.size && second.size && *first.data != *second.data) {
      return uint8_t(*first.data) < uint8_t(*second.data);
    }
    return first.string() < second.string();
  };
  stable_sort_few(entries_.data() + first, entries_.data() + end, before);
  for (size_t at = first; at < end; ++at) {
    if (at + 1 < end && !before(entries_[at], entries_[at + 1])) continue;
    const Decoding::Step& step = *entries_[at].step;
    Column& pairs = *step.column;
    size_t place = pairs.append();
    pairs.present[place] = true;
    step.list->end_list(row);
    store(*pairs.children[0], place, entries_[at].parts[0]);
    const Field& field = schema_[step.field->message].fields[1];
    store_field(*pairs.children[1], place, field, entries_[at].parts[1]);
  }
  entries_.resize(first);
}

}  // namespace prototab
