// Spreads spans over tracks, as `values/tracks.py` does.
#include <queue>

#include "machine/machine.h"

namespace prototab {
namespace {

struct Span {
  int64_t start, end;
  uint32_t index;
};

template <class T>
using LeastFirst = std::priority_queue<T, std::vector<T>, std::greater<T>>;

int64_t narrowed(Wide time) {
  require(time >= INT64_MIN && time <= INT64_MAX, "an integer needs over 64 bits");
  return int64_t(time);
}

// The track of each of `count` items, of which only those among `spans` have a start.
std::vector<uint32_t> track_numbers(std::vector<Span> spans, size_t count) {
  auto before = [](const Span& left, const Span& right) {
    return std::tie(left.start, right.end, left.index) <
           std::tie(right.start, left.end, right.index);
  };
  if (!std::is_sorted(spans.begin(), spans.end(), before)) {
    std::sort(spans.begin(), spans.end(), before);
  }
  std::vector<uint32_t> numbers(count);
  std::vector<int64_t> around;
  LeastFirst<std::pair<int64_t, uint32_t>> busy;
  LeastFirst<uint32_t> idle;
  for (auto [start, end, index] : spans) {
    while (!around.empty() && around.back() <= start) around.pop_back();
    if (around.empty() || end <= around.back()) {
      around.push_back(end);
      continue;
    }
    for (; !busy.empty() && busy.top().first < start; busy.pop()) idle.push(busy.top().second);
    if (idle.empty()) idle.push(uint32_t(busy.size() + 1));
    busy.emplace(end, numbers[index] = idle.top());
    idle.pop();
  }
  return numbers;
}

// (tracks (each CLAUSE... (tuple START DURATION ITEM))), which makes neither the list nor its
// tuples.
Value tracks(const Node& node, Machine& machine) {
  const Node& loop = node.operands[0];
  require(!loop.operands.empty() && loop.operands[0].operands.size() == 3, "expected spans");
  const std::vector<Node>& parts = loop.operands[0].operands;
  std::vector<Span> spans;
  std::vector<Value> items;
  for (bool first = true; machine.advance(loop, first, false); first = false) {
    Value start = machine(parts[0]), duration = machine(parts[1]);
    if (!start.is_null()) {
      Wide end = start.wide() + (duration.is_null() ? 0 : std::max<Wide>(duration.wide(), 0));
      spans.push_back({narrowed(start.wide()), narrowed(end), uint32_t(items.size())});
    }
    items.push_back(machine(parts[2]));
    require(items.size() <= INT32_MAX, "a list is too long");
  }
  std::vector<uint32_t> numbers = track_numbers(std::move(spans), items.size()), sizes;
  for (uint32_t number : numbers) {
    if (number >= sizes.size()) sizes.resize(number + 1);
    ++sizes[number];
  }
  std::vector<Value> lists;
  std::vector<Value*> ends;
  for (uint32_t size : sizes) {
    lists.push_back(of_items(ends.emplace_back(machine.arena.values(size)), size));
  }
  for (size_t at = 0; at < items.size(); ++at) *ends[numbers[at]]++ = items[at];
  return machine.arena.list(lists);
}

}  // namespace

const std::vector<Operation> kTraces = {{"tracks", tracks, 1, 1}};

}  // namespace prototab
