// Cutting text into pieces.
#include "machine/machine.h"

namespace prototab {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// (split TEXT SEPARATOR MOST-CUTS), where a negative number of cuts is any.
template <bool from_the_end>
Value split(const Node& node, Machine& machine) {
  Value text = machine(node.operands[0]), separator = machine(node.operands[1]);
  Value most = machine(node.operands[2]);
  if (text.is_null() || separator.is_null() || most.is_null()) return {};
  std::string_view rest = text.string(), mark = separator.string();
  require(!mark.empty(), "a separator is empty");
  std::vector<Value> pieces;
  for (Wide cuts = most.wide(); cuts != 0; --cuts) {
    size_t at = from_the_end ? rest.rfind(mark) : rest.find(mark);
    if (at == kNowhere) break;
    std::string_view before = rest.substr(0, at), after = rest.substr(at + mark.size());
    pieces.push_back(of_string(from_the_end ? after : before));
    rest = from_the_end ? before : after;
  }
  pieces.push_back(of_string(rest));
  if (from_the_end) std::reverse(pieces.begin(), pieces.end());
  return machine.arena.list(pieces);
}

template <bool from_the_end>
Value partition(Value text, Value separator, Machine& machine) {
  std::string_view whole = text.string(), mark = separator.string();
  size_t at = from_the_end ? whole.rfind(mark) : whole.find(mark), size = mark.size();
  if (at == kNowhere) at = from_the_end ? 0 : whole.size(), size = 0;
  Value* parts = machine.arena.values(3);
  parts[0] = of_string(whole.substr(0, at));
  parts[1] = of_string(whole.substr(at, size));
  parts[2] = of_string(whole.substr(at + size));
  return of_items(parts, 3, Type::Tuple);
}

Value without_prefix(Value text, Value prefix, Machine&) {
  bool has_it = text.string().substr(0, prefix.size) == prefix.string();
  return of_string(text.string().substr(has_it ? prefix.size : 0));
}

Value without_suffix(Value text, Value suffix, Machine&) {
  size_t start = text.size - std::min(text.size, suffix.size);
  bool has_it = text.string().substr(start) == suffix.string();
  return of_string(text.string().substr(0, has_it ? start : text.size));
}

// In UTF-8, one character is never found inside another, or across two.
template <bool at_the_end>
Value strip(Value text, Value characters, Machine&) {
  std::string_view rest = text.string();
  while (!rest.empty()) {
    size_t size = 1;
    while (size < rest.size() && (rest[at_the_end ? rest.size() - size : size] & 0xC0) == 0x80) {
      ++size;
    }
    std::string_view outermost = rest.substr(at_the_end ? rest.size() - size : 0, size);
    if (characters.string().find(outermost) == kNowhere) break;
    rest = rest.substr(at_the_end ? 0 : size, rest.size() - size);
  }
  return of_string(rest);
}

}  // namespace

const std::vector<Operation> kPieces = {
    {"split", split<false>, 3, 3},
    {"rsplit", split<true>, 3, 3},
    {"partition", binary<partition<false>>, 2, 2},
    {"rpartition", binary<partition<true>>, 2, 2},
    {"removeprefix", binary<without_prefix>, 2, 2},
    {"removesuffix", binary<without_suffix>, 2, 2},
    {"lstrip", binary<strip<false>>, 2, 2},
    {"rstrip", binary<strip<true>>, 2, 2},
};

}  // namespace prototab
