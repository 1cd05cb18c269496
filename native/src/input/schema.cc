#include "input/schema.h"

#include <algorithm>

#include "base/syntax.h"

namespace prototab {
namespace {

constexpr const char* kMalformed = "the schema is malformed";

// (enum NAME open|closed NUMBER NAME...)
Enum enum_of(const Form& form) {
  Enum made{form[1].word(), form[2].word() == "closed", {}};
  for (size_t at = 3; at < form.items.size(); at += 2) {
    made.values.emplace_back(form[at].integer(), form[at + 1].word());
  }
  std::stable_sort(made.values.begin(), made.values.end(),
                   [](auto& left, auto& right) { return left.first < right.first; });
  return made;
}

// (NUMBER NAME MODE TYPE DETAIL...)
Field field_of(const Form& form, const std::string& scope, const std::vector<Enum>& enums,
               size_t message_count, Arena& defaults) {
  const ScalarType& type = scalar_type(form[3].word());
  Field field;
  field.number = uint32_t(form[0].integer());
  field.name = field.json_name = form[1].word();
  field.full_name = scope + "." + field.name;
  field.is_packed = form[2].word() == "packed";
  field.is_repeated = field.is_packed || form[2].word() == "repeated";
  field.has_presence = form[2].word() == "optional";
  field.type = type.scalar, field.wire_type = type.wire_type, field.unset = type.zero;
  for (size_t at = 4; at < form.items.size(); ++at) {
    std::string_view key = form[at].head();
    const Form& value = form[at][1];
    if (key == "of" && field.type >= Scalar::Message) {
      require(uint64_t(value.integer()) - 1 < message_count, kMalformed);
      field.message = field.unset.message = TypeId(value.integer());
    } else if (key == "of") {
      require(field.type == Scalar::Int32 && uint64_t(value.integer()) - 1 < enums.size(),
              kMalformed);
      field.enum_type = &enums[size_t(value.integer() - 1)];
    } else if (key == "default" || key == "unset") {
      field.has_default = key == "default";
      Value unset = type.zero.is_string() ? defaults.string(value.text, type.zero.type)
                                          : literal(value.word());
      require(field.type < Scalar::Message && unset.is_real() == type.zero.is_real(), kMalformed);
      field.unset = unset;
    } else if (key == "oneof") {
      field.oneof = uint16_t(value.integer());
    } else if (key == "json") {
      field.json_name = value.text;
    } else {
      require(key == "extension", kMalformed);
      field.is_extension = true, field.full_name = value.word();
    }
  }
  require(field.type < Scalar::Message || field.message, kMalformed);
  return field;
}

}  // namespace

const std::string* Enum::name_of(int64_t number) const {
  if (uint64_t(number) < values.size() && values[size_t(number)].first == number &&
      (!number || values[size_t(number) - 1].first != number)) {
    return &values[size_t(number)].second;
  }
  auto found = std::lower_bound(values.begin(), values.end(), number,
                                [](auto& value, int64_t wanted) { return value.first < wanted; });
  return found != values.end() && found->first == number ? &found->second : nullptr;
}

Schema::Schema(std::string_view text) {
  Form forms = parse_forms(text);
  for (const Form& form : forms.items) {
    if (form.head() == "enum") enums_.push_back(enum_of(form));
  }
  size_t count = forms.items.size() - enums_.size();
  require(count && count <= UINT16_MAX, "the schema has no messages, or too many");
  for (const Form& form : forms.items) {
    std::string_view head = form.head();
    if (head == "enum") continue;
    MessageType& message = messages_.emplace_back();
    message.full_name = form[1].word();
    message.is_entry = head == "entry", message.is_wrapper = head == "wrapper";
    message.is_strict = message.is_entry || head == "set";
    by_name_[message.full_name] = TypeId(messages_.size());
    for (size_t at = 2; at < form.items.size(); ++at) {
      Field field = field_of(form[at], message.full_name, enums_, count, defaults_);
      require(at == 2 || field.number > message.fields.back().number, kMalformed);
      message.places.add(field.number) = uint32_t(at - 1);
      message.fields.push_back(std::move(field));
    }
    require(!message.is_entry || message.fields.size() == 2, kMalformed);
    require(!message.is_wrapper || message.fields.size() == 1, kMalformed);
  }
}

TypeId Schema::named(const std::string& full_name) const {
  auto found = by_name_.find(full_name);
  return found == by_name_.end() ? 0 : found->second;
}

}  // namespace prototab
