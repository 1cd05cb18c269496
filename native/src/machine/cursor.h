// Where a loop is among its items: those of a list, or the messages in a repeated field.
#pragma once

#include "input/schema.h"
#include "machine/plan.h"

namespace prototab {

class Cursor {
 public:
  // A loop with no tag is over a list.
  [[gnu::always_inline]] void start(Value source, uint32_t tag, int64_t position,
                                    const Schema& schema) {
    tag_ = tag, position_ = uint64_t(position), at_ = source.data;
    if (!tag) {
      require(source.is_container() || source.is_null(), "expected a list");
      end_ = at_ + source.size * sizeof(Value);
      return;
    }
    if (!usually(source.type == Type::Message)) {
      require(source.is_null(), "expected a message");
    } else if (!usually(source.message == outer_)) {
      outer_ = source.message, inner_ = schema.inner(outer_, tag >> 3);
    }
    end_ = at_ + source.size;
  }

  // Writes the next position and item; false if there is none.
  [[gnu::always_inline]] bool next(Value* bound) {
    if (!(tag_ ? next_message(bound[1]) : next_value(bound[1]))) return false;
    bound[0] = of_int(int64_t(position_++));
    return true;
  }

 private:
  // A shorter message has been fetched by the loop that it came from.
  static constexpr ptrdiff_t kCachedBytes = 1024;
  static constexpr size_t kItemsAhead = 8;

  [[gnu::always_inline]] bool next_message(Value& item) {
    for (Wire wire({at_, size_t(end_ - at_)}); !wire.done();) {
      if (uint32_t found = wire.tag(); found != tag_) {
        wire.skip(found);
        continue;
      }
      if (end_ - at_ > kCachedBytes) wire.prefetch();
      std::string_view taken = wire.delimited();
      item = make_value(Type::Message, taken.size(), taken.data(), inner_);
      at_ = wire.rest().data();
      return true;
    }
    at_ = end_;
    return false;
  }

  [[gnu::always_inline]] bool next_value(Value& item) {
    if (at_ == end_) return false;
    const Value* items = reinterpret_cast<const Value*>(at_);
    item = *items, at_ += sizeof(Value);
    // The processor cannot tell where a list's later messages and tuples lie.
    if (size_t(end_ - at_) < kItemsAhead * sizeof(Value)) return true;
    if (Value later = items[kItemsAhead]; later.type >= Type::Message) {
      for (uintptr_t at = 0, end = later.is_container() ? 128 : 256; at < end; at += 64) {
        __builtin_prefetch(reinterpret_cast<const void*>(uintptr_t(later.data) + at));
      }
    }
    return true;
  }

  const char *at_ = nullptr, *end_ = nullptr;
  uint64_t position_ = 0;
  uint32_t tag_ = 0;
  TypeId outer_ = 0, inner_ = 0;  // Of the last message that it went over, and of its items.
};

}  // namespace prototab
