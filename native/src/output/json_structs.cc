// Messages as structs with every field, for JSON Lines.
#include <utility>

#include "output/json.h"

namespace prototab {

void JsonWriter::add_with_structs(Buffer& out, Value value, bool in_hex, const StructNames& names,
                                  bool lossless) {
  structs_ = &names, lossless_ = lossless;
  add(out, value, in_hex);
  structs_ = nullptr;
}

// `named` is the field that holds it, if any.
void JsonWriter::add_as_struct(Buffer& out, Value message, const Field* named) {
  require(++depth_ < kMostDepth, kTooDeep);
  const MessageType& type = host_.schema[message.message];
  const size_t first = found_.size();
  WellKnown kind = well_known(type);
  bool has_names = message.message < structs_->size() && !(*structs_)[message.message].empty();
  if (kind == WellKnown::Timestamp || kind == WellKnown::Duration) {
    gather(message);
    Wide nanoseconds = value_of(type, 0, first).wide() * kBillion + value_of(type, 1, first).wide();
    if (kind == WellKnown::Duration) add_span(out, nanoseconds);
    else add(out, time_at(nanoseconds));
  } else if (kind == WellKnown::Wrapper) {
    const Field& field = type.fields[0];
    add_in_struct(out, field, value_of(type, 0, gather(message)), named ? *named : field);
  } else if (has_names && (lossless_ || kind != WellKnown::Any)) {
    add_struct(out, type, message.message, gather(message));
  } else {
    Buffer text;
    const StructNames* names = std::exchange(structs_, nullptr);
    add(text, message);
    structs_ = names;
    add_json_string(out, text.view());
  }
  found_.resize(first);
  --depth_;
}

void JsonWriter::add_struct(Buffer& out, const MessageType& type, TypeId id, size_t first) {
  const std::vector<std::string>& names = (*structs_)[id];
  require(names.size() == type.fields.size(), "the style does not fit the schema");
  for (size_t place = 0, next = first, end = found_.size(); place < names.size(); ++place) {
    const Field& field = type.fields[place];
    size_t at = next;
    while (next < end && found_[next].field == &field) ++next;
    out.add(place ? ",\"" : "{\""), out.add(names[place]), out.add("\":");
    bool is_nullable = field.has_presence && (lossless_ || !field.has_default || field.oneof);
    if (field.is_repeated) add_repeated(out, field, at, next);
    else if (at < next) add_in_struct(out, field, found_[next - 1].value, field);
    else if (is_nullable) out.add("null");
    else add_in_struct(out, field, field.unset, field);
  }
  out.put('}');
}

void JsonWriter::add_in_struct(Buffer& out, const Field& field, Value value, const Field& named) {
  if (field.message) return add_as_struct(out, value, &named);
  if (!field.enum_type) return add_scalar(out, field, value, named);
  if (const std::string* name = field.enum_type->name_of(value.integer))
    add_json_string(out, *name);
  else out.put('"'), add(out, value), out.put('"');
}

// A Duration: as text, or else its seconds, rounded once.
void JsonWriter::add_span(Buffer& out, Wide nanoseconds) const {
  if (lossless_) {
    Wide size = nanoseconds < 0 ? -nanoseconds : nanoseconds;
    require(size < 315'576'000'001 * kBillion, "a time is out of range");
    return out.put('"'), add_seconds(out, nanoseconds), out.add("s\"");
  }
  size_t start = out.size();
  double seconds = 0;
  add_seconds(out, nanoseconds);
  std::from_chars(out.data() + start, out.data() + out.size(), seconds);
  out.truncate(start);
  add_real(out, seconds, notation_);
}

}  // namespace prototab
