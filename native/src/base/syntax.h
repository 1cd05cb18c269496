// The text of plans and schemas: words, "strings" with %XX escapes, and (lists) of these.
#pragma once

#include <string>

#include "base/value.h"

namespace prototab {

struct Form {
  enum Kind { Word, String, List } kind = List;
  std::string text;
  std::vector<Form> items;

  const Form& operator[](size_t at) const;
  const std::string& word() const;
  int64_t integer() const;
  // The first word of a list, and empty for anything else.
  std::string_view head() const;
};

// Whether a form of a plan binds names or picks rows, and is no expression.
bool is_clause(const Form& form);

// Of a number, `true`, `false` or `null`.
Value literal(const std::string& word);

// All the forms of a text, as one list.
Form parse_forms(std::string_view text);

}  // namespace prototab
