// Building and testing text.
#include <cmath>

#include "machine/machine.h"
#include "output/spelling.h"

namespace prototab {
namespace {

// As `str` has it, but null is empty.
void add_text(Buffer& out, Value value) {
  if (value.type == Type::Text) out.add(value.string());
  else if (value.type == Type::Bool) out.add(value.integer ? "True" : "False");
  else if (value.is_integer()) add_integer(out, value);
  else if (value.is_real()) add_real(out, shown(value), Notation::Python);
  else if (!value.is_null()) add_time(out, value, ' ');
}

Value text(const Node& node, Machine& machine) {
  size_t start = machine.scratch.size();
  for (const Node& part : node.operands) add_text(machine.scratch, machine(part));
  return machine.text_since(start);
}

Value str(Value value, Machine& machine) {
  size_t start = machine.scratch.size();
  add_text(machine.scratch, value);
  return machine.text_since(start);
}

Value join(Value items, Value separator, Machine& machine) {
  size_t start = machine.scratch.size();
  std::string_view between;
  for (Value item : items) {
    if (item.is_null()) continue;
    machine.scratch.add(between);
    add_text(machine.scratch, item);
    between = separator.string();
  }
  return machine.text_since(start);
}

// The format `.2f`.
Value fixed(Value number, Value places, Machine& machine) {
  require(places.wide() >= 0 && places.wide() <= 100, "a format has too many places");
  double real = number.is_real() ? shown(number) : number.number();
  if (real != real) return of_string("nan");
  char digits[512];
  char* end = std::to_chars(digits, digits + sizeof digits, real, std::chars_format::fixed,
                            int(places.integer))
                  .ptr;
  return machine.arena.string({digits, size_t(end - digits)});
}

// What `,` in a format does to the text of a number.
Value grouped(Value number, Machine& machine) {
  size_t start = machine.scratch.size();
  std::string_view digits = number.string();
  size_t first = digits.substr(0, 1) == "-";
  size_t end = std::min(digits.find_first_not_of("0123456789", first), digits.size());
  for (size_t at = 0; at < digits.size(); ++at) {
    if (at > first && at < end && (end - at) % 3 == 0) machine.scratch.put(',');
    machine.scratch.put(digits[at]);
  }
  return machine.text_since(start);
}

template <void (*add)(Buffer&, std::string_view)>
Value encoded(Value bytes, Machine& machine) {
  size_t start = machine.scratch.size();
  add(machine.scratch, bytes.string());
  return machine.text_since(start);
}

template <char from, char to>
void add_in_case(Buffer& out, std::string_view text) {
  for (char letter : text) {
    require(uint8_t(letter) < 128, "only ASCII changes case");
    out.put(letter >= from && letter < from + 26 ? char(letter - from + to) : letter);
  }
}

Value length(Value text, Machine&) {
  std::string_view bytes = text.string();
  return of_int(
      std::count_if(bytes.begin(), bytes.end(), [](char b) { return (b & 0xC0) != 0x80; }));
}

Value starts_with(Value text, Value start, Machine&) {
  return of_bool(text.string().substr(0, start.size) == start.string());
}

Value ends_with(Value text, Value end, Machine&) {
  return of_bool(text.size >= end.size &&
                 text.string().substr(text.size - end.size) == end.string());
}

Value contains(Value text, Value part, Machine&) {
  return of_bool(text.string().find(part.string()) != std::string_view::npos);
}

}  // namespace

const std::vector<Operation> kTexts = {
    {"text", text, 0, kMany},
    {"str", unary<str>, 1, 1},
    {"join", binary<join>, 2, 2},
    {"fixed", binary<fixed>, 2, 2},
    {"grouped", unary<grouped>, 1, 1},
    {"base64", unary<encoded<add_base64>>, 1, 1},
    {"hex", unary<encoded<add_hex>>, 1, 1},
    {"lower", unary<encoded<add_in_case<'A', 'a'>>>, 1, 1},
    {"upper", unary<encoded<add_in_case<'a', 'A'>>>, 1, 1},
    {"length", unary<length>, 1, 1},
    {"startswith", binary<starts_with>, 2, 2},
    {"endswith", binary<ends_with>, 2, 2},
    {"contains", binary<contains>, 2, 2},
};

}  // namespace prototab
