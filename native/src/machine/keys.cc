// What goes by keys: sorting, groups, maps and indexes.
#include "machine/keys.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "base/words.h"
#include "machine/machine.h"

namespace prototab {
namespace {

using Slot = Numbering::Slot;

// In Python, NaN is a key like itself only if it is the very same object.
void refuse_nan(Value key) {
  require(key.is_null() || !is_missing(key), "a key is NaN");
  if (key.type == Type::Tuple) std::for_each(key.begin(), key.end(), refuse_nan);
}

// As `rank`, but quicker for the common keys.
[[gnu::always_inline]] inline bool is_before(Value left, Value right) {
  if (left.type == Type::Int && right.type == Type::Int) return left.integer < right.integer;
  if (left.type == Type::Text && right.type == Type::Text) return left.string() < right.string();
  return rank(left, right) == Order::Less;
}

// A number whose order never contradicts that of the texts, integers or floats that it stands for.
[[gnu::always_inline]] inline uint64_t rough_rank(Value key) {
  if (key.type == Type::Int) return uint64_t(key.integer) ^ uint64_t(1) << 63;
  if (key.type == Type::Float) {
    int64_t bits = key.real == 0 ? 0 : key.integer;
    return uint64_t(bits) ^ (uint64_t(bits >> 63) | uint64_t(1) << 63);
  }
  auto bytes = [&](size_t at, size_t count) {
    uint64_t word = 0;
    std::memcpy(&word, key.data + at, count);
    return word << 8 * at;
  };
  if (key.size >= 8) return __builtin_bswap64(bytes(0, 8));
  if (key.size >= 4) return __builtin_bswap64(bytes(0, 4) | bytes(key.size - 4, 4));
  if (!key.size) return 0;
  return __builtin_bswap64(bytes(0, 1) | bytes(key.size / 2, 1) | bytes(key.size - 1, 1));
}

bool is_same(Value left, Value right) {
  if (left.type == Type::Int && right.type == Type::Int) return left.integer == right.integer;
  if (left.is_string() && right.is_string()) {
    return left.size == right.size &&
           (left.data == right.data || same_text(left.string(), right.string()));
  }
  if (left.type != Type::Tuple || right.type != Type::Tuple) return equal(left, right);
  return std::equal(left.begin(), left.end(), right.begin(), right.end(), is_same);
}

uint64_t hash_of(Value key) {
  auto mixed = [](uint64_t bits) {
    __uint128_t product = __uint128_t(bits) * 0x9E3779B97F4A7C15;
    return uint64_t(product) ^ uint64_t(product >> 64);
  };
  uint64_t hash = key.size;
  if (key.is_string()) {
    if (key.size < 8 || key.size > 32) return std::hash<std::string_view>()(key.string());
    for (size_t at = 0; at < key.size; at += 8) {
      uint64_t word;
      std::memcpy(&word, key.data + std::min<size_t>(at, key.size - 8), sizeof word);
      hash = mixed(hash ^ word);
    }
    return hash;
  }
  if (key.is_container()) {
    for (Value item : key) hash = mixed(hash + hash_of(item));
    return hash;
  }
  refuse_nan(key);
  bool is_whole = key.is_real() && std::fabs(key.real) < 0x1p64 && key.real == std::trunc(key.real);
  return mixed(hash << 32 ^ uint64_t(is_whole ? Wide(key.real) : key.integer));
}

// The slot of a hash table that has the key, or else the empty one where it belongs.
template <class HasKey>
size_t slot_of(uint32_t hash, const Slot* slots, size_t size, HasKey has_key) {
  for (size_t at = hash, tries = 0; tries < size; ++at, ++tries) {
    Slot slot = slots[at &= size - 1];
    if (!slot.number || (slot.hash == hash && has_key(slot.number - 1))) return at;
  }
  decline("expected an index");
}

// Sorts the positions a byte of their ranks at a time, which takes no branch to guess wrongly.
// False unless the keys are many, and those that are not missing are all integers or all floats.
bool sort_numbers(const std::vector<Value>& keys, bool descending,
                  std::vector<uint32_t>& positions) {
  if (keys.size() < 64) return false;
  std::vector<std::pair<uint64_t, uint32_t>> ranked, spare;
  std::vector<uint32_t> missing;
  ranked.reserve(keys.size());
  Type type = Type::Null;
  uint64_t varying = 0;
  for (uint32_t at = 0; at < keys.size(); ++at) {
    if (is_missing(keys[at])) {
      missing.push_back(at);
      continue;
    }
    if (ranked.empty()) type = keys[at].type;
    if (keys[at].type != type || (type != Type::Int && type != Type::Float)) return false;
    ranked.emplace_back(rough_rank(keys[at]) ^ -uint64_t(descending), at);
    varying |= ranked.back().first ^ ranked[0].first;
  }
  spare.resize(ranked.size());
  for (int shift = 0; shift < 64; shift += 8) {
    if (!(varying >> shift & 255)) continue;
    uint32_t starts[256] = {};
    for (const auto& item : ranked) ++starts[item.first >> shift & 255];
    std::exclusive_scan(starts, starts + 256, starts, 0u);
    for (const auto& item : ranked) spare[starts[item.first >> shift & 255]++] = item;
    ranked.swap(spare);
  }
  auto position_of = [](const auto& item) { return item.second; };
  std::copy(missing.begin(), missing.end(),
            std::transform(ranked.begin(), ranked.end(), positions.begin(), position_of));
  return true;
}

std::vector<Value> keys_of(Value pairs) {
  std::vector<Value> keys(size_t(pairs.end() - pairs.begin()));
  std::transform(pairs.begin(), pairs.end(), keys.begin(), [](Value pair) { return pair[0]; });
  return keys;
}

template <class Item>
Value in_order(const std::vector<Value>& keys, bool descending, Arena& arena, Item item) {
  std::vector<uint32_t> positions = sorted_positions(keys, descending);
  Value* items = arena.values(keys.size());
  std::transform(positions.begin(), positions.end(), items, item);
  return of_items(items, keys.size());
}

Value sorted(Value items, Value descending, Machine& machine) {
  return in_order({items.begin(), items.end()}, is_true(descending), machine.arena,
                  [&](uint32_t at) { return items[at]; });
}

// The second of each pair, in the order of the first.
Value sorted_by(Value pairs, Value descending, Machine& machine) {
  return in_order(keys_of(pairs), is_true(descending), machine.arena,
                  [&](uint32_t at) { return pairs[at][1]; });
}

// Each key and the list of its items, side by side, by the number that the key gets.
const Value* gathered(Value pairs, Numbering& numbering, Arena& arena) {
  std::vector<uint32_t> numbers;
  for (Value pair : pairs) numbers.push_back(numbering.add(pair[0]));
  std::vector<uint32_t> starts(numbering.keys.size());
  for (uint32_t number : numbers) ++starts[number];
  Value *items = arena.values(pairs.size), *groups = arena.values(2 * starts.size());
  for (uint32_t number = 0, start = 0; number < starts.size(); ++number) {
    groups[2 * number] = numbering.keys[number];
    groups[2 * number + 1] = of_items(items + start, starts[number]);
    start += std::exchange(starts[number], start);
  }
  for (uint32_t at = 0; at < pairs.size; ++at) items[starts[numbers[at]]++] = pairs[at][1];
  return groups;
}

Value groups(Value pairs, Machine& machine) {
  Numbering numbering;
  const Value* found = gathered(pairs, numbering, machine.arena);
  return in_order(numbering.keys, false, machine.arena,
                  [&](uint32_t number) { return of_items(found + 2 * number, 2, Type::Tuple); });
}

// Groups in no order, to be looked up by `find`.
Value index(Value pairs, Machine& machine) {
  Numbering numbering;
  const Value* found = gathered(pairs, numbering, machine.arena);
  auto* slots = reinterpret_cast<const char*>(numbering.slots.data());
  return machine.arena.list(
      {of_items(found, 2 * numbering.keys.size()),
       machine.arena.string({slots, numbering.slots.size() * sizeof(Slot)}, Type::Bytes)});
}

// (find INDEX KEY) gives the items that have the key, which may be null; or null if none has.
Value find(const Node& node, Machine& machine) {
  Value index = machine(node.operands[0]), key = machine(node.operands[1]);
  if (index.is_null()) return index;
  Value found = index[0];
  std::string_view table = index[1].string();
  size_t size = table.size() / sizeof(Slot);
  require(uintptr_t(table.data()) % alignof(Slot) == 0, "expected an index");
  auto* slots = reinterpret_cast<const Slot*>(table.data());
  auto has_key = [&](size_t number) { return is_same(found[2 * number], key); };
  size_t number = slots[slot_of(uint32_t(hash_of(key)), slots, size, has_key)].number;
  return number ? found[2 * number - 1] : Value();
}

// Most maps of a record are small, and counting the keys before each one takes no branch.
// This copies the pairs in a stable order, and tells whether that is surely final, with no key
// twice.
bool copy_roughly_in_order(Value pairs, Value* entries) {
  constexpr uint32_t kMost = 32;
  uint64_t ranks[kMost];
  const uint32_t count = pairs.size;
  const Type type = count ? pairs[0][0].type : Type::Int;
  bool is_fit = count <= kMost && (type == Type::Int || type == Type::Text);
  for (uint32_t at = 0; is_fit && at < count; ++at) {
    Value key = pairs.items[at][0];
    if ((is_fit = key.type == type)) ranks[at] = rough_rank(key);
  }
  uint64_t taken = 0;
  for (uint32_t at = 0; is_fit && at < count; ++at) {
    uint32_t place = 0;
    for (uint32_t other = 0; other < count; ++other) place += ranks[other] < ranks[at];
    for (; taken >> place & 1; ++place) taken |= uint64_t(1) << kMost;
    taken |= uint64_t(1) << place;
    entries[place] = pairs.items[at];
  }
  if (!is_fit) std::copy(pairs.begin(), pairs.end(), entries);
  return is_fit && !(taken >> kMost);
}

// Of pairs with the same key, the last one stands.
Value to_map(Value pairs, Machine& machine) {
  Value* entries = machine.arena.values(size_t(pairs.end() - pairs.begin()));
  if (copy_roughly_in_order(pairs, entries)) return of_items(entries, pairs.size, Type::Map);
  auto before = [](Value left, Value right) { return is_before(left[0], right[0]); };
  Value* end = entries + pairs.size;
  if (pairs.size <= 32) {  // `stable_sort` would allocate.
    for (Value* next = entries; next != end; ++next) {
      for (Value* at = next; at != entries && before(*at, at[-1]); --at) std::swap(*at, at[-1]);
    }
  } else if (!std::is_sorted(entries, end, before)) {
    std::stable_sort(entries, end, before);
  }
  size_t count = 0;
  for (Value* at = entries; at != end; ++at) {
    if (at + 1 == end || !is_same((*at)[0], at[1][0])) entries[count++] = *at;
  }
  return of_items(entries, count, Type::Map);
}

[[gnu::noinline]] const Value* search(Value map, Value key) {
  refuse_nan(key);
  if (!map.size) return nullptr;
  const Value* found = std::partition_point(map.begin(), map.end(),
                                            [&](Value entry) { return is_before(entry[0], key); });
  return found != map.end() && is_same((*found)[0], key) ? found : nullptr;
}

[[gnu::always_inline]] inline const Value* entry_of(Value map, Value key) {
  // Enums and ids are mostly numbered without gaps.
  if (key.type == Type::Int && map.size) {
    uint64_t guess = uint64_t(key.integer) - uint64_t(map[0][0].integer);
    if (guess < map.size) {
      Value there = map[guess][0];
      if (there.type == Type::Int && there.integer == key.integer) return &map[guess];
    }
  }
  return search(map, key);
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
  return of_bool(
      std::any_of(items.begin(), items.end(), [&](Value each) { return is_same(item, each); }));
}

}  // namespace

uint32_t Numbering::add(Value key) {
  if (2 * keys.size() >= slots.size()) {
    std::vector<Slot> old = std::exchange(slots, std::vector<Slot>(4 * slots.size()));
    auto is_no_other = [](uint32_t) { return false; };
    for (Slot slot : old) {
      if (slot.number) slots[slot_of(slot.hash, slots.data(), slots.size(), is_no_other)] = slot;
    }
  }
  const auto hash = uint32_t(hash_of(key));
  auto has_key = [&](uint32_t number) { return is_same(keys[number], key); };
  Slot& slot = slots[last_slot_ = slot_of(hash, slots.data(), slots.size(), has_key)];
  if (!slot.number) keys.push_back(key), slot = {uint32_t(keys.size()), hash};
  return slot.number - 1;
}

std::vector<uint32_t> sorted_positions(const std::vector<Value>& keys, bool descending) {
  std::vector<uint32_t> positions(keys.size());
  std::iota(positions.begin(), positions.end(), 0);
  auto before = [&](uint32_t left, uint32_t right) {
    return descending ? rank(keys[left], keys[right], true) == Order::Less
                      : is_before(keys[left], keys[right]);
  };
  if (std::is_sorted(positions.begin(), positions.end(), before)) return positions;
  if (!sort_numbers(keys, descending, positions)) {
    std::stable_sort(positions.begin(), positions.end(), before);
  }
  return positions;
}

const std::vector<Operation> kKeys = {
    {"sorted", binary<sorted>, 2, 2},
    {"sorted-by", binary<sorted_by>, 2, 2},
    {"groups", unary<groups>, 1, 1},
    {"index", unary<index>, 1, 1},
    {"find", find, 2, 2},
    {"remember", Machine::remember, 3, 3},
    {"map", unary<to_map>, 1, 1},
    {"get", get, 3, 3},
    {"has", contains, 2, 2},
};

}  // namespace prototab
