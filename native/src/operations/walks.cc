// Walks that keep a stack: through spans of time, and along links.
#include <tuple>

#include "machine/keys.h"
#include "machine/machine.h"

namespace prototab {
namespace {

struct Span {
  Wide start, end;
  uint32_t position;
};

// Of the (start, duration) pairs that have both, outer spans first.
std::vector<Span> in_order(Value pairs) {
  std::vector<Span> spans;
  for (uint32_t at = 0; at < pairs.size; ++at) {
    Value start = pairs[at][0], duration = pairs[at][1];
    if (start.is_null() || duration.is_null()) continue;
    spans.push_back({start.wide(), start.wide() + std::max<Wide>(duration.wide(), 0), at});
  }
  auto before = [](const Span& left, const Span& right) {
    return std::tie(left.start, right.end) < std::tie(right.start, left.end);
  };
  if (!std::is_sorted(spans.begin(), spans.end(), before)) {
    std::stable_sort(spans.begin(), spans.end(), before);
  }
  return spans;
}

// For each span, the position of the one around it, how many are, and its own time.
Value nesting(Value pairs, Machine& machine) {
  enum { kParent, kDepth, kOwn, kWidth };
  Value* made = machine.arena.values(size_t(pairs.end() - pairs.begin()));
  Value* cells = machine.arena.values(size_t(pairs.size) * kWidth);
  auto of = [&](uint32_t position) { return cells + size_t(position) * kWidth; };
  for (uint32_t at = 0; at < pairs.size; ++at) {
    of(at)[kParent] = Value(), of(at)[kDepth] = of_int(0), of(at)[kOwn] = pairs[at][1];
    made[at] = of_items(of(at), kWidth, Type::Tuple);
  }
  std::vector<Span> around;  // Each starts where the spans inside it have reached.
  for (Span span : in_order(pairs)) {
    while (!around.empty() && around.back().end < span.end) around.pop_back();
    if (!around.empty()) {
      Span& parent = around.back();
      of(span.position)[kParent] = of_int(parent.position);
      of(span.position)[kDepth] = of_int(int64_t(around.size()));
      Value& own = of(parent.position)[kOwn];
      own = of_wide(own.wide() - std::max<Wide>(span.end - std::max(span.start, parent.start), 0));
      parent.start = std::max(parent.start, span.end);
    }
    around.push_back(span);
  }
  return of_items(made, pairs.size);
}

// Pairs of all that the (source, target) links lead to, and the first start that gets there.
Value reached(Value starts, Value links, Machine& machine) {
  constexpr uint32_t kNone = UINT32_MAX;
  Numbering nodes;
  for (Value start : starts) {
    if (!start.is_null()) nodes.add(start);
  }
  uint32_t start_count = uint32_t(nodes.keys.size());
  // The links from one node are chained, from its last to its first.
  struct Link {
    uint32_t target, earlier;
  };
  std::vector<Link> chains;
  std::vector<uint32_t> last_links(start_count, kNone);
  for (Value link : links) {
    if (link[0].is_null() || link[1].is_null()) continue;
    uint32_t source = nodes.add(link[0]), target = nodes.add(link[1]);
    last_links.resize(nodes.keys.size(), kNone);
    chains.push_back({target, last_links[source]});
    last_links[source] = uint32_t(chains.size() - 1);
  }
  std::vector<bool> is_reached(nodes.keys.size());
  std::fill_n(is_reached.begin(), start_count, true);
  std::vector<Value> pairs;
  for (uint32_t start = 0; start < start_count; ++start) {
    for (std::vector<uint32_t> waiting{start}; !waiting.empty();) {
      uint32_t node = waiting.back();
      waiting.pop_back();
      Value* pair = machine.arena.values(2);
      pair[0] = nodes.keys[node], pair[1] = nodes.keys[start];
      pairs.push_back(of_items(pair, 2, Type::Tuple));
      for (uint32_t at = last_links[node]; at != kNone; at = chains[at].earlier) {
        if (!is_reached[chains[at].target]) waiting.push_back(chains[at].target);
        is_reached[chains[at].target] = true;
      }
    }
  }
  return machine.arena.list(pairs);
}

}  // namespace

const std::vector<Operation> kWalks = {
    {"nesting", unary<nesting>, 1, 1},
    {"reached", binary<reached>, 2, 2},
};

}  // namespace prototab
