#include "base/syntax.h"

#include <algorithm>
#include <charconv>

namespace prototab {
namespace {

constexpr const char* kMalformed = "the plan is malformed";
constexpr int kMostDepth = 200;

template <class T>
T whole_number(std::string_view text, int base) {
  T number{};
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  require(error == std::errc() && end == text.data() + text.size(), kMalformed);
  return number;
}

std::string unescaped(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      plain += text[at];
    } else {
      plain += char(whole_number<uint8_t>(text.substr(at + 1, 2), 16));
      at += 2;
    }
  }
  return plain;
}

// Takes forms from `rest`, up to its end or the bracket that closes the list.
Form list(std::string_view& rest, int depth) {
  require(depth < kMostDepth, "the plan is nested too deeply");
  Form form;
  for (;;) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \n"), rest.size()));
    if (rest.empty() || rest[0] == ')') return form;
    size_t size = 1;
    if (rest[0] == '(') {
      rest.remove_prefix(1);
      form.items.push_back(list(rest, depth + 1));
      require(!rest.empty(), kMalformed);
    } else if (rest[0] == '"') {
      size = rest.find('"', 1) + 1;
      require(size != 0, kMalformed);
      form.items.push_back({Form::String, unescaped(rest.substr(1, size - 2)), {}});
    } else {
      size = std::min(rest.find_first_of(" \n()\""), rest.size());
      form.items.push_back({Form::Word, std::string(rest.substr(0, size)), {}});
    }
    rest.remove_prefix(size);
  }
}

}  // namespace

const Form& Form::operator[](size_t at) const {
  require(at < items.size(), kMalformed);
  return items[at];
}

const std::string& Form::word() const {
  require(kind == Word, kMalformed);
  return text;
}

int64_t Form::integer() const { return whole_number<int64_t>(word(), 10); }

std::string_view Form::head() const {
  return !items.empty() && items[0].kind == Word ? std::string_view(items[0].text) : "";
}

bool is_clause(const Form& form) {
  std::string_view head = form.head();
  return head == "let" || head == "lazy" || head == "where" || head == "read" || head == "for" ||
         head == "scan" || head == "memory";
}

Value literal(const std::string& word) {
  if (word == "null") return {};
  if (word == "true" || word == "false") return of_bool(word == "true");
  auto is_all = [&](auto& number) {
    auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    return error == std::errc() && end == word.data() + word.size();
  };
  if (int64_t integer; is_all(integer)) return of_int(integer);
  if (uint64_t integer; is_all(integer)) return of_unsigned(integer);
  double real = 0;
  require(word.find_first_of(".en") != word.npos && is_all(real), "the plan has an unknown name");
  return of_real(real);
}

Form parse_forms(std::string_view text) {
  Form form = list(text, 0);
  require(text.empty(), kMalformed);
  return form;
}

}  // namespace prototab
