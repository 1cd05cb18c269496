// What a spread value stands for, as `runtime/tables/spread/unwrapping.py` has it.
#pragma once

#include "output/json.h"

namespace prototab {

class Unwrapper {
 public:
  explicit Unwrapper(Host& host)
      : arena(host.memory_limit), host_(host), wrappings_(host.schema.size() + 1) {}

  // A plain value, a message that wraps nothing, or a list or a map by text of such.
  [[gnu::always_inline]] Value unwrapped(Value value) {
    if (value.type < Type::Message) return value;
    return value.type == Type::Message ? from_message(value) : from_container(value);
  }

  Arena arena;  // What it gives lies here.

 private:
  enum class Wrapping : uint8_t { NotYetKnown, Nothing, Time, Duration, Field, Member };

  Wrapping wrapping_of(TypeId type);
  Value from_message(Value message);
  Value from_container(Value container);
  Value from_item(const Field& field, Value value);
  Value from_repeated(const Field& field, std::string_view message);
  Value from_packed(const Field& field, std::string_view bytes);
  Value from_items(const Field& field, std::string_view message);
  Value from_pairs(const MessageType& type, const Field& key, const Field& value, Value pairs);
  Value by_text(size_t start);

  Host& host_;
  std::vector<Wrapping> wrappings_;  // By type.
  std::vector<Value> stack_;
};

}  // namespace prototab
