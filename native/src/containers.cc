// Lists, tuples and maps.
#include <cmath>

#include "machine.h"

namespace prototab {
namespace {

template <Type type>
Value display(const Node& node, Machine& machine) {
  Value* items = machine.arena.values(node.operands.size());
  for (size_t at = 0; at < node.operands.size(); ++at) items[at] = machine(node.operands[at]);
  return of_items(items, node.operands.size(), type);
}

Value each(const Node& node, Machine& machine) {
  std::vector<Value> items;
  for (bool first = true; machine.advance(node, first, false); first = false) {
    items.push_back(machine(node.operands[0]));
  }
  return machine.arena.list(items);
}

// In Python, NaN is a key like itself only if it is the very same object.
void refuse_nan(Value key) {
  require(key.is_null() || !is_missing(key), "a key is NaN");
  if (key.type == Type::Tuple) std::for_each(key.begin(), key.end(), refuse_nan);
}

// For each key in order, a pair of the key and what `combine` makes of the pairs that have it.
template <class Combine>
std::vector<Value> by_key(Value pairs, Arena& arena, Combine combine) {
  std::vector<Value> sorted(pairs.begin(), pairs.end()), combined;
  auto before = [](Value left, Value right) { return rank(left[0], right[0]) == Order::Less; };
  if (!std::is_sorted(sorted.begin(), sorted.end(), before)) {
    std::stable_sort(sorted.begin(), sorted.end(), before);
  }
  for (auto first = sorted.begin(), last = first; first != sorted.end(); first = last) {
    for (++last; last != sorted.end() && !before(*first, *last);) ++last;
    Value* pair = arena.values(2);
    pair[0] = (*first)[0];
    pair[1] = combine(of_items(&*first, size_t(last - first)));
    combined.push_back(of_items(pair, 2, Type::Tuple));
  }
  return combined;
}

// Of pairs with the same key, the last one stands.
Value to_map(Value pairs, Machine& machine) {
  auto last = [](Value alike) { return alike[alike.size - 1][1]; };
  return machine.arena.list(by_key(pairs, machine.arena, last), Type::Map);
}

Value groups(Value pairs, Machine& machine) {
  auto all = [&](Value alike) {
    Value* items = machine.arena.values(alike.size);
    std::transform(alike.begin(), alike.end(), items, [](Value pair) { return pair[1]; });
    return of_items(items, alike.size);
  };
  for (Value pair : pairs) refuse_nan(pair[0]);
  return machine.arena.list(by_key(pairs, machine.arena, all));
}

Value sorted(Value items, Value descending, Machine& machine) {
  std::vector<Value> copy(items.begin(), items.end());
  std::stable_sort(copy.begin(), copy.end(), [&](Value left, Value right) {
    return rank(left, right, is_true(descending)) == Order::Less;
  });
  return machine.arena.list(copy);
}

const Value* entry_of(Value map, Value key) {
  refuse_nan(key);
  if (!map.size) return nullptr;
  // Enums and ids are mostly numbered without gaps.
  if (key.type == Type::Int) {
    uint64_t guess = uint64_t(key.integer) - uint64_t(map[0][0].integer);
    if (guess < map.size) {
      Value there = map[guess][0];
      if (there.type == Type::Int && there.integer == key.integer) return &map[guess];
    }
  }
  const Value* found = std::partition_point(
      map.begin(), map.end(), [&](Value entry) { return rank(entry[0], key) == Order::Less; });
  return found != map.end() && rank((*found)[0], key) == Order::Equal ? found : nullptr;
}

// (get MAP KEY DEFAULT). The default stands in for null too.
Value get(const Node& node, Machine& machine) {
  Value map = machine(node.operands[0]);
  const Value* entry = entry_of(map, machine(node.operands[1]));
  return entry && !(*entry)[1].is_null() ? (*entry)[1] : machine(node.operands[2]);
}

// (has CONTAINER ITEM)
Value contains(const Node& node, Machine& machine) {
  Value items = machine(node.operands[0]), item = machine(node.operands[1]);
  if (items.is_null()) return items;
  if (items.type == Type::Map) return of_bool(entry_of(items, item));
  refuse_nan(item);
  return of_bool(std::any_of(items.begin(), items.end(), [&](Value v) { return equal(item, v); }));
}

Value at(Value items, Value index, Machine&) {
  Wide position = index.wide() + (index.wide() < 0 ? items.size : 0);
  return position >= 0 && position < items.size ? items[size_t(position)] : Value();
}

Value range(Value start, Value stop, Machine& machine) {
  Wide count = std::max<Wide>(stop.wide() - start.wide(), 0);
  require(count <= 1 << 20, "a range is too long");
  Value* items = machine.arena.values(size_t(count));
  for (int at = 0; at < count; ++at) items[at] = of_wide(start.wide() + at);
  return of_items(items, size_t(count));
}

Value count(Value items, Machine&) { return of_int(items.size); }

// (slice LIST-OR-TEXT START STOP), with null for an end that is left out.
Value slice(const Node& node, Machine& machine) {
  Value items = machine(node.operands[0]);
  if (items.is_null()) return items;
  std::vector<uint32_t> starts;  // Of each character and of the end, unless it is ASCII.
  auto continues = [](char byte) { return (byte & 0xC0) == 0x80; };
  if (items.type == Type::Text && std::any_of(items.data, items.data + items.size, continues)) {
    for (uint32_t at = 0; at <= items.size; ++at) {
      if (at == items.size || !continues(items.data[at])) starts.push_back(at);
    }
  }
  Wide size = starts.empty() ? items.size : starts.size() - 1;
  auto bound = [&](const Node& operand, Wide otherwise) {
    Value given = machine(operand);
    Wide place = given.is_null() ? otherwise : given.wide();
    size_t at = size_t(std::clamp<Wide>(place < 0 ? place + size : place, 0, size));
    return starts.empty() ? at : starts[at];
  };
  size_t start = bound(node.operands[1], 0), stop = std::max(start, bound(node.operands[2], size));
  return items.is_string() ? of_string(items.string().substr(start, stop - start), items.type)
                           : of_items(items.begin() + start, stop - start);
}

Value sum_of_integers(Value items, Machine&) {
  Wide total = 0;
  for (Value item : items) total += item.is_null() ? 0 : item.wide();
  return of_wide(total);
}

// Rounded only once, as by `math.fsum`: Shewchuk's sum of parts that do not overlap.
Value sum_of_reals(Value items, Machine&) {
  std::vector<double> parts;
  for (Value item : items) {
    if (item.is_null()) continue;
    double carried = item.number();
    size_t kept = 0;
    for (double part : parts) {
      if (std::fabs(carried) < std::fabs(part)) std::swap(carried, part);
      double sum = carried + part, lost = part - (sum - carried);
      if (lost != 0) parts[kept++] = lost;
      carried = sum;
    }
    require(std::isfinite(carried), "a sum is not finite");
    parts.resize(kept);
    if (carried != 0) parts.push_back(carried);
  }
  double total = 0, lost = 0;
  for (; !parts.empty() && lost == 0; parts.pop_back()) {
    double sum = total + parts.back();
    lost = parts.back() - (sum - total);
    total = sum;
  }
  // What was lost may be exactly half a step, and the parts below it then decide.
  if (!parts.empty() && (lost < 0) == (parts.back() < 0) &&
      (total + 2 * lost) - total == 2 * lost) {
    total += 2 * lost;
  }
  return of_real(total);
}

template <Order better>
Value extreme(Value items, Machine&) {
  Value best;
  for (Value item : items) {
    if (item.is_null()) continue;
    require(!is_missing(item), "NaN has no order");
    if (best.is_null() || compare(item, best) == better) best = item;
  }
  return best;
}

Value any(Value items, Machine&) {
  return of_bool(std::any_of(items.begin(), items.end(), is_true));
}
Value all(Value items, Machine&) {
  return of_bool(std::all_of(items.begin(), items.end(), is_true));
}

}  // namespace

const std::vector<Operation> kContainers = {
    {"list", display<Type::List>, 0, kMany},
    {"tuple", display<Type::Tuple>, 0, kMany},
    {"each", each, 1, 1},
    {"map", unary<to_map>, 1, 1},
    {"groups", unary<groups>, 1, 1},
    {"sorted", binary<sorted>, 2, 2},
    {"get", get, 3, 3},
    {"has", contains, 2, 2},
    {"at", binary<at>, 2, 2},
    {"range", binary<range>, 2, 2},
    {"count", unary<count>, 1, 1},
    {"slice", slice, 3, 3},
    {"sum", unary<sum_of_integers>, 1, 1},
    {"fsum", unary<sum_of_reals>, 1, 1},
    {"min", unary<extreme<Order::Less>>, 1, 1},
    {"max", unary<extreme<Order::Greater>>, 1, 1},
    {"any", unary<any>, 1, 1},
    {"all", unary<all>, 1, 1},
};

}  // namespace prototab
