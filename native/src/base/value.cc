#include "base/value.h"

#include <algorithm>

#include "base/words.h"

namespace prototab {
namespace {

template <class T>
Order order_of(T left, T right) {
  if (left == right) return Order::Equal;
  return left < right ? Order::Less : left > right ? Order::Greater : Order::None;
}

}  // namespace

Order compare(Value left, Value right) {
  if (left.is_integer() && right.is_integer()) return order_of(left.wide(), right.wide());
  // UTF-8 sorts as its code points do.
  if (left.is_string()) return order_of(left.string().compare(right.string()), 0);
  if (left.is_time() || left.type == Type::Duration) {
    return order_of(left.nanoseconds(), right.nanoseconds());
  }
  Order rough = order_of(left.number(), right.number());
  if (rough != Order::Equal || left.is_real() == right.is_real()) return rough;
  // The integer may have been rounded to the float.
  return left.is_real() ? order_of(Wide(left.real), right.wide())
                        : order_of(left.wide(), Wide(right.real));
}

bool equal(Value left, Value right) {
  if (left.is_null() || right.is_null()) return left.type == right.type;
  require(left.type != Type::Message && !left.is_container(), "only plain values are compared");
  if (left.is_string()) return same_text(left.string(), right.string());
  return compare(left, right) == Order::Equal;
}

Order rank(Value left, Value right, bool descending) {
  if (is_missing(left) || is_missing(right)) return order_of(is_missing(left), is_missing(right));
  if (left.type != Type::Tuple) return descending ? compare(right, left) : compare(left, right);
  for (uint32_t at = 0; at < left.size; ++at) {
    if (Order order = rank(left[at], right[at], descending); order != Order::Equal) return order;
  }
  return Order::Equal;
}

void Arena::open_block(size_t size) {
  if (top_.blocks == blocks_.size()) blocks_.emplace_back();
  Block& block = blocks_[top_.blocks];
  if (!block.data || block.size < size) {
    size = std::max(size, size_t(4096) << std::min<size_t>(top_.blocks, 8));
    total_ += size - block.size;
    require(total_ <= limit_, "out of memory");
    block = {std::unique_ptr<char[]>(new char[size]), size};
  }
  top_ = {top_.blocks + 1, block.data.get(), block.data.get() + block.size};
  forbid_from(top_);
}

Value Arena::string(std::string_view string, Type type) {
  char* data = allocate(string.size());
  std::copy(string.begin(), string.end(), data);
  return of_string({data, string.size()}, type);
}

Value Arena::list(const std::vector<Value>& items, Type type) {
  Value* kept = values(items.size());
  std::copy(items.begin(), items.end(), kept);
  return of_items(kept, items.size(), type);
}

Value Arena::copy(Value value) {
  if (value.type == Type::Message)
    return of_message(string(value.string()).string(), value.message);
  if (value.is_string()) return string(value.string(), value.type);
  if (!value.is_container()) return value;
  Value* kept = values(value.size);
  std::transform(value.begin(), value.end(), kept, [&](Value item) { return copy(item); });
  return of_items(kept, value.size, value.type);
}

}  // namespace prototab
