#include "input/checker.h"

#include "base/utf8.h"
#include "base/words.h"

namespace prototab {
namespace {

constexpr const char* kDamaged = "the input is damaged";
constexpr int kMostDepth = 64;  // Safely below protobuf's 100, however a library counts.
constexpr ptrdiff_t kLookahead = 24;
constexpr uint64_t kHighBits = kOnes << 7;

uint64_t word_at(const char* at) {
  uint64_t word;
  std::memcpy(&word, at, sizeof word);
  return word;
}

// It reads 16 bytes at least, and has no branch on a short text's length to guess wrongly.
[[gnu::always_inline]] inline bool is_ascii(const char* text, size_t size) {
  static constexpr char kMask[33] =
      "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80";
  if (size > 16) return !(any_word({text, size}, [](uint64_t word) { return word; }) & kHighBits);
  const char* mask = kMask + 16 - size;
  return !((word_at(text) & word_at(mask)) | (word_at(text + 8) & word_at(mask + 8)));
}

// Whether it is whole varints, of which none is long enough to overflow.
bool are_short_varints(const char* bytes, size_t size) {
  if (size && bytes[size - 1] & 0x80) return false;
  if (size < 10) return true;
  uint32_t continued = 0, too_long = 0;
  for (size_t at = 0; at < size; ++at) {
    continued = continued << 1 | uint8_t(bytes[at]) >> 7;
    too_long |= (continued & 511) == 511;
  }
  return !too_long;
}

bool is_closed(const Field& field) { return field.enum_type && field.enum_type->is_closed; }

void check_scalar(const Field& field, Wire& wire) {
  if (!is_closed(field)) return wire.skip(field.wire_type);
  require(field.enum_type->name_of(int64_t(wire.varint())), "a closed enum lacks a value");
}

}  // namespace

Checker::Checker(const Schema& schema) : schema_(schema), steps_(schema.size() + 1) {
  std::map<int64_t, size_t> taken;
  for (const Field& field : schema[Schema::kInput].fields) {
    if (field.is_repeated) continue;
    int64_t owner = field.oneof ? -int64_t(field.oneof) : field.number;
    size_t slot = taken.emplace(owner, taken.size()).first->second;
    slots_.add(field.number) = uint16_t(1 + slot % (kSlots - 1));
  }
  for (size_t id = 0; id <= schema.size(); ++id) {
    for (const Field& field : schema[id ? TypeId(id) : Schema::kInput].fields) {
      if (field.number > 15 || field.type == Scalar::Group || is_closed(field)) continue;
      Step& step = steps_[id][field.number << 3 | field.wire_type];
      step.message = field.message;
      step.mark = Census::place(id ? TypeId(id) : Schema::kInput, field.number);
      step.width = field.wire_type == kFixed64 ? 8 : field.wire_type == kFixed32 ? 4 : 0;
      step.action = step.width                     ? Action::Fixed
                    : field.wire_type == kVarint   ? Action::Varint
                    : field.message                ? Action::Message
                    : field.type == Scalar::String ? Action::Text
                                                   : Action::Bytes;
      if (!id && !field.is_repeated) step.slot_bit = uint16_t(1 << slots_[field.number]);
      if (field.is_repeated && field.wire_type != kLength) {
        steps_[id][field.number << 3 | kLength] = {step.width ? Action::Fixeds : Action::Varints,
                                                   step.width, 0, 0, step.mark};
      }
    }
  }
}

void Checker::check(std::string_view message, const char* readable, Inspection& inspection) const {
  Findings found{inspection};
  check(0, message, readable, 0, found);
  inspection.starts_unusually |= !message.empty() && uint8_t(message[0]) >= 0x1F;
}

// The usual fields, with one test of bounds for each. Anything else goes to `check_field`.
void Checker::check(TypeId id, std::string_view message, const char* readable, int depth,
                    Findings& found) const {
  struct Outer {
    const char* end;
    const Steps* steps;
  } stack[kMostDepth], *top = stack;
  require(depth < kMostDepth, "the input is nested too deeply");
  const Outer* deepest = stack + (kMostDepth - 1 - depth);
  const char *at = message.data(), *end = at + message.size();
  const Steps* steps = &steps_[id];
  uint32_t slots = 0, twice = 0;
  bool* const marks = found.inspection.census.marks.data();
  const uintptr_t last_quick = uintptr_t(readable) - kLookahead;
  for (;;) {
    while (at >= end) {
      require(at == end, kDamaged);
      if (top == stack) {
        if (slots && found.slots) twice |= (*found.slots & std::bitset<kSlots>(slots)).any();
        if (twice) found.inspection.has_field_twice = true;
        return;
      }
      --top, end = top->end, steps = top->steps;
    }
    if (uint8_t tag = uint8_t(*at); usually(tag < 128 && uintptr_t(at) <= last_quick)) {
      const Step& step = (*steps)[tag];
      const char* after = at + 2;
      size_t size = uint8_t(at[1]);
      auto take_length = [&] {
        if (!usually(size < 128)) {
          if (*after & 0x80) return false;
          size += (size_t(*after++) << 7) - 128;
        }
        return ptrdiff_t(size) <= end - after;
      };
      auto pass = [&](const char* next) {
        twice |= slots & step.slot_bit, slots |= step.slot_bit;
        marks[step.mark] = true;
        at = next;
      };
      if (step.action == Action::Text) {
        if (usually(take_length() && is_ascii(after, size))) {
          pass(after + size);
          continue;
        }
      } else if (step.action == Action::Message) {
        if (usually(take_length() && top < deepest)) {
          *top++ = {end, steps};
          end = after + size, steps = &steps_[step.message];
          pass(after);
          continue;
        }
      } else if (step.action == Action::Varint) {
        if (uint64_t last = ~word_at(at + 1) & kHighBits; usually(last)) {
          pass(after + __builtin_ctzll(last) / 8);
          continue;
        }
      } else if (step.action == Action::Fixed) {
        pass(at + 1 + step.width);
        continue;
      } else if (step.action != Action::Careful && take_length() &&
                 (step.action == Action::Varints ? are_short_varints(after, size)
                                                 : !step.width || size % step.width == 0)) {
        pass(after + size);
        continue;
      }
    }
    at = check_field(TypeId(steps - steps_.data()), Wire({at, size_t(end - at)}), readable,
                     depth + int(top - stack), found);
  }
}

// Gives the place after the field.
[[gnu::noinline]] const char* Checker::check_field(TypeId id, Wire wire, const char* readable,
                                                   int depth, Findings& found) const {
  const MessageType& type = schema_[id ? id : Schema::kInput];
  const size_t size = wire.rest().size();
  uint32_t tag = wire.tag();
  if (uint16_t slot = id ? 0 : slots_[tag >> 3]) {
    if (!found.slots) found.slots.emplace();
    if ((*found.slots)[slot]) found.inspection.has_field_twice = true;
    found.slots->set(slot);
  }
  found.inspection.census.marks[Census::place(id ? id : Schema::kInput, tag >> 3)] = true;
  const Field* field = type.field(tag >> 3);
  if (!field) {
    // Libraries differ on what an unknown field means in the entry of a map, or in a message set.
    require(tag >> 3, kDamaged);
    require(!type.is_strict, "an entry has an unknown field");
    wire.skip(tag);
    Inspection::Tally& tally = found.inspection.unknown[{id ? id : Schema::kInput, tag >> 3}];
    ++tally.count, tally.bytes += size - wire.rest().size();
  } else if (field->wire_type != (tag & 7)) {
    require(field->is_repeated && field->type < Scalar::String && (tag & 7) == kLength,
            "a field holds another type");
    for (Wire packed(wire.delimited()); !packed.done();) check_scalar(*field, packed);
  } else if (field->message) {
    std::string_view inner = field->type == Scalar::Group ? wire.group(tag) : wire.delimited();
    check(field->message, inner, readable, depth + 1, found);
  } else if (field->type == Scalar::String) {
    require(is_utf8(wire.delimited()), "a string is not UTF-8");
  } else {
    check_scalar(*field, wire);
  }
  return wire.rest().data();
}

}  // namespace prototab
