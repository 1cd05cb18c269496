#include "machine/reader.h"

#include <algorithm>

namespace prototab {
namespace {

// A list that is being read has room for this many items, or else up to the next power of two.
constexpr uint32_t kFirstRoom = 8;

[[gnu::always_inline]] inline void append(Value& list, Value item, Arena& arena) {
  uint32_t size = list.size;
  Value* items = const_cast<Value*>(list.items);
  if (!size) {
    items = arena.values(kFirstRoom);
  } else if (size >= kFirstRoom && !(size & (size - 1))) {
    items = arena.values(2 * size_t(size));
    std::copy_n(list.items, size, items);
  }
  items[size] = item;
  list = make_value(Type::List, size + 1, items);
}

[[gnu::always_inline]] inline Value like(const Value& empty, std::string_view bytes) {
  return make_value(empty.type, bytes.size(), bytes.data(), empty.message);
}

}  // namespace

void Reader::prepare(TypeId type) {
  type_ = type, is_idle_ = true;
  unset_.assign(clause_.width, Value());
  for (const FieldRead& field : clause_.fields) {
    Step& step = steps_.add(field.number);
    if (field.mode == FieldRead::Member) {
      step.oneof = field.place + 1;
    } else {
      step.tag = field.number << 3 | field.type->wire_type;
      step.scalar = field.type->scalar, step.place = field.place;
      step.is_repeated = field.mode == FieldRead::Repeated;
      step.empty = field.type->zero;
      if (step.scalar >= Scalar::Message) step.empty.message = schema_.inner(type, field.number);
      if (field.mode == FieldRead::Plain) unset_[field.place] = step.empty;
      if (step.is_repeated) unset_[field.place] = of_items(unset_.data(), 0);
    }
    if (!census_ || census_->may_have(type, field.number)) is_idle_ = false;
  }
  for (uint32_t number = 1; number < 16; ++number) {
    const Step& step = steps_[number];
    if (step.oneof || step.place > UINT16_MAX) continue;
    shortcuts_[step.tag ? step.tag : number << 3 | kLength] = {
        action_of(step), uint16_t(step.place), step.empty.type, step.empty.message};
  }
}

Reader::Action Reader::action_of(const Step& step) {
  if (!step.tag) return Action::Skip;
  if ((step.tag & 7) == kLength) return step.is_repeated ? Action::Append : Action::Store;
  if (step.is_repeated) return Action::Other;
  if (step.scalar >= Scalar::Int32 && step.scalar <= Scalar::Uint64) return Action::SmallInt;
  if (step.scalar == Scalar::Double) return Action::Double;
  return step.scalar == Scalar::Fixed64 ? Action::Unsigned : Action::Other;
}

// Gives the place after the field, or null if it has not taken it.
[[gnu::always_inline]] inline const char* Reader::take_quickly(const char* at, const char* end,
                                                               Value* values, Arena& arena) const {
  const ptrdiff_t left = end - at - 2;
  if (!usually(left >= 0 && uint8_t(at[0]) < 128)) return nullptr;
  const Shortcut& way = shortcuts_[uint8_t(at[0])];
  const uint8_t next = uint8_t(at[1]);
  Value& value = values[way.place];
  if (way.action >= Action::Store && way.action <= Action::Skip) {
    if (!usually(next < 128 && next <= left)) return nullptr;
    if (way.action == Action::Store) {
      if (!usually(value.type != Type::Message || !value.size)) return nullptr;
      value = make_value(way.type, next, at + 2, way.message);
    } else if (way.action == Action::Append) {
      append(value, make_value(way.type, next, at + 2, way.message), arena);
    }
    return at + 2 + next;
  }
  if (way.action == Action::SmallInt) {
    if (next < 128) return value = of_int(next), at + 2;
    if (left < 2 || at[2] & at[3] & 128) return nullptr;
    // Two bytes or three, with no branch to guess wrongly.
    uint32_t is_long = uint8_t(at[2]) >> 7, third = uint8_t(at[3]) & -is_long;
    value = of_int((next & 127) | (at[2] & 127) << 7 | third << 14);
    return at + 3 + is_long;
  }
  if (way.action < Action::Double || left < 7) return nullptr;
  uint64_t bits;
  std::memcpy(&bits, at + 1, sizeof bits);
  value = way.action == Action::Double ? make_value(Type::Float, 0, bits) : of_unsigned(bits);
  return at + 9;
}

[[gnu::always_inline]] inline void Reader::take(const Step& step, uint32_t tag, Wire& wire,
                                                Value* values, Arena& arena) {
  auto next = [&]() __attribute__((always_inline)) {
    if ((tag & 7) == kLength) return like(step.empty, wire.delimited());
    return (tag & 7) == kGroup ? like(step.empty, wire.group(tag)) : decode(step.scalar, tag, wire);
  };
  Value& value = values[step.place];
  if (step.oneof) {
    require(values[step.oneof - 1].is_null(), "a oneof is set twice");
    values[step.oneof - 1] = of_int(tag >> 3);
  }
  if (!step.tag) {
    wire.skip(tag);
  } else if (tag != step.tag) {
    require(step.is_repeated && (tag & 7) == kLength, "a field holds another type");
    require(step.scalar < Scalar::String, "a field holds another type");
    for (Wire packed(wire.delimited()); !packed.done();) {
      append(value, decode(step.scalar, tag, packed), arena);
    }
  } else if (step.is_repeated) {
    append(value, next(), arena);
  } else {
    require(value.type != Type::Message || !value.size, "a message is in several parts");
    value = next();
  }
}

[[gnu::always_inline]] inline int64_t Reader::pass(Value message, Value* values, Arena& arena) {
  if (!usually(message.type == Type::Message)) {
    require(message.is_null(), "expected a message");
    std::fill_n(values, clause_.width, message);
    return 0;
  }
  if (!usually(message.message == type_)) prepare(message.message);
  // Most are too short to be worth a call of `memcpy`, which is what a plain loop would become.
  for (const Value *from = unset_.data(), *end = from + unset_.size(); from != end; ++from) {
    values[from - unset_.data()] = *from;
    asm("" ::: "memory");
  }
  int64_t count = 0;
  if (is_idle_) return count;
  for (const char *at = message.data, *end = at + message.size; at != end; ++count) {
    if (const char* next = take_quickly(at, end, values, arena); usually(next)) {
      at = next;
      continue;
    }
    Wire wire({at, size_t(end - at)});
    uint32_t tag = wire.tag();
    take(steps_[tag >> 3], tag, wire, values, arena);
    at = wire.rest().data();
  }
  return count;
}

int64_t Reader::read(Value message, Value* values, Arena& arena) {
  return pass(message, values, arena);
}

int64_t Reader::read_each(Value messages, Value* tuples, Arena& arena) {
  const size_t width = clause_.width;
  Value* values = arena.values(size_t(messages.end() - messages.begin()) * width);
  int64_t count = 0;
  for (Value message : messages) {
    count += pass(message, values, arena);
    *tuples++ = make_value(Type::Tuple, width, values);
    values += width;
  }
  return count;
}

}  // namespace prototab
